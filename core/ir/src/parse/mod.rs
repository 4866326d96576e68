//! Reading the text format.
//!
//! [`parse_module`] reads a file. The [`Parser`] is what hand-written syntax and `custom<...>` directives are given.
//! It descends recursively and stops at the first error. Its recursion, and the depth of all that it builds, is bounded
//! by [`MAX_NESTING`].

mod affine;
mod ahead;
mod assemble;
mod attrs;
mod bindings;
mod dense;
mod dialect;
mod dictionary;
mod fields;
mod file;
mod file_kind;
mod format;
mod lexer;
mod limits;
mod locations;
mod names;
mod numbers;
mod ops;
mod parameters;
mod regions;
mod signature;
mod source;
mod spellings;
mod tokens;
mod types;
mod values;

use std::ops::{Deref, DerefMut};

use foldhash::HashMap;

pub use self::affine::AffineOperands;
use self::ahead::Ahead;
pub use self::bindings::Bindings;
use self::bindings::Draft;
use self::dialect::Symbols;
pub use self::file_kind::FileKind;
use self::lexer::Lexer;
use self::limits::Size;
pub use self::limits::{MAX_NESTING, MAX_NODES};
use self::locations::Located;
use self::names::Names;
use self::ops::Current;
pub use self::regions::Argument;
pub use self::signature::Signature;
pub use self::source::{Source, SourceMap};
pub use self::values::Unresolved;
use crate::def::OpDef;
use crate::ir::SpareArenas;
pub use crate::shortcuts::read;
use crate::{Attr, Context, Ir, Name, Region, Result, Type};

/// Choices about what is read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Whether ops, types and attributes of unknown dialects are kept as they are, and not refused.
    pub allow_unregistered: bool,
    /// Whether a module is put around the file's ops, unless they are one module already.
    pub implicit_module: bool,
}

impl ParseOptions {
    __setters! {
        with_allow_unregistered(allow_unregistered: bool),
        with_implicit_module(implicit_module: bool),
    }
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self { allow_unregistered: false, implicit_module: true }
    }
}

/// Reads a file. The result has not been verified.
///
/// # Errors
/// At the first fault in the syntax or limit that is exceeded, or if the file is no MLIR text.
pub fn parse_module<'c>(ctx: &Context<'c>, source: Source, options: &ParseOptions) -> Result<Ir<'c>> {
    parse(ctx, source, options, |mut parser| {
        parser.file()?;
        Ok(parser.ir)
    })
}

/// Reads a text that is one type.
pub fn parse_type(ctx: &Context, text: &str) -> Result<Type> {
    parse(ctx, Source::new("<type>", text), &ParseOptions::default(), |mut parser| parser.whole(Parser::ty))
}

/// Reads a text that is one attribute.
pub fn parse_attr(ctx: &Context, text: &str) -> Result<Attr> {
    parse(ctx, Source::new("<attribute>", text), &ParseOptions::default(), |mut parser| parser.whole(Parser::attr))
}

fn parse<'c, T>(
    ctx: &Context<'c>,
    source: Source,
    options: &ParseOptions,
    read: impl FnOnce(Parser<'_, 'c>) -> Result<T>,
) -> Result<T> {
    let (bytes, text) = source.decode(ctx)?;
    read(Parser::new(
        Ir::empty(ctx),
        Lexer::new(bytes, &text, source.first_line),
        Name::new(ctx, source.name),
        options.clone(),
    ))
}

/// Reads text. It dereferences to the [`Ir`] that it builds, and so to the [`Context`].
///
/// A method named for a thing reads that thing or fails. One that starts with `optional_` or `eat` reads it only if it
/// is next, and one that starts with `at` only looks.
///
/// ```ignore
/// // toy.repeat %i to %count { ... } {attributes}
/// fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
///     let counter = Argument::new(p.operand()?, Type::INDEX);
///     p.expect("to")?;
///     let count = p.operand()?;
///     p.add_operands_of(state, &[count], Type::INDEX)?;
///     state.regions.push(p.region_with(&[counter])?);
///     p.attr_dict(state)
/// }
/// ```
pub struct Parser<'s, 'c> {
    lexer: Lexer<'s>,
    ir: Ir<'c>,
    file: Name,
    options: ParseOptions,
    /// The innermost region being read.
    region: Region,
    current: Current,
    /// The dialect of the op names that have no prefix.
    default_dialect: &'static str,
    names: Names<'s>,
    /// The definitions met so far, by their spelling.
    op_names: HashMap<&'s str, &'static OpDef>,
    types: Symbols<'s, Type>,
    attrs: Symbols<'s, Attr>,
    distinct: HashMap<u64, Attr>,
    /// What gets its location from an alias once the file is read, and the offset of that alias.
    deferred_locs: Vec<(Located, usize)>,
    size: Size,
    /// Spare scratch space for formats, so that an op allocates none.
    #[allow(clippy::vec_box, reason = "a draft is taken out and put back for each op")]
    drafts: Vec<Box<Draft>>,
    arenas: Vec<SpareArenas>,
    ahead: Ahead<'s>,
}

impl<'c> Deref for Parser<'_, 'c> {
    type Target = Ir<'c>;

    #[inline]
    fn deref(&self) -> &Ir<'c> {
        &self.ir
    }
}

impl<'c> DerefMut for Parser<'_, 'c> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ir<'c> {
        &mut self.ir
    }
}

impl<'s, 'c> Parser<'s, 'c> {
    fn new(mut ir: Ir<'c>, lexer: Lexer<'s>, file: Name, options: ParseOptions) -> Self {
        Self {
            lexer,
            file,
            options,
            region: ir.new_isolated_region(),
            ir,
            current: Current::NONE,
            default_dialect: crate::builtin::DIALECT.name,
            names: Names::new(lexer.len()),
            op_names: HashMap::default(),
            types: Symbols::new(lexer.len()),
            attrs: Symbols::new(lexer.len()),
            distinct: HashMap::default(),
            deferred_locs: Vec::new(),
            size: Size::limited_to(MAX_NESTING),
            drafts: Vec::new(),
            arenas: Vec::new(),
            ahead: Ahead::default(),
        }
    }

    fn whole<T>(&mut self, read: fn(&mut Self) -> Result<T>) -> Result<T> {
        let value = read(self)?;
        if self.lexer.peek() == 0 { Ok(value) } else { Err(self.expected("the end of the input")) }
    }
}
