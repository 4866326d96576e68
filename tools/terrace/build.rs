//! Links the command so that it starts quickly.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found == value);
    // A program that is linked statically has no loader to spare, and its start files suit only Rust's own choice.
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // The tables of ops hold some 50,000 addresses, which the loader would have to adjust on each start.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The functions that register the ops then share a few pages.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
        // With the unwinder inside, the loader has only the C library to find.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
