//! Links the command so that it starts quickly.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Each definition registers itself before `main`, by writing to its node. Strewn among the other data, the nodes would
/// have the kernel copy nearly every page of it.
const LAYOUT: &str = "SECTIONS { .data.inventory : { *(.data.*__INVENTORY*) } } INSERT AFTER .data;";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| env::var(key).is_ok_and(|found| found == value);
    // A program that is linked statically has no loader to spare, and its start files suit only Rust's own choice.
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // The tables of ops hold some 50,000 addresses, which the loader would have to adjust on each start.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The functions that register the ops then share a few pages.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
        // With the unwinder inside, the loader has only the C library to find.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
        // `.cargo/config.toml` gives this up, for what that does to calls.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,now");
        let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
        let script = folder.join("layout.ld");
        fs::write(&script, LAYOUT).expect("the folder is ours");
        let flag = format!("-T{}", script.display());
        if links_with(&flag, &folder) == Some(true) {
            println!("cargo::rustc-link-arg-bins={flag}");
        }
    }
}

/// Whether an empty program links with `flag`. The linkers differ in what they take.
fn links_with(flag: &str, folder: &Path) -> Option<bool> {
    let source = folder.join("probe.rs");
    fs::write(&source, "fn main() {}").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(source).arg("--out-dir").arg(folder).args(["--target", &env::var("TARGET").ok()?]);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Some(rustc.arg(format!("-Clink-arg={flag}")).output().ok()?.status.success())
}
