//! The file tests.

#[test]
fn files() {
    terrace::filetest::Suite::new("test").with_program("circuit", env!("CARGO_BIN_EXE_circuit")).assert_passes();
}
