//! A small dialect with functions, loops and early exits, defined as a downstream crate would define it.

use terrace_ir::parse::{ParseOptions, Source, parse_module};
use terrace_ir::prelude::*;
use terrace_ir::{Store, verify};

pub static DIALECT: Dialect = Dialect { materialize: Some(materialize), ..Dialect::new("calc") };

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    (value.ty(b) == Some(ty)).then(|| constant(b, value))
}

/// Reads and verifies `text`, and hands the IR to `test`.
pub fn with_ir<T>(text: &str, test: impl FnOnce(&mut Ir, Op) -> T) -> T {
    let store = Store::new(&[&DIALECT]);
    let mut ir = parse_module(&store.context(), Source::new("in", text), &ParseOptions::default()).unwrap();
    let root = ir.root();
    verify(&ir, root).unwrap();
    test(&mut ir, root)
}

/// Checks that the IR is valid, and is what `expected` reads as.
#[track_caller]
pub fn assert_ir(ir: &Ir, expected: &str) {
    verify(ir, ir.root()).unwrap();
    let (found, expected) = (ir.root().display(ir).to_string(), with_ir(expected, |ir, op| op.display(ir).to_string()));
    assert!(found == expected, "expected:\n{expected}\nfound:\n{found}");
}

#[derive(Op)]
#[op(name = "calc.constant", dialect = DIALECT, traits(Pure, ConstantLike), format = "attr-dict $value")]
pub struct Constant {
    value: TypedAttr,
    #[type_of(value)]
    result: Output,
}

#[derive(Op)]
#[op(name = "calc.add", dialect = DIALECT, traits(Pure, Commutative, SameOperandsAndResultType), fold)]
#[op(canonicalize(CancelNegation), format = "$lhs `,` $rhs attr-dict `:` type($sum)")]
pub struct Add {
    lhs: Operand,
    rhs: Operand,
    sum: Output,
}

impl Fold for AddOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (lhs, rhs) = (constants[0]?.as_i64(ir)?, constants[1]?.as_i64(ir)?);
        Some(Attr::int(ir, self.sum(ir).ty(ir), lhs.wrapping_add(rhs)).into())
    }
}

/// Turns `x + -x` into zero.
struct CancelNegation;

impl Pattern for CancelNegation {
    type Root = AddOp;
    type Match = ();

    fn find(&self, ir: &Ir, add: AddOp) -> Result<(), Declined> {
        let negation = add.rhs(ir).defined_by::<NegOp>(ir).ok_or("the right side is no negation")?;
        require(negation.input(ir) == add.lhs(ir), "another value is negated")
    }

    fn apply(&self, b: &mut Builder, add: AddOp, (): ()) -> Result<()> {
        let zero = constant(b, Attr::int(b, add.sum(b).ty(b), 0));
        b.replace_op(*add, &[zero]);
        Ok(())
    }
}

#[derive(Op)]
#[op(name = "calc.neg", dialect = DIALECT, traits(Pure, Involution, SameOperandsAndResultType))]
#[op(format = "$input attr-dict `:` type($result)")]
pub struct Neg {
    input: Operand,
    result: Output,
}

#[derive(Op)]
#[op(name = "calc.print", dialect = DIALECT, interfaces(MemoryEffects), format = "$values attr-dict `:` type($values)")]
pub struct Print {
    values: Vec<Operand>,
}

impl MemoryEffects for PrintOp {
    fn effects(self, _: &Ir, effects: &mut Vec<Effect>) {
        effects.push(Effect::anywhere(EffectKind::Write));
    }
}

#[derive(Op)]
#[op(name = "calc.func", dialect = DIALECT, traits(Symbol, IsolatedFromAbove), interfaces(FunctionLike))]
#[op(default_dialect = "calc", format = "$sym_name $signature attr-dict-with-keyword $body")]
pub struct Func {
    sym_name: SymbolName,
    signature: Type,
    body: Region,
}

impl FunctionLike for FuncOp {
    fn parameter_types(self, ir: &Ir) -> Types {
        self.signature(ir).as_function(ir).unwrap_or_default().0.into()
    }

    fn return_types(self, ir: &Ir) -> Types {
        self.signature(ir).as_function(ir).unwrap_or_default().1.into()
    }

    fn set_signature(self, ir: &mut Ir, parameters: &[Type], results: &[Type]) {
        ir.set_slot(*self, Self::SIGNATURE.index(), Some(Attr::of_type(ir, Type::function(ir, parameters, results))));
    }
}

#[derive(Op)]
#[op(name = "calc.call", dialect = DIALECT, interfaces(Call))]
#[op(format = "$function `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)")]
pub struct Invoke {
    function: SymbolPath,
    arguments: Vec<Operand>,
    outputs: Vec<Output>,
}

impl Call for InvokeOp {
    fn callee(self, ir: &Ir) -> Callee {
        Callee::Symbol(self.function(ir))
    }
}

#[derive(Op)]
#[op(name = "calc.end", dialect = DIALECT, traits(Pure, Terminator, ReturnLike))]
#[op(format = "attr-dict ($values^ `:` type($values))?")]
pub struct End {
    values: Vec<Operand>,
}

/// Runs its body once. It gives what that ends with, or what a `calc.leave` inside passes.
#[derive(Op)]
#[op(name = "calc.scope", dialect = DIALECT, traits(RecursiveMemoryEffects, RecursivelySpeculatable))]
#[op(interfaces(RegionBranch), default_dialect = "calc", format = "(`:` type($outputs)^)? $body attr-dict")]
pub struct Scope {
    outputs: Vec<Output>,
    body: SingleBlock,
}

impl RegionBranch for ScopeOp {
    fn next_places(self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Places {
        Places::from_slice(&[if from == Place::Parent { Place::Region(self.body(ir)) } else { Place::Parent }])
    }
}

/// Runs its body if the condition holds.
#[derive(Op)]
#[op(name = "calc.when", dialect = DIALECT, traits(RecursiveMemoryEffects, RecursivelySpeculatable))]
#[op(interfaces(RegionBranch), default_dialect = "calc", format = "$condition $body attr-dict")]
pub struct When {
    condition: Operand<I1>,
    body: SingleBlock,
}

impl RegionBranch for WhenOp {
    fn next_places(self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Places {
        [Place::Parent].into_iter().chain((from == Place::Parent).then(|| Place::Region(self.body(ir)))).collect()
    }
}

/// Leaves the nearest `calc.scope`.
#[derive(Op)]
#[op(name = "calc.leave", dialect = DIALECT, traits(Pure, Terminator, EarlyExit), interfaces(EarlyExit))]
#[op(format = "attr-dict ($values^ `:` type($values))?")]
pub struct Leave {
    values: Vec<Operand>,
}

impl EarlyExit for LeaveOp {
    fn exit_target(self, ir: &Ir) -> (Op, Place) {
        (self.enclosing::<ScopeOp>(ir).map_or(*self, |scope| *scope), Place::Parent)
    }
}
