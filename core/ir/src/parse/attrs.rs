//! Builtin attributes: which one is next, and the simple kinds.

use smallvec::SmallVec;

use super::Parser;
use crate::{Attr, AttrKind, Name, Result, Type};

impl Parser<'_, '_> {
    /// Whether an attribute is next. A dictionary does not count, as `{` may also start a region.
    pub fn at_attr(&self) -> bool {
        match self.lexer.peek_word() {
            "affine_map" | "affine_set" | "array" | "dense" | "dense_resource" | "distinct" | "false" | "loc"
            | "sparse" | "strided" | "true" | "unit" => true,
            _ => matches!(self.lexer.peek(), b'"' | b'[' | b'@' | b'#') || self.at_number() || self.at_type(),
        }
    }

    /// Reads an attribute.
    pub fn attr(&mut self) -> Result<Attr> {
        self.attr_with(None)
    }

    /// Reads an attribute, if [`at_attr`](Self::at_attr).
    pub fn optional_attr(&mut self) -> Result<Option<Attr>> {
        self.at_attr().then(|| self.attr()).transpose()
    }

    /// Reads an attribute without the `: type` that would end it. A number, string or constant gets the type `ty`.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.attr_with(Some(ty))
    }

    pub(super) fn attr_with(&mut self, known: Option<Type>) -> Result<Attr> {
        match self.lexer.peek() {
            b'0'..=b'9' | b'-' => self.number_attr(known),
            b'#' => self.dialect_attr(known),
            b'"' => self.string_attr(known),
            b'[' => self.nested(Self::array_attr),
            b'{' => self.dictionary(),
            b'@' => self.symbol_ref(),
            b't' if self.eat("true") => Ok(Attr::TRUE),
            b'f' if self.eat("false") => Ok(Attr::FALSE),
            b'u' if self.eat("unit") => Ok(Attr::UNIT),
            b'a' if self.at("affine_map") => self.remembered(|p| p.nested(Self::affine_map_attr)),
            b'a' if self.eat("affine_set") => self.nested(Self::affine_set_attr),
            b'a' if self.eat("array") => self.dense_array_attr(),
            b'd' if self.at("dense") => self.nested(|p| p.dense_attr(known)),
            b'd' if self.eat("dense_resource") => self.nested(|p| p.dense_resource_attr(known)),
            b'd' if self.eat("distinct") => self.nested(|p| p.distinct_attr(known)),
            b's' if self.at("sparse") => self.nested(|p| p.sparse_attr(known)),
            b's' if self.eat("strided") => self.strided_attr(),
            b'l' if self.at("loc") => self.location().map(|loc| loc.attr(self)),
            _ if self.at_type() => self.ty().map(|ty| Attr::of_type(self, ty)),
            _ => Err(self.expected("attribute value")),
        }
    }

    fn string_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        let text = self.string()?;
        Ok(match if known.is_none() && self.eat(":") { Some(self.ty()?) } else { known } {
            None | Some(Type::NONE) => text.attr(),
            Some(ty) => Attr::new(self, AttrKind::TypedString { text, ty }),
        })
    }

    fn array_attr(&mut self) -> Result<Attr> {
        let mut items = SmallVec::<[Attr; 8]>::new();
        self.lexer.bump(1);
        if !self.at("]") {
            self.each(|p| p.attr().map(|item| items.push(item)))?;
        }
        if self.eat("]") { Ok(Attr::array(self, &items)) } else { Err(self.expected("',' or ']'")) }
    }

    /// Reads `@root` or `@root::@nested`.
    pub fn symbol_ref(&mut self) -> Result<Attr> {
        let (root, mut nested) = (self.symbol_name()?, SmallVec::<[Name; 2]>::new());
        while self.eat("::") {
            if !self.at("@") {
                return Err(self.unexpected("nested symbol reference identifier"));
            }
            nested.push(self.symbol_name()?);
        }
        Ok(Attr::new(self, AttrKind::SymbolRef { root, nested: &nested }))
    }

    fn strided_attr(&mut self) -> Result<Attr> {
        self.expect_in("<", "after 'strided'")?;
        let (mut strides, mut offset) = (SmallVec::<[i64; 8]>::new(), 0);
        self.each_in("[", "]", "", |p| p.size().map(|stride| strides.push(stride)))?;
        if self.eat(",") {
            self.expect_in("offset", "after comma")?;
            self.expect_in(":", "after 'offset'")?;
            offset = self.size()?;
        }
        self.expect(">")?;
        Ok(Attr::new(self, AttrKind::Strided { strides: &strides, offset }))
    }

    fn distinct_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        self.expect_in("[", "after 'distinct'")?;
        let offset = self.lexer.offset();
        let id = self.lexer.number().and_then(|number| number.small);
        let id = id.ok_or_else(|| self.fail(offset, "expected distinct ID, an unsigned 64-bit integer"))?;
        self.expect_in("]", "to close distinct ID")?;
        self.expect_in("<", "after distinct ID")?;
        let value = if self.at(">") { Attr::UNIT } else { self.attr_with(known)? };
        self.expect_in(">", "to close distinct attribute")?;
        let attr = *self.distinct.entry(id).or_insert_with(|| Attr::distinct(&self.ir, value));
        match attr.kind(self) {
            AttrKind::Distinct { value: first, .. } if first != value => {
                let first = first.display(self);
                Err(self.fail(offset, format!("referenced attribute does not match previous definition: {first}")))
            }
            _ => Ok(attr),
        }
    }

    fn dense_resource_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        self.expect_in("<", "after 'dense_resource'")?;
        let name = self.keyword_or_string()?;
        self.expect(">")?;
        let offset = self.lexer.offset();
        let ty = known.map_or_else(|| self.colon_type(), Ok)?;
        if !ty.is_shaped(self) {
            return Err(self.fail(offset, "`dense_resource` expected a shaped type"));
        }
        Ok(Attr::new(self, AttrKind::DenseResource { ty, name }))
    }
}
