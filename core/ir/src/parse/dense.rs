//! Dense and sparse constants, and dense arrays.
//!
//! A constant's type follows its elements. The parser skips ahead to read the type, and then comes back, so that each
//! element goes straight into its final bytes.

use smallvec::SmallVec;
use terrace_numeric::FloatFormat;

use super::Parser;
use super::lexer::{NumberKind, decode_hex};
use super::numbers::IntType;
use crate::{Attr, AttrKind, Dense, Diagnostic, Name, Result, Signedness, Type, TypeKind};

type Shape = SmallVec<[i64; 8]>;

/// The type of a number, or of each part of a complex number.
#[derive(Clone, Copy)]
enum Scalar {
    Int(IntType),
    Float(FloatFormat),
}

impl Scalar {
    fn of(kind: TypeKind) -> Option<Self> {
        if let TypeKind::Float(format) = kind { Some(Self::Float(format)) } else { IntType::of(kind).map(Self::Int) }
    }

    fn width(self) -> u32 {
        match self {
            Self::Int(int) => int.width,
            Self::Float(format) => format.width(),
        }
    }
}

/// The elements read so far.
enum Elements {
    Numbers {
        scalar: Scalar,
        complex: bool,
        data: Vec<u8>,
    },
    Strings(Vec<Name>),
    /// The type is unknown, so only the syntax is checked.
    Ignored,
}

/// How the elements of a constant are written.
enum Written {
    /// One for all.
    Splat,
    /// As nested lists of this shape.
    Nested(Shape),
    /// As the bytes of a hexadecimal string, which are in `Elements` but have not been checked.
    Hex,
    /// Not at all.
    Empty,
}

impl Parser<'_, '_> {
    /// Reads `keyword<...> : type`. `contents` reads what is in the brackets, given the type or, to find errors, not.
    fn constant<T>(
        &mut self,
        known: Option<Type>,
        contents: impl Fn(&mut Self, Option<Type>) -> Result<T>,
    ) -> Result<(T, Type)> {
        let offset = self.lexer.offset();
        self.optional_keyword();
        self.expect("<")?;
        let start = self.lexer;
        let ty = self.skip_to_type(known, offset);
        let end = std::mem::replace(&mut self.lexer, start);
        let value = contents(self, ty.as_ref().ok().copied())?;
        self.expect(">")?;
        self.lexer = end;
        Ok((value, ty?))
    }

    fn skip_to_type(&mut self, known: Option<Type>, offset: usize) -> Result<Type> {
        let close = self.lexer.find_closing_angle().ok_or_else(|| self.fail(offset, "expected '>'"))?;
        self.lexer.jump_to(close + 1);
        let ty = known.map_or_else(|| self.colon_type(), Ok)?;
        if !ty.is_shaped(self) {
            return Err(self.fail(offset, "elements literal must be a shaped type"));
        }
        ty.element_count(self)
            .map(|_| ty)
            .ok_or_else(|| self.fail(offset, "elements literal type must have static shape"))
    }

    pub(super) fn dense_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        let offset = self.lexer.offset();
        let (literal, ty) = self.constant(known, |p, ty| p.elements(ty.map(|ty| ty.element(p))))?;
        self.build_dense(offset, ty, literal)
    }

    pub(super) fn sparse_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        let offset = self.lexer.offset();
        let ((indices, values), ty) = self.constant(known, |p, ty| {
            let indices = p.elements(Some(Type::I64))?;
            if !matches!(indices.0, Written::Empty) {
                p.expect(",")?;
            }
            Ok((indices, p.elements(ty.map(|ty| ty.element(p)))?))
        })?;
        let (shape, rank) = (ty.shape(self), ty.rank(self) as i64);
        let index_shape = match &indices.0 {
            Written::Nested(shape) => shape.clone(),
            Written::Empty => Shape::from_slice(&[0, rank]),
            Written::Splat => Shape::from_slice(&[1, rank]),
            Written::Hex => return Err(self.fail(offset, "the indices of a sparse constant cannot be a hex string")),
        };
        let count = index_shape[0];
        let value_shape =
            if let Written::Nested(shape) = &values.0 { shape.clone() } else { Shape::from_slice(&[count]) };
        if *value_shape != [count] || (*index_shape != [count, rank] && (rank != 1 || index_shape.len() != 1)) {
            let message = format!(
                "expected shape ({shape:?}); inferred shape of indices literal ({index_shape:?}); \
                 inferred shape of values literal ({value_shape:?})"
            );
            return Err(self.fail(offset, message));
        }
        let indices = self.build_dense(offset, Type::tensor(self, &index_shape, Type::I64), indices)?;
        let values = self.build_dense(offset, Type::tensor(self, &value_shape, ty.element(self)), values)?;
        if let Some(dense) = indices.as_dense(self) {
            self.check_sparse_indices(offset, ty, dense)?;
        }
        Ok(Attr::new(self, AttrKind::Sparse { ty, indices, values }))
    }

    fn check_sparse_indices(&self, offset: usize, ty: Type, indices: Dense) -> Result<()> {
        let shape = ty.shape(self);
        let index_at = |position| indices.element_bytes(self, position).try_into().map_or(-1, i64::from_le_bytes);
        for number in 0..indices.count(self) / shape.len().max(1) {
            let index: Shape = (0..shape.len()).map(|axis| index_at(number * shape.len() + axis)).collect();
            if index.iter().zip(shape).any(|(index, &size)| !(0..size).contains(index)) {
                let message = format!(
                    "sparse index #{number} is not contained within the value shape, with index={index:?}, and \
                     type='{}'",
                    ty.display(self)
                );
                return Err(self.fail(offset, message));
            }
        }
        Ok(())
    }

    /// Reads the elements of a constant, which have the type `element` if that is known.
    fn elements(&mut self, element: Option<Type>) -> Result<(Written, Elements)> {
        let mut elements = element.map_or(Elements::Ignored, |element| {
            let (complex, kind) = match element.kind(self) {
                TypeKind::Complex(part) => (true, part.kind(self)),
                kind => (false, kind),
            };
            let numbers = |scalar| Elements::Numbers { scalar, complex, data: Vec::new() };
            Scalar::of(kind).map_or(Elements::Strings(Vec::new()), numbers)
        });
        let written = match (self.lexer.peek(), &mut elements) {
            (b'>', _) => Written::Empty,
            (b'[', _) => Written::Nested(self.nested_elements(&mut elements)?),
            (b'"', Elements::Numbers { data, .. }) => {
                let offset = self.lexer.offset();
                *data = decode_hex(&self.string_bytes()?)
                    .ok_or_else(|| self.fail(offset, "expected string containing hex digits starting with `0x`"))?;
                Written::Hex
            }
            _ => self.element(&mut elements).map(|()| Written::Splat)?,
        };
        Ok((written, elements))
    }

    /// Reads a list of elements or of lists, and gives its shape.
    fn nested_elements(&mut self, elements: &mut Elements) -> Result<Shape> {
        self.nested(|p| {
            let (mut count, mut inner) = (0, Shape::new());
            p.each_in("[", "]", "", |p| {
                let consistent = if p.at("[") {
                    let shape = p.nested_elements(elements)?;
                    std::mem::replace(&mut inner, shape) == inner || count == 0
                } else {
                    p.element(elements).map(|()| inner.is_empty())?
                };
                count += 1;
                let message = "tensor literal is invalid; ranks are not consistent between elements";
                if consistent { Ok(()) } else { Err(p.fail(p.lexer.offset(), message)) }
            })?;
            inner.insert(0, count);
            Ok(inner)
        })
    }

    #[inline]
    fn element(&mut self, elements: &mut Elements) -> Result<()> {
        match elements {
            Elements::Numbers { scalar, complex: false, data } => self.scalar(*scalar, data),
            Elements::Numbers { scalar, complex: true, data } => self.complex(|p| p.scalar(*scalar, data)),
            Elements::Strings(values) => self.string().map(|value| values.push(value)),
            Elements::Ignored if self.at("(") => self.complex(Self::skip_scalar),
            Elements::Ignored => self.skip_scalar(),
        }
    }

    fn complex(&mut self, mut part: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect_in("(", "to start a complex element")?;
        part(self)?;
        self.expect_in(",", "between complex elements")?;
        part(self)?;
        self.expect_in(")", "after complex elements")
    }

    fn skip_scalar(&mut self) -> Result<()> {
        if self.eat("true") || self.eat("false") || self.optional_string()?.is_some() {
            return Ok(());
        }
        self.literal("element literal of primitive type").map(drop)
    }

    /// Reads a number, `true` or `false`, and appends its bytes to `data`.
    #[inline]
    fn scalar(&mut self, scalar: Scalar, data: &mut impl Bytes) -> Result<()> {
        if matches!(self.lexer.peek(), b't' | b'f') && (self.at("true") || self.at("false")) {
            if !matches!(scalar, Scalar::Int(IntType { width: 1, .. })) {
                return Err(self.fail(self.lexer.offset(), "expected i1 type for 'true' or 'false' values"));
            }
            data.append_low(u128::from(self.optional_keyword() == Some("true")), 1);
            return Ok(());
        }
        let literal = self.literal("element literal of primitive type")?;
        let refusal = match scalar {
            Scalar::Float(format) => {
                return self.float_value(literal, format).map(|value| data.append_low(value.bits(), format.width()));
            }
            Scalar::Int(int @ IntType { width: ..=64, .. }) if let Some(value) = literal.narrow(int) => {
                data.append_low(value as u128 & ((1 << int.width) - 1), int.width);
                return Ok(());
            }
            _ if literal.number.kind == NumberKind::Float => "expected integer elements, but parsed floating-point",
            Scalar::Int(IntType { sign: Signedness::Unsigned, .. }) if literal.negative => {
                "expected unsigned integer elements, but parsed negative value"
            }
            Scalar::Int(int) if let Some(value) = literal.wide(int) => {
                for (word, start) in value.words().iter().zip((0..int.width).step_by(64)) {
                    data.append_low(u128::from(*word), (int.width - start).min(64));
                }
                return Ok(());
            }
            Scalar::Int(_) => "integer constant out of range for type",
        };
        Err(self.fail(literal.number.offset, refusal))
    }

    fn build_dense(&self, offset: usize, ty: Type, (written, elements): (Written, Elements)) -> Result<Attr> {
        let (shape, count) = (ty.shape(self), ty.element_count(self).unwrap_or(0) as usize);
        match &written {
            Written::Nested(found) if **found != *shape => {
                let message = format!("inferred shape of elements literal ({found:?}) does not match type ({shape:?})");
                return Err(self.fail(offset, message));
            }
            Written::Empty if count != 0 => {
                let message = format!("parsed zero elements, but type ('{}') expected at least 1", ty.display(self));
                return Err(self.fail(offset, message));
            }
            _ => {}
        }
        match elements {
            Elements::Numbers { scalar, complex, data } => {
                let data = match written {
                    Written::Hex => {
                        from_hex(data, scalar.width(), complex, count).ok_or_else(|| self.bad_hex(offset, ty))?
                    }
                    _ => data,
                };
                Ok(Attr::dense_from_bytes(self, ty, data))
            }
            Elements::Strings(values) => {
                let splat = values.iter().all(|&value| value == values[0]);
                let values = &values[..if splat { values.len().min(1) } else { values.len() }];
                Ok(Attr::new(self, AttrKind::DenseStrings { ty, values }))
            }
            Elements::Ignored => unreachable!("elements are ignored only if their type is in error"),
        }
    }

    fn bad_hex(&self, offset: usize, ty: Type) -> Diagnostic {
        self.fail(offset, format!("elements hex data size is invalid for provided type: '{}'", ty.display(self)))
    }

    /// Reads `<type: 1, 2>`.
    pub(super) fn dense_array_attr(&mut self) -> Result<Attr> {
        self.expect_in("<", "after 'array'")?;
        let (offset, element) = (self.lexer.offset(), self.nested(Self::ty)?);
        let Some(scalar) = Scalar::of(element.kind(self)).filter(|_| element != Type::INDEX) else {
            return Err(self.fail(offset, format!("expected integer or float type, got: '{}'", element.display(self))));
        };
        if element != Type::I1 && (scalar.width() == 0 || !scalar.width().is_multiple_of(8)) {
            return Err(self.fail(offset, "element type bitwidth must be a multiple of 8"));
        }
        let mut data = ArrayBytes::new();
        if !self.at(">") {
            self.expect_in(":", "after dense array type")?;
            self.each(|p| p.scalar(scalar, &mut data))?;
        }
        self.expect_in(">", "to close an array attribute")?;
        Ok(self.dense_array_of(element, data))
    }

    /// Reads `[1, 2]` as a dense array of the integer or float type `element`.
    pub(super) fn bare_dense_array(&mut self, element: Type) -> Result<Attr> {
        let scalar = Scalar::of(element.kind(self)).expect("a dense array holds numbers");
        let mut data = ArrayBytes::new();
        self.each_in("[", "]", "", |p| p.scalar(scalar, &mut data))?;
        Ok(self.dense_array_of(element, data))
    }

    /// The dense array of the little-endian numbers in `data`.
    fn dense_array_of(&self, element: Type, mut data: ArrayBytes) -> Attr {
        if cfg!(target_endian = "big") {
            data.chunks_exact_mut(crate::Dense::element_size(self, element).unwrap_or(1)).for_each(<[u8]>::reverse);
        }
        Attr::new(self, AttrKind::DenseArray { element, data: &data })
    }
}

/// Dense arrays are short, and are in many ordinary ops.
type ArrayBytes = SmallVec<[u8; 128]>;

/// A buffer of elements.
trait Bytes {
    /// Appends the bytes that hold the low `width` bits of `bits`.
    fn append_low(&mut self, bits: u128, width: u32);
}

macro_rules! bytes {
    ($($buffer:ty),*) => {$(
        impl Bytes for $buffer {
            #[inline]
            fn append_low(&mut self, bits: u128, width: u32) {
                // A copy of fixed size is far cheaper than one of just the right size.
                let length = self.len() + width.div_ceil(8) as usize;
                self.extend_from_slice(&bits.to_le_bytes());
                self.truncate(length);
            }
        }
    )*};
}
bytes!(Vec<u8>, ArrayBytes);

/// Turns the bytes of a hexadecimal constant into `count` elements or one, unless their number is wrong.
fn from_hex(mut data: Vec<u8>, width: u32, complex: bool, count: usize) -> Option<Vec<u8>> {
    if width == 1 && !complex {
        // Booleans are written a bit each.
        return match *data {
            [byte @ (0 | 0xFF)] => Some(vec![byte & 1]),
            _ if data.len() == count.div_ceil(8) => {
                Some((0..count).map(|bit| data[bit / 8] >> (bit % 8) & 1).collect())
            }
            // Exporters built on later versions of MLIR write a byte each.
            _ if data.len() == count && data.iter().all(|&byte| byte <= 1) => Some(data),
            _ => None,
        };
    }
    let part = width.div_ceil(8) as usize;
    let size = if complex { 2 * part } else { part };
    if data.len() != size && Some(data.len()) != size.checked_mul(count) {
        return None;
    }
    if !width.is_multiple_of(8) {
        data.chunks_exact_mut(part).for_each(|bytes| bytes[part - 1] &= (1 << (width % 8)) - 1);
    }
    Some(data)
}
