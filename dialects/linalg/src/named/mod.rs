//! Named ops: structured ops with one output, whose name implies their maps and their body.
//!
//! They share their syntax, verifier and interface. A row of the table is all that tells them apart.

mod body;
mod formula;
mod rules;
mod syntax;
mod table;

use std::collections::HashMap;
use std::sync::LazyLock;

use terrace_ir::def::{Arity, AttrField, OpDef, OpText, RegionField, Traits, ValueField};
use terrace_ir::prelude::*;

use self::body::Body;
use self::formula::Formula;
pub(crate) use self::rules::{verify, verify_dialect_attr};
pub(crate) use self::syntax::{parse, print};
use crate::{CopyOp, ElementwiseKind, FillOp, IteratorType, Linalg, LinalgOp, TypeFn, looped_shape};

/// Where MLIR caches an op's maps. It shows in the generic form, so we attach it too, but we never trust it.
const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";
const MAPS: &str = "indexing_maps";

/// Where a named op's indexing maps come from. `F` is a [`Formula`] or its text.
#[derive(Clone, Copy)]
enum Indexing<F> {
    /// A parallel loop per dimension of the output. Each input has the same dimensions, or is a scalar.
    Pointwise,
    /// The attribute `indexing_maps`, which by default has identity maps.
    PointwiseOrGiven,
    /// The attribute `indexing_maps`.
    Given,
    /// The attribute `indexing_maps`, which may transpose or broadcast the inputs of the formula.
    Usually(F),
    /// The formula.
    Fixed(F),
    /// The formula, with the attributes `strides` and `dilations`.
    Strided(F),
}

struct Spec {
    indexing: Indexing<Formula>,
    body: Body,
}

static GENERATED: LazyLock<Vec<(&'static OpDef, Spec)>> = LazyLock::new(|| {
    let define = |&(name, indexing, body): &(&str, Indexing<&str>, Body)| {
        let indexing = match indexing {
            Indexing::Pointwise => Indexing::Pointwise,
            Indexing::PointwiseOrGiven => Indexing::PointwiseOrGiven,
            Indexing::Given => Indexing::Given,
            Indexing::Usually(text) => Indexing::Usually(Formula::parse(text)),
            Indexing::Fixed(text) => Indexing::Fixed(Formula::parse(text)),
            Indexing::Strided(text) => Indexing::Strided(Formula::parse(text)),
        };
        (&*Box::leak(Box::new(definition(name, &indexing))), Spec { indexing, body })
    };
    table::NAMED_OPS.iter().map(define).collect()
});

static SPECS: LazyLock<HashMap<&'static OpDef, &'static Spec>> = LazyLock::new(|| {
    // These two are derived, because patterns want their wrappers.
    static FILL: Spec = Spec { indexing: Indexing::Pointwise, body: Body::Forward };
    static COPY: Spec = Spec { indexing: Indexing::Pointwise, body: Body::Convert };
    let derived = [(FillOp::definition(), &FILL), (CopyOp::definition(), &COPY)];
    GENERATED.iter().map(|(def, spec)| (*def, spec)).chain(derived).collect()
});

pub(crate) fn definitions() -> Vec<&'static OpDef> {
    GENERATED.iter().map(|(def, _)| *def).collect()
}

fn definition(name: &str, indexing: &Indexing<Formula>) -> OpDef {
    const SIZES: AttrField = AttrField::sizes("operandSegmentSizes");
    const GIVEN_MAPS: AttrField = AttrField::new::<Vec<AffineMap>>(MAPS);
    const CAST: AttrField = AttrField::new::<TypeFn>("cast").with_optional(true);
    const KIND: AttrField = AttrField::new::<ElementwiseKind>("kind");
    const STRIDES: AttrField = AttrField::new::<ElementsAttr>("strides").with_optional(true);
    const DILATIONS: AttrField = AttrField::new::<ElementsAttr>("dilations").with_optional(true);
    const INPUTS: ValueField = ValueField::new::<AnyType>("inputs", Arity::Variadic);
    const OUTPUTS: ValueField = ValueField::new::<AnyShaped>("outputs", Arity::Variadic);
    OpDef {
        doc: "A structured op whose name implies its indexing maps and its body.",
        operands: &[INPUTS, OUTPUTS],
        results: const { &[ValueField::new::<AnyRankedTensor>("result_tensors", Arity::Variadic)] },
        attrs: match indexing {
            Indexing::Pointwise | Indexing::Fixed(_) => &[SIZES],
            Indexing::PointwiseOrGiven => const { &[SIZES, KIND, GIVEN_MAPS.with_optional(true)] },
            Indexing::Given => &[SIZES, GIVEN_MAPS, CAST],
            Indexing::Usually(_) => const { &[SIZES, GIVEN_MAPS.with_optional(true), CAST] },
            Indexing::Strided(_) => &[SIZES, STRIDES, DILATIONS],
        },
        regions: const { &[RegionField::new("region").with_blocks((1, 1))] },
        operand_segments: Some(0),
        traits: Traits::of(&[Trait::RecursiveMemoryEffects]),
        text: OpText::Custom { parse, print },
        verify: Some(verify),
        interfaces: &[<LinalgOp as Linalg>::IMPLEMENTATION],
        ..OpDef::new(format!("linalg.{name}").leak(), &crate::DIALECT)
    }
}

/// What decides a named op's maps and body, whether the op exists yet or not.
#[derive(Clone, Copy)]
struct Named<'a> {
    def: &'static OpDef,
    spec: &'static Spec,
    operands: &'a [Value],
    slots: &'a [Option<Attr>],
}

impl<'a> Named<'a> {
    fn of(ir: &'a Ir, op: Op) -> Self {
        Named { def: op.def(ir), spec: SPECS[op.def(ir)], operands: op.operands(ir), slots: op.slots(ir) }
    }

    fn of_state(state: &'a OpState) -> Self {
        Named { def: state.def, spec: SPECS[state.def], operands: &state.operands, slots: &state.slots }
    }

    fn attr(self, name: &str) -> Option<Attr> {
        self.slots[self.def.slot_named(name)?]
    }

    fn kind(self, ctx: &Context) -> Option<ElementwiseKind> {
        self.attr("kind")?.cast::<ElementwiseKind>(ctx)
    }

    fn maps(self, ir: &Ir) -> Vec<AffineMap> {
        self.attr(MAPS).and_then(|given| given.cast::<Vec<AffineMap>>(ir)).unwrap_or_else(|| self.implied_maps(ir))
    }

    /// The maps that the op has without an `indexing_maps` attribute.
    fn implied_maps(self, ir: &Ir) -> Vec<AffineMap> {
        let rank = |operand: &Value| looped_shape(ir, operand.ty(ir)).len();
        let loops = self.operands.last().map_or(0, rank);
        let step = |name, window| {
            let steps = self.attr(name).and_then(|it| it.as_dense(ir)).filter(|steps| window < steps.count(ir));
            steps.and_then(|steps| steps.element(ir, window).as_i64(ir)).unwrap_or(1)
        };
        match &self.spec.indexing {
            Indexing::Pointwise => {
                let map = |operand| AffineMap::projection(ir, loops, 0..if rank(operand) == 0 { 0 } else { loops });
                self.operands.iter().map(map).collect()
            }
            Indexing::PointwiseOrGiven => vec![AffineMap::identity(ir, loops); self.operands.len()],
            Indexing::Given => Vec::new(),
            Indexing::Usually(formula) | Indexing::Fixed(formula) | Indexing::Strided(formula) => {
                formula.maps(ir, |window| (step("strides", window), step("dilations", window)))
            }
        }
    }

    /// Says what is wrong with the numbers of inputs and outputs, if anything.
    fn check_counts(self, ctx: &Context) -> Result<(), String> {
        let inputs = self.def.operand_range(ctx, self.slots, self.operands.len(), 0).len();
        let (expected, outputs) = (self.spec.body.input_count(self.kind(ctx)), self.operands.len() - inputs);
        if (inputs, outputs) == (expected, 1) {
            return Ok(());
        }
        Err(format!("takes {expected} inputs and 1 output, found {inputs} and {outputs}"))
    }
}

pub(crate) fn indexing_maps(ir: &Ir, op: Op) -> Vec<AffineMap> {
    Named::of(ir, op).maps(ir)
}

pub(crate) fn iterator_types(ir: &Ir, op: Op) -> Vec<IteratorType> {
    let named = Named::of(ir, op);
    match (&named.spec.indexing, named.maps(ir).last()) {
        (_, None) => Vec::new(),
        (Indexing::Pointwise | Indexing::PointwiseOrGiven, Some(output)) => {
            vec![IteratorType::Parallel; output.results(ir).len()]
        }
        (_, Some(&output)) => crate::iterators_for_output(ir, output),
    }
}

/// Ops that are built from data have no wrapper of their own, so the interface's wrapper stands in.
impl Linalg for LinalgOp {
    fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap> {
        indexing_maps(ir, self.op())
    }

    fn iterator_types(self, ir: &Ir) -> Vec<IteratorType> {
        iterator_types(ir, self.op())
    }
}

/// Adds what the name implies to a state that has its operands and attributes: the maps, and the body in `region`.
fn complete(ir: &mut Ir, state: &mut OpState, region: Region) -> Result<()> {
    let named = Named::of_state(state);
    let (body, kind, counted) = (named.spec.body, named.kind(ir), named.check_counts(ir));
    let cast = named.attr("cast").and_then(|cast| cast.cast::<TypeFn>(ir)).unwrap_or(TypeFn::CastSigned);
    let holder = match named.spec.indexing {
        Indexing::Fixed(_) | Indexing::Strided(_) => Some(MEMOIZED_MAPS),
        Indexing::Usually(_) | Indexing::PointwiseOrGiven if named.attr(MAPS).is_none() => Some(MAPS),
        _ => None,
    };
    if let Some(name) = holder {
        let maps = Attr::of::<Vec<AffineMap>>(ir, &named.implied_maps(ir));
        state.add_attrs(ir, &[(Name::new(ir, name), maps)]);
    }
    crate::syntax::add_implied_body(ir, state, region, |b, args| {
        counted?;
        body.build(b, (&args[..args.len() - 1], args[args.len() - 1]), kind, cast)
    })
}

/// Builds the named op `name`, such as `linalg.conv_2d_nhwc_hwcf`, with attributes such as `strides`.
///
/// It fails if there is no such op, or if its body cannot be built for these element types.
pub fn named(b: &mut Builder, name: &str, inputs: &[Value], init: Value, attrs: &[(Name, Attr)]) -> Result<LinalgOp> {
    let def = crate::DIALECT.find_op(name).filter(|def| SPECS.contains_key(def));
    let def = def.ok_or_else(|| Diagnostic::error(b.loc(), format!("`{name}` is not a named linalg op")))?;
    let mut state = OpState::new(def, b.loc());
    state.set_operand_groups(b, &[inputs, &[init]]);
    state.types = crate::result_types(b, &[init]);
    state.add_attrs(b, attrs);
    let region = b.empty_region();
    complete(b, &mut state, region)?;
    Ok(b.create(state).cast(b).expect("named ops are structured"))
}

/// The names that [`named`] takes, but for `linalg.fill` and `linalg.copy`.
pub fn named_op_names() -> impl Iterator<Item = &'static str> {
    GENERATED.iter().map(|(def, _)| def.name)
}

/// Builds a `linalg.matmul`, which adds the product of `lhs` and `rhs` to `init`.
pub fn matmul(b: &mut Builder, lhs: Value, rhs: Value, init: Value) -> Result<LinalgOp> {
    named(b, "linalg.matmul", &[lhs, rhs], init, &[])
}
