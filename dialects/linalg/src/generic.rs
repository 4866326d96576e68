//! `linalg.generic`, and the two ops that live in the body of any structured op.

use terrace_ir::prelude::*;

use crate::{IteratorType, Linalg, LinalgOp, syntax};

/// A structured op that spells out its indexing maps, its loops and its body.
#[derive(Op)]
#[op(name = "linalg.generic", traits(RecursiveMemoryEffects), interfaces(Linalg), syntax, names, no_builder)]
#[op(verify = crate::verify::structured, canonicalize = crate::patterns::all)]
pub struct Generic {
    inputs: Vec<Operand>,
    outputs: Vec<Operand<AnyShaped>>,
    result_tensors: Vec<Output<AnyRankedTensor>>,
    indexing_maps: Vec<AffineMap>,
    iterator_types: Vec<IteratorType>,
    doc: Option<Name>,
    library_call: Option<Name>,
    region: Region,
}

/// Builds a `linalg.generic`. `body` gets an element of each operand, and gives the new element of each init.
pub fn generic(
    b: &mut Builder,
    inputs: &[Value],
    inits: &[Value],
    maps: &[AffineMap],
    iterators: &[IteratorType],
    body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
) -> GenericOp {
    let types = crate::scalar_types(b, &[inputs, inits].concat());
    let region = b.region(&types, |b, elements| {
        let results = body(b, elements);
        yield_(b, &results);
    });
    generic_with_region(b, inputs, inits, maps, iterators, region)
}

/// Builds a `linalg.generic` around a finished body, such as one that `take_region` gave.
pub fn generic_with_region(
    b: &mut Builder,
    inputs: &[Value],
    inits: &[Value],
    maps: &[AffineMap],
    iterators: &[IteratorType],
    region: Region,
) -> GenericOp {
    let types = crate::result_types(b, inits);
    GenericOp::build(b, inputs, inits, &types, maps, iterators, region)
}

impl Linalg for GenericOp {
    fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap> {
        GenericOp::indexing_maps(self, ir)
    }

    fn iterator_types(self, ir: &Ir) -> Vec<IteratorType> {
        GenericOp::iterator_types(self, ir)
    }
}

impl NameValues for GenericOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        syntax::name_arguments(ir, self.op(), "out", names);
    }
}

impl Syntax for GenericOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (loc, dictionary) = (p.loc(), p.attr()?);
        let entries = dictionary.as_dictionary(p).ok_or_else(|| Diagnostic::error(loc, "expected a dictionary"))?;
        state.add_attrs(p, entries);
        // The custom syntax has strings where the op holds enum attributes.
        if let Some(items) = state.slots[Self::ITERATOR_TYPES.index()].and_then(|list| list.as_array(p)) {
            let read = |item: &Attr| match item.as_str(p) {
                Some("parallel") => Some(IteratorType::Parallel),
                Some("reduction") => Some(IteratorType::Reduction),
                _ => item.cast::<IteratorType>(p),
            };
            let iterators = items.iter().map(read).collect::<Option<Vec<_>>>();
            let unknown = || Diagnostic::error(loc, r#"an iterator type must be "parallel" or "reduction""#);
            state.set(p, Self::ITERATOR_TYPES, &iterators.ok_or_else(unknown)?);
        }
        syntax::parse_operands(p, state)?;
        if p.eat("attrs") {
            p.expect("=")?;
            p.attr_dict(state)?;
        }
        state.regions.push(p.region()?);
        state.types = p.optional_arrow_types()?.into_iter().collect();
        Ok(())
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text(" {");
        if let Some(doc) = self.doc(ir) {
            p.text("doc = ").attr(doc.attr()).text(", ");
        }
        p.text("indexing_maps = [").list(self.indexing_maps(ir), |p, map| p.attr(map.attr()));
        p.text("], iterator_types = [")
            .list(self.iterator_types(ir), |p, kind| p.text("\"").enum_case(kind).text("\""));
        p.text("]");
        if let Some(callee) = self.library_call(ir) {
            p.text(", library_call = ").attr(callee.attr());
        }
        p.text("}");
        syntax::print_operands(p, self.op());
        let others = self.extra_attrs(ir);
        p.text_if(others != Attr::EMPTY_DICTIONARY, " attrs = ").optional_dict(others);
        p.text(" ").region(self.region(ir)).optional_arrow_types(self.result_types(ir));
    }
}

/// Ends the body of a structured op, with the new element of each init.
#[derive(Op)]
#[op(name = "linalg.yield", traits(Pure, Terminator, ReturnLike), syntax, verify)]
pub struct Yield {
    values: Vec<Operand>,
}

impl Syntax for YieldOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let operands = p.operands()?;
        p.attr_dict(state)?;
        if !operands.is_empty() {
            p.expect(":")?;
            let types = p.types()?;
            p.add_operands(state, &operands, &types)?;
        }
        Ok(())
    }

    fn print(self, p: &mut Printer) {
        let values = self.values(p.ir());
        p.text_if(!values.is_empty(), " ").values(values).attr_dict(self.op(), &[]);
        p.text_if(!values.is_empty(), " : ").types_of(values);
    }
}

impl Verify for YieldOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.parent(ir).is_some_and(|it| it.is::<LinalgOp>(ir)), "must end a structured op's body");
        Ok(())
    }
}

/// The index of one loop of the structured op around it.
#[derive(Op)]
#[op(name = "linalg.index", traits(Pure), format = "$dim attr-dict `:` type($result)", verify, fold)]
pub struct Index {
    dim: i64,
    result: Output<terrace_ir::fields::Index>,
}

impl Verify for IndexOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(owner) = self.parent(ir).and_then(|parent| parent.cast::<LinalgOp>(ir)) else {
            return Err(self.error(ir, "must be directly in the body of a structured op"));
        };
        let (dim, loops) = (self.dim(ir), owner.loop_count(ir));
        ensure!(ir, self, (0..loops as i64).contains(&dim), "reads loop {dim} of an op with {loops} loops");
        Ok(())
    }
}

impl Fold for IndexOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let ranges = self.parent(ir)?.cast::<LinalgOp>(ir)?.static_loop_ranges(ir);
        (*ranges.get(self.dim(ir) as usize)? == 1).then(|| Attr::index(ir, 0).into())
    }
}
