//! The elements of dense and sparse constants, and of dense arrays.

use terrace_numeric::{Float, FloatFormat, Int};

use super::Printer;
use super::aliases::Filling;
use crate::{Attr, AttrKind, Context, Dense, Signedness, Type, TypeKind};

/// How the bytes of a number are read. It is decided once for all elements.
#[derive(Clone, Copy)]
enum Scalar {
    Bool,
    Unsigned,
    Signed { width: u32 },
    Wide { ty: Type, width: u32 },
    Float(FloatFormat),
}

impl Scalar {
    fn of(ctx: &Context, ty: Type) -> Self {
        match ty.kind(ctx) {
            TypeKind::Float(format) => Self::Float(format),
            TypeKind::Integer { width: 1, .. } => Self::Bool,
            TypeKind::Integer { width: width @ 65.., .. } => Self::Wide { ty, width },
            TypeKind::Integer { width: 0, .. } | TypeKind::Integer { sign: Signedness::Unsigned, .. } => Self::Unsigned,
            TypeKind::Integer { width, .. } => Self::Signed { width },
            TypeKind::Complex(part) => Self::of(ctx, part),
            _ => Self::Signed { width: 64 },
        }
    }
}

#[inline]
fn little_endian(bytes: &[u8]) -> u128 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]).into(),
        _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)),
    }
}

impl Printer<'_> {
    /// Writes `dense<...>` or `sparse<...>`, without the type.
    pub(super) fn elements(&mut self, attr: Attr) -> &mut Self {
        let kind = attr.kind(self.ctx);
        let is_too_large = |attr: Attr| match attr.kind(self.ctx) {
            AttrKind::Dense { splat: true, .. } | AttrKind::DenseStrings { values: [_], .. } => false,
            _ => self.has_more_elements(attr, self.options.elide_elements_above),
        };
        let is_elided = match kind {
            AttrKind::Sparse { indices, values, .. } => is_too_large(indices) || is_too_large(values),
            _ => is_too_large(attr),
        };
        if is_elided {
            return self.text("dense_resource<__elided__>");
        }
        match kind {
            AttrKind::Sparse { indices, .. } if !self.has_more_elements(indices, Some(0)) => self.text("sparse<>"),
            AttrKind::Sparse { indices, values, .. } => {
                self.text("sparse<").literal(indices, false).text(", ").literal(values, true).text(">")
            }
            _ => self.text("dense<").literal(attr, true).text(">"),
        }
    }

    /// Writes the elements of a dense array, with commas between them.
    pub(super) fn array_elements(&mut self, element: Type, data: &[u8]) -> &mut Self {
        let (scalar, size) = (Scalar::of(self.ctx, element), Dense::element_size(self.ctx, element).unwrap_or(1));
        self.list(data.chunks_exact(size.max(1)), |p, bytes| match cfg!(target_endian = "big") {
            true => p.scalar(scalar, &bytes.iter().rev().copied().collect::<Vec<_>>()),
            false => p.scalar(scalar, bytes),
        })
    }

    fn has_more_elements(&self, attr: Attr, limit: Option<u64>) -> bool {
        let count = attr.ty(self.ctx).and_then(|ty| ty.element_count(self.ctx)).unwrap_or(0);
        limit.is_some_and(|limit| count as u64 > limit)
    }

    fn literal(&mut self, attr: Attr, allow_hex: bool) -> &mut Self {
        let ctx = self.ctx;
        match attr.kind(ctx) {
            AttrKind::DenseStrings { ty, values } => {
                let shape = if values.len() == 1 { &[] } else { ty.shape(ctx) };
                self.nested(shape, values.len(), |p, position| _ = p.string(values[position].bytes(ctx)))
            }
            AttrKind::Dense { splat: false, .. }
                if allow_hex && self.has_more_elements(attr, self.options.hex_elements_above) =>
            {
                self.text("\"0x").hole(Filling::Hex(attr)).text("\"")
            }
            AttrKind::Dense { ty, data, splat } => {
                let element = ty.element(ctx);
                let (scalar, size) = (Scalar::of(ctx, element), Dense::element_size(ctx, element).unwrap_or(0));
                let is_complex = matches!(element.kind(ctx), TypeKind::Complex(_));
                let (shape, count) = if splat { (&[][..], 1) } else { (ty.shape(ctx), data.len() / size.max(1)) };
                self.nested(shape, count, |p, position| {
                    let bytes = &data[position * size..][..size];
                    if is_complex {
                        let (real, imaginary) = bytes.split_at(size / 2);
                        p.text("(").scalar(scalar, real).text(",").scalar(scalar, imaginary).text(")");
                    } else {
                        p.scalar(scalar, bytes);
                    }
                })
            }
            _ => self,
        }
    }

    /// Writes `count` elements in the brackets that `shape` calls for.
    fn nested(&mut self, shape: &[i64], count: usize, mut element: impl FnMut(&mut Self, usize)) -> &mut Self {
        let mut index = vec![0; shape.len()];
        let mut closed = shape.len();
        for position in 0..count {
            self.text_if(position != 0, ", ");
            (0..closed).for_each(|_| self.out.push('['));
            element(self, position);
            closed = 0;
            for (index, &size) in index.iter_mut().zip(shape).rev() {
                *index += 1;
                if *index < size {
                    break;
                }
                *index = 0;
                closed += 1;
                self.out.push(']');
            }
        }
        self
    }

    #[inline]
    fn scalar(&mut self, scalar: Scalar, bytes: &[u8]) -> &mut Self {
        match scalar {
            Scalar::Bool => self.text(if bytes == [0] { "false" } else { "true" }),
            Scalar::Unsigned => self.uint(little_endian(bytes) as u64),
            Scalar::Signed { width } => self.int((little_endian(bytes) as i64) << (64 - width) >> (64 - width)),
            Scalar::Wide { ty, width } => self.wide_int(ty, &Int::from_le_bytes(width, bytes)),
            Scalar::Float(format) => self.float(Float::from_bits(format, little_endian(bytes))),
        }
    }
}
