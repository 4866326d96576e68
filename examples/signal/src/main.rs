//! `signal opt`, `signal run` and `signal doc`.

fn main() -> std::process::ExitCode {
    terrace::main_with(&[&signal::DIALECT], "inline,canonicalize,lower-sig")
}
