//! The file tests under `test/`.

use std::process::ExitCode;

use terrace_filetest::Suite;

fn main() -> ExitCode {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../test");
    terrace_filetest::run(Suite::new(root).with_program("terrace", env!("CARGO_BIN_EXE_terrace")).trials())
}
