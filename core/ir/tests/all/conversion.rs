//! Dialect conversion, on a lowering of `complex<i32>` to pairs of `i32`.

use terrace_ir::conversion::{Target, convert_fully, convert_partially};
use terrace_ir::prelude::*;

use super::calc::*;

const PROGRAM: &str = "calc.func @f (complex<i32>) -> complex<i32> { ^entry(%z: complex<i32>):
    %0 = scope : complex<i32> { %1 = add %z, %z : complex<i32>  end %1 : complex<i32> }
    %2 = call @f(%0) : (complex<i32>) -> complex<i32>
    end %2 : complex<i32> }";

fn pairs() -> TypeConverter {
    TypeConverter::identity().add_parts(|_, ctx, ty| match ty.kind(ctx) {
        TypeKind::Complex(part) => Some(Types::from_elem(part, 2)),
        _ => None,
    })
}

struct AddParts;

impl Conversion for AddParts {
    type Root = AddOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: AddOp, _: &TypeConverter) -> Result<(), Declined> {
        require(op.attr(ir, "stubborn").is_none(), "it is stubborn")
    }

    fn apply(&self, c: &mut Converter, op: AddOp, (): ()) -> Result<()> {
        let (lhs, rhs) = (c.converted_parts(op.lhs(c)), c.converted_parts(op.rhs(c)));
        let sums: Values = lhs.into_iter().zip(rhs).map(|(x, y)| add(c, x, y)).collect();
        c.replace_op_parts(*op, &[&sums]);
        Ok(())
    }
}

fn lower_adds(ir: &mut Ir, root: Op, types: &TypeConverter) -> Result<()> {
    let target = Target::new().legal_if(|ir, op: AddOp| types.keeps_types_of(ir, *op));
    convert_partially(ir, root, &target, types, ConversionSet::new().add(AddParts))
}

fn lower_all(ir: &mut Ir, root: Op) -> Result<()> {
    let (types, mut patterns) = (pairs(), ConversionSet::new());
    patterns
        .add(AddParts)
        .add_retyping::<FuncOp>()
        .add_retyping::<CallOp>()
        .add_retyping::<ScopeOp>()
        .add_retyping::<EndOp>();
    let target = Target::new().legal_dialect_if(&DIALECT, |ir, op| types.keeps_types_of(ir, op));
    convert_fully(ir, root, &target, &types, &patterns)
}

const LOWERED: &str = "calc.func @f (i32, i32) -> (i32, i32) { ^entry(%x: i32, %y: i32):
    %0:2 = scope : i32, i32 { %1 = add %x, %x : i32  %2 = add %y, %y : i32  end %1, %2 : i32, i32 }
    %3:2 = call @f(%0#0, %0#1) : (i32, i32) -> (i32, i32)
    end %3#0, %3#1 : i32, i32 }";

#[test]
fn a_full_conversion_leaves_no_cast() {
    with_ir(PROGRAM, |ir, root| {
        lower_all(ir, root).unwrap();
        assert_ir(ir, LOWERED);
    });
}

#[test]
fn casts_bridge_a_partial_conversion_until_a_later_one() {
    with_ir(PROGRAM, |ir, root| {
        lower_adds(ir, root, &pairs()).unwrap();
        terrace_ir::verify(ir, root).unwrap();
        let casts: Vec<Op> = root.walk(ir).filter(|op| op.name(ir) == "builtin.unrealized_conversion_cast").collect();
        assert_eq!(casts.len(), 2);
        lower_all(ir, root).unwrap();
        assert_ir(ir, LOWERED);
    });
}

#[test]
fn a_materializer_replaces_the_casts_that_are_left() {
    let types = pairs().add_materializer(|b, inputs, types| {
        let call = InvokeOp::build(b, Attr::symbol_ref(b, Name::new(b, "repack")), inputs, types);
        Some(call.results(b).iter().collect())
    });
    with_ir(PROGRAM, |ir, root| {
        lower_adds(ir, root, &types).unwrap();
        let text = root.display(ir).to_string();
        assert!(text.matches("@repack").count() == 2 && !text.contains("cast"), "{text}");
    });
}

#[test]
fn a_failure_says_why() {
    let message = |text: &str| with_ir(text, |ir, root| lower_all(ir, root).unwrap_err().message.clone());
    let stubborn = message(&PROGRAM.replace("%z, %z", "%z, %z {stubborn}"));
    assert!(stubborn.ends_with("'calc.add' that was explicitly marked illegal: AddParts declined it: it is stubborn"));
    assert!(message(&PROGRAM.replace("add %z,", "neg")).ends_with("no pattern converts it"));
    assert_eq!(message("module {} module {}"), "failed to legalize operation 'builtin.module': no pattern converts it");
    let unknown = with_ir(PROGRAM, |ir, root| lower_adds(ir, root, &TypeConverter::new()).unwrap_err());
    assert!(unknown.message.ends_with("the type 'complex<i32>' cannot be converted"));
}

#[test]
fn a_pattern_that_achieves_nothing_is_stopped() {
    let (target, mut patterns) = (Target::new().illegal::<AddOp>(), ConversionSet::new());
    patterns.add_always(|c, op: AddOp| c.retype(*op).map(drop));
    let error =
        with_ir(PROGRAM, |ir, root| convert_partially(ir, root, &target, &TypeConverter::identity(), &patterns));
    assert!(error.unwrap_err().message.starts_with("the conversion does not converge"));
}

#[test]
fn a_result_can_be_a_part_of_another() {
    let text = "calc.func @f (i32, i32) -> (i32, complex<i32>) { ^entry(%x: i32, %y: i32):
            %z = builtin.unrealized_conversion_cast %y, %y : i32, i32 to complex<i32>  end %x, %z : i32, complex<i32> }
        %0:2 = calc.call @f(%1, %0#0) : (i32, i32) -> (i32, complex<i32>)
        %1 = calc.constant 1 : i32  calc.print %0#1 : complex<i32>";
    with_ir(text, |ir, root| {
        let target = Target::new().legal_if(|ir, op: Op| op.results(ir).len() < 2);
        let mut patterns = ConversionSet::new();
        patterns.add_always(|c, op: Op| {
            let (one, own) = (op.operand(c, 0), op.operand(c, 1));
            assert!(c.replace_op_flat(op, &[one, own]).is_err());
            c.replace_op_flat(op, &[one, own, own])
        });
        convert_partially(ir, root, &target, &pairs(), &patterns).unwrap();
        let joined = root.find_all::<PrintOp>(ir)[0].operand(ir, 0).defining_op(ir).unwrap();
        assert!(joined.operands(ir).iter().map(|part| part.constant_i64(ir)).eq([Some(1); 2]));
    });
}
