//! Attributes as formats write them: without what their field already tells.

use smallvec::SmallVec;

use super::Parser;
use crate::def::{AttrSpec, AttrSyntax, AttrType, EnumDef, Enumeration, Flags};
use crate::did_you_mean;
use crate::{Attr, Diagnostic, Result, Type};

impl<'c> Parser<'_, 'c> {
    /// Reads a `T` as the format of a type or attribute writes it: `p.field::<Array<i64>>()` reads `[1, 2]`.
    pub fn field<T: AttrType>(&mut self) -> Result<T::Value<'c>> {
        let offset = self.lexer.offset();
        match self.field_attr(T::SPEC.syntax)? {
            attr if (T::SPEC.accepts)(self, attr) => Ok(T::decode(self, attr)),
            attr => Err(self.wrong_kind(offset, T::SPEC, attr)),
        }
    }

    #[cold]
    fn wrong_kind(&self, offset: usize, spec: &AttrSpec, found: Attr) -> Diagnostic {
        let (expected, found) = ((spec.describe)(), found.display(self));
        self.error_at(
            self.loc_at(offset),
            format_args!("invalid kind of attribute specified: expected {expected}, found {found}"),
        )
    }

    /// Reads an attribute in `syntax`. Whether it suits its field is for the caller or the verifier to check.
    pub(super) fn field_attr(&mut self, syntax: AttrSyntax) -> Result<Attr> {
        match syntax {
            AttrSyntax::Number(ty) => self.attr_of_type(ty),
            AttrSyntax::String => self.attr_of_type(Type::NONE),
            AttrSyntax::Keyword => self.keyword_or_string().map(|name| name.attr()),
            AttrSyntax::SymbolName => self.symbol_name().map(|name| name.attr()),
            AttrSyntax::Type(Some(def)) => self.stripped_type(def).map(|ty| Attr::of_type(self, ty)),
            AttrSyntax::Type(None) if !self.at("#") => self.ty().map(|ty| Attr::of_type(self, ty)),
            AttrSyntax::DenseArray(element) if self.at("[") => self.bare_dense_array(element),
            AttrSyntax::Enum(def) => self.enum_bits(def).map(|bits| def.encode(self, bits)),
            AttrSyntax::Dialect(def) => self.stripped_attr(def),
            AttrSyntax::List(item) => self.list_attr(item.syntax),
            AttrSyntax::Any | AttrSyntax::Unit | AttrSyntax::Type(None) | AttrSyntax::DenseArray(_) => self.attr(),
        }
    }

    /// Reads any number of items with commas between them. A comma that no item follows is left.
    pub(super) fn list_attr(&mut self, item: AttrSyntax) -> Result<Attr> {
        let mut items = SmallVec::<[Attr; 8]>::new();
        let mut more = self.at_field(item) || self.at("{");
        while more {
            items.push(self.field_attr(item)?);
            more = self.eat_if_before(",", |p| p.at_field(item) || p.at("{"));
        }
        Ok(Attr::array(self, &items))
    }

    /// Reads `token` only if `follows` holds after it.
    fn eat_if_before(&mut self, token: &str, follows: impl FnOnce(&Self) -> bool) -> bool {
        let before = self.lexer;
        let eaten = self.eat(token) && follows(self);
        if !eaten {
            self.lexer = before;
        }
        eaten
    }

    /// Whether an attribute in `syntax` is next.
    pub(super) fn at_field(&self, syntax: AttrSyntax) -> bool {
        match syntax {
            AttrSyntax::Any => self.at_attr() && !self.at("loc"),
            AttrSyntax::Unit => self.at("unit"),
            AttrSyntax::Number(Type::I1) => self.at("true") || self.at("false"),
            AttrSyntax::Number(_) => self.at_number(),
            AttrSyntax::String => self.at("\""),
            AttrSyntax::Keyword => self.peek_keyword().is_some() || self.at("\""),
            AttrSyntax::SymbolName => self.at("@"),
            AttrSyntax::Type(def) => self.at_type() || def.is_some_and(|def| self.at_parameters(def)),
            AttrSyntax::DenseArray(_) => self.at("["),
            AttrSyntax::Enum(def) => self.at_case(def),
            AttrSyntax::Dialect(def) => self.at("#") || self.at_parameters(def),
            AttrSyntax::List(item) => self.at_field(item.syntax),
        }
    }

    /// Reads the keyword of a case of `E`.
    pub fn enum_case<E: Enumeration>(&mut self) -> Result<E> {
        Ok(E::from_bits(self.case(E::DEF)?).expect("each keyword of an enum is a case"))
    }

    /// Reads the keyword of a case of `E`, if one is next.
    pub fn optional_enum_case<E: Enumeration>(&mut self) -> Option<E> {
        E::from_keyword(self.peek_keyword()?).inspect(|_| _ = self.optional_keyword())
    }

    /// Reads the keywords of one or more flags, with the enum's separator between them.
    pub fn flags<E: Enumeration>(&mut self) -> Result<Flags<E>> {
        self.enum_bits(E::DEF).map(Flags::from_bits)
    }

    fn enum_bits(&mut self, def: &EnumDef) -> Result<u64> {
        let mut bits = self.case(def)?;
        if let Some(separator) = def.separator {
            // A word after the separator may belong to what follows the flags, but not if the flags end there.
            while self.eat_if_before(separator.trim(), |p| p.at_case(def) || p.at_last_word()) {
                bits |= self.case(def)?;
            }
        }
        Ok(bits)
    }

    fn at_last_word(&self) -> bool {
        self.peek_keyword().is_some_and(|word| self.lexer.ahead(word.len()) == b'>')
    }

    fn at_case(&self, def: &EnumDef) -> bool {
        match self.peek_keyword() {
            Some(word) => def.value_of(word).is_some(),
            None if self.at("\"") => {
                self.lexer.string_at(self.lexer.offset()).is_ok_and(|(text, _)| quoted_bits(def, &text).is_some())
            }
            None => false,
        }
    }

    /// Reads a keyword, or a string that holds one, or several of a set of flags.
    fn case(&mut self, def: &EnumDef) -> Result<u64> {
        let (before, word) = (self.lexer, self.lexer.peek_word());
        let bits = match self.optional_keyword() {
            Some(word) => def.value_of(word),
            None if self.at("\"") => quoted_bits(def, &self.string_bytes()?),
            None => None,
        };
        bits.ok_or_else(|| {
            let keywords = || def.cases.iter().map(|case| case.0);
            let (all, found) = (keywords().collect::<Vec<_>>().join(", "), before.describe_next());
            let message = format!("expected {} to be one of: {all}; found {found}", def.name);
            self.error_at(self.loc_at(before.offset()), message + &did_you_mean(word, keywords()))
        })
    }
}

fn quoted_bits(def: &EnumDef, text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text).ok()?;
    let flags = || text.split(def.separator?.trim()).try_fold(0, |bits, flag| Some(bits | def.value_of(flag.trim())?));
    def.value_of(text).or_else(flags)
}
