; Text that fits no rule of the grammar, and tokens that the parser had to assume.
(ERROR) @error
(MISSING) @error
