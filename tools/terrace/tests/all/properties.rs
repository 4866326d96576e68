//! What holds for any input, on seeded random ones. `core/ir` does the same for the generic form and its grammar.

use std::fs;
use std::path::{Path, PathBuf};

use terrace::parse::{ParseOptions, Source, parse_module};
use terrace::print::PrintOptions;
use terrace::{Context, Ir, Store};

use crate::Test;
use crate::generator::{Features, Program};
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("properties: the file tests read back as they are printed", file_tests_read_back),
    ("properties: random programs read back as they are printed", random_programs_read_back),
    ("properties: the number of threads changes no output", threads_change_no_output),
];

fn read<'c>(ctx: &Context<'c>, text: &str) -> terrace::Result<Ir<'c>> {
    let lenient = ParseOptions::default().with_allow_unregistered(true);
    let ir = parse_module(ctx, Source::new("in", text), &lenient)?;
    terrace::verify(&ir, ir.root()).map(|()| ir)
}

/// Whether `text` is valid. If it is, each printed form of it must read back as IR that prints the same in both forms.
fn reads_back(text: &str) -> Result<bool, String> {
    let forms = |text: &str| {
        let store = Store::new(terrace::DIALECTS);
        let ir = read(&store.context(), text).map_err(|error| error.to_string())?;
        let options = |generic| PrintOptions::default().with_generic(generic).with_assume_verified(true);
        Ok::<_, String>([false, true].map(|generic| ir.root().display_with(&ir, &options(generic)).to_string()))
    };
    let Ok(printed) = forms(text) else { return Ok(false) };
    for text in &printed {
        for (before, after) in printed.iter().zip(forms(text)?) {
            if let Some((before, after)) = before.lines().zip(after.lines()).find(|(before, after)| before != after) {
                return Err(format!("\n{before}\nbecomes\n{after}"));
            }
        }
    }
    Ok(true)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn file_tests_read_back() {
    let (mut valid, mut failures) = (0, Vec::new());
    let paths = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test/dialects"));
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "mlir")) {
        for part in fs::read_to_string(path).unwrap().split("// -----").filter(|part| !part.contains("expected-error"))
        {
            match reads_back(part) {
                Ok(is_valid) => valid += usize::from(is_valid),
                Err(difference) => failures.push(format!("{}: {difference}", path.display())),
            }
        }
    }
    assert!(failures.is_empty() && valid > 50, "{valid} read back, but not:\n{}", failures.join("\n"));
}

fn random_programs_read_back() {
    for seed in crate::seeds(0..20) {
        assert_eq!(reads_back(&Program::random(seed, Features::ALL).source), Ok(true), "seed {seed}");
    }
}

/// A module of several functions is compiled on one thread and on three. The IR after every pass, and the object, must
/// be the same.
fn threads_change_no_output() {
    for seed in crate::seeds(0..2) {
        let function = |n| {
            let source = Program::random(seed * 4 + n, Features { steps: 3, ..Features::ALL }).source;
            source.replace("@compute", &format!("@compute{n}"))
        };
        let sandbox = Sandbox::with(&[("in.mlir", (0..4).map(function).collect::<String>().as_bytes())]);
        let [alone, together] = ["1", "3"].map(|threads| {
            let flags = "--threads 2 --mlir-print-ir-after-all --mlir-print-ir-after-change";
            let mut command = sandbox.command(&format!("build in.mlir --emit=obj --target-cpu x86-64-v3 {flags}"));
            command.env("RAYON_NUM_THREADS", threads).output().unwrap()
        });
        let dumps = [&alone, &together].map(|output| String::from_utf8_lossy(&output.stderr));
        assert!(alone.status.success(), "seed {seed}: {:?}", dumps[0].lines().rev().take(3).collect::<Vec<_>>());
        assert_eq!(dumps[0].lines().zip(dumps[1].lines()).find(|(alone, together)| alone != together), None);
        assert!(alone == together, "seed {seed}: the objects differ");
    }
}
