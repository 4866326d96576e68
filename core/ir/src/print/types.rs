//! Types and lists of types.

use std::borrow::Cow;

use super::Printer;
use super::aliases::Key;
use super::attrs::TypeSuffix;
use crate::{Attr, Signedness, Type, TypeKind, Value};

/// Longer tuples get an alias.
const LONGEST_INLINE_TUPLE: usize = 16;

impl Printer<'_> {
    /// Writes a type, or its alias.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        if !self.replay(Key::Type(ty)) {
            self.new_type(ty);
        }
        self
    }

    /// Writes a dialect's type without its name, as formats do where only one kind of type can stand.
    pub fn stripped_type(&mut self, ty: Type) -> &mut Self {
        if self.type_alias(ty).is_some() || !self.stripped(ty) {
            self.ty(ty);
        }
        self
    }

    /// Writes types with commas between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, Self::ty)
    }

    /// Writes the types of `values` with commas between them.
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        let ir = self.ir();
        self.types(values.iter().map(|value| value.ty(ir)))
    }

    /// Writes `(inputs) -> results`.
    pub fn functional_type(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl IntoIterator<Item = Type>,
    ) -> &mut Self {
        self.text("(").types(inputs).text(")").arrow_types(results)
    }

    /// Writes ` -> types`, in parentheses unless there is one type, and that is no function type.
    pub fn arrow_types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        let mut types = types.into_iter();
        match (types.next(), types.next()) {
            (Some(only), None) if only.as_function(self.ctx).is_none() => self.text(" -> ").ty(only),
            (first, second) => self.text(" -> (").types(first.into_iter().chain(second).chain(types)).text(")"),
        }
    }

    /// As [`arrow_types`](Self::arrow_types), but writes nothing if there are no types.
    pub fn optional_arrow_types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        let mut types = types.into_iter().peekable();
        if types.peek().is_some() { self.arrow_types(types) } else { self }
    }

    /// Writes each size followed by `x`: `4x?x`.
    pub fn shape_prefix(&mut self, shape: &[i64]) -> &mut Self {
        shape.iter().fold(self, |p, &size| p.size(size).text("x"))
    }

    #[inline(never)]
    fn new_type(&mut self, ty: Type) {
        self.record(Key::Type(ty), self.type_alias(ty), |p| _ = p.type_contents(ty));
    }

    fn type_alias(&self, ty: Type) -> Option<Cow<'static, str>> {
        match ty.kind(self.ctx) {
            _ if !self.aliases.enabled => None,
            TypeKind::Tuple(types) if types.len() > LONGEST_INLINE_TUPLE => Some("tuple".into()),
            TypeKind::Dialect { def, .. } => def.alias?(self.ctx, ty).map(Cow::Owned),
            _ => None,
        }
    }

    fn type_contents(&mut self, ty: Type) -> &mut Self {
        match ty.kind(self.ctx) {
            TypeKind::Integer { width, sign } => {
                let prefix = match sign {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                };
                self.text(prefix).uint(width.into())
            }
            TypeKind::Index => self.text("index"),
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Complex(part) => self.text("complex<").ty(part).text(">"),
            TypeKind::Tuple(types) => self.text("tuple<").types(types.iter().copied()).text(">"),
            TypeKind::Function { inputs, results } => {
                self.functional_type(inputs.iter().copied(), results.iter().copied())
            }
            TypeKind::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (dim, &size) in shape.iter().enumerate() {
                    let scalable = scalable.get(dim) == Some(&true);
                    self.text_if(scalable, "[").size(size).text_if(scalable, "]").text("x");
                }
                self.ty(element).text(">")
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape_prefix(shape).ty(element).type_option(encoding, TypeSuffix::Always).text(">")
            }
            TypeKind::UnrankedTensor { element } => self.text("tensor<*x").ty(element).text(">"),
            TypeKind::MemRef { shape, element, layout, space } => {
                self.text("memref<").shape_prefix(shape).ty(element).type_option(layout, TypeSuffix::UnlessDefault);
                self.type_option(space, TypeSuffix::UnlessDefault).text(">")
            }
            TypeKind::UnrankedMemRef { element, space } => {
                self.text("memref<*x").ty(element).type_option(space, TypeSuffix::UnlessDefault).text(">")
            }
            TypeKind::Dialect { def, params } => self.qualified("!", def, ty, params),
            TypeKind::Opaque { dialect, text } => self.opaque("!", dialect, text),
        }
    }

    fn type_option(&mut self, attr: Option<Attr>, suffix: TypeSuffix) -> &mut Self {
        match attr {
            Some(attr) => self.text(", ").attr_with(attr, suffix),
            None => self,
        }
    }
}
