//! Checks the inputs' dynamic sizes against each other.
//!
//! Compiled code trusts that the operands of a linalg op agree, and would run out of bounds if they did not. So the
//! sizes are traced to the ops that the entry function is sure to run. Sizes that it computes are not followed.

use terrace_ir::indexing::Size;
use terrace_ir::prelude::*;
use terrace_ir::{AffineKind, Store, shapes_compatible};
use terrace_linalg::{LinalgOp, check_loop_shapes, looped_shape};

/// What the ops of a function need of its arguments' sizes.
pub(super) struct Agreements {
    /// Holds the indexing maps, so that the store of the IR need not stay.
    store: Store,
    ops: Vec<Agreement>,
}

struct Agreement {
    name: String,
    loc: Loc,
    operands: Vec<Vec<Extent>>,
    rule: Rule,
}

enum Rule {
    Loops(Vec<AffineMap>),
    Cast { shape: Vec<i64>, ty: String },
}

#[derive(Clone, Copy)]
enum Extent {
    /// A number, or [`DYNAMIC`] for one that the function computes.
    Fixed(i64),
    Argument {
        position: usize,
        dim: usize,
    },
}

impl Agreements {
    /// `entry` is the function's first block. Gives `None` if there is nothing to check.
    pub(super) fn of(ir: &Ir, entry: Block) -> Option<Agreements> {
        if entry.arg_types(ir).all(|ty| !looped_shape(ir, ty).contains(&DYNAMIC)) {
            return None;
        }
        let store = Store::new(&[]);
        let copy_map = |map: &AffineMap| {
            let to = &store.context();
            let results: Vec<_> = map.results(ir).iter().map(|&expr| copy(expr, ir, to)).collect();
            AffineMap::new(to, map.dims(ir), map.symbols(ir), &results)
        };
        let shape = |&value: &Value| {
            (0..looped_shape(ir, value.ty(ir)).len()).map(|dim| Extent::of(ir, entry, value, dim)).collect()
        };
        let agreement = |op: Op| {
            let rule = if let Some(op) = op.cast::<LinalgOp>(ir) {
                Rule::Loops(op.indexing_maps(ir).iter().map(copy_map).collect())
            } else if op.is::<terrace_tensor::CastOp>(ir) || op.is::<terrace_memref::CastOp>(ir) {
                let target = op.result_at(ir, 0).ty(ir);
                let shape = op.operand(ir, 0).ty(ir).ranked_shape(ir).and(target.ranked_shape(ir))?;
                Rule::Cast { shape: shape.to_vec(), ty: target.display(ir).to_string() }
            } else {
                return None;
            };
            let operands = op.operands(ir).iter().map(shape).collect();
            Some(Agreement { name: op.name(ir).into(), loc: op.loc(ir), operands, rule })
        };
        let ops = entry.ops(ir).filter_map(agreement).collect();
        Some(Agreements { store, ops })
    }

    pub(super) fn check(&self, arguments: &[Vec<i64>]) -> Result<()> {
        let size = |extent: &Extent| match *extent {
            Extent::Fixed(size) => size,
            Extent::Argument { position, dim } => arguments[position][dim],
        };
        self.ops.iter().try_for_each(|op| {
            let shapes: Vec<Vec<_>> = op.operands.iter().map(|shape| shape.iter().map(size).collect()).collect();
            let shapes: Vec<_> = shapes.iter().map(Vec::as_slice).collect();
            let outcome = match &op.rule {
                Rule::Loops(maps) => {
                    check_loop_shapes(&self.store.context(), maps, &shapes).map_err(|it| it.to_string())
                }
                Rule::Cast { shape, .. } if shapes_compatible(shapes[0], shape) => Ok(()),
                Rule::Cast { ty, .. } => Err(format!("casts to `{ty}` a value of another shape")),
            };
            outcome.map_err(|problem| Diagnostic::error(op.loc, format!("'{}' op {problem}", op.name)))
        })
    }
}

impl Extent {
    fn of(ir: &Ir, entry: Block, value: Value, dim: usize) -> Extent {
        let mut size = Size::of(ir, value, dim);
        while let Size::Known(index) = size {
            match Size::of_index(ir, index) {
                earlier if earlier != size => size = earlier,
                _ => break,
            }
        }
        match size {
            Size::Known(index) => Extent::Fixed(index.or_dynamic()),
            Size::Of(origin, dim) => {
                let position = entry.args(ir).iter().position(|&arg| arg == origin);
                position.map_or(Extent::Fixed(DYNAMIC), |position| Extent::Argument { position, dim })
            }
        }
    }
}

fn copy(expr: AffineExpr, from: &Context, to: &Context) -> AffineExpr {
    let kind = match expr.kind(from) {
        AffineKind::Binary(op, lhs, rhs) => AffineKind::Binary(op, copy(lhs, from, to), copy(rhs, from, to)),
        leaf => leaf,
    };
    AffineExpr::new(to, kind)
}
