//! Attributes.

use std::borrow::Cow;

use terrace_numeric::{Float, Int, Signedness};

use super::Printer;
use super::aliases::{Filling, Key};
use crate::{Attr, AttrKind, Type};

/// When an attribute is followed by ` : type`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeSuffix {
    Always,
    /// Not for the `i64` and `f64` that the parser assumes.
    UnlessDefault,
    Never,
}

impl Printer<'_> {
    /// Writes an attribute, or its alias.
    #[inline]
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        if !self.replay(Key::Attr(attr)) {
            self.new_attr(attr);
        }
        self
    }

    /// Writes an attribute without the ` : type` that may end it.
    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, TypeSuffix::Never)
    }

    /// Writes a dialect's attribute without its name, or a dense array as `[1, 2]`, as formats do where only one kind
    /// of attribute can stand.
    pub fn stripped_attr(&mut self, attr: Attr) -> &mut Self {
        if let AttrKind::DenseArray { element, data } = attr.kind(self.ctx) {
            return self.text("[").array_elements(element, data).text("]");
        }
        if self.attr_alias(attr).is_some() || !self.stripped(attr) {
            self.attr(attr);
        }
        self
    }

    /// Writes a float so that it reads back exactly.
    pub fn float(&mut self, value: Float) -> &mut Self {
        value.write_literal(&mut self.out);
        self
    }

    pub(super) fn attr_with(&mut self, attr: Attr, suffix: TypeSuffix) -> &mut Self {
        let is_as_usual = match suffix {
            TypeSuffix::Always => true,
            TypeSuffix::UnlessDefault => !matches!(attr.kind(self.ctx), AttrKind::Int { .. } | AttrKind::Float { .. }),
            TypeSuffix::Never => attr.ty(self.ctx).is_none() || self.attr_alias(attr).is_some(),
        };
        if is_as_usual { self.attr(attr) } else { self.attr_contents(attr, suffix) }
    }

    #[inline(never)]
    fn new_attr(&mut self, attr: Attr) {
        match attr.as_loc(self.ctx) {
            Some(loc) if self.aliases.enabled => _ = self.loc_alias(loc, Filling::LocAttr),
            _ => self.record(Key::Attr(attr), self.attr_alias(attr), |p| _ = p.attr_contents(attr, TypeSuffix::Always)),
        }
    }

    fn attr_alias(&self, attr: Attr) -> Option<Cow<'static, str>> {
        match attr.kind(self.ctx) {
            _ if !self.aliases.enabled => None,
            AttrKind::AffineMap { .. } => Some("map".into()),
            AttrKind::IntegerSet { .. } => Some("set".into()),
            AttrKind::Distinct { value, .. } if value != Attr::UNIT => Some("distinct".into()),
            AttrKind::Dialect { def, .. } => def.alias?(self.ctx, attr).map(Cow::Owned),
            _ => None,
        }
    }

    fn attr_contents(&mut self, attr: Attr, suffix: TypeSuffix) -> &mut Self {
        let ctx = self.ctx;
        let mut has_default_type = false;
        match attr.kind(ctx) {
            AttrKind::Unit => self.text("unit"),
            AttrKind::Int { ty: Type::I1, value } => return self.text(if value == 0 { "false" } else { "true" }),
            AttrKind::Int { ty, value } => {
                has_default_type = ty == Type::I64;
                if value < 0 && !ty.is_unsigned_int(ctx) { self.int(value) } else { self.uint(value as u64) }
            }
            AttrKind::WideInt { ty, words } => {
                self.wide_int(ty, &Int::from_words(ty.bit_width(ctx).unwrap_or(0), words))
            }
            AttrKind::Float { ty, .. } => {
                let is_hex = attr.as_float(ctx).is_some_and(|value| value.write_literal(&mut self.out));
                has_default_type = ty == Type::F64 && !is_hex;
                &mut *self
            }
            AttrKind::String(text) => self.string(text),
            AttrKind::Bytes(bytes) => self.string(bytes),
            AttrKind::TypedString { text, .. } => self.string(text.bytes(ctx)),
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Array(items) => {
                self.text("[").list(items, |p, &item| p.attr_with(item, TypeSuffix::UnlessDefault)).text("]")
            }
            AttrKind::Dictionary(entries) => {
                self.text("{").list(entries, |p, &(name, value)| p.name(name).entry_value(value)).text("}")
            }
            AttrKind::SymbolRef { root, nested } => {
                nested.iter().fold(self.symbol(root), |p, &name| p.text("::").symbol(name))
            }
            AttrKind::AffineMap { .. } => self.text("affine_map<").affine_map(crate::AffineMap(attr)).text(">"),
            AttrKind::IntegerSet { .. } => self.text("affine_set<").integer_set(crate::IntegerSet(attr)).text(">"),
            AttrKind::Strided { strides, offset } => {
                self.text("strided<[").list(strides, |p, &stride| p.size(stride)).text("]");
                if offset != 0 {
                    self.text(", offset: ").size(offset);
                }
                self.text(">")
            }
            AttrKind::DenseArray { element, data } => {
                self.text("array<").ty(element).text_if(!data.is_empty(), ": ").array_elements(element, data).text(">")
            }
            AttrKind::Dense { .. } | AttrKind::DenseStrings { .. } | AttrKind::Sparse { .. } => self.elements(attr),
            AttrKind::DenseResource { name, .. } => {
                self.resources.push(name);
                self.text("dense_resource<").name(name).text(">")
            }
            AttrKind::Distinct { id, value } => {
                self.text("distinct[").hole(Filling::Distinct(id)).text("]<");
                if value != Attr::UNIT {
                    self.attr(value);
                }
                self.text(">")
            }
            AttrKind::Loc(kind) => self.loc(crate::Loc::new(ctx, kind)),
            AttrKind::Dialect { def, params } => self.qualified("#", def, attr, params),
            AttrKind::Opaque { dialect, text, .. } => self.opaque("#", dialect, text),
        };
        let is_wanted = suffix == TypeSuffix::Always || (suffix == TypeSuffix::UnlessDefault && !has_default_type);
        match attr.ty(ctx) {
            Some(ty) if is_wanted && ty != Type::NONE => self.text(" : ").ty(ty),
            _ => self,
        }
    }

    pub(super) fn wide_int(&mut self, ty: Type, value: &Int) -> &mut Self {
        let sign = if ty.is_unsigned_int(self.ctx) { Signedness::Unsigned } else { Signedness::Signed };
        value.write_decimal(sign, &mut self.out);
        self
    }
}
