//! From a byte offset to a line number.

/// Where the lines of one text end.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    /// The line, counted from 1, that holds this byte.
    pub fn line(&self, offset: usize) -> u32 {
        u32::try_from(self.0.partition_point(|&end| end < offset) + 1).unwrap_or(u32::MAX)
    }
}

/// Each line with its line break, and the offset at which it starts.
pub(crate) fn with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

/// The bytes of white space that a line starts with.
pub(crate) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
