//! Printing of IR that no driver would let through.

use terrace_ir::prelude::*;
use terrace_ir::{Store, builtin};

use crate::read;

#[test]
fn invalid_ir_is_printed_in_the_generic_form() {
    let printed = read(r#""builtin.unrealized_conversion_cast"() : () -> ()"#).unwrap();
    assert!(printed.starts_with(r#""builtin.module"() ({"#), "{printed}");
}

#[test]
fn a_nested_op_keeps_its_numbers_and_has_no_aliases() {
    let store = Store::new(&[]);
    let (mut ir, module) = Ir::with_module(&store.context(), Loc::UNKNOWN);
    let point = Point::End(module.block(&ir));
    let b = &mut Builder::new(&mut ir, point, Loc::UNKNOWN);
    let first = builtin::unrealized_conversion_cast(b, &[], &[Type::I32]).result_at(b, 0);
    let (second, map) = (builtin::unrealized_conversion_cast(b, &[first], &[Type::F32]), AffineMap::identity(b, 1));
    b.set_attr(*second, "map", Some(map.attr()));
    let expected = "%1 = unrealized_conversion_cast %0 : i32 to f32 {map = affine_map<(d0) -> (d0)>}";
    assert_eq!(second.display(b).to_string(), expected);

    let undefined = b.new_placeholder(*second, Type::I32);
    b.set_operand(*second, 0, undefined);
    assert!(second.display(b).to_string().contains("<<UNKNOWN SSA VALUE>>"));
}
