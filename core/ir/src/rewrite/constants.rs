//! Keeping one op per constant, at the top of the enclosing function.

use foldhash::HashMap;

use crate::def::{Dialect, Trait};
use crate::{Attr, Block, Builder, Ir, Loc, Op, Point, Type, Value};

/// The constants met so far. Each is gathered at the start of its *home*: the entry block of the nearest region that is
/// isolated, or might be.
#[doc(hidden)]
pub struct ConstantPool {
    scope: Op,
    /// By home, address of the dialect, value and type.
    known: HashMap<(Block, *const Dialect, Attr, Type), Op>,
    /// The constants that stand at the start of their homes.
    gathered: foldhash::HashSet<Op>,
}

impl ConstantPool {
    /// An empty pool, for the ops nested in `scope`. No constant leaves that op.
    pub fn new(scope: Op) -> Self {
        Self { scope, known: HashMap::default(), gathered: Default::default() }
    }

    /// If `op` is a constant, replaces it by an equal one of the pool, or else moves it to its home and adds it.
    /// Gives the op that now stands for it.
    pub fn unique(&mut self, ir: &mut Ir, op: Op) -> Op {
        let Some(result) = op.results(ir).get(0).filter(|_| op.has(ir, Trait::ConstantLike)) else { return op };
        let (Some(value), Some(home)) =
            (result.constant(ir), op.parent_block(ir).and_then(|block| self.home(ir, block)))
        else {
            return op;
        };
        let known = self.known.entry((home, op.def(ir).dialect, value, result.ty(ir))).or_insert(op);
        if *known != op && !known.is_erased(ir) {
            // It now stands for several places, so any one location would mislead.
            ir.set_loc(*known, Loc::UNKNOWN);
            ir.replace_op(op, &[known.result_at(ir, 0)]);
            return *known;
        }
        *known = op;
        if op.parent_block(ir) != Some(home) || op.prev(ir).is_some_and(|prev| !self.gathered.contains(&prev)) {
            ir.move_op(op, Point::start(ir, home));
            ir.set_loc(op, Loc::UNKNOWN);
        }
        self.gathered.insert(op);
        op
    }

    /// A value for use in `block` that holds `attr` as a `ty`: one of the pool, or else a new one that `dialect` makes.
    pub fn get(&mut self, ir: &mut Ir, block: Block, dialect: &Dialect, attr: Attr, ty: Type) -> Option<Value> {
        let start = Point::start(ir, self.home(ir, block)?);
        let made = Builder::new(ir, start, Loc::UNKNOWN).materialize(dialect, attr, ty)?;
        Some(
            made.defining_op(ir)
                .filter(|op| op.has(ir, Trait::ConstantLike))
                .map_or(made, |op| self.unique(ir, op).result_at(ir, 0)),
        )
    }

    fn home(&self, ir: &Ir, block: Block) -> Option<Block> {
        let keeps = |parent: Op| {
            let def = parent.def(ir);
            def.traits.has(Trait::IsolatedFromAbove) || parent == self.scope || !def.is_registered()
        };
        block.parent_region(ir)?.ancestors(ir).find(|region| region.parent(ir).is_none_or(keeps))?.entry(ir)
    }
}
