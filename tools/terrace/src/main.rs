//! The `terrace` command.

mod allocator;
#[cfg(all(target_os = "linux", target_env = "gnu", feature = "native"))]
mod image;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu", feature = "native"))]
    image::prepare();
    terrace::main()
}
