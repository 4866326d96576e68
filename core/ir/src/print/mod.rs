//! Writing the text format, byte for byte as `mlir-opt` does.
//!
//! [`write_op`] writes a file, and the `display` methods suit messages. Hand-written syntax goes through the
//! [`Printer`]. The IR is walked twice: once to name its values, and once to write it.

mod affine;
mod aliases;
mod arguments;
mod attrs;
mod dense;
mod dictionary;
mod display;
mod format;
mod locations;
mod names;
mod ops;
mod output;
mod parameters;
mod pieces;
mod signature;
mod text;
mod types;

use std::io;

use self::aliases::Aliases;
pub use self::arguments::Arguments;
use self::names::Names;
pub use self::ops::RegionStyle;
use self::pieces::Piece;
use crate::def::Trait;
use crate::{Context, Ir, Name, Op};

/// How IR is printed. Each field stands for the `--mlir-` flag that it names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrintOptions {
    /// `print-op-generic`: no custom syntax, and no names for values.
    pub generic: bool,
    /// `print-debuginfo`: the location of each op and argument.
    pub debug_info: bool,
    /// `print-local-scope`: no aliases and no resources.
    pub local_scope: bool,
    /// `print-unique-ssa-ids`: no two values share a number, even in different regions.
    pub unique_ids: bool,
    /// `print-skip-regions`: `{...}` in place of each region.
    pub skip_regions: bool,
    /// `print-assume-verified`. Without it the op is verified first, and printed in the generic form if it is invalid,
    /// because custom syntax may rely on what the verifier checks.
    pub assume_verified: bool,
    /// `elide-elementsattrs-if-larger`: constants with more elements are left out.
    pub elide_elements_above: Option<u64>,
    /// `print-elementsattrs-with-hex-if-larger`: constants with more elements are written as hexadecimal bytes.
    pub hex_elements_above: Option<u64>,
    /// `elide-resource-strings-if-larger`: resources whose text is longer are left out.
    pub elide_resources_above: Option<u64>,
}

impl PrintOptions {
    __setters! {
        with_generic(generic: bool),
        with_debug_info(debug_info: bool),
        with_local_scope(local_scope: bool),
        with_unique_ids(unique_ids: bool),
        with_skip_regions(skip_regions: bool),
        with_assume_verified(assume_verified: bool),
        with_elide_elements_above(elide_elements_above: Option<u64>),
        with_hex_elements_above(hex_elements_above: Option<u64>),
        with_elide_resources_above(elide_resources_above: Option<u64>),
    }
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self {
            generic: false,
            debug_info: false,
            local_scope: false,
            unique_ids: false,
            skip_regions: false,
            assume_verified: false,
            elide_elements_above: None,
            hex_elements_above: Some(100),
            elide_resources_above: None,
        }
    }
}

/// Writes `op` as `mlir-opt` writes its output, down to the last line break.
///
/// An op without a parent gets aliases and resources around it. A nested op gets neither, and its values are numbered
/// from the nearest isolated op.
pub fn write_op(ir: &Ir, op: Op, options: &PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
    let printer = Printer::run(ir, op, options);
    let is_file = printer.aliases.enabled;
    printer.finish(&mut |text| out.write_all(text.as_bytes()))?;
    out.write_all(if is_file { b"\n\n" } else { b"\n" })
}

/// Writes text: the interface of hand-written syntax.
///
/// Methods chain, and write no space that they do not mention:
/// `p.text(" ").values(operands).attr_dict(op, &[]).text(" : ").types_of(operands)`.
pub struct Printer<'a> {
    ctx: &'a Context<'a>,
    ir: Option<&'a Ir<'a>>,
    options: PrintOptions,
    out: String,
    indent: usize,
    default_dialect: Option<&'static str>,
    names: Names,
    aliases: Aliases,
    /// The resources that the text refers to, in order and with repeats.
    resources: Vec<Name>,
    pieces: Vec<Piece>,
}

impl<'a> Printer<'a> {
    /// A printer for types, attributes and locations on their own.
    fn new(ctx: &'a Context<'a>) -> Self {
        Self {
            ctx,
            ir: None,
            options: PrintOptions::default(),
            out: String::new(),
            indent: 0,
            default_dialect: Some("builtin"),
            names: Names::default(),
            aliases: Aliases::default(),
            resources: Vec::new(),
            pieces: Vec::new(),
        }
    }

    /// A printer that has printed `op`.
    fn run(ir: &'a Ir<'a>, op: Op, options: &PrintOptions) -> Self {
        let scope = op.ancestors(ir).find(|op| op.has(ir, Trait::IsolatedFromAbove) || op.parent(ir).is_none());
        let scope = scope.unwrap_or(op);
        let generic = options.generic || (!options.assume_verified && crate::verify(ir, scope).is_err());
        let options = PrintOptions { generic, ..options.clone() };
        let mut printer = Self {
            ir: Some(ir),
            names: Names::of(ir, scope, &options, op == scope),
            aliases: Aliases::for_ops(op.parent(ir).is_none() && !options.local_scope),
            options,
            ..Self::new(ir)
        };
        printer.op(op);
        printer
    }

    /// The context. It does not borrow the printer.
    #[inline]
    pub fn ctx(&self) -> &'a Context<'a> {
        self.ctx
    }

    /// The IR being printed. It does not borrow the printer.
    ///
    /// # Panics
    /// In the syntax of a type or attribute that is printed on its own.
    #[inline]
    pub fn ir(&self) -> &'a Ir<'a> {
        self.ir.expect("only the syntax of an op may ask the printer for the IR")
    }

    /// The options in force.
    pub fn options(&self) -> &PrintOptions {
        &self.options
    }
}
