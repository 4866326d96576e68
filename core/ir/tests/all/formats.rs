//! Every element of the assembly-format language, read and printed through a dialect made for it.

use terrace_ir::prelude::*;
use terrace_ir::print::PrintOptions;

use super::{read, refused, reprint};

#[derive(Enum, Clone, Copy, PartialEq, Debug)]
#[attribute(name = "toy.hints", flags = ", ")]
pub enum Hint {
    None = 0,
    Hot = 1,
    Small = 2,
}

#[derive(Enum, Clone, Copy, PartialEq, Debug)]
pub enum Order {
    Up,
    Down,
}

#[derive(Type)]
#[ty(name = "toy.ptr", format = "(`<` $space^ `>`)?")]
pub struct Pointer {
    #[attr(default = 0)]
    space: i32,
}

#[derive(Type)]
#[ty(name = "toy.record", format = "`<` `(` $members `)` `,` $order `>`")]
pub struct Record {
    members: Vec<Type>,
    order: Order,
}

#[derive(Attr)]
#[attribute(name = "toy.range", format = "`<` struct(params) `>`")]
pub struct Range {
    low: i64,
    high: Option<i64>,
    #[attr(own_type)]
    ty: Type,
}

#[derive(Attr)]
#[attribute(name = "toy.axis", format = "params")]
pub struct Axis {
    name: Name,
    length: Option<i32>,
}

#[derive(Op)]
#[op(name = "toy.add", traits(SameOperandsAndResultType))]
#[op(format = "$lhs `,` $rhs (`hints` `` $hints^)? attr-dict `:` type($sum)")]
pub struct Add {
    lhs: Operand,
    rhs: Operand,
    #[attr(default)]
    hints: Flags<Hint>,
    sum: Output,
}

#[derive(Op)]
#[op(
    name = "toy.load",
    format = "(`volatile` $volatile^):(`plain`)? $from `[` $at `]` (`if` $mask^)? attr-dict `:` type($from)"
)]
pub struct Load {
    from: Operand<AnyMemRef>,
    at: Vec<Operand<Index>>,
    mask: Option<Operand<I1>>,
    volatile: Flag,
    #[type_of(from, via = element_type)]
    value: Output,
}

#[derive(Op)]
#[op(name = "toy.tune", format = "oilist(`order` $order | `tiles` $tiles | `fast` $fast) prop-dict attr-dict")]
pub struct Tune {
    order: Option<Order>,
    tiles: Option<Array<i64>>,
    fast: Flag,
    rest: Option<i32>,
}

#[derive(Op)]
#[op(name = "toy.call", format = "$callee `(` operands `)` attr-dict `:` functional-type(operands, results)")]
pub struct Call {
    callee: SymbolRef,
    first: Operand,
    others: Vec<Operand>,
    results: Vec<Output>,
}

#[derive(Op)]
#[op(name = "toy.switch", traits(Terminator), format = "$passed `:` type($passed) `to` $targets attr-dict")]
pub struct Switch {
    #[sizes("sizes")]
    passed: Vec<Vec<Operand>>,
    targets: Vec<Successor>,
}

#[derive(Op)]
#[op(name = "toy.end", traits(Terminator), format = "attr-dict")]
pub struct End;

#[derive(Op)]
#[op(name = "toy.when", terminator = "toy.end", traits(SingleBlock), default_dialect = "toy")]
#[op(format = "$then (`else` $otherwise^)? attr-dict-with-keyword")]
pub struct When {
    then: SingleBlock,
    otherwise: AtMostOneBlock,
}

#[derive(Op)]
#[op(name = "toy.alloc", format = "(custom<Count>($count, type($count))^ `of`)? type($pointer) attr-dict")]
pub struct Alloc {
    count: Option<Operand>,
    pointer: Output<PointerType>,
}

/// `[%n : i32]`, or nothing.
struct Count;

impl Directive for Count {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        if p.eat("[") {
            args.set_operands(0, [p.operand()?]);
            args.set_types(1, [p.colon_type()?]);
            p.expect("]")?;
        }
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        p.text("[").typed_values(args.values(0)).text("]");
    }
}

const HEAD: &str = "module {\n  %0:4 = \"t.values\"() : () -> (i32, index, i1, memref<4xf32>)\n";

fn module(ops: &str) -> String {
    HEAD.to_owned() + &ops.lines().map(|line| format!("  {line}\n")).collect::<String>() + "}"
}

/// Checks that `ops` print as they are written, also after a trip through the generic form, which holds `generic`.
#[track_caller]
fn round_trips(ops: &str, generic: &str) {
    let (text, options) = (module(ops), PrintOptions::default().with_generic(true));
    let printed = reprint(&text, &options).unwrap_or_else(|error| panic!("{error}"));
    assert!(printed.contains(generic), "expected `{generic}` in:\n{printed}");
    for source in [&text, &printed] {
        assert_eq!(read(source).unwrap().trim_end(), text);
    }
}

#[test]
fn unwritten_types_follow_from_written_ones() {
    round_trips("%1 = toy.add %0#0, %0#0 : i32", "<{hints = #toy.hints<none>}> : (i32, i32) -> i32");
    round_trips("%1 = toy.load plain %0#3[%0#1] : memref<4xf32>", "(memref<4xf32>, index) -> f32");
    refused(module("%1 = toy.load plain %0#0[] : i32"), "custom op 'toy.load' 'from' must be memref");
}

#[test]
fn optional_groups_take_one_branch() {
    round_trips("%1 = toy.add %0#0, %0#0 hints<hot, small> {a} : i32", "#toy.hints<hot, small>");
    round_trips("%1 = toy.load volatile %0#3[] if %0#2 : memref<4xf32>", "array<i32: 1, 0, 1>, volatile}>");
    refused(module("%1 = toy.load %0#3[] : memref<4xf32>"), "expected 'plain', found '%0'");
    refused(module("%1 = toy.add %0#0, %0#0 hints<hot, smal> : i32"), "did you mean 'small'?");
}

#[test]
fn clauses_come_in_any_order_but_once() {
    round_trips(
        "toy.tune order down tiles [1, -2] fast <{rest = 1 : i32}>",
        "<{fast, order = 1 : i64, rest = 1 : i32, tiles",
    );
    assert_eq!(read(module("toy.tune fast order up")), read(module("toy.tune order up fast")));
    refused(module("toy.tune fast order up fast"), "`fast` clause can appear at most once");
}

#[test]
fn all_operands_can_be_one_list() {
    round_trips("%1:2 = toy.call @f(%0#0, %0#1) : (i32, index) -> (i1, i1)", "<{callee = @f}>");
    refused(module("toy.call @f(%0#0, %0#1) : (i32) -> ()"), "got 2 operands and 1 types");
}

#[test]
fn lists_of_lists_record_their_sizes() {
    let ops = "\"t.body\"() ({\n  toy.switch (%0#0, %0#2), () : (i32, i1), () to ^bb1, ^bb1\n\
               ^bb1:  // 2 preds: ^bb0, ^bb0\n  toy.end\n}) : () -> ()";
    round_trips(ops, "sizes = array<i32: 2, 0>");
}

#[test]
fn regions_get_their_implicit_terminator() {
    round_trips("toy.when {\n  tune\n}", "\"toy.end\"() : () -> ()\n  }, {\n  })");
    round_trips("toy.when {\n} else {\n} attributes {a}", "}, {\n    \"toy.end\"");
    refused(module("tune"), "custom op 'tune' is unknown; did you mean 'toy.tune'?");
}

#[test]
fn a_directive_can_open_a_group() {
    round_trips("%1 = toy.alloc [%0#0 : i32] of <3>", "(i32) -> !toy.ptr<3>");
    round_trips("%1 = toy.alloc !toy.ptr", "() -> !toy.ptr");
}

#[test]
fn parameters_follow_their_formats() {
    let holder = |attr: &str| format!("\"t.holder\"() {{a = {attr}}} : () -> ()");
    for attr in [
        "!toy.record<(i1, !toy.ptr<1>), up>",
        "!toy.record<(), down>",
        "#toy.range<low = -1, high = 2> : i8",
        "#toy.range<low = 0>",
        "#toy<axis \"x\", 4>",
        "#toy<axis \"x\">",
    ] {
        round_trips(&holder(attr), attr);
    }
    assert_eq!(read(holder("#toy<range<high = 2, low = 1>>")), read(holder("#toy.range<low = 1, high = 2>")));
    assert_eq!(read(holder("!toy.ptr<0>")), read(holder("!toy.ptr")));
    refused(holder("#toy.range<high = 2>"), "struct is missing required parameter: low");
    refused(holder("#toy.range<low = 1, low = 2>"), "duplicate or unknown struct parameter name: low");
    refused(holder("#toy.range<low = \"one\">"), "parameter 'low' of `toy.range` must be an i64 integer");
    refused(holder("!toy.recrd<>"), "unknown type `recrd` in dialect `toy`; did you mean 'record'?");
}
