use terrace_ir::prelude::*;

static DIALECT: Dialect = Dialect::new("toy");

#[derive(Op)]
#[op(name = "toy.a", verify)]
struct OptionAlone;

#[derive(Op)]
#[op(name = "toy.b")]
struct ImplAlone;

impl Fold for ImplAloneOp {
    fn fold(self, _: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        None
    }
}

#[interface]
trait Costed {}

impl Costed for ImplAloneOp {}

fn main() {}
