//! NumPy's `.npz` format: a zip archive of `.npy` files, stored or deflated.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use rawzip::{CompressionMethod, DataDescriptorOutput, ZipArchive, ZipArchiveEntryWayfinder};
use rawzip::{ZipArchiveWriter, ZipSliceArchive};
use terrace_ir::did_you_mean;

use super::{Array, ReadError};

/// That of zlib, and so of NumPy.
const DEFLATE_LEVEL: u8 = 6;

/// An `.npz` archive. An array is unpacked only when it is asked for.
pub struct Archive<'a> {
    zip: ZipSliceArchive<&'a [u8]>,
    members: Vec<Member>,
}

impl fmt::Debug for Archive<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("names", &self.names().collect::<Vec<_>>()).finish_non_exhaustive()
    }
}

struct Member {
    /// Without `.npy`.
    name: String,
    method: CompressionMethod,
    is_encrypted: bool,
    place: ZipArchiveEntryWayfinder,
}

/// How an archive keeps its arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// As they are, like `numpy.savez`.
    Stored,
    /// Like `numpy.savez_compressed`.
    Deflated,
}

impl<'a> Archive<'a> {
    /// Whether `file` starts as an archive does.
    pub fn is_archive(file: &[u8]) -> bool {
        file.starts_with(b"PK")
    }

    /// Reads the list of the arrays in `file`.
    pub fn open(file: &'a [u8]) -> Result<Self, ReadError> {
        let zip = ZipArchive::from_slice(file).map_err(damaged)?;
        let mut members = Vec::new();
        for entry in zip.entries() {
            let entry = entry.map_err(damaged)?;
            let path = entry.file_path();
            let path = String::from_utf8_lossy(path.as_ref());
            // macOS adds the second kind to the archives that it makes.
            if entry.is_dir() || path.starts_with("__MACOSX/") {
                continue;
            }
            let name = path.strip_suffix(".npy").ok_or_else(|| {
                format!("this zip archive is no .npz file: it holds `{}`, which is no .npy file", path.escape_debug())
            })?;
            let (method, is_encrypted) = (entry.compression_method(), entry.flags().is_encrypted());
            members.push(Member { name: name.into(), method, is_encrypted, place: entry.wayfinder() });
        }
        Ok(Self { zip, members })
    }

    /// The names of the arrays, in the order in which they are stored.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.members.iter().map(|member| member.name.as_str())
    }

    /// Unpacks the array `name`.
    pub fn array(&self, name: &str) -> Result<Array, ReadError> {
        let mut found = self.members.iter().filter(|member| member.name == name);
        let Some(member) = found.next() else {
            return Err(format!("the archive has no array '{name}'{}", did_you_mean(name, self.names())).into());
        };
        if found.next().is_some() {
            return Err(format!("the archive has two arrays named '{name}'").into());
        }
        let array = self.unpack(member).and_then(Array::from_npy);
        array.map_err(|error| format!("array '{name}': {error}").into())
    }

    fn unpack(&self, member: &Member) -> Result<Vec<u8>, ReadError> {
        if member.is_encrypted {
            return Err("it is encrypted".into());
        }
        let entry = self.zip.get_entry(member.place).map_err(damaged)?;
        let claimed = entry.claim_verifier();
        let bytes = match member.method {
            CompressionMethod::STORE => entry.data().to_vec(),
            // The buffer grows with what is really there, so a false size costs nothing.
            CompressionMethod::DEFLATE => {
                let limit = usize::try_from(claimed.uncompressed_size).unwrap_or(usize::MAX);
                miniz_oxide::inflate::decompress_to_vec_with_limit(entry.data(), limit).map_err(damaged)?
            }
            other => return Err(format!("its compression is {other}, and only stored and deflated are read").into()),
        };
        if bytes.len() as u64 != claimed.uncompressed_size || rawzip::crc32(&bytes) != claimed.crc {
            return Err(damaged("the checksum does not match"));
        }
        Ok(bytes)
    }

    /// Writes an archive of `arrays`, which it names `arr_0`, `arr_1` and so on. The bytes depend on nothing else.
    pub fn write(arrays: &[Array], compression: Compression, out: &mut dyn Write) -> io::Result<()> {
        let mut zip = ZipArchiveWriter::new(io::BufWriter::new(out));
        for (position, array) in arrays.iter().enumerate() {
            let mut file = Vec::new();
            array.write_npy(&mut file)?;
            let (method, packed) = match compression {
                Compression::Stored => (CompressionMethod::STORE, Cow::Borrowed(&file)),
                Compression::Deflated => {
                    let packed = miniz_oxide::deflate::compress_to_vec(&file, DEFLATE_LEVEL);
                    (CompressionMethod::DEFLATE, Cow::Owned(packed))
                }
            };
            let name = format!("arr_{position}.npy");
            let (mut entry, _) = zip.new_file(name.as_str()).compression_method(method).start().map_err(unwritten)?;
            entry.write_all(&packed)?;
            entry.finish(DataDescriptorOutput::new(rawzip::crc32(&file), file.len() as u64)).map_err(unwritten)?;
        }
        zip.finish().map_err(unwritten)?.flush()
    }
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    format!("the archive is damaged or truncated ({cause})").into()
}

/// Keeps the kind of an error of the stream, by which callers know a closed pipe.
fn unwritten(error: rawzip::Error) -> io::Error {
    match error.kind() {
        rawzip::ErrorKind::IO(cause) => io::Error::new(cause.kind(), cause.to_string()),
        _ => io::Error::other(error),
    }
}
