//! The pieces of syntax that affine ops share.

use terrace_ir::parse::AffineOperands;
use terrace_ir::prelude::*;

use crate::{Applied, ApplyOp, Extreme};

fn resolve(parser: &mut Parser, names: impl IntoIterator<Item = Unresolved>) -> Result<Vec<Value>> {
    names.into_iter().map(|name| parser.resolve(name, Type::INDEX)).collect()
}

/// Reads values of type `index` between `open` and `close`.
pub(crate) fn parse_indices(parser: &mut Parser, open: &str, close: &str) -> Result<Vec<Value>> {
    let names = parser.operands_in(open, close)?;
    resolve(parser, names)
}

/// Reads `(%dims)[%symbols]`, the operands of `map`.
pub(crate) fn parse_inputs(parser: &mut Parser, map: AffineMap) -> Result<Applied> {
    let loc = parser.loc();
    let dims = parse_indices(parser, "(", ")")?;
    let symbols = if parser.at("[") { parse_indices(parser, "[", "]")? } else { Vec::new() };
    let (found, expected) = ((dims.len(), symbols.len()), (map.dims(parser), map.symbols(parser)));
    if found != expected {
        let text = |(dims, symbols)| format!("{dims} dimensions and {symbols} symbols");
        return Err(Diagnostic::error(loc, format!("expected {}, found {}", text(expected), text(found))));
    }
    Ok(Applied { map, operands: [dims, symbols].concat() })
}

/// Writes `(%dims)[%symbols]`.
pub(crate) fn print_inputs(printer: &mut Printer, applied: &Applied) {
    let (dims, symbols) = applied.dims_and_symbols(printer.ctx());
    printer.text("(").values(dims).text(")");
    if !symbols.is_empty() {
        printer.text("[").values(symbols).text("]");
    }
}

/// Reads the rest of `affine.apply #map(%i)[%n]`, or of an `affine.min` or `affine.max`, which have the same fields.
pub(crate) fn parse_map_op(parser: &mut Parser, state: &mut OpState) -> Result<()> {
    let map = parser.field::<AffineMap>()?;
    state.set(parser, ApplyOp::MAP, map);
    state.operands.extend(parse_inputs(parser, map)?.operands);
    parser.attr_dict(state)
}

pub(crate) fn print_map_op(printer: &mut Printer, op: Op) {
    let ir = printer.ir();
    let map = op.get(ir, ApplyOp::MAP).expect("the op has been verified");
    print_inputs(printer.text(" ").attr(map.attr()), &Applied::new(map, op.operands(ir)));
    printer.attr_dict(op, &["map"]);
}

/// The map that a bound written as a lone value stands for.
fn symbol_identity(ctx: &Context) -> AffineMap {
    AffineMap::new(ctx, 0, 1, &[AffineExpr::symbol(ctx, 0)])
}

/// Reads the bound of a loop: a number, a symbol, or a map with operands, after `min` or `max` if it has several results.
pub(crate) fn parse_bound(parser: &mut Parser, extreme: Extreme) -> Result<Applied> {
    let (loc, has_keyword) = (parser.loc(), parser.eat(extreme.keyword()));
    if let Some(name) = parser.optional_operand()? {
        return Ok(Applied { map: symbol_identity(parser), operands: resolve(parser, [name])? });
    }
    let attr = parser.attr_of_type(Type::INDEX)?;
    match (attr.as_i64(parser), attr.as_affine_map(parser)) {
        (Some(number), _) => Ok(Applied::new(AffineMap::constants(parser, &[number]), &[])),
        (_, Some(map)) if has_keyword || map.results(parser).len() <= 1 => parse_inputs(parser, map),
        (_, Some(_)) => {
            Err(Diagnostic::error(loc, format!("a bound with several results needs `{}` before it", extreme.keyword())))
        }
        _ => Err(Diagnostic::error(loc, "expected a number, a value or an affine map as the bound")),
    }
}

/// Writes what [`parse_bound`] reads.
pub(crate) fn print_bound(printer: &mut Printer, extreme: Extreme, bound: &Applied) {
    let ctx = printer.ctx();
    match (bound.map.as_constant(ctx), &bound.operands[..]) {
        (Some(number), []) => _ = printer.int(number),
        (_, &[symbol]) if bound.map == symbol_identity(ctx) => _ = printer.value(symbol),
        _ => {
            let several = bound.map.results(ctx).len() != 1;
            printer.text_if(several, extreme.keyword()).text_if(several, " ").attr(bound.map.attr());
            print_inputs(printer, bound);
        }
    }
}

/// Reads expressions of values between `open` and `close`.
pub(crate) fn parse_subscripts(parser: &mut Parser, open: &str, close: &str) -> Result<Applied> {
    let (map, names) = parser.affine_map_of_values(open, close)?;
    Ok(Applied { map, operands: resolve(parser, names)? })
}

/// Reads one expression of values.
pub(crate) fn parse_subscript(parser: &mut Parser) -> Result<Applied> {
    let mut names = AffineOperands::default();
    let expr = parser.affine_expr_of_values(&mut names)?;
    let map = AffineMap::new(parser, names.dims.len(), names.symbols.len(), &[expr]);
    Ok(Applied { map, operands: resolve(parser, names.dims.into_iter().chain(names.symbols))? })
}

/// Reads `%memref[%i + 1, symbol(%n)]`.
pub(crate) fn parse_element(parser: &mut Parser) -> Result<(Unresolved, Applied)> {
    Ok((parser.operand()?, parse_subscripts(parser, "[", "]")?))
}

/// Writes what [`parse_element`] reads.
pub(crate) fn print_element(printer: &mut Printer, memref: Value, subscripts: &Applied) {
    printer.value(memref).text("[").affine_map_of_values(subscripts.map, &subscripts.operands).text("]");
}
