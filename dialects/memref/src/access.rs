//! Reading, writing and copying elements.

use terrace_ir::indexing::verify_indices;
use terrace_ir::prelude::*;

use crate::cast::skip_casts;
use crate::{Alignment, CastOp, fold_casts_from};

/// Reads one element.
#[derive(Op)]
#[op(name = "memref.load", verify, fold = skip_casts, format = "$memref `[` $indices `]` attr-dict `:` type($memref)")]
pub struct Load {
    #[effects(read)]
    memref: Operand<AnyMemRef>,
    indices: Vec<Operand<Index>>,
    #[type_of(memref, via = element_type)]
    result: Output,
    #[attr(default = false, optional)]
    nontemporal: bool,
    alignment: Option<Alignment>,
}

impl Verify for LoadOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_indices(ir, *self, self.memref(ir), self.indices(ir))
    }
}

/// Writes one element.
#[derive(Op)]
#[op(name = "memref.store", verify, fold, format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")]
pub struct Store {
    #[type_of(memref, via = element_type)]
    value: Operand,
    #[effects(write)]
    memref: Operand<AnyMemRef>,
    indices: Vec<Operand<Index>>,
    #[attr(default = false, optional)]
    nontemporal: bool,
    alignment: Option<Alignment>,
}

impl Verify for StoreOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_indices(ir, *self, self.memref(ir), self.indices(ir))
    }
}

impl Fold for StoreOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        fold_casts_from(ir, *self, Self::MEMREF)
    }
}

/// Copies all elements to a buffer of the same shape, whose layout may differ.
#[derive(Op)]
#[op(name = "memref.copy", traits(SameOperandsElementType, SameOperandsShape), fold)]
#[op(format = "$source `,` $target attr-dict `:` type($source) `to` type($target)")]
pub struct Copy {
    #[effects(read)]
    source: Operand<AnyRankedOrUnrankedMemRef>,
    #[effects(write)]
    target: Operand<AnyRankedOrUnrankedMemRef>,
}

impl Fold for CopyOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        if self.source(ir) == self.target(ir) || self.operand_types(ir).any(|ty| ty.shape(ir).contains(&0)) {
            return Some(Folded::Results(Vec::new()));
        }
        let uncast = |value: Value| {
            let source = value.defined_by::<CastOp>(ir).map(|cast| cast.source(ir));
            source.filter(|source| source.ty(ir).is::<AnyMemRef>(ir)).unwrap_or(value)
        };
        // Static sizes that disagree are only an error if the copy runs.
        let shapes = [self.source(ir), self.target(ir)].map(|value| uncast(value).ty(ir).ranked_shape(ir));
        if shapes[0].zip(shapes[1]).is_some_and(|(a, b)| !terrace_ir::shapes_compatible(a, b)) {
            return None;
        }
        Folded::with_operands(ir, *self, |_, value| Some(uncast(value)))
    }
}

attr_constraint!(/** How long data should stay in the cache. */ pub Locality: i32, "an i32 from 0 to 3", |_, level| {
    (0..=3).contains(&level)
});

/// What follows the element in the syntax of a prefetch: `, read, locality<3>, data`.
#[derive(Clone, Copy, Debug)]
pub struct PrefetchHints {
    /// Whether the element will be written.
    pub is_write: bool,
    /// From 0, for no reuse, to 3.
    pub locality: i32,
    /// Whether it is data, and not code.
    pub is_data_cache: bool,
}

impl PrefetchHints {
    /// Reads the hints, from their first comma on.
    pub fn parse(p: &mut Parser) -> Result<Self> {
        let either = |p: &mut Parser, yes: &str, no: &str| {
            p.expect(",")?;
            let chosen = p.eat(yes);
            if chosen || p.eat(no) { Ok(chosen) } else { Err(p.expected(format!("`{yes}` or `{no}`"))) }
        };
        let is_write = either(p, "write", "read")?;
        [",", "locality"].into_iter().try_for_each(|token| p.expect(token))?;
        let locality = p.between("<", ">", |p| p.field::<i32>())?;
        Ok(Self { is_write, locality, is_data_cache: either(p, "data", "instr")? })
    }

    /// Writes the hints.
    pub fn print(self, p: &mut Printer) {
        p.text(if self.is_write { ", write" } else { ", read" }).text(", locality<").int(self.locality.into());
        p.text(if self.is_data_cache { ">, data" } else { ">, instr" });
    }
}

/// Hints that an element will soon be used.
#[derive(Op)]
#[op(name = "memref.prefetch", verify, fold = skip_casts, syntax)]
pub struct Prefetch {
    #[effects(write)]
    memref: Operand<AnyMemRef>,
    indices: Vec<Operand<Index>>,
    #[attr(name = "isWrite", implied)]
    is_write: bool,
    #[attr(name = "localityHint", implied)]
    locality: Locality,
    #[attr(name = "isDataCache", implied)]
    is_data_cache: bool,
}

impl Verify for PrefetchOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_indices(ir, *self, self.memref(ir), self.indices(ir))
    }
}

impl Syntax for PrefetchOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let element = Element::parse(p)?;
        let hints = PrefetchHints::parse(p)?;
        state.set(p, Self::IS_WRITE, hints.is_write);
        state.set(p, Self::LOCALITY, hints.locality);
        state.set(p, Self::IS_DATA_CACHE, hints.is_data_cache);
        p.attr_dict(state)?;
        let ty = p.colon_type()?;
        element.add_to(p, state, ty)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        print_element(p.text(" "), self.memref(ir), self.indices(ir));
        PrefetchHints {
            is_write: self.is_write(ir),
            locality: self.locality(ir),
            is_data_cache: self.is_data_cache(ir),
        }
        .print(p);
        p.attr_dict(*self, &[]).text(" : ").ty(self.memref(ir).ty(ir));
    }
}

/// Writes `%memref[%i, %j]`.
pub(crate) fn print_element(p: &mut Printer, memref: Value, indices: &[Value]) {
    p.value(memref).text("[").values(indices).text("]");
}

/// `%memref[%i, %j]`, before the type of the memref has been read.
pub(crate) struct Element(Unresolved, Vec<Unresolved>);

impl Element {
    pub(crate) fn parse(p: &mut Parser) -> Result<Self> {
        Ok(Self(p.operand()?, p.operands_in("[", "]")?.to_vec()))
    }

    /// Adds the memref, which is a `ty`, and the indices to the operands.
    pub(crate) fn add_to(self, p: &mut Parser, state: &mut OpState, ty: Type) -> Result<()> {
        p.add_operands_of(state, &[self.0], ty)?;
        p.add_operands_of(state, &self.1, Type::INDEX)
    }
}
