//! `circuit`, which is `terrace opt` with the dialect and its passes.

fn main() -> std::process::ExitCode {
    terrace::opt_main(&[&circuit::DIALECT])
}
