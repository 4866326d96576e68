//! The invariants that editing the IR keeps.

use terrace_ir::prelude::*;

use super::Random;
use super::calc::*;

const TWO_FUNCTIONS: &str = "
    calc.func @f (i32) -> () { ^entry(%x: i32):
        %0 = scope : i32 { %1 = neg %x : i32  end %1 : i32 }
        print %0 : i32
        end }
    calc.func @g () -> () { end }";

#[test]
fn use_lists_and_order_survive_random_edits() {
    with_ir("calc.func @f (i32) -> () { ^entry(%x: i32): end }", |ir, root| {
        let block = root.find_all::<FuncOp>(ir)[0].body(ir).block(ir);
        let (mut random, mut ops) = (Random(1), vec![block.last_op(ir).unwrap()]);
        let mut values = vec![block.arg(ir, 0)];
        for _ in 0..5_000 {
            // Most edits go to the front, to use up the gaps between labels there.
            let range = if random.below(4) == 0 { ops.len() } else { ops.len().min(2) };
            let (at, x, y) =
                (random.below(range), values[random.below(values.len())], values[random.below(values.len())]);
            let op = ops[at];
            match random.below(6) {
                0 if op.is::<AddOp>(ir) && op.result_at(ir, 0) != x => {
                    values.retain(|&value| value != op.result_at(ir, 0));
                    ir.replace_op(ops.remove(at), &[x]);
                }
                1 if op.is::<AddOp>(ir) => ir.set_operands(op, &[x, y, x][..1 + random.below(3)]),
                2 if op.is::<AddOp>(ir) => {
                    ops[..=at].rotate_right(1);
                    ir.move_op(op, Point::start(ir, block));
                }
                _ => {
                    let sum = add(&mut Builder::before(ir, op), x, y);
                    values.push(sum);
                    ops.insert(at, sum.defining_op(ir).unwrap());
                }
            }
        }
        assert!(block.ops(ir).eq(ops.iter().copied()));
        assert!(ops.windows(2).all(|pair| pair[0].is_before(ir, pair[1])));
        let uses = values.iter().flat_map(|&value| value.uses(ir).map(move |usage| (value, usage)));
        let listed = uses.inspect(|(value, usage)| assert_eq!(usage.op.operand(ir, usage.position), *value)).count();
        assert_eq!(listed, ops.iter().map(|op| op.operands(ir).len()).sum());
    });
}

#[test]
#[should_panic = "use of an erased op"]
fn an_erased_handle_panics() {
    with_ir(TWO_FUNCTIONS, |ir, root| {
        let print = root.find_all::<PrintOp>(ir)[0];
        ir.erase_op(*print);
        print.loc(ir)
    });
}

#[test]
#[should_panic = "still used by `calc.print`"]
fn erasing_what_is_used_panics() {
    with_ir(TWO_FUNCTIONS, |ir, root| ir.erase_op(*root.find_all::<ScopeOp>(ir)[0]));
}

#[test]
fn cloning_into_another_function_maps_operands() {
    with_ir(TWO_FUNCTIONS, |ir, root| {
        let [f, g] = root.find_all::<FuncOp>(ir)[..] else { panic!() };
        let b = &mut Builder::before(ir, g.body(ir).block(ir).last_op(ir).unwrap());
        let five = constant(b, Attr::int(b, Type::I32, 5));
        b.copy_body(f.body(b).block(b), &[five]);
        b.erase_op(*f);
        let expected = "calc.func @g () -> () {
            %x = constant 5 : i32
            %0 = scope : i32 { %1 = neg %x : i32  end %1 : i32 }
            print %0 : i32
            end }";
        assert_ir(b, expected);
    });
}

#[test]
fn symbols_follow_renaming_cloning_and_erasing() {
    with_ir(TWO_FUNCTIONS, |ir, root| {
        let (name, block) = (Name::new(ir, "f"), root.region_at(ir, 0).block(ir));
        let (original, fresh) = (ir.symbol_in(root, name).unwrap(), ir.fresh_symbol_name(root, "f"));
        let copy = ir.clone_op(original, Point::End(block), &mut Mapping::default());
        assert!(copy.is_equivalent(ir, original) && copy.equivalence_hash(ir) == original.equivalence_hash(ir));
        assert_eq!(terrace_ir::verify(ir, root).unwrap_err().message, "redefinition of symbol named 'f'");
        ir.set_attr(copy, "sym_name", Some(fresh.attr()));
        ir.erase_op(original);
        assert_eq!((ir.symbol_in(root, name), ir.symbol_in(root, fresh)), (None, Some(copy)));
    });
}
