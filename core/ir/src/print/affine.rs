//! Affine expressions, maps and sets.

use super::Printer;
use crate::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet, Value};

/// The values to write in place of dimensions and symbols.
type Operands<'v> = Option<(&'v [Value], &'v [Value])>;

impl Printer<'_> {
    /// Writes an expression over `d0`, `s0` and so on.
    pub fn affine_expr(&mut self, expr: AffineExpr) -> &mut Self {
        self.expr(expr, None, false)
    }

    /// Writes an expression with values in place of its dimensions and symbols: `%i + symbol(%n)`.
    pub fn affine_expr_of_values(&mut self, expr: AffineExpr, dims: &[Value], symbols: &[Value]) -> &mut Self {
        self.expr(expr, Some((dims, symbols)), false)
    }

    /// Writes the results of `map` applied to `operands`, with commas between them and no brackets.
    pub fn affine_map_of_values(&mut self, map: AffineMap, operands: &[Value]) -> &mut Self {
        let (dims, symbols) = operands.split_at(map.dims(self.ctx).min(operands.len()));
        self.list(map.results(self.ctx), |p, &expr| p.affine_expr_of_values(expr, dims, symbols))
    }

    /// Writes `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self, map: AffineMap) -> &mut Self {
        let results = map.results(self.ctx);
        self.affine_inputs(map).text(" -> (").list(results, |p, &expr| p.affine_expr(expr)).text(")")
    }

    /// Writes `(d0)[s0] : (d0 - s0 >= 0)`.
    pub fn integer_set(&mut self, set: IntegerSet) -> &mut Self {
        let map = set.constraints(self.ctx);
        let constraints = map.results(self.ctx).iter().zip(set.equalities(self.ctx));
        self.affine_inputs(map).text(" : (");
        self.list(constraints, |p, (&expr, &equal)| p.affine_expr(expr).text(if equal { " == 0" } else { " >= 0" }));
        self.text(")")
    }

    fn affine_inputs(&mut self, map: AffineMap) -> &mut Self {
        let (dims, symbols) = (map.dims(self.ctx) as u64, map.symbols(self.ctx) as u64);
        self.text("(").list(0..dims, |p, dim| p.text("d").uint(dim)).text(")");
        self.text_if(symbols > 0, "[").list(0..symbols, |p, symbol| p.text("s").uint(symbol)).text_if(symbols > 0, "]")
    }

    /// Writes `expr`, in parentheses if it is `tight` against an operator and has one itself.
    fn expr(&mut self, expr: AffineExpr, operands: Operands, tight: bool) -> &mut Self {
        let (op, left, right) = match expr.kind(self.ctx) {
            AffineKind::Binary(op, left, right) => (op, left, right),
            AffineKind::Constant(value) => return self.int(value),
            AffineKind::Dim(position) => {
                return match operands.and_then(|(dims, _)| dims.get(position as usize)) {
                    Some(&value) => self.value(value),
                    None => self.text("d").uint(position.into()),
                };
            }
            AffineKind::Symbol(position) => {
                return match operands.and_then(|(_, symbols)| symbols.get(position as usize)) {
                    Some(&value) => self.text("symbol(").value(value).text(")"),
                    None => self.text("s").uint(position.into()),
                };
            }
        };
        self.text_if(tight, "(");
        let infix = |p: &mut Self, text| _ = p.expr(left, operands, true).text(text).expr(right, operands, true);
        match op {
            AffineOp::Add => _ = self.expr(left, operands, false).addend(right, operands),
            AffineOp::Mul if right.as_constant(self.ctx) == Some(-1) => _ = self.text("-").expr(left, operands, true),
            AffineOp::Mul => infix(self, " * "),
            AffineOp::Mod => infix(self, " mod "),
            AffineOp::FloorDiv => infix(self, " floordiv "),
            AffineOp::CeilDiv => infix(self, " ceildiv "),
        }
        self.text_if(tight, ")")
    }

    /// Writes the right side of a sum with its operator, as a subtraction if it is negative.
    fn addend(&mut self, expr: AffineExpr, operands: Operands) -> &mut Self {
        let ctx = self.ctx;
        // The least number has no opposite.
        let is_subtracted = |number: i64| number < 0 && number != i64::MIN;
        match expr.kind(ctx) {
            AffineKind::Constant(value) if is_subtracted(value) => self.text(" - ").uint(value.unsigned_abs()),
            AffineKind::Binary(AffineOp::Mul, term, factor) => match factor.as_constant(ctx) {
                Some(-1) => {
                    let is_sum = matches!(term.kind(ctx), AffineKind::Binary(AffineOp::Add, ..));
                    self.text(" - ").expr(term, operands, is_sum)
                }
                Some(factor) if is_subtracted(factor) => {
                    self.text(" - ").expr(term, operands, true).text(" * ").uint(factor.unsigned_abs())
                }
                _ => self.text(" + ").expr(expr, operands, false),
            },
            _ => self.text(" + ").expr(expr, operands, false),
        }
    }
}
