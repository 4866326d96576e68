//! An affine map together with its operands, and the canonical form of the pair.

use terrace_ir::AffineKind;
use terrace_ir::prelude::*;

use crate::ranges::Ranges;
use crate::{ApplyOp, Scope};

/// A producer is left alone if composing with it would give results of more operators and leaves than this.
const MAX_COMPOSED_SIZE: usize = 256;

/// The most producers that are composed with in one go.
const MAX_COMPOSITIONS: usize = 64;

/// An affine map with a value for each of its dimensions and then each of its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Applied {
    /// The map.
    pub map: AffineMap,
    /// Its operands.
    pub operands: Vec<Value>,
}

impl Applied {
    /// `map` applied to `operands`.
    pub fn new(map: AffineMap, operands: &[Value]) -> Self {
        Self { map, operands: operands.to_vec() }
    }

    /// `map` applied to `operands`, with the static ones written into the map.
    ///
    /// # Panics
    /// Unless there is an operand for each dimension and symbol.
    pub fn mixed(ctx: &Context, map: AffineMap, operands: &[IndexValue]) -> Self {
        assert_eq!(map.inputs(ctx), operands.len(), "the map needs an operand for each dimension and symbol");
        let mut inputs = Inputs::default();
        let exprs: Vec<_> = (operands.iter().enumerate())
            .map(|(position, operand)| match *operand {
                IndexValue::Static(number) => AffineExpr::constant(ctx, number),
                IndexValue::Dynamic(value) => inputs.add(ctx, value, position >= map.dims(ctx)),
            })
            .collect();
        inputs.apply(ctx, map, &exprs)
    }

    /// The operands for the dimensions, and those for the symbols.
    pub fn dims_and_symbols(&self, ctx: &Context) -> (&[Value], &[Value]) {
        self.operands.split_at(self.map.dims(ctx))
    }

    /// The same results in canonical form: composed with the `affine.apply` ops that give operands, simplified with what
    /// is known of the operands, and over only the distinct values that are used, each a symbol if it may be one.
    #[must_use]
    pub fn canonical(&self, ir: &Ir, scope: Scope) -> Self {
        let mut current = self.tidied(ir, scope);
        for _ in 0..MAX_COMPOSITIONS {
            let Some(composed) = (0..current.operands.len()).find_map(|position| current.composed(ir, position)) else {
                break;
            };
            current = composed.tidied(ir, scope);
        }
        let ranges = Ranges::of(ir, &current);
        let map = current.map.map_results(ir, |result| ranges.simplify(ir, result.simplify(ir)));
        if map == current.map { current } else { Self { map, ..current }.tidied(ir, scope) }
    }

    /// The expressions of `inner` over the inputs of `self` and new ones, and `self` with those inputs added.
    ///
    /// With `as_symbols` every new input is a symbol, as it must be to stand where a symbol stood.
    pub fn absorb(&self, ctx: &Context, inner: &Applied, as_symbols: bool) -> (Self, Vec<AffineExpr>) {
        let (dims, symbols) = self.dims_and_symbols(ctx);
        let mut inputs = Inputs { dims: dims.to_vec(), symbols: symbols.to_vec() };
        let exprs: Vec<_> = (inner.operands.iter().enumerate())
            .map(|(position, &value)| inputs.add(ctx, value, as_symbols || position >= inner.map.dims(ctx)))
            .collect();
        let results = inner.map.substitute(ctx, &exprs, inputs.dims.len(), inputs.symbols.len()).results(ctx);
        let map = AffineMap::new(ctx, inputs.dims.len(), inputs.symbols.len(), self.map.results(ctx));
        (Self { map, operands: [inputs.dims, inputs.symbols].concat() }, results.to_vec())
    }

    /// The dimension or symbol that the operand at `position` stands for.
    pub(crate) fn input(&self, ctx: &Context, position: usize) -> AffineExpr {
        match position.checked_sub(self.map.dims(ctx)) {
            Some(symbol) => AffineExpr::symbol(ctx, symbol),
            None => AffineExpr::dim(ctx, position),
        }
    }

    /// The position of the operand that `expr` is, if it is a lone dimension or symbol.
    pub(crate) fn position_of(&self, ctx: &Context, expr: AffineExpr) -> Option<usize> {
        expr.as_dim(ctx).or_else(|| Some(self.map.dims(ctx) + expr.as_symbol(ctx)?))
    }

    /// The number or the operand that `expr` is, if it is that simple.
    pub fn as_index(&self, ctx: &Context, expr: AffineExpr) -> Option<IndexValue> {
        let operand = || Some(IndexValue::Dynamic(self.operands[self.position_of(ctx, expr)?]));
        expr.as_constant(ctx).map(IndexValue::Static).or_else(operand)
    }

    /// Writes the `affine.apply` that gives the operand at `position` into the map.
    fn composed(&self, ir: &Ir, position: usize) -> Option<Self> {
        let operand = self.operands[position];
        let producer = operand.defined_by::<ApplyOp>(ir)?.applied(ir);
        if producer.operands.contains(&operand) {
            return None;
        }
        let input = self.input(ir, position);
        let (Self { map, operands }, results) = self.absorb(ir, &producer, position >= self.map.dims(ir));
        let map = map.map_results(ir, |result| result.replace(ir, &mut |part| (part == input).then_some(results[0])));
        let map = map.simplify(ir);
        map.results(ir).iter().all(|result| result.size(ir) <= MAX_COMPOSED_SIZE).then_some(Self { map, operands })
    }

    /// Writes constants into the map, drops unused and repeated operands, and sorts the rest into dimensions and symbols.
    #[must_use]
    pub fn tidied(&self, ir: &Ir, scope: Scope) -> Self {
        // An induction variable is no valid symbol, but only a symbol can be a factor or a divisor.
        Some(
            self.renumbered(ir, |value, was_symbol| {
                scope.is_symbol(ir, value) || was_symbol && !scope.is_dim(ir, value)
            }),
        )
        .filter(|tidied| is_well_formed(ir, tidied.map))
        .unwrap_or_else(|| self.renumbered(ir, |value, was_symbol| was_symbol || scope.is_symbol(ir, value)))
    }

    fn renumbered(&self, ir: &Ir, is_symbol: impl Fn(Value, bool) -> bool) -> Self {
        let (dims, used) = (self.map.dims(ir), self.map.used_inputs(ir));
        let mut inputs = Inputs::default();
        let mut exprs = vec![AffineExpr::constant(ir, 0); used.len()];
        // Symbols keep their order, and dimensions that become symbols follow them.
        for position in (dims..used.len()).chain(0..dims).filter(|&position| used[position]) {
            let value = self.operands[position];
            exprs[position] = match value.constant_i64(ir) {
                Some(number) => AffineExpr::constant(ir, number),
                None => inputs.add(ir, value, is_symbol(value, position >= dims)),
            };
        }
        let renumbered = inputs.apply(ir, self.map, &exprs);
        // A constant may have cancelled another operand.
        if renumbered.map.used_inputs(ir).contains(&false) { renumbered.renumbered(ir, is_symbol) } else { renumbered }
    }
}

/// Whether the text of `map` could be read: no product of two dimensions, and none in a divisor.
fn is_well_formed(ctx: &Context, map: AffineMap) -> bool {
    !map.results(ctx).iter().any(|result| {
        result.any(ctx, &mut |kind| match kind {
            AffineKind::Binary(terrace_ir::AffineOp::Add, ..) => false,
            AffineKind::Binary(_, _, rhs) => !rhs.is_symbolic(ctx),
            _ => false,
        })
    })
}

/// The distinct values that a new map takes.
#[derive(Default)]
struct Inputs {
    dims: Vec<Value>,
    symbols: Vec<Value>,
}

impl Inputs {
    fn add(&mut self, ctx: &Context, value: Value, as_symbol: bool) -> AffineExpr {
        let values = if as_symbol { &mut self.symbols } else { &mut self.dims };
        let position = values.iter().position(|&known| known == value).unwrap_or_else(|| {
            values.push(value);
            values.len() - 1
        });
        if as_symbol { AffineExpr::symbol(ctx, position) } else { AffineExpr::dim(ctx, position) }
    }

    /// `map` with `exprs`, which are over these inputs, in place of its own.
    fn apply(self, ctx: &Context, map: AffineMap, exprs: &[AffineExpr]) -> Applied {
        let map = map.substitute(ctx, exprs, self.dims.len(), self.symbols.len());
        Applied { map, operands: [self.dims, self.symbols].concat() }
    }
}
