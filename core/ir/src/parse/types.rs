//! Builtin types, and lists of types.

use smallvec::SmallVec;
use terrace_numeric::FloatFormat;

use super::Parser;
use crate::def::Types;
use crate::{Attr, AttrKind, DYNAMIC, Op, Result, Signedness, Type, TypeKind, element_count};

const TOO_MANY_ELEMENTS: &str = "a shape is limited to 2^63 - 1 elements";

type Shape = SmallVec<[i64; 8]>;

fn is_too_large(shape: &[i64]) -> bool {
    element_count(shape).is_none() && !shape.contains(&DYNAMIC)
}

/// The signedness and the digits of `i32`, `si8` or `ui64`.
fn integer_type(word: &str) -> Option<(Signedness, &str)> {
    let (sign, digits) = match word.as_bytes() {
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((sign, digits))
}

impl Parser<'_, '_> {
    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        match self.lexer.peek_word() {
            "" => matches!(self.lexer.peek(), b'(' | b'!'),
            "index" | "none" | "tensor" | "memref" | "vector" | "complex" | "tuple" => true,
            word => integer_type(word).is_some() || FloatFormat::from_name(word).is_some(),
        }
    }

    /// Reads a type.
    pub fn ty(&mut self) -> Result<Type> {
        match self.lexer.peek() {
            b'i' if self.eat("index") => Ok(Type::INDEX),
            b'i' if self.eat("i32") => Ok(Type::I32),
            b'i' if self.eat("i64") => Ok(Type::I64),
            b'i' if self.eat("i1") => Ok(Type::I1),
            b'f' if self.eat("f32") => Ok(Type::F32),
            b'f' if self.eat("f64") => Ok(Type::F64),
            b'!' => self.dialect_type(),
            _ => self.other_type(),
        }
    }

    fn other_type(&mut self) -> Result<Type> {
        match self.lexer.peek() {
            b't' if self.at("tensor") => self.remembered(|p| p.nested(Self::tensor_type)),
            b'm' if self.at("memref") => self.remembered(|p| p.nested(Self::memref_type)),
            b'v' if self.at("vector") => self.remembered(|p| p.nested(Self::vector_type)),
            b'c' if self.at("complex") => self.nested(Self::complex_type),
            b't' if self.at("tuple") => self.nested(Self::tuple_type),
            b'(' => self.nested(|p| p.function_type().map(|(inputs, results)| Type::function(p, &inputs, &results))),
            _ => self.scalar_type(),
        }
    }

    fn scalar_type(&mut self) -> Result<Type> {
        let word = self.lexer.peek_word();
        let ty = if let Some((sign, digits)) = integer_type(word) {
            let Some(width) = digits.parse().ok().filter(|&width| width <= Type::MAX_INTEGER_WIDTH) else {
                let message = format!("integer bitwidth is limited to {} bits", Type::MAX_INTEGER_WIDTH);
                return Err(self.fail(self.lexer.offset(), message));
            };
            match sign {
                Signedness::Signless => Type::int(self, width),
                _ => Type::new(self, TypeKind::Integer { width, sign }),
            }
        } else if word == "none" {
            Type::NONE
        } else {
            Type::float(self, FloatFormat::from_name(word).ok_or_else(|| self.expected("non-function type"))?)
        };
        self.lexer.bump(word.len());
        Ok(ty)
    }

    /// Reads a type, if one is next.
    pub fn optional_type(&mut self) -> Result<Option<Type>> {
        self.at_type().then(|| self.ty()).transpose()
    }

    /// Reads `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// Reads one or more types, with commas between them.
    pub fn types(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.each(|p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads what follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.result_types_into(&mut types)?;
        Ok(types)
    }

    /// Reads `->` and [`result_types`](Self::result_types) if an arrow is next, and otherwise gives no types.
    pub fn optional_arrow_types(&mut self) -> Result<Types> {
        if self.eat("->") { self.result_types() } else { Ok(Types::new()) }
    }

    fn result_types_into(&mut self, types: &mut Types) -> Result<()> {
        let mut add = |p: &mut Self| p.ty().map(|ty| types.push(ty));
        if self.at("(") { self.each_in("(", ")", "", add) } else { add(self) }
    }

    /// Reads a function type, and gives its inputs and its results.
    pub fn function_type(&mut self) -> Result<(Types, Types)> {
        let (mut inputs, mut results) = (Types::new(), Types::new());
        self.function_type_into(&mut inputs, &mut results)?;
        Ok((inputs, results))
    }

    pub(super) fn function_type_into(&mut self, inputs: &mut Types, results: &mut Types) -> Result<()> {
        if self.at("(") {
            self.result_types_into(inputs)?;
            self.expect_in("->", "in function type")?;
            return self.result_types_into(results);
        }
        let offset = self.lexer.offset();
        let aliased = self.ty()?.as_function(self).ok_or_else(|| self.fail(offset, "expected function type"))?;
        inputs.extend_from_slice(aliased.0);
        results.extend_from_slice(aliased.1);
        Ok(())
    }

    /// Reads the keyword of a type and the `<` after it, and gives the offset of the keyword.
    #[inline(always)]
    fn open_type(&mut self, keyword: &str, context: &str) -> Result<usize> {
        let offset = self.lexer.offset();
        self.lexer.bump(keyword.len());
        self.expect_in("<", context)?;
        Ok(offset)
    }

    #[inline(always)]
    fn element_type(&mut self, accepts: fn(TypeKind) -> bool, refusal: &str) -> Result<Type> {
        let (offset, element) = (self.lexer.offset(), self.ty()?);
        if accepts(element.kind(self)) { Ok(element) } else { Err(self.fail(offset, refusal)) }
    }

    fn complex_type(&mut self) -> Result<Type> {
        self.open_type("complex", "in complex type")?;
        let accepts = |kind: TypeKind| matches!(kind, TypeKind::Integer { .. } | TypeKind::Float(_));
        let element = self.element_type(accepts, "invalid element type for complex")?;
        self.expect_in(">", "in complex type")?;
        Ok(Type::new(self, TypeKind::Complex(element)))
    }

    fn tuple_type(&mut self) -> Result<Type> {
        self.open_type("tuple", "in tuple type")?;
        let types = if self.at(">") { Types::new() } else { self.types()? };
        self.expect_in(">", "in tuple type")?;
        Ok(Type::new(self, TypeKind::Tuple(&types)))
    }

    fn vector_type(&mut self) -> Result<Type> {
        let offset = self.open_type("vector", "in vector type")?;
        let (mut shape, mut scalable) = (Shape::new(), SmallVec::<[bool; 16]>::new());
        while self.lexer.peek().is_ascii_digit() || self.at("[") {
            let bracketed = self.eat("[");
            shape.push(self.static_dimension()?);
            scalable.push(bracketed);
            if bracketed && !self.eat("]") {
                return Err(self.fail(self.lexer.offset(), "missing ']' closing scalable dimension"));
            }
            self.times()?;
        }
        if shape.contains(&0) {
            return Err(self.fail(offset, "vector types must have positive constant sizes but got 0"));
        }
        self.check_element_count(offset, &shape)?;
        let element =
            self.element_type(is_scalar, "vector elements must be integers, floats or of a dialect's type")?;
        self.expect_in(">", "in vector type")?;
        Ok(Type::new(self, TypeKind::Vector { shape: &shape, scalable: &scalable, element }))
    }

    fn tensor_type(&mut self) -> Result<Type> {
        self.open_type("tensor", "in tensor type")?;
        let mut shape = Shape::new();
        let ranked = self.shape(&mut shape)?;
        let element = self.element_type(is_tensor_element, "invalid tensor element type")?;
        let encoding = self.eat(",").then(|| self.attr()).transpose()?;
        self.expect_in(">", "in tensor type")?;
        let kind = match (ranked, encoding) {
            (true, _) => TypeKind::Tensor { shape: &shape, element, encoding },
            (false, None) => TypeKind::UnrankedTensor { element },
            (false, Some(_)) => {
                return Err(self.fail(self.lexer.end_of_previous_token(), "cannot apply encoding to unranked tensor"));
            }
        };
        Ok(Type::new(self, kind))
    }

    fn memref_type(&mut self) -> Result<Type> {
        let offset = self.open_type("memref", "in memref type")?;
        let mut shape = Shape::new();
        let ranked = self.shape(&mut shape)?;
        let accepts = |kind: TypeKind| {
            is_tensor_element(kind) || matches!(kind, TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
        };
        let element = self.element_type(accepts, "invalid memref element type")?;
        let (mut layout, mut space) = (None, None);
        while self.eat(",") {
            self.memref_attr(offset, ranked.then_some(shape.len()), &mut layout, &mut space)?;
        }
        if !self.eat(">") {
            return Err(self.expected("',' or '>' in memref type"));
        }
        let kind = match ranked {
            true => TypeKind::MemRef { shape: &shape, element, layout, space },
            false => TypeKind::UnrankedMemRef { element, space },
        };
        Ok(Type::new(self, kind))
    }

    /// Reads the layout or the memory space of the memref type at `start`.
    fn memref_attr(
        &mut self,
        start: usize,
        rank: Option<usize>,
        layout: &mut Option<Attr>,
        space: &mut Option<Attr>,
    ) -> Result<()> {
        let attr = self.attr()?;
        let misplaced = |message| Err(self.fail(self.lexer.offset(), message));
        match (attr.kind(self), rank) {
            (AttrKind::AffineMap { .. } | AttrKind::Strided { .. }, None) => {
                return misplaced("cannot have affine map for unranked memref type");
            }
            (AttrKind::AffineMap { .. } | AttrKind::Strided { .. }, _) if space.is_some() => {
                return misplaced("expected memory space to be last in memref type");
            }
            (AttrKind::AffineMap { dims, .. }, Some(rank)) if dims as usize != rank => {
                let message = format!("memref layout mismatch between rank and affine map: {rank} != {dims}");
                return Err(self.fail(start, message));
            }
            (AttrKind::Strided { strides, .. }, Some(rank)) if strides.len() != rank => {
                return Err(self.fail(start, "expected the number of strides to match the rank"));
            }
            (AttrKind::AffineMap { .. } | AttrKind::Strided { .. }, _) => *layout = Some(attr),
            _ if space.is_some() => return misplaced("multiple memory spaces specified in memref type"),
            (kind, _) if is_memory_space(kind) => *space = Some(attr),
            _ => return Err(self.fail(start, "unsupported memory space Attribute")),
        }
        Ok(())
    }

    /// Reads `4x?x` into `shape`, or `*x`, and says whether it was the former.
    #[inline]
    fn shape(&mut self, shape: &mut Shape) -> Result<bool> {
        if self.eat("*") {
            return self.times().map(|()| false);
        }
        let offset = self.lexer.offset();
        while self.at_dimension() {
            shape.push(self.dimension()?);
            self.times()?;
        }
        self.check_element_count(offset, shape).map(|()| true)
    }

    /// Holds the types that `op` has worked out for itself to the limit of those that are written.
    pub(super) fn check_result_sizes(&self, op: Op) -> Result<()> {
        match op.result_types(self).filter_map(|ty| ty.ranked_shape(self)).any(is_too_large) {
            true => Err(op.error(self, format!("has too large a result: {TOO_MANY_ELEMENTS}"))),
            false => Ok(()),
        }
    }

    #[inline]
    fn check_element_count(&self, offset: usize, shape: &[i64]) -> Result<()> {
        if is_too_large(shape) { Err(self.fail(offset, TOO_MANY_ELEMENTS)) } else { Ok(()) }
    }

    /// Reads the sizes before an element type, each with the `x` after it: `4x?x`. There may be none.
    pub fn dimensions(&mut self) -> Result<Vec<i64>> {
        let mut sizes = Vec::new();
        while self.at_dimension() {
            sizes.push(self.dimension()?);
            self.times()?;
        }
        Ok(sizes)
    }

    /// Reads one or more sizes with `x` between them: `4x?`.
    pub fn dimension_list(&mut self) -> Result<Vec<i64>> {
        let mut sizes = vec![self.dimension()?];
        while self.lexer.peek() == b'x' {
            self.times()?;
            sizes.push(self.dimension()?);
        }
        Ok(sizes)
    }

    #[inline(always)]
    fn at_dimension(&self) -> bool {
        matches!(self.lexer.peek(), b'0'..=b'9' | b'?')
    }

    #[inline(always)]
    fn dimension(&mut self) -> Result<i64> {
        if self.eat("?") { Ok(DYNAMIC) } else { self.static_dimension() }
    }

    #[inline(always)]
    fn static_dimension(&mut self) -> Result<i64> {
        let offset = self.lexer.offset();
        let (size, end) = self.lexer.decimal_at(offset);
        let size = size.and_then(|size| i64::try_from(size).ok()).filter(|_| end > offset);
        let cause = || {
            if end > offset { format!("invalid dimension: {TOO_MANY_ELEMENTS}") } else { "invalid dimension".into() }
        };
        let size = size.ok_or_else(|| self.fail(offset, cause()))?;
        self.lexer.advance_to(end);
        Ok(size)
    }

    /// Reads the `x` after a size, which is not a word of its own.
    #[inline(always)]
    fn times(&mut self) -> Result<()> {
        if self.lexer.peek() != b'x' {
            return Err(self.expected("'x' in dimension list"));
        }
        self.lexer.bump(1);
        Ok(())
    }
}

fn is_scalar(kind: TypeKind) -> bool {
    use TypeKind::{Dialect, Float, Index, Integer, Opaque};
    matches!(kind, Integer { .. } | Index | Float(_) | Dialect { .. } | Opaque { .. })
}

fn is_tensor_element(kind: TypeKind) -> bool {
    is_scalar(kind) || matches!(kind, TypeKind::Complex(_) | TypeKind::Vector { .. })
}

fn is_memory_space(kind: AttrKind) -> bool {
    use AttrKind::{Bytes, Dialect, Dictionary, Int, Opaque, String, WideInt};
    matches!(kind, Int { .. } | WideInt { .. } | String(_) | Bytes(_) | Dictionary(_) | Dialect { .. } | Opaque { .. })
}
