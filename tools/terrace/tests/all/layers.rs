//! The dependencies between crates are those of the table in docs/architecture.md.

use std::fs;
use std::path::Path;

use crate::Test;

pub(crate) const TESTS: &[Test] = &[("layers: dependencies follow the table", dependencies_follow_the_table)];

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

/// The folders of the table, from the top.
fn layers() -> Vec<String> {
    let folder = |line: &str| Some(line.strip_prefix("| `")?.split_once("/` |")?.0.to_owned());
    read("docs/architecture.md").lines().filter_map(folder).collect()
}

/// The folders of the crates in the workspace that the one in `folder` needs for more than its tests.
fn dependencies(folder: &str) -> Vec<String> {
    let (workspace, manifest) = (read("Cargo.toml"), read(format!("{folder}/Cargo.toml")));
    let tables = manifest.split("\n[").filter(|table| !table.starts_with("dev-dependencies]"));
    let names = tables.flat_map(str::lines).filter_map(|line| line.split([' ', '.']).next());
    let folder_of = |name: &str| {
        let (_, rest) = workspace.split_once(&format!("\n{name} = {{ path = \"")).expect("the workspace lists it");
        rest.split('"').next().unwrap().to_owned()
    };
    names.filter(|name| name.starts_with("terrace-")).map(folder_of).collect()
}

fn dependencies_follow_the_table() {
    let layers = layers();
    let depth = |folder: &str| layers.iter().position(|layer| Some(&**layer) == folder.split('/').next());
    let mut edges = 0;
    for layer in &layers {
        for entry in fs::read_dir(Path::new(ROOT).join(layer)).unwrap() {
            let user = format!("{layer}/{}", entry.unwrap().file_name().display());
            for used in dependencies(&user) {
                assert!(depth(&used) >= depth(&user), "{user} depends on {used}, which is above it or in no layer");
                let suits_back_end = !used.starts_with("passes/")
                    && used.strip_prefix("dialects/").is_none_or(|dialect| ["llvm", "spirv"].contains(&dialect));
                assert!(layer != "backends" || suits_back_end, "the back end {user} depends on {used}");
                edges += 1;
            }
        }
    }
    assert!(edges > 0, "no table or no dependency was found");
}
