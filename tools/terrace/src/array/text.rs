//! Results as text: a number, or nested lists of numbers, on one line.

use terrace_ir::numeric::{Float, FloatFormat};

use super::{Array, Dtype};

pub(super) fn format(array: &Array) -> String {
    // Lists nest down to the first dimension of size zero, whose lists are empty.
    let depth = array.shape.iter().position(|&size| size == 0).unwrap_or(array.shape.len());
    let shape = &array.shape[..depth];
    let mut elements = array.data.chunks_exact(array.dtype.size).map(|bytes| number(array.dtype, bytes));
    let mut text = "[".repeat(depth);
    for position in 0..shape.iter().product() {
        if position > 0 {
            let spans = shape.iter().rev().scan(1, |span, size| {
                *span *= size;
                Some(*span)
            });
            let ended = spans.take_while(|span| position % span == 0).count();
            text += &format!("{}, {}", "]".repeat(ended), "[".repeat(ended));
        }
        text += &elements.next().unwrap_or_else(|| "[]".into());
    }
    text + &"]".repeat(depth)
}

/// Floats get the fewest digits that read back exactly.
fn number(dtype: Dtype, bytes: &[u8]) -> String {
    if dtype.kind == 'c' {
        let part = Dtype { kind: 'f', size: dtype.size / 2 };
        return format!("({}, {})", number(part, &bytes[..part.size]), number(part, &bytes[part.size..]));
    }
    let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    let bits = if cfg!(target_endian = "big") { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
    let unused = 64 - 8 * dtype.size;
    let format = match (dtype.kind, dtype.size) {
        ('i', _) => return ((bits << unused).cast_signed() >> unused).to_string(),
        ('f', 8) => return format!("{:?}", f64::from_bits(bits)).to_lowercase(),
        ('f', 4) => FloatFormat::F32,
        ('f', _) => FloatFormat::F16,
        ('V', 2) => FloatFormat::BF16,
        _ => return bits.to_string(),
    };
    format!("{:?}", Float::from_bits(format, bits.into()).to_f64() as f32).to_lowercase()
}
