//! What follows `!` and `#`: aliases, and the types and attributes of dialects.
//!
//! A dialect's type has two spellings, `!dialect.name<parameters>` and `!dialect<name parameters>`.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Parser;
use super::limits::Extent;
use super::spellings::Spellings;
use crate::def::{AttrDef, Dialect, ParamDef, Parametric, TypeDef};
use crate::did_you_mean;
use crate::{Attr, AttrKind, Context, Diagnostic, Name, Result, Type, TypeKind};

/// The types, or the attributes, that have been met so far.
#[derive(Clone)]
pub(super) struct Symbols<'s, H: 'static> {
    names: HashMap<&'s str, Symbol<H>>,
    pub(super) spellings: Spellings<'s, H>,
}

#[derive(Clone, Copy)]
enum Symbol<H: 'static> {
    Alias(H, Extent),
    /// With the verified type that the name alone has stood for.
    Def(&'static ParamDef<H>, Option<H>),
}

impl<H: Copy> Symbols<'_, H> {
    pub(super) fn new(text_length: usize) -> Self {
        Self { names: HashMap::default(), spellings: Spellings::new(text_length) }
    }

    pub(super) fn alias(&self, name: &str) -> Option<H> {
        if let Symbol::Alias(value, _) = self.names.get(name)? { Some(*value) } else { None }
    }
}

/// What differs between reading a [`Type`] and an [`Attr`].
pub(super) trait Sigil: Parametric {
    const NOUN: &'static str;

    fn symbols<'a, 's>(parser: &'a mut Parser<'s, '_>) -> &'a mut Symbols<'s, Self>;
    fn definitions(dialect: &Dialect) -> &[&'static ParamDef<Self>];
    fn opaque(ctx: &Context, dialect: Name, text: Name) -> Self;
}

impl Sigil for Type {
    const NOUN: &'static str = "type";

    fn symbols<'a, 's>(parser: &'a mut Parser<'s, '_>) -> &'a mut Symbols<'s, Self> {
        &mut parser.types
    }

    fn definitions(dialect: &Dialect) -> &[&'static TypeDef] {
        dialect.types()
    }

    fn opaque(ctx: &Context, dialect: Name, text: Name) -> Self {
        Type::new(ctx, TypeKind::Opaque { dialect, text })
    }
}

impl Sigil for Attr {
    const NOUN: &'static str = "attribute";

    fn symbols<'a, 's>(parser: &'a mut Parser<'s, '_>) -> &'a mut Symbols<'s, Self> {
        &mut parser.attrs
    }

    fn definitions(dialect: &Dialect) -> &[&'static AttrDef] {
        dialect.attrs()
    }

    fn opaque(ctx: &Context, dialect: Name, text: Name) -> Self {
        Attr::new(ctx, AttrKind::Opaque { dialect, text, ty: None })
    }
}

/// What was read after a sigil.
enum Named<H> {
    Alias(H),
    /// It has not been verified, and an attribute's type may follow.
    Written(H),
}

/// The definition in `dialect` whose name is `mnemonic` after the prefix.
fn find<H: Sigil>(dialect: &Dialect, mnemonic: &str) -> Option<&'static ParamDef<H>> {
    H::definitions(dialect).iter().copied().find(|def| def.name[dialect.name.len() + 1..] == *mnemonic)
}

impl<'s> Parser<'s, '_> {
    /// The name after the sigil at `offset`, if it can only be an alias.
    pub(super) fn alias_name(&self, offset: usize) -> Option<&'s str> {
        let end = self.lexer.end_of_name(offset);
        let name = self.lexer.slice(offset + 1, end);
        (!name.is_empty() && !name.contains('.') && self.lexer.byte_at(end) != b'<').then_some(name)
    }

    /// Reads `#name = attribute` or `!name = type`.
    pub(super) fn define_alias<H: Sigil>(&mut self, read: fn(&mut Self) -> Result<H>) -> Result<()> {
        let (offset, noun) = (self.lexer.offset(), H::NOUN);
        let name = self.lexer.slice(offset + 1, self.lexer.end_of_name(offset));
        if name.is_empty() {
            return Err(self.nameless());
        }
        if name.contains('.') {
            return Err(self.fail(offset, format!("{noun} names with a '.' are reserved for dialect-defined names")));
        }
        if H::symbols(self).names.contains_key(name) {
            return Err(self.fail(offset, format!("redefinition of {noun} alias id '{name}'")));
        }
        self.lexer.bump(1 + name.len());
        if !self.eat("=") {
            return Err(self.expected(format_args!("'=' in {noun} alias definition")));
        }
        let (value, extent) = self.measured(read)?;
        H::symbols(self).names.insert(name, Symbol::Alias(value, extent));
        Ok(())
    }

    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let start = self.lexer.offset();
        let end = self.lexer.end_of_name(start);
        if self.lexer.byte_at(end) == b'<' {
            return self.remembered(Self::named_type);
        }
        let (name, mut after_name) = (self.lexer.slice(start + 1, end), self.lexer);
        after_name.advance_to(end);
        if let Some(&Symbol::Def(_, Some(bare))) = self.types.names.get(name).filter(|_| !after_name.at("<")) {
            self.lexer = after_name;
            return self.nested(|_| Ok(bare));
        }
        let ty = self.named_type()?;
        if let Some(Symbol::Def(_, bare)) = self.types.names.get_mut(name)
            && self.lexer.offset() == after_name.offset()
        {
            *bare = Some(ty);
        }
        Ok(ty)
    }

    fn named_type(&mut self) -> Result<Type> {
        let offset = self.lexer.offset();
        match self.named()? {
            Named::Alias(ty) => Ok(ty),
            Named::Written(ty) => self.verified(ty, offset),
        }
    }

    /// Reads what starts with `#`. `: type` may follow unless the type is `known`.
    pub(super) fn dialect_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        let offset = self.lexer.offset();
        match self.named()? {
            Named::Alias(attr) => Ok(attr),
            Named::Written(attr) => {
                let ty = if known.is_none() && self.eat(":") { Some(self.nested(Self::ty)?) } else { known };
                self.verified(self.with_type(attr, ty), offset)
            }
        }
    }

    /// `attr` with the type `ty`, if it is of a kind that has one.
    fn with_type(&self, attr: Attr, ty: Option<Type>) -> Attr {
        match attr.kind(self) {
            AttrKind::Opaque { dialect, text, .. } if ty.is_some_and(|ty| ty != Type::NONE) => {
                Attr::new(self, AttrKind::Opaque { dialect, text, ty })
            }
            AttrKind::Dialect { def, params } if let Some(slot) = def.type_param => {
                let mut params = SmallVec::<[_; 8]>::from_slice(params);
                params[slot] = Some(match (ty, params[slot]) {
                    (None, Some(default)) => default,
                    _ => Attr::of_type(self, ty.unwrap_or(Type::NONE)),
                });
                def.instance(self, &params)
            }
            _ => attr,
        }
    }

    #[inline]
    fn named<H: Sigil>(&mut self) -> Result<Named<H>> {
        let offset = self.lexer.offset();
        let end = self.lexer.end_of_name(offset);
        let name = self.lexer.slice(offset + 1, end);
        match H::symbols(self).names.get(name).copied() {
            Some(Symbol::Alias(value, extent)) if self.lexer.byte_at(end) != b'<' => {
                self.include(extent, offset)?;
                self.lexer.advance_to(end);
                Ok(Named::Alias(value))
            }
            Some(Symbol::Def(def, _)) => {
                self.lexer.advance_to(end);
                self.parameters_of(def).map(Named::Written)
            }
            _ => self.newly_named(name).map(Named::Written),
        }
    }

    /// Reads what starts with the sigil at the cursor and `name`, which is neither an alias nor a known definition.
    fn newly_named<H: Sigil>(&mut self, name: &'s str) -> Result<H> {
        let offset = self.lexer.offset();
        let end = offset + 1 + name.len();
        if name.is_empty() {
            return Err(self.nameless());
        }
        if self.alias_name(offset).is_some() {
            let hint = did_you_mean(name, H::symbols(self).names.keys().copied());
            return Err(self.fail(offset, format!("undefined symbol alias id '{name}'{hint}")));
        }
        let (prefix, mnemonic) = name.split_once('.').map_or((name, None), |(prefix, rest)| (prefix, Some(rest)));
        let Some(dialect) = self.find_dialect(prefix) else { return self.opaque(prefix, end) };
        let Some(mnemonic) = mnemonic else {
            self.lexer.advance_to(end + 1);
            let (offset, mnemonic) = (self.lexer.offset(), self.keyword()?);
            let def = find(dialect, mnemonic).ok_or_else(|| self.unknown::<H>(offset, dialect, mnemonic))?;
            let value = self.parameters_of(def)?;
            return self.expect(">").map(|()| value);
        };
        let def = find(dialect, mnemonic).ok_or_else(|| self.unknown::<H>(end - mnemonic.len(), dialect, mnemonic))?;
        H::symbols(self).names.insert(name, Symbol::Def(def, None));
        self.lexer.advance_to(end);
        self.parameters_of(def)
    }

    #[cold]
    fn unknown<H: Sigil>(&self, offset: usize, dialect: &Dialect, mnemonic: &str) -> Diagnostic {
        let hint =
            did_you_mean(mnemonic, H::definitions(dialect).iter().map(|def| &def.name[dialect.name.len() + 1..]));
        self.fail(offset, format!("unknown {} `{mnemonic}` in dialect `{}`{hint}", H::NOUN, dialect.name))
    }

    /// Reads a type or attribute of the unknown dialect `prefix`, whose name ends at `end_of_name`.
    fn opaque<H: Sigil>(&mut self, prefix: &str, end_of_name: usize) -> Result<H> {
        let offset = self.lexer.offset();
        if !prefix.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') || prefix.contains('-') {
            return Err(self.fail(offset, format!("invalid dialect namespace '{prefix}'")));
        }
        if !self.options.allow_unregistered {
            let hint = did_you_mean(prefix, self.dialects().iter().map(|dialect| dialect.name));
            let message = format!(
                "{} created with unregistered dialect '{prefix}'. If this is intended, please use \
                 --allow-unregistered-dialect{hint}",
                H::NOUN
            );
            return Err(self.fail(offset, message));
        }
        let end = match self.lexer.byte_at(end_of_name) {
            b'<' => self.lexer.end_of_angle_brackets(end_of_name).map_err(|error| self.malformed(error))?,
            _ => end_of_name,
        };
        let separator = offset + 1 + prefix.len();
        let text = self.lexer.raw(separator + 1, if separator == end_of_name { end - 1 } else { end });
        self.lexer.jump_to(end);
        Ok(H::opaque(self, Name::new(self, prefix), Name::from_bytes(self, text)))
    }

    /// Checks a type or attribute of a dialect, which is written at `offset`.
    fn verified<H: Parametric>(&self, value: H, offset: usize) -> Result<H> {
        let Some((def, params)) = value.as_params(self) else { return Ok(value) };
        for (field, param) in def.params.iter().zip(params) {
            if !param.map_or(field.optional, |param| (field.spec.accepts)(self, param)) {
                let expected = (field.spec.describe)();
                let message = format!("parameter '{}' of `{}` must be {expected}", field.name, def.name);
                return Err(self.fail(offset, message));
            }
        }
        def.verify.map_or(Ok(()), |verify| verify(self, value)).map_err(|message| self.fail(offset, message))?;
        Ok(value)
    }

    /// Reads what follows the name of a dialect's type or attribute.
    pub fn parameters<H: Parametric>(&mut self, def: &'static ParamDef<H>) -> Result<H> {
        let (offset, value) = (self.lexer.offset(), self.parameters_of(def)?);
        self.verified(value, offset)
    }

    /// Reads a type of `def` without its name, such as `<3>` for `!llvm.ptr<3>`, or any type that starts with `!`.
    pub fn stripped_type(&mut self, def: &'static TypeDef) -> Result<Type> {
        if self.at("!") || (self.at_type() && !self.at_parameters(def)) { self.ty() } else { self.parameters(def) }
    }

    /// Reads an attribute of `def` without its name, such as `<add>` for `#vector.kind<add>`, or with it.
    pub fn stripped_attr(&mut self, def: &'static AttrDef) -> Result<Attr> {
        if self.at("#") {
            return self.dialect_attr(def.type_param.is_none().then_some(Type::NONE));
        }
        let (offset, attr) = (self.lexer.offset(), self.parameters_of(def)?);
        self.verified(self.with_type(attr, None), offset)
    }

    /// Reads any type. Those of `dialect` may lack their prefix, as `ptr<3>` does for `!llvm.ptr<3>`.
    pub fn unprefixed_type(&mut self, dialect: &Dialect) -> Result<Type> {
        let (offset, word) = (self.lexer.offset(), self.lexer.peek_word());
        match find::<Type>(dialect, word) {
            Some(def) => {
                self.lexer.bump(word.len());
                let ty = self.parameters_of(def)?;
                self.verified(ty, offset)
            }
            None if word.is_empty() || self.at_type() => self.ty(),
            None => Err(self.unknown::<Type>(offset, dialect, word)),
        }
    }
}
