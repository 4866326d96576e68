//! The table that defines an op.

use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use terrace_format::Arity;
use terrace_format::{AttributeField, Format, ListField, Schema};

use super::{
    AttrSpec, AttrSyntax, AttrType, Dialect, DirectiveDef, Folded, Implementation, Inference, Traits, TypeConstraint,
    TypeRule, ValueNames,
};
use crate::parse::Parser;
use crate::print::Printer;
use crate::rewrite::PatternSet;
use crate::verify::Plan;
use crate::{Attr, Context, Ir, Op, OpState, Result};

/// All that the core knows about a kind of op. Definitions are compared by address.
///
/// `#[derive(Op)]` writes one. To build one from data, fill in fields over [`OpDef::new`]:
/// `OpDef { doc: "Adds.", ..OpDef::new("toy.add", &DIALECT) }`. A later version may add fields.
#[allow(clippy::type_complexity, reason = "each hook's signature reads best in place")]
pub struct OpDef {
    /// The full name, such as `arith.addi`.
    pub name: &'static str,
    /// The description, in Markdown.
    pub doc: &'static str,
    /// The name and description of each field that has one.
    pub field_docs: &'static [(&'static str, &'static str)],
    /// The dialect that the op belongs to.
    pub dialect: &'static Dialect,
    /// The groups of operands.
    pub operands: &'static [ValueField],
    /// The groups of results.
    pub results: &'static [ValueField],
    /// The inherent attributes, each of which has a slot in the op.
    pub attrs: &'static [AttrField],
    /// The regions. Only the last field may be variadic.
    pub regions: &'static [RegionField],
    /// The successors. Only the last field may be variadic.
    pub successors: &'static [SuccessorField],
    /// The slot of `operandSegmentSizes`, which an op with several variadic operand fields has.
    pub operand_segments: Option<usize>,
    /// The slot of `resultSegmentSizes`.
    pub result_segments: Option<usize>,
    /// The traits.
    pub traits: Traits,
    /// The names of the ops that it may be directly in; any if empty.
    pub parents: &'static [&'static str],
    /// The name of the op that ends its blocks, which the text may leave out when that op is empty.
    pub implicit_terminator: Option<&'static str>,
    /// The dialect whose prefix the ops directly in its regions may leave out.
    pub default_dialect: Option<&'static str>,
    /// Ties between the types of operands, results and attributes, which the verifier checks.
    pub type_rules: &'static [TypeRule],
    /// How the result types follow from the rest of the op.
    pub inference: Inference,
    /// The custom syntax.
    pub text: OpText,
    /// Checks what the table cannot say; see [`Verify`](super::Verify).
    pub verify: Option<fn(&Ir, Op) -> Result<()>>,
    /// See [`Fold`](super::Fold).
    pub fold: Option<fn(&Ir, Op, &[Option<Attr>]) -> Option<Folded>>,
    /// Adds the op's canonicalization patterns to a set.
    pub canonicalize: Option<fn(&mut PatternSet)>,
    /// See [`NameValues`](super::NameValues).
    pub names: Option<fn(&Ir, Op, &mut ValueNames)>,
    /// The interfaces that the definition itself implements.
    pub interfaces: &'static [Implementation],
    #[doc(hidden)]
    pub cache: ManuallyDrop<Cache>,
}

/// What is worked out from a definition when it is first needed.
#[doc(hidden)]
pub struct Cache {
    number: OnceLock<usize>,
    format: OnceLock<Format>,
    plan: OnceLock<Plan>,
    sorted_slots: OnceLock<Box<[usize]>>,
    pub(super) attached: OnceLock<Box<[Implementation]>>,
}

/// A group of operands or results.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ValueField {
    /// The name of the field.
    pub name: &'static str,
    /// How many values it holds.
    pub arity: Arity,
    /// What their types must be.
    pub constraint: &'static TypeConstraint,
    /// What the op does to the memory that they refer to.
    pub effects: Effects,
    /// For a list of lists, the slot of the attribute that holds their sizes.
    pub sizes: Option<usize>,
}

/// What an op does to the memory behind an operand or result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each flag is named for its effect")]
#[non_exhaustive]
pub struct Effects {
    pub read: bool,
    pub write: bool,
    pub allocate: bool,
    pub free: bool,
}

/// An inherent attribute of an op, or a parameter of a type or attribute.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttrField {
    /// The name in the text.
    pub name: &'static str,
    /// The name in Rust, and in the format.
    pub field: &'static str,
    /// What it must be, and how a format writes it.
    pub spec: &'static AttrSpec,
    /// Whether the slot may stay empty.
    pub optional: bool,
    /// The value that it has when none is given. Unless the field is optional, that value is stored.
    pub default: Option<fn(&Context) -> Attr>,
    /// Whether the custom syntax leaves it out because the rest of the text implies it.
    pub implied: bool,
}

/// A region, or a list of regions.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RegionField {
    /// The name of the field.
    pub name: &'static str,
    /// Whether it is a list.
    pub variadic: bool,
    /// The fewest and the most blocks that each region may have.
    pub blocks: (usize, usize),
}

/// A successor, or a list of successors.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SuccessorField {
    /// The name of the field.
    pub name: &'static str,
    /// Whether it is a list.
    pub variadic: bool,
}

/// How an op is written, beside the generic form.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum OpText {
    /// It has only the generic form.
    Generic,
    /// As an assembly format says.
    Format {
        /// The format.
        text: &'static str,
        /// The hook of each `custom<...>`, in the order of the format.
        directives: &'static [DirectiveDef],
        /// How to find the types that the format does not write, to be applied in order.
        types: &'static [TypeRule],
    },
    /// By hand; see [`Syntax`](super::Syntax).
    Custom {
        /// Reads what follows the name.
        parse: fn(&mut Parser, &mut OpState) -> Result<()>,
        /// Writes what follows the name.
        print: fn(&mut Printer, Op),
    },
}

/// Stands in for the definition of ops that no known dialect defines.
pub static UNREGISTERED: OpDef = OpDef {
    // The NUL keeps these slots from being taken for attributes that such an op may have.
    attrs: &[AttrField::new::<Attr>("\0name"), AttrField::new::<Attr>("\0properties").with_optional(true)],
    ..OpDef::new("an unregistered op", &crate::builtin::DIALECT)
};

impl OpDef {
    /// The definition of an op with nothing but a name.
    pub const fn new(name: &'static str, dialect: &'static Dialect) -> Self {
        Self {
            name,
            doc: "",
            field_docs: &[],
            dialect,
            operands: &[],
            results: &[],
            attrs: &[],
            regions: &[],
            successors: &[],
            operand_segments: None,
            result_segments: None,
            traits: Traits::of(&[]),
            parents: &[],
            implicit_terminator: None,
            default_dialect: None,
            type_rules: &[],
            inference: Inference::None,
            text: OpText::Generic,
            verify: None,
            fold: None,
            canonicalize: None,
            names: None,
            interfaces: &[],
            cache: ManuallyDrop::new(Cache {
                number: OnceLock::new(),
                format: OnceLock::new(),
                plan: OnceLock::new(),
                sorted_slots: OnceLock::new(),
                attached: OnceLock::new(),
            }),
        }
    }

    /// A small number that is unique in the process, for tables indexed by definition. Never sort by it.
    #[inline]
    #[doc(hidden)]
    pub fn number(&self) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        *self.cache.number.get_or_init(|| NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The slot of the inherent attribute `name`.
    pub fn slot_named(&self, name: &str) -> Option<usize> {
        self.attrs.iter().position(|field| field.name == name)
    }

    /// The slots, sorted by the names of their attributes.
    pub(crate) fn sorted_slots(&self) -> &[usize] {
        self.cache.sorted_slots.get_or_init(|| {
            let mut slots: Box<[usize]> = (0..self.attrs.len()).collect();
            slots.sort_by_key(|&slot| self.attrs[slot].name);
            slots
        })
    }

    /// The compiled assembly format, if the op has one.
    #[inline]
    pub(crate) fn format(&self) -> Option<&Format> {
        let OpText::Format { text, .. } = self.text else { return None };
        Some(self.cache.format.get_or_init(|| {
            terrace_format::compile(text, &self.schema())
                .unwrap_or_else(|error| panic!("the format of `{}` is wrong: {error}", self.name))
        }))
    }

    /// What the verifier has to do for such an op.
    #[inline]
    pub(crate) fn plan(&'static self) -> &'static Plan {
        self.cache.plan.get_or_init(|| Plan::of(self))
    }

    fn schema(&self) -> Schema<'static> {
        let values = |fields: &[ValueField]| {
            let value = |field: &ValueField| terrace_format::ValueField {
                name: field.name,
                arity: field.arity,
                type_known: true,
            };
            fields.iter().map(value).collect()
        };
        let attribute = |field: &AttrField| AttributeField {
            name: field.field,
            optional: field.optional,
            has_default: field.default.is_some(),
            unit: matches!(field.spec.syntax, AttrSyntax::Unit),
            implied: field.implied,
            ends_in_type: false,
        };
        let list = |name, variadic| ListField { name, arity: if variadic { Arity::Variadic } else { Arity::Single } };
        Schema {
            name: self.name,
            operands: values(self.operands),
            results: values(self.results),
            attributes: self.attrs.iter().map(attribute).collect(),
            regions: self.regions.iter().map(|field| list(field.name, field.variadic)).collect(),
            successors: self.successors.iter().map(|field| list(field.name, field.variadic)).collect(),
        }
    }

    /// The positions of the `group`th operand field among `count` operands. It is within bounds even for invalid ops.
    #[inline]
    pub fn operand_range(&self, ctx: &Context, slots: &[Option<Attr>], count: usize, group: usize) -> Range<usize> {
        group_range(self.operands, self.operand_segments.map(|slot| sizes_in(ctx, slots[slot])), count, group)
    }

    /// The positions of the `group`th result field among `count` results. It is within bounds even for invalid ops.
    #[inline]
    pub fn result_range(&self, ctx: &Context, slots: &[Option<Attr>], count: usize, group: usize) -> Range<usize> {
        group_range(self.results, self.result_segments.map(|slot| sizes_in(ctx, slots[slot])), count, group)
    }
}

fn sizes_in<'c>(ctx: &Context<'c>, slot: Option<Attr>) -> &'c [i32] {
    slot.and_then(|sizes| sizes.as_dense_array(ctx)).unwrap_or_default()
}

#[inline]
fn group_range(fields: &[ValueField], sizes: Option<&[i32]>, count: usize, group: usize) -> Range<usize> {
    match (fields, sizes) {
        ([only], None) if only.arity != Arity::Single => 0..count,
        _ => shared_range(fields, sizes, count, group),
    }
}

fn shared_range(fields: &[ValueField], sizes: Option<&[i32]>, count: usize, group: usize) -> Range<usize> {
    let (start, len) = if let Some(sizes) = sizes {
        let size = |size: &i32| (*size).max(0) as usize;
        (sizes.iter().take(group).map(size).sum(), sizes.get(group).map_or(0, size))
    } else {
        let variable = |fields: &[ValueField]| fields.iter().filter(|field| field.arity != Arity::Single).count();
        let (all, before) = (variable(fields), variable(&fields[..group]));
        let each = count.saturating_sub(fields.len() - all) / all.max(1);
        (group - before + before * each, if fields[group].arity == Arity::Single { 1 } else { each })
    };
    start.min(count)..(start + len).min(count)
}

impl PartialEq for OpDef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDef {}

impl std::hash::Hash for OpDef {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl std::fmt::Debug for OpDef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl Effects {
    /// No effect.
    pub const NONE: Self = Self { read: false, write: false, allocate: false, free: false };

    __setters! {
        with_read(read: bool),
        with_write(write: bool),
        with_allocate(allocate: bool),
        with_free(free: bool),
    }
}

impl ValueField {
    /// A field of values that meet `C`, with no effect.
    pub const fn new<C: super::Constraint>(name: &'static str, arity: Arity) -> Self {
        Self { name, arity, constraint: C::DEF, effects: Effects::NONE, sizes: None }
    }

    __setters! {
        with_effects(effects: Effects),
        with_sizes(sizes: Option<usize>),
    }

    /// The sizes of the lists in a list of lists.
    pub(crate) fn list_sizes<'c>(&self, ctx: &Context<'c>, slots: &[Option<Attr>]) -> &'c [i32] {
        sizes_in(ctx, self.sizes.and_then(|slot| slots[slot]))
    }
}

impl AttrField {
    /// Whether `attr`, given under this field's name, is another attribute. In MLIR a plain set of flags is a property
    /// but no attribute, so a dialect's attribute may share its name.
    #[inline]
    pub(crate) fn is_namesake(&self, ctx: &Context, attr: Attr) -> bool {
        matches!(self.spec.syntax, super::AttrSyntax::Enum(def) if def.separator.is_some())
            && matches!(attr.kind(ctx), crate::AttrKind::Dialect { .. })
    }

    /// A required attribute that is a `T`.
    pub const fn new<T: AttrType>(name: &'static str) -> Self {
        Self::from_spec(name, T::SPEC)
    }

    /// A required attribute that meets `spec`.
    pub const fn from_spec(name: &'static str, spec: &'static AttrSpec) -> Self {
        Self { name, field: name, spec, optional: false, default: None, implied: false }
    }

    /// An attribute that holds the sizes of groups of values, such as `operandSegmentSizes`.
    pub const fn sizes(name: &'static str) -> Self {
        Self { implied: true, ..Self::new::<crate::fields::Array<i32>>(name) }
    }

    __setters! {
        with_field(field: &'static str),
        with_optional(optional: bool),
        with_default(default: Option<fn(&Context) -> Attr>),
        with_implied(implied: bool),
    }
}

impl RegionField {
    /// One region with any number of blocks.
    pub const fn new(name: &'static str) -> Self {
        Self { name, variadic: false, blocks: (0, usize::MAX) }
    }

    __setters! {
        with_variadic(variadic: bool),
        with_blocks(blocks: (usize, usize)),
    }
}

impl SuccessorField {
    /// One successor.
    pub const fn new(name: &'static str) -> Self {
        Self { name, variadic: false }
    }

    __setters! {
        with_variadic(variadic: bool),
    }
}
