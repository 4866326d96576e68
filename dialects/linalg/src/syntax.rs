//! Pieces of syntax that the structured ops share.

use terrace_ir::prelude::*;

use crate::LinalgOp;

/// Reads `<{properties}> {attributes} ins(%a : T) outs(%b : U)`, where each part is optional. Gives the inits.
pub(crate) fn parse_operands(p: &mut Parser, state: &mut OpState) -> Result<Vec<Value>> {
    if p.eat("<") {
        p.attr_dict(state)?;
        p.expect(">")?;
    }
    p.attr_dict(state)?;
    let inputs = parse_group(p, "ins")?;
    let inits = parse_group(p, "outs")?;
    state.set_operand_groups(p, &[&inputs, &inits]);
    Ok(inits)
}

fn parse_group(p: &mut Parser, keyword: &str) -> Result<Vec<Value>> {
    if !p.eat(keyword) {
        return Ok(Vec::new());
    }
    p.expect("(")?;
    let (loc, operands) = (p.loc(), p.operands()?);
    let types = if p.eat(":") { p.types()?.to_vec() } else { Vec::new() };
    p.expect(")")?;
    if operands.len() != types.len() {
        return Err(Diagnostic::error(
            loc,
            format!("`{keyword}` has {} operands and {} types", operands.len(), types.len()),
        ));
    }
    operands.into_iter().zip(types).map(|(operand, ty)| p.resolve(operand, ty)).collect()
}

/// Writes ` ins(%a : T) outs(%b : U)`, without the groups that are empty.
pub(crate) fn print_operands(p: &mut Printer, op: Op) {
    let ir = p.ir();
    let op = op.cast::<LinalgOp>(ir).expect("only structured ops use this syntax");
    for (keyword, group) in [(" ins(", op.inputs(ir)), (" outs(", op.inits(ir))] {
        if !group.is_empty() {
            p.text(keyword).typed_values(group).text(")");
        }
    }
}

/// Reads the operands, `name = [1, 2]` if the op has such a list, and attributes. The results follow from the inits.
pub(crate) fn parse_with_implied_results(p: &mut Parser, state: &mut OpState, list: Option<&str>) -> Result<()> {
    let inits = parse_operands(p, state)?;
    state.types = crate::result_types(p, &inits);
    if let Some(name) = list {
        p.expect(name)?;
        p.expect("=")?;
        let items = p.delimited("[", "]", |p| p.integer())?;
        state.add_attrs(p, &[(Name::new(p, name), Attr::dense_array(p, &items))]);
    }
    p.attr_dict(state)
}

/// Writes the operands, ` name = [1, 2] ` and the other attributes.
pub(crate) fn print_with_list(p: &mut Printer, op: Op, name: &str, items: &[i64]) {
    print_operands(p, op);
    p.text(" ").text(name).text(" = ").int_list(items).text(" ").attr_dict(op, &[name]);
}

/// Gives `state` the body that its text leaves out. `build` gives the value to yield, or says why there is none.
pub(crate) fn add_implied_body(
    ir: &mut Ir,
    state: &mut OpState,
    region: Region,
    build: impl FnOnce(&mut Builder, &[Value]) -> Result<Value, String>,
) -> Result<()> {
    let types = crate::scalar_types(ir, &state.operands);
    let block = ir.new_block(region, &types, state.loc);
    let args = block.args(ir).to_vec();
    let b = &mut Builder::new(ir, Point::End(block), state.loc);
    let result =
        build(b, &args).map_err(|cause| Diagnostic::error(state.loc, format!("'{}' op {cause}", state.def.name)))?;
    crate::yield_(b, &[result]);
    state.regions.push(region);
    Ok(())
}

/// Names the arguments of the body `%in`, and `init_name` for the inits.
pub(crate) fn name_arguments(ir: &Ir, op: Op, init_name: &'static str, names: &mut ValueNames) {
    let inputs = op.operand_group(ir, 0).len();
    for (position, &arg) in op.region_at(ir, 0).args(ir).iter().enumerate() {
        names.set(arg, if position < inputs { "in" } else { init_name });
    }
}
