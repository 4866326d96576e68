//! Files as people save them, wrong kinds of file, odd paths, closed pipes, and names that must stay text.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use insta::assert_snapshot;
use terrace::array::{Archive, Array, Compression};

use crate::Test;
use crate::run::npy;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("files: every form of .npy", every_form_of_npy),
    ("files: archives in and out", archives_in_and_out),
    ("files: damage to an archive is noticed", damage_to_an_archive_is_noticed),
    ("files: NumPy reads ours, and we read NumPy's", numpy_agrees),
    ("files: a wrong kind is named", a_wrong_kind_is_named),
    ("files: odd paths", odd_paths),
    ("files: links and streams are written through", links_and_streams_are_written_through),
    ("files: a closed pipe ends every command quietly", a_closed_pipe_ends_every_command_quietly),
    ("files: a failed command leaves its output alone", a_failed_command_leaves_its_output_alone),
    ("files: a build spares its input", a_build_spares_its_input),
    ("files: a full disk fails a program that prints", a_full_disk_fails_a_program_that_prints),
    ("files: no text breaks a Markdown table", no_text_breaks_a_markdown_table),
    ("files: no name reaches the linker's command line", no_name_reaches_the_linker),
];

const SWAP: (&str, &[u8]) = (
    "swap.mlir",
    b"func.func @main(%a: tensor<?x?xi16>, %b: tensor<?xi1>) -> (tensor<?xi1>, tensor<?x?xi16>) {
  return %b, %a : tensor<?xi1>, tensor<?x?xi16>
}
",
);
const SEVEN: (&str, &[u8]) =
    ("seven.mlir", b"func.func @main() -> i32 {\n  %0 = arith.constant 7 : i32\n  return %0 : i32\n}\n");
const LOWERED: (&str, &[u8]) = ("lowered.mlir", b"llvm.func @f()\n");
const SHADER: (&str, &[u8]) =
    ("shader.mlir", b"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {}\n");

fn matrix() -> Vec<u8> {
    npy("<i2", "False", "(2, 3)", &[1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0])
}

fn mask() -> Vec<u8> {
    npy("|b1", "False", "(2,)", &[1, 0])
}

fn archive(compression: Compression) -> Vec<u8> {
    let mut file = Vec::new();
    Archive::write(&[matrix(), mask()].map(|it| Array::from_npy(it).unwrap()), compression, &mut file).unwrap();
    file
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    while let Some(start) = bytes.windows(old.len()).position(|window| window == old.as_bytes()) {
        bytes.splice(start..start + old.len(), new.bytes());
    }
    bytes
}

fn every_form_of_npy() {
    let plain = matrix();
    let version = |major: u8| [&plain[..6], &[major, 0, plain[8], 0, 0, 0], &plain[10..]].concat();
    let variants = [
        version(2),
        version(3),
        npy(">i2", "False", "(2, 3)", &[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6]),
        npy("<i2", "True", "(2, 3)", &[1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6, 0]),
        npy("=i2", "False", "(2L,3L,)", &plain[128..]),
        replaced(&plain, "'", "\""),
    ];
    for variant in variants {
        assert_eq!(Array::from_npy(variant).unwrap().to_string(), "[[1, 2, 3], [4, 5, 6]]");
    }
    let read = |file| Array::from_npy(file).map_or_else(|error| error.to_string(), |array| array.to_string());
    assert_eq!(
        read(npy("|u1", "True", "(2, 2, 2)", &[0, 4, 2, 6, 1, 5, 3, 7])),
        "[[[0, 1], [2, 3]], [[4, 5], [6, 7]]]"
    );
    assert_eq!(read(npy(">c8", "False", "()", &[0x3F, 0x80, 0, 0, 0x40, 0, 0, 0])), "(1.0, 2.0)");
    assert_eq!(read(npy("|b1", "False", "(3,)", &[0, 2, 255])), "[0, 1, 1]");
    assert_eq!(read(npy("|O", "False", "(1,)", &[])), "arrays of Python objects are not supported");
    assert_eq!(read(version(4)), "version 4 of the .npy format is not supported");
}

fn archives_in_and_out() {
    let stored = archive(Compression::Stored);
    let sandbox = Sandbox::with(&[
        SWAP,
        ("a.npy", &matrix()),
        ("b.npy", &mask()),
        ("stored.npz", &stored),
        ("deflated.npz", &archive(Compression::Deflated)),
        ("named.npz", &replaced(&replaced(&stored, "arr_0", "table"), "arr_1", "flags")),
        ("mixed.npz", &replaced(&stored, "arr_1", "flags")),
        ("twice.npz", &replaced(&stored, "arr_1", "arr_0")),
        ("other.zip", &replaced(&stored, ".npy", ".pkl")),
        ("cut.npz", &stored[..stored.len() / 2]),
    ]);
    assert_snapshot!(sandbox.transcript(&[
        "run swap.mlir -O0 --input stored.npz",
        "run swap.mlir -O0 --input named.npz --output out.npz",
        "run swap.mlir -O0 --input out.npz:arr_1 --input out.npz:arr_0",
        "run swap.mlir -O0 --input deflated.npz --output first.npy --output rest.npz --compress",
        "run swap.mlir -O0 --input rest.npz --input mixed.npz:flags",
        "run swap.mlir --input out.npz",
        "run swap.mlir --input stored.npz --input b.npy",
        "run swap.mlir --input mixed.npz",
        "run swap.mlir --input twice.npz",
        "run swap.mlir --input a.npy --input named.npz:flag",
        "run swap.mlir --input other.zip",
        "run swap.mlir --input cut.npz",
        "run swap.mlir --input stored.npz --output all.npz --output more.npy",
    ]));
    assert_eq!(sandbox.read("first.npy"), mask());
    assert!(sandbox.read("rest.npz").windows(6).all(|window| window != b"\x93NUMPY"), "it is not deflated");
}

fn damage_to_an_archive_is_noticed() {
    let expected = Array::from_npy(matrix()).unwrap();
    for file in [Compression::Stored, Compression::Deflated].map(archive) {
        for at in 0..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 0x41;
            for damaged in [&changed, &file[..at]] {
                let array = Archive::open(damaged).and_then(|archive| archive.array("arr_0"));
                assert!(array.is_err() || array.as_ref() == Ok(&expected), "byte {at}");
            }
        }
    }
}

fn numpy_agrees() {
    let sandbox = Sandbox::with(&[SWAP]);
    let python = |script: &str| {
        let script = format!("import numpy as n; a = n.arange(6, dtype='i2').reshape(2, 3); b = a[0] > 0; {script}");
        Command::new("python3")
            .args(["-c", &script])
            .current_dir(sandbox.path(""))
            .status()
            .is_ok_and(|it| it.success())
    };
    if !python("n.savez('0', a.astype('>i2'), b); n.savez_compressed('1', z=n.asfortranarray(a), y=b)") {
        assert!(std::env::var_os("CI").is_none(), "NumPy is not installed");
        return eprintln!("skipped: NumPy is not installed");
    }
    sandbox.transcript(&[
        "run swap.mlir -O0 --input 0.npz --output 2.npz --compress",
        "run swap.mlir -O0 --input 1.npz --output 3.npz",
    ]);
    assert!(python("assert all(n.array_equal(*p) for f in '23' for p in zip(n.load(f + '.npz').values(), [b, a]))"));
}

fn a_wrong_kind_is_named() {
    let utf16: Vec<u8> = "module {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sandbox = Sandbox::with(&[
        SWAP,
        ("a.npy", &matrix()),
        ("a.npz", &archive(Compression::Stored)),
        ("a.mlirbc", b"ML\xefR\x0dMLIR22\0"),
        ("a.ll", b"; ModuleID = 'a.c'\n"),
        ("a.spv", b"\x03\x02\x23\x07"),
        ("unmarked.mlir", &utf16),
        ("pointer", b"version https://git-lfs.github.com/spec/v1\n"),
        ("empty", b""),
    ]);
    assert_snapshot!(sandbox.transcript(&[
        "opt a.spv",
        "opt unmarked.mlir",
        "run a.npy",
        "run a.npz",
        "build a.ll -o a.o",
        "translate pointer --mlir-to-llvmir",
        "translate swap.mlir --deserialize-spirv",
        "translate a.mlirbc --deserialize-spirv",
        "translate empty --deserialize-spirv",
        "run swap.mlir --input a.npy --input pointer",
    ]));
}

fn odd_paths() {
    let names: [&[u8]; 5] = ["mon modèle 模型".as_bytes(), b"caf\xE9", b"a=b,c", b"-x \"'$(y)\\\n", b"a.npz:b"];
    for name in names.map(OsStr::from_bytes) {
        let sandbox = Sandbox::with(&[]);
        let joined = |before: &str, after: &str| std::ffi::OsString::from_iter([before.as_ref(), name, after.as_ref()]);
        for (ending, bytes) in [(".mlir", SWAP.1), (".a", &matrix()), (".b", &mask())] {
            fs::write(sandbox.path("").join(joined("", ending)), bytes).unwrap();
        }
        let mut command = sandbox.command("run -O0 --input");
        command.args([joined("", ".a"), joined("--input=", ".b"), joined("--output=", ".npy")]);
        let output = command.arg("--").arg(joined("", ".mlir")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(fs::read(sandbox.path("").join(joined("", ".npy"))).unwrap(), mask());
    }
}

fn links_and_streams_are_written_through() {
    let sandbox = Sandbox::with(&[LOWERED, ("log", b"before\n")]);
    fs::create_dir(sandbox.path("folder")).unwrap();
    symlink("../new.mlir", sandbox.path("folder/link")).unwrap();
    symlink("loop", sandbox.path("loop")).unwrap();
    let expected = sandbox.command("opt lowered.mlir").output().unwrap().stdout;
    for _exists in [false, true] {
        assert!(sandbox.command("opt lowered.mlir -o folder/link").status().unwrap().success());
        assert!(sandbox.path("folder/link").is_symlink() && sandbox.read("new.mlir") == expected);
    }
    assert!(sandbox.transcript(&["opt lowered.mlir -o loop"]).contains("symbolic links"));
    let log = fs::OpenOptions::new().append(true).open(sandbox.path("log")).unwrap();
    assert!(sandbox.command("opt lowered.mlir -o /dev/stdout").stdout(log).status().unwrap().success());
    assert_eq!(sandbox.read("log"), [b"before\n", &expected[..]].concat());
}

fn a_closed_pipe_ends_every_command_quietly() {
    let printer = |count: u64| {
        format!(
            "func.func @main() -> index {{
               %0 = arith.constant 0 : index
               %1 = arith.constant 1 : index
               %n = arith.constant {count} : index
               scf.for %i = %0 to %n step %1 {{ vector.print %i : index }}
               return %n : index
             }}"
        )
    };
    let (endless, long) = (printer(1 << 62), printer(10_000));
    let programs = [("endless.mlir", endless.as_bytes()), ("long.mlir", long.as_bytes())];
    let sandbox = Sandbox::with(&[SEVEN, SWAP, LOWERED, SHADER, programs[0], programs[1]]);
    fs::write(sandbox.path("in.npz"), archive(Compression::Stored)).unwrap();
    for line in [
        "--help",
        "opt --help",
        "opt seven.mlir",
        "translate lowered.mlir --mlir-to-llvmir",
        "translate shader.mlir --serialize-spirv",
        "translate shader.mlir --serialize-spirv -o shader.spv",
        "translate shader.spv --deserialize-spirv",
        "run seven.mlir -O0",
        "run seven.mlir -O0 --print-asm",
        "run endless.mlir -O0",
        "run long.mlir -O0 --output count.npy",
        "run swap.mlir -O0 --input in.npz --output - --output second.npy",
        "build seven.mlir -O0 --emit=obj",
        "doc arith",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
    assert_eq!(Array::from_npy(sandbox.read("count.npy")).unwrap().to_string(), "10000");
    assert_eq!(sandbox.read("second.npy"), matrix());
}

fn a_failed_command_leaves_its_output_alone() {
    let sandbox = Sandbox::with(&[SEVEN, SWAP, ("in.npz", &archive(Compression::Stored)), ("out", b"before")]);
    let files = sandbox.file_names();
    for line in [
        "translate seven.mlir --mlir-to-llvmir -o out",
        "translate seven.mlir --serialize-spirv -o out",
        "translate seven.mlir --deserialize-spirv -o out",
        "build seven.mlir -O0 --linker false -o out",
        "run swap.mlir -O0 --input in.npz --output out --output missing/rest.npz",
        "doc nothing -o out",
        "completions csh -o out",
    ] {
        assert_eq!(sandbox.command(line).output().unwrap().status.code(), Some(1), "{line}");
        assert!(sandbox.read("out") == b"before" && sandbox.file_names() == files, "{line}");
    }
}

fn a_build_spares_its_input() {
    let sandbox = Sandbox::with(&[SEVEN]);
    let shown = sandbox.transcript(&["build seven.mlir -O0 -o ./seven.mlir"]);
    assert!(shown.contains("the output would replace the input") && sandbox.read(SEVEN.0) == SEVEN.1, "{shown}");
}

fn a_full_disk_fails_a_program_that_prints() {
    let sandbox = Sandbox::with(&[("in", b"func.func @main() { vector.print str \"text\" return }")]);
    let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output = sandbox.command("run in -O0").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(output.stderr, b"<stdout>: error: cannot write what the program has printed\n");
}

fn no_text_breaks_a_markdown_table() {
    let pages: String = terrace::DIALECTS.iter().map(|&dialect| terrace::reference::dialect(dialect) + "\n").collect();
    let pages = pages + &Sandbox::with(&[]).transcript(&["doc passes"]);
    let bars = |line: &str| line.replace("\\|", "").matches('|').count();
    for table in pages.split("\n\n").filter(|paragraph| paragraph.starts_with("| ")) {
        let header = table.lines().next().unwrap();
        assert!(table.lines().take_while(|row| row.starts_with('|')).all(|row| bars(row) == bars(header)), "{table}");
    }
    assert!(pages.contains("\\|"), "no cell holds a bar");
}

fn no_name_reaches_the_linker() {
    let module = b"llvm.linker_options [\"-odd\"]\nllvm.func @\"-Wl,odd $(odd)\"() { llvm.return }\n";
    let linker = b"#!/bin/sh\nprintf '%s\\n' \"$@\" >&2\nexit 1\n";
    let sandbox = Sandbox::with(&[("@odd.mlir", module), ("linker", linker)]);
    fs::set_permissions(sandbox.path("linker"), fs::Permissions::from_mode(0o755)).unwrap();
    let shown = sandbox.transcript(&["build @odd.mlir -O0 -o -odd.so --linker ./linker -l @list -L -x;y"]);
    let words: Vec<&str> = shown.lines().skip(1).collect();
    assert!(words.contains(&"-l@list") && words.contains(&"-L-x;y"), "{shown}");
    assert!(words.iter().all(|word| !word.contains("odd")), "{shown}");
}
