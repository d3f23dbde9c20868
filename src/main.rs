#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default, freed memory goes back to the system after a second, which is longer than most answers take.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 100);
    karmap::main()
}
