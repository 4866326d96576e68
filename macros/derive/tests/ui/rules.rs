use terrace_ir::prelude::*;

static DIALECT: Dialect = Dialect::new("toy");

#[derive(Op)]
#[op(name = "toy.add", traits(SameOperandsAndResultType))]
struct Add {
    lhs: Operand,
    rhs: Operand,
    sum: Output,
}

rewrite! { TooFew: AddOp(x) => x }
rewrite! { HidesBuilder: AddOp(a, b) => a }
rewrite! { NoOperands: AddOp(x, AddOp) => x }
rewrite! { BoundTwice: AddOp(const c, const c) => c }
rewrite! { NoValue: AddOp(_, _) => "zero" }

fn main() {}
