//! Creating and replacing ops at a cursor.

mod args;
mod index_value;

use std::ops::{Deref, DerefMut};

pub use self::args::{Arg, Operands};
pub use self::index_value::IndexValue;
use crate::def::{Dialect, Inference, Trait};
use crate::{Attr, Block, Ir, Loc, Mapping, Op, OpState, Point, Region, Type, Value};

/// An [`Ir`] with a cursor: the place and the location that new ops get. Patterns rewrite through it too.
///
/// It dereferences to the `Ir`. The builder functions of a dialect take it first: `arith::addi(b, x, 1)`.
pub struct Builder<'a, 'c> {
    ir: &'a mut Ir<'c>,
    point: Point,
    loc: Loc,
}

impl<'c> Deref for Builder<'_, 'c> {
    type Target = Ir<'c>;

    #[inline]
    fn deref(&self) -> &Ir<'c> {
        self.ir
    }
}

impl<'c> DerefMut for Builder<'_, 'c> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ir<'c> {
        self.ir
    }
}

impl<'a, 'c> Builder<'a, 'c> {
    /// A builder that creates ops at `point`, from `loc`.
    pub fn new(ir: &'a mut Ir<'c>, point: Point, loc: Loc) -> Self {
        Self { ir, point, loc }
    }

    /// A builder that creates ops just before `op`, with its location.
    pub fn before(ir: &'a mut Ir<'c>, op: Op) -> Self {
        Self { point: Point::Before(op), loc: op.loc(ir), ir }
    }

    /// A builder that creates ops just after `op`, with its location.
    pub fn after(ir: &'a mut Ir<'c>, op: Op) -> Self {
        Self { point: Point::after(ir, op), loc: op.loc(ir), ir }
    }

    /// Where the next op goes.
    pub fn point(&self) -> Point {
        self.point
    }

    /// The block that the next op goes to.
    pub fn block(&self) -> Block {
        self.point.block(self)
    }

    /// The location that new ops get.
    pub fn loc(&self) -> Loc {
        self.loc
    }

    /// Moves the cursor.
    pub fn move_to(&mut self, point: Point) {
        self.point = point;
    }

    /// Changes the location that new ops get.
    pub fn use_loc(&mut self, loc: Loc) {
        self.loc = loc;
    }

    /// Runs `build` with a cursor at `point`, and leaves this one where it is.
    pub fn at<T>(&mut self, point: Point, build: impl FnOnce(&mut Builder<'_, 'c>) -> T) -> T {
        build(&mut Builder { ir: self.ir, point, loc: self.loc })
    }

    /// Creates an op. Regions that `state` lacks are empty, and if it has no result types they are inferred.
    ///
    /// # Panics
    /// If the result types are to be inferred and cannot be.
    pub fn create(&mut self, mut state: OpState) -> Op {
        let def = state.def;
        while state.regions.len() < def.regions.iter().filter(|field| !field.variadic).count() {
            let isolated = def.traits.has(Trait::IsolatedFromAbove);
            state.regions.push(if isolated { self.ir.new_isolated_region() } else { self.empty_region() });
        }
        let op = self.ir.create_op(&state, self.point);
        if state.types.is_empty()
            && !matches!(def.inference, Inference::None)
            && let Err(error) = self.ir.infer_results(op)
        {
            panic!("a builder was given unfit arguments: {error}");
        }
        op
    }

    /// Copies `op` to the cursor; see [`Ir::clone_op`].
    pub fn copy(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        self.ir.clone_op(op, self.point, mapping)
    }

    /// Copies the ops of `block` but its terminator to the cursor, with `args` in place of its arguments, and gives
    /// what stands for the terminator's operands.
    pub fn copy_body(&mut self, block: Block, args: &[Value]) -> Vec<Value> {
        let mut mapping = Mapping::default();
        mapping.insert_all(block.args(self).iter().copied(), args.iter().copied());
        let terminator = block.terminator(self);
        let ops: Vec<Op> = block.ops(self).filter(|&op| Some(op) != terminator).collect();
        self.ir.clone_ops(&ops, self.point, &mut mapping);
        terminator.map_or(Vec::new(), |op| op.operands(self).iter().map(|&value| mapping.value(value)).collect())
    }

    /// A region with no block, for an op to be created here.
    pub fn empty_region(&mut self) -> Region {
        let near = self.block();
        self.ir.new_region(near)
    }

    /// A region for an op to be created here. It has one block with arguments of `types`, which `build` fills.
    pub fn region(&mut self, types: &[Type], build: impl FnOnce(&mut Builder<'_, 'c>, &[Value])) -> Region {
        let region = self.empty_region();
        self.fill(region, types, build);
        region
    }

    /// Like [`region`](Self::region), for an op that is isolated from above, such as a function.
    pub fn isolated_region(&mut self, types: &[Type], build: impl FnOnce(&mut Builder<'_, 'c>, &[Value])) -> Region {
        let region = self.ir.new_isolated_region();
        self.fill(region, types, build);
        region
    }

    /// Appends a block with arguments of `types` to `region`, and has `build` fill it.
    pub fn fill<T>(
        &mut self,
        region: Region,
        types: &[Type],
        build: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> T,
    ) -> T {
        let block = self.ir.new_block(region, types, self.loc);
        let args: smallvec::SmallVec<[Value; 8]> = block.args(self).into();
        self.at(Point::End(block), |b| build(b, &args))
    }

    /// A value that holds the constant `attr` as a `ty`, made as `dialect` makes constants; `None` if it cannot.
    pub fn materialize(&mut self, dialect: &Dialect, attr: Attr, ty: Type) -> Option<Value> {
        dialect.materialize?(self, attr, ty)
    }

    /// Erases `op`, as [`Ir::erase_op`] does. A cursor just before it stays in its place.
    pub fn erase_op(&mut self, op: Op) {
        self.step_over(op);
        self.ir.erase_op(op);
    }

    /// Replaces the results of `op` and erases it, as [`Ir::replace_op`] does. A cursor before it stays in its place.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        self.step_over(op);
        self.ir.replace_op(op, values);
    }

    /// Replaces the results of `op` with those of `new`, and erases `op`.
    pub fn replace_op_with(&mut self, op: Op, new: Op) {
        let values: smallvec::SmallVec<[Value; 4]> = new.results(self).iter().collect();
        self.replace_op(op, &values);
    }

    /// Gives `value`, a result or a block argument, the type `ty`. Its users get what `cast` makes of it and its old type.
    pub fn retype_result(&mut self, value: Value, ty: Type, cast: impl FnOnce(&mut Builder, Value, Type) -> Value) {
        let (old, loc) = (value.ty(self), value.loc(self));
        let point = match value.defining_op(self) {
            Some(op) => Point::after(self, op),
            None => Point::start(self, value.parent_block(self).expect("the value is defined")),
        };
        if old != ty {
            self.set_type(value, ty);
            let restored = cast(&mut Builder::new(self, point, loc), value, old);
            self.replace_uses_if(value, restored, |ir, it| Some(it.op) != restored.defining_op(ir));
        }
    }

    fn step_over(&mut self, op: Op) {
        if self.point == Point::Before(op) {
            self.point = Point::after(self, op);
        }
    }
}
