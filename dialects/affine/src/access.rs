//! Loads, stores and prefetches whose subscripts are an affine map.

use terrace_ir::indexing::element_position;
use terrace_ir::prelude::*;
use terrace_memref::{GetGlobalOp, Locality, PrefetchHints};

use crate::syntax::{parse_element, print_element};
use crate::validity::{survive_inlining, verify_operands};
use crate::{Applied, Scope};

/// An op that accesses one place in a memref. Its subscript operands follow the memref, and are its last.
#[interface]
pub trait Access {
    /// The memref.
    fn accessed(self, ir: &Ir) -> Value;

    /// The map whose results are the subscripts, with its operands.
    fn subscripts(self, ir: &Ir) -> Applied;

    /// Changes the memref and the subscripts.
    fn redirect(self, ir: &mut Ir, memref: Value, subscripts: &Applied);
}

type_constraint!(/** A vector that is not 0-D. */ pub(crate) NonZeroRankVector, "vector of rank 1 or more", |ctx, ty| {
    ty.is_vector(ctx) && ty.rank(ctx) > 0
});

/// Reads an element.
#[derive(Op)]
#[op(name = "affine.load", interfaces(Access, Inlining), syntax(parse_transfer, print_transfer),
     verify = verify_transfer, fold)]
pub struct Load {
    #[effects(read)]
    memref: Operand<AnyMemRef>,
    #[attr(implied)]
    map: AffineMap,
    indices: Vec<Operand<Index>>,
    #[type_of(memref, via = element_type)]
    result: Output,
}

/// Writes an element.
#[derive(Op)]
#[op(name = "affine.store", interfaces(Access, Inlining), syntax(parse_transfer, print_transfer),
     verify = verify_transfer, fold = fold_access)]
pub struct Store {
    #[type_of(memref, via = element_type)]
    value: Operand,
    #[effects(write)]
    memref: Operand<AnyMemRef>,
    #[attr(implied)]
    map: AffineMap,
    indices: Vec<Operand<Index>>,
}

/// Reads a vector of the elements from a place on.
#[derive(Op)]
#[op(name = "affine.vector_load", interfaces(Access, Inlining), syntax(parse_transfer, print_transfer),
     verify = verify_transfer, fold = fold_access)]
pub struct VectorLoad {
    #[effects(read)]
    memref: Operand<AnyMemRef>,
    #[attr(implied)]
    map: AffineMap,
    indices: Vec<Operand<Index>>,
    result: Output<NonZeroRankVector>,
}

/// Writes a vector to the elements from a place on.
#[derive(Op)]
#[op(name = "affine.vector_store", interfaces(Access, Inlining), syntax(parse_transfer, print_transfer),
     verify = verify_transfer, fold = fold_access)]
pub struct VectorStore {
    value: Operand<NonZeroRankVector>,
    #[effects(write)]
    memref: Operand<AnyMemRef>,
    #[attr(implied)]
    map: AffineMap,
    indices: Vec<Operand<Index>>,
}

/// Hints that an element will soon be read or written.
#[derive(Op)]
#[op(name = "affine.prefetch", interfaces(Access, Inlining), syntax, verify, fold = fold_access)]
pub struct Prefetch {
    memref: Operand<AnyMemRef>,
    #[attr(implied)]
    map: AffineMap,
    indices: Vec<Operand<Index>>,
    #[attr(name = "isWrite", implied)]
    is_write: bool,
    #[attr(name = "localityHint", implied)]
    locality: Locality,
    #[attr(name = "isDataCache", implied)]
    is_data_cache: bool,
}

macro_rules! accesses {
    ($($op:ident)*) => {$(
        impl Access for $op {
            fn accessed(self, ir: &Ir) -> Value {
                self.memref(ir)
            }

            fn subscripts(self, ir: &Ir) -> Applied {
                Applied::new(self.map(ir), self.indices(ir))
            }

            fn redirect(self, ir: &mut Ir, memref: Value, subscripts: &Applied) {
                self.set_memref(ir, memref);
                self.set_map(ir, subscripts.map);
                self.set_indices(ir, &subscripts.operands);
            }
        }

        impl Inlining for $op {
            fn can_inline(self, ir: &Ir, call: Op) -> bool {
                survive_inlining(ir, call, self.indices(ir))
            }
        }
    )*};
}

accesses!(LoadOp StoreOp VectorLoadOp VectorStoreOp PrefetchOp);

/// Checks that `subscripts` name an element of `memref`.
pub(crate) fn verify_subscripts(ir: &Ir, op: Op, memref: Value, subscripts: &Applied) -> Result<()> {
    let (ty, count) = (memref.ty(ir), subscripts.map.results(ir).len());
    ensure!(ir, op, count == ty.rank(ir), "has {count} subscripts, but `{}` has rank {}", ty.display(ir), ty.rank(ir));
    verify_operands(ir, op, "subscripts", subscripts.map, &subscripts.operands)
}

fn as_access(ir: &Ir, op: Op) -> AccessOp {
    op.cast(ir).expect("only accesses have this hook")
}

/// The value that a load gives or a store takes.
fn transferred(ir: &Ir, op: Op) -> Value {
    op.results(ir).get(0).unwrap_or_else(|| op.operand(ir, 0))
}

fn moves_vector(def: &terrace_ir::def::OpDef) -> bool {
    def == VectorLoadOp::DEF || def == VectorStoreOp::DEF
}

fn verify_transfer(ir: &Ir, op: Op) -> Result<()> {
    let (access, ty) = (as_access(ir, op), transferred(ir, op).ty(ir));
    let element = access.accessed(ir).ty(ir).element(ir);
    let fits = !moves_vector(op.def(ir)) || ty.element(ir) == element;
    ensure!(ir, op, fits, "expects a vector of `{}`, found `{}`", element.display(ir), ty.display(ir));
    verify_subscripts(ir, op, access.accessed(ir), &access.subscripts(ir))
}

impl Verify for PrefetchOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_subscripts(ir, self.op(), self.memref(ir), &self.subscripts(ir))
    }
}

/// Brings the subscripts into canonical form, and looks through a cast that only hides sizes or strides.
fn fold_access(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let access = as_access(ir, op);
    let (old_memref, old) = (access.accessed(ir), access.subscripts(ir));
    let cast = old_memref.defined_by::<ViewLikeOp>(ir).filter(|view| view.is::<CastLikeOp>(ir));
    let same_places = |source: &Value| {
        let (from, to) = (source.ty(ir), old_memref.ty(ir));
        from.is::<AnyMemRef>(ir) && from.rank(ir) == to.rank(ir) && from.memory_space(ir) == to.memory_space(ir)
    };
    let memref = cast.map(|cast| cast.view_source(ir)).filter(same_places).unwrap_or(old_memref);
    let new = old.canonical(ir, Scope::of(ir, op));
    (memref != old_memref || new != old).then(|| Folded::InPlace(Box::new(move |ir| access.redirect(ir, memref, &new))))
}

impl Fold for LoadOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let element = self.constant_element(ir, &constants[1..]);
        element.map(Folded::from).or_else(|| fold_access(ir, *self, constants))
    }
}

impl LoadOp {
    /// The element, if the memref is a constant global, and a splat or read at a known place.
    fn constant_element(self, ir: &Ir, indices: &[Option<Attr>]) -> Option<Attr> {
        let global = self.memref(ir).defined_by::<GetGlobalOp>(ir)?.global(ir)?;
        let elements = global.elements(ir).filter(|_| global.constant(ir))?;
        elements.as_splat(ir).or_else(|| {
            let inputs: Vec<i64> = indices.iter().map(|index| (*index)?.as_i64(ir)).collect::<Option<_>>()?;
            let (dims, symbols) = inputs.split_at(self.map(ir).dims(ir));
            let subscripts = self.map(ir).results(ir).iter().map(|subscript| subscript.evaluate(ir, dims, symbols));
            Some(elements.as_dense(ir)?.element(ir, element_position(global.ty(ir).shape(ir), subscripts)?))
        })
    }
}

/// Reads the rest of `affine.load %m[%i] : memref<4xf32>`, or of one of its three kin.
fn parse_transfer(parser: &mut Parser, state: &mut OpState) -> Result<()> {
    let mut stored = None;
    if state.def.results.is_empty() {
        stored = Some(parser.operand()?);
        parser.expect(",")?;
    }
    let (memref, subscripts) = parse_element(parser)?;
    parser.attr_dict(state)?;
    let memref_type = parser.colon_type()?;
    let mut ty = memref_type.element(parser);
    if moves_vector(state.def) {
        parser.expect(",")?;
        ty = parser.ty()?;
    }
    match stored {
        Some(stored) => state.operands.push(parser.resolve(stored, ty)?),
        None => state.types.push(ty),
    }
    state.operands.push(parser.resolve(memref, memref_type)?);
    state.operands.extend(subscripts.operands);
    // The map is the first attribute of all four.
    state.set(parser, LoadOp::MAP, subscripts.map);
    Ok(())
}

fn print_transfer(printer: &mut Printer, op: Op) {
    let ir = printer.ir();
    let (access, value) = (as_access(ir, op), transferred(ir, op));
    if op.results(ir).is_empty() {
        printer.text(" ").value(value).text(",");
    }
    print_element(printer.text(" "), access.accessed(ir), &access.subscripts(ir));
    printer.attr_dict(op, &[]).text(" : ").ty(access.accessed(ir).ty(ir));
    if moves_vector(op.def(ir)) {
        printer.text(", ").ty(value.ty(ir));
    }
}

impl Syntax for PrefetchOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let (memref, subscripts) = parse_element(parser)?;
        let PrefetchHints { is_write, locality, is_data_cache } = PrefetchHints::parse(parser)?;
        parser.attr_dict(state)?;
        let ty = parser.colon_type()?;
        state.operands.push(parser.resolve(memref, ty)?);
        state.operands.extend(subscripts.operands);
        state.set(parser, Self::MAP, subscripts.map);
        state.set(parser, Self::IS_WRITE, is_write);
        state.set(parser, Self::LOCALITY, locality);
        state.set(parser, Self::IS_DATA_CACHE, is_data_cache);
        Ok(())
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        print_element(printer.text(" "), self.memref(ir), &self.subscripts(ir));
        PrefetchHints {
            is_write: self.is_write(ir),
            locality: self.locality(ir),
            is_data_cache: self.is_data_cache(ir),
        }
        .print(printer);
        printer.attr_dict(self.op(), &[]).text(" : ").ty(self.memref(ir).ty(ir));
    }
}
