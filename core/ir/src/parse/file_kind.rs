//! Tells what a file is by how it starts, so that a reader can name a wrong kind of file.

use std::fmt;

/// A kind of file that is not MLIR text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct FileKind {
    name: &'static str,
    /// What to do with it to get MLIR text.
    pub(super) remedy: Option<&'static str>,
}

impl FileKind {
    /// The kind of the file that starts with `bytes`, if it is a known one.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        const RESAVE: Option<&str> = Some("save it as UTF-8");
        let (name, remedy) = match bytes {
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => ("UTF-32 text", RESAVE),
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => ("UTF-16 text", RESAVE),
            [b'\t'..=b'~', 0, b'\t'..=b'~', 0, ..] | [0, b'\t'..=b'~', 0, b'\t'..=b'~', ..] => ("UTF-16 text", RESAVE),
            [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => {
                ("a SPIR-V binary", Some("read it with `terrace translate --deserialize-spirv`"))
            }
            [b'M', b'L', 0xEF, b'R', ..] => ("MLIR bytecode", Some("convert it to text with mlir-opt")),
            [b'B', b'C', 0xC0, 0xDE, ..] => ("LLVM bitcode", Some(IMPORT)),
            [0x7F, b'E', b'L', b'F', ..] => ("an ELF binary", None),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => ("a zip archive", None),
            [0x1F, 0x8B, ..] => ("a gzip archive", Some("unpack it")),
            _ if bytes.starts_with(b"\x93NUMPY") => ("a NumPy array", None),
            _ if bytes.starts_with(b"; ModuleID") => ("LLVM IR", Some(IMPORT)),
            _ if bytes.starts_with(b"; SPIR-V") => ("SPIR-V assembly", None),
            _ if bytes.starts_with(b"version https://git-lfs") => ("a Git LFS pointer", Some("run `git lfs pull`")),
            _ => return None,
        };
        Some(Self { name, remedy })
    }
}

const IMPORT: &str = "convert it with `mlir-translate --import-llvm`";

/// Its name, to follow "the input is".
impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
