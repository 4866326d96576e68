//! Links the command so that it starts quickly.

use std::env;
use std::path::Path;
use std::process::Command;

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
        if let Some(flag) = layout_flag() {
            println!("cargo::rustc-link-arg-bins={flag}");
        }
    }
}

/// The flag that hands over the [`LAYOUT`], if the linker takes it. gold and mold do not.
fn layout_flag() -> Option<String> {
    let folder = env::var("OUT_DIR").ok()?;
    let (script, source) = (Path::new(&folder).join("layout.ld"), Path::new(&folder).join("probe.rs"));
    std::fs::write(&script, LAYOUT).and_then(|()| std::fs::write(&source, "fn main() {}")).ok()?;
    let flag = format!("-T{}", script.display());
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(source).args(["--out-dir", &folder, "--target", &env::var("TARGET").ok()?]);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={flag}")).output().ok()?.status.success().then_some(flag)
}
