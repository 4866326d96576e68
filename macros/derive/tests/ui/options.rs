use terrace_ir::prelude::*;

static DIALECT: Dialect = Dialect::new("toy");

#[derive(Op)]
#[op(name = "toy.a", formt = "attr-dict")]
struct UnknownOption;

#[derive(Op)]
#[op(name = "toy.b", format = "attr-dict")]
#[op(format = "`b` attr-dict")]
struct Repeated;

#[derive(Op)]
#[op(name = "c")]
struct NoPrefix;

#[derive(Op)]
#[op(name = "tyo.d")]
struct OtherPrefix;

#[derive(Op)]
#[op(name = "toy.e", traits(Puer))]
struct UnknownTrait;

#[derive(Op)]
#[op(name = "toy.f")]
struct Misplaced {
    #[effects(read)]
    count: i64,
}

#[derive(Op)]
#[op(name = "toy.g")]
struct UnknownTie {
    input: Operand,
    #[type_of(inptu)]
    result: Output,
}

#[interface]
trait Borrowing {
    fn cost(&self) -> u32;
}

fn main() {}
