//! The rules of the verifier that no op in the tree can break through text, because its own table is stricter.

use terrace_ir::parse::{ParseOptions, Source, parse_module};
use terrace_ir::prelude::*;
use terrace_ir::{Store, verify};

static DIALECT: Dialect = Dialect::new("lax");

/// A symbol that does not declare its name.
#[derive(Op)]
#[op(name = "lax.symbol", dialect = DIALECT, traits(Symbol))]
pub struct Nameless {}

/// A symbol table of any number of blocks.
#[derive(Op)]
#[op(name = "lax.table", dialect = DIALECT, traits(SymbolTable))]
pub struct Table {
    body: Region,
}

/// A graph of any number of blocks.
#[derive(Op)]
#[op(name = "lax.graph", dialect = DIALECT, traits(GraphRegions))]
pub struct Tangle {
    body: Region,
}

/// An element-wise op with results of any types.
#[derive(Op)]
#[op(name = "lax.map", dialect = DIALECT, traits(Elementwise))]
pub struct Map {
    input: Operand,
    outputs: Vec<Output>,
}

/// An op with a destination of any type.
#[derive(Op)]
#[op(name = "lax.fill", dialect = DIALECT, interfaces(DestinationStyle))]
pub struct Fill {
    destination: Operand,
}

impl DestinationStyle for FillOp {
    fn init_operands(self, _: &Ir) -> std::ops::Range<usize> {
        0..1
    }
}

fn error_after(text: &str, edit: impl FnOnce(&mut Ir)) -> String {
    let store = Store::new(&[&DIALECT, &crate::calc::DIALECT]);
    let options = ParseOptions::default().with_allow_unregistered(true);
    let mut ir = parse_module(&store.context(), Source::new("in", text), &options).unwrap();
    edit(&mut ir);
    verify(&ir, ir.root()).expect_err(text).message.clone()
}

#[test]
fn traits_are_checked_where_the_table_allows_more() {
    let cases = [
        (r#""lax.symbol"() : () -> ()"#, "requires string attribute 'sym_name'"),
        (r#""lax.table"() ({}) : () -> ()"#, "exactly one region with exactly one block"),
        (r#""lax.graph"() ({ ^a: ^b: }) : () -> ()"#, "graph region #0 to have 0 or 1 blocks"),
        (r#"%v, %s = "lax.map"(%v) : (vector<2xi1>) -> (vector<2xi1>, i1)"#, "all results must be non-scalar"),
        (r#"%x = "other.value"() : () -> i32  "lax.fill"(%x) : (i32) -> ()"#, "operand #0 is a tensor or a memref"),
        ("calc.leave", "must leave for an op around it"),
    ];
    for (text, expected) in cases {
        let error = error_after(text, |_| {});
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn a_branch_stays_in_its_region() {
    let text = r#""other.op"() ({ "other.jump"()[^b] : () -> ()  ^b: }, { "other.end"() : () -> () }) : () -> ()"#;
    let error = error_after(text, |ir| {
        let op = ir.root().walk(ir).nth(1).unwrap();
        let (target, elsewhere) = (op.region_at(ir, 0).last_block(ir).unwrap(), op.region_at(ir, 1));
        let end = elsewhere.block(ir).first_op(ir).unwrap();
        ir.create_op(&OpState::of(ir, end), Point::End(target));
        ir.move_block(target, elsewhere, None);
    });
    assert!(error.contains("branches to a block of a different region"), "{error}");
}
