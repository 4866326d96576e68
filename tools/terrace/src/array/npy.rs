//! NumPy's `.npy` format, versions 1 to 3.

use std::borrow::Cow;
use std::io;

use terrace_ir::parse::FileKind;

use super::{Array, Dtype, ReadError, describe, for_each_offset, tuple};

const MAGIC: &[u8] = b"\x93NUMPY";
const HEADER_ALIGNMENT: usize = 64;
/// As in NumPy.
const MAX_RANK: usize = 64;

impl Array {
    /// Reads an `.npy` file of either byte order, row-major or column-major.
    pub fn from_npy(file: Vec<u8>) -> Result<Array, ReadError> {
        Ok(decode(file)?)
    }

    /// Writes an `.npy` file as `numpy.save` does.
    pub fn write_npy(&self, out: &mut dyn io::Write) -> io::Result<()> {
        encode(self, out)
    }
}

fn decode(mut file: Vec<u8>) -> Result<Array, String> {
    let (header, data_start) = split_header(&file)?;
    let field = |name: &str| {
        let value = ["'", "\""].iter().find_map(|quote| header.split_once(&format!("{quote}{name}{quote}")));
        let value = value.and_then(|(_, rest)| rest.trim_start().strip_prefix(':'));
        value.map(str::trim_start).ok_or_else(|| format!("the .npy header has no `{name}`"))
    };
    let (dtype, big_endian) = parse_dtype(field("descr")?)?;
    let shape = parse_shape(field("shape")?).ok_or("the shape in the .npy header is malformed")?;
    if shape.len() > MAX_RANK {
        return Err(format!("an array is limited to {MAX_RANK} dimensions, and this one has {}", shape.len()));
    }
    let column_major = match field("fortran_order")? {
        order if order.starts_with("True") => true,
        order if order.starts_with("False") => false,
        _ => return Err("`fortran_order` in the .npy header is neither True nor False".to_owned()),
    };

    // Strides are computed from the other sizes even when one size is zero, so they must fit too.
    let span = shape.iter().try_fold(dtype.size, |bytes, &size| bytes.checked_mul(size.max(1)));
    let span = span.filter(|&span| isize::try_from(span).is_ok()).ok_or("the shape in the .npy header is too large")?;
    let (expected, found) = (if shape.contains(&0) { 0 } else { span }, file.len() - data_start);
    if found != expected {
        let problem = if found < expected { "is truncated" } else { "is too long" };
        let array = describe(dtype, &shape);
        return Err(format!("the file {problem}: {array} takes {expected} bytes, and it holds {found}"));
    }

    file.drain(..data_start);
    if big_endian != cfg!(target_endian = "big") {
        let part = if dtype.kind == 'c' { dtype.size / 2 } else { dtype.size };
        file.chunks_exact_mut(part).for_each(<[u8]>::reverse);
    }
    // NumPy takes any byte but zero for true, and compiled code looks only at the lowest bit.
    if dtype.kind == 'b' {
        file.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    if column_major {
        let strides = shape.iter().scan(1, |stride, size| Some(std::mem::replace(stride, *stride * size) as isize));
        let mut data = Vec::with_capacity(file.len());
        for_each_offset(&shape, &strides.collect::<Vec<_>>(), |offset| {
            data.extend_from_slice(&file[offset as usize * dtype.size..][..dtype.size]);
        });
        file = data;
    }
    Ok(Array { dtype, shape, data: file })
}

fn encode(array: &Array, out: &mut dyn io::Write) -> io::Result<()> {
    let Dtype { kind, size } = array.dtype;
    let order = if size == 1 {
        '|'
    } else if cfg!(target_endian = "big") {
        '>'
    } else {
        '<'
    };
    let mut header =
        format!("{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': {}, }}", tuple(&array.shape));
    let (version, length_bytes) =
        if header.len() + HEADER_ALIGNMENT <= usize::from(u16::MAX) { (1, 2) } else { (2, 4) };
    let unpadded = MAGIC.len() + 2 + length_bytes + header.len() + 1;
    header += &" ".repeat(unpadded.next_multiple_of(HEADER_ALIGNMENT) - unpadded);
    header.push('\n');
    out.write_all(&[MAGIC, &[version, 0], &header.len().to_le_bytes()[..length_bytes], header.as_bytes()].concat())?;
    out.write_all(&array.data)
}

/// The header's text, and the offset of the data.
fn split_header(file: &[u8]) -> Result<(Cow<'_, str>, usize), String> {
    let truncated = || "the file is truncated inside its .npy header".to_owned();
    let (length, rest) = match file.strip_prefix(MAGIC) {
        Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        Some([2 | 3, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        Some([version @ (0 | 4..), ..]) => {
            return Err(format!("version {version} of the .npy format is not supported"));
        }
        Some(_) => return Err(truncated()),
        None if let Some(kind) = FileKind::of(file) => return Err(format!("this is {kind}, not an .npy file")),
        None => return Err("this is not an .npy file".to_owned()),
    };
    let (header, data) = rest.split_at_checked(length as usize).ok_or_else(truncated)?;
    // Before version 3 it is Latin-1, which differs from UTF-8 only in the names of fields.
    Ok((String::from_utf8_lossy(header), file.len() - data.len()))
}

/// The type, and whether it is big-endian.
fn parse_dtype(field: &str) -> Result<(Dtype, bool), String> {
    let quoted = field.strip_prefix(['\'', '"']).and_then(|rest| rest.split(['\'', '"']).next());
    let text = quoted.ok_or("arrays of records are not supported")?;
    let mut characters = text.trim_start_matches(['<', '>', '|', '=']).chars();
    match (characters.next(), characters.as_str().parse()) {
        (Some(kind @ 'b'), Ok(size @ 1))
        | (Some(kind @ ('i' | 'u' | 'V')), Ok(size @ (1 | 2 | 4 | 8)))
        | (Some(kind @ 'f'), Ok(size @ (2 | 4 | 8)))
        | (Some(kind @ 'c'), Ok(size @ (8 | 16))) => Ok((Dtype { kind, size }, text.starts_with('>'))),
        (Some('O'), _) => Err("arrays of Python objects are not supported".into()),
        _ => Err(format!("the element type `{}` is not supported", text.escape_debug())),
    }
}

fn parse_shape(field: &str) -> Option<Vec<usize>> {
    let (sizes, _) = field.strip_prefix('(')?.split_once(')')?;
    // Python 2 wrote `3L`.
    sizes.trim().split_terminator(',').map(|size| size.trim().trim_end_matches('L').parse().ok()).collect()
}
