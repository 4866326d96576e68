use terrace_ir::prelude::*;

static DIALECT: Dialect = Dialect::new("toy");

#[derive(Op)]
#[op(name = "toy.neg", format = "$value attr-dict `:` type($result)")]
struct UnknownField {
    input: Operand<I32>,
    result: Output,
}

#[derive(Op)]
#[op(name = "toy.sub", format = "$lhs attr-dict")]
struct ForgottenOperand {
    lhs: Operand<I32>,
    rhs: Operand<I32>,
}

#[derive(Op)]
#[op(name = "toy.use", format = "$value attr-dict")]
struct ForgottenType {
    value: Operand,
}

#[derive(Op)]
#[op(name = "toy.pick", format = "$maybe $surely attr-dict")]
struct AmbiguousOperands {
    maybe: Option<Operand<I32>>,
    surely: Operand<I32>,
}

#[derive(Op)]
#[op(name = "toy.scope", format = "attr-dict $body")]
struct AmbiguousBraces {
    body: Region,
}

#[derive(Op)]
#[op(name = "toy.hint", format = "(`level` $level)? attr-dict")]
struct NoAnchor {
    level: Option<i64>,
}

#[derive(Type)]
#[ty(name = "toy.ring", format = "`<` $size `>`")]
struct Ring {
    length: i64,
}

// What the faulty definitions make is still there, so their users add no errors.
fn length(ir: &Ir, op: UnknownFieldOp) -> Option<i64> {
    RingType::cast(ir, op.input(ir).ty(ir)).map(|ring| ring.length(ir))
}

fn main() {}
