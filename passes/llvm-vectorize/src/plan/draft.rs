//! Writing a plan from its start to its end. Scalar constants are folded, so that a known trip count leaves no tests.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate;
use terrace_llvm_passes::internal::analysis::Affine;
use terrace_llvm_passes::internal::{Binary, Predicate, int_constant, wrap};

use super::{Basic, Content, Id, Jump, Kind, Node, NodeId, Plan, Recipe};
use crate::machine::lane_count;

/// Jumps to a block that is yet to come: where each starts, its position there, and what it passes.
#[derive(Default)]
pub(crate) struct Join(Vec<(NodeId, usize, Vec<Id>)>);

impl Join {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A plan, and the block that is being written.
pub(crate) struct Draft<'a, 'c> {
    pub(crate) ir: &'a Ir<'c>,
    /// The location of what is added.
    pub(crate) loc: Loc,
    plan: Plan,
    at: NodeId,
    region: Option<NodeId>,
    /// The block before the loop that is being written, which gets the recipes that do not change in it.
    preheader: Option<NodeId>,
    given: HashMap<Value, Id>,
    ints: HashMap<(Type, i64), Id>,
}

impl<'a, 'c> Draft<'a, 'c> {
    pub(crate) fn new(ir: &'a Ir<'c>, loc: Loc) -> Self {
        let (plan, given, ints) = Default::default();
        let mut draft = Self { ir, loc, plan, at: NodeId(0), region: None, preheader: None, given, ints };
        draft.start("entry");
        draft
    }

    pub(crate) fn finish(self) -> Plan {
        debug_assert!(self.plan.is_in_ssa_form(), "{}", self.plan.display(self.ir));
        self.plan
    }

    /// The block that is being written.
    pub(crate) fn block(&self) -> NodeId {
        self.at
    }

    fn node(&mut self, name: &'static str, content: Content) -> NodeId {
        self.plan.nodes.push(Node { name, loc: self.loc, parent: self.region, content });
        NodeId(self.plan.nodes.len() - 1)
    }

    fn basic(&mut self, node: NodeId) -> &mut Basic {
        let Content::Block(basic) = &mut self.plan.nodes[node.0].content else {
            unreachable!("only blocks are written")
        };
        basic
    }

    fn start(&mut self, name: &'static str) {
        self.at = self.node(name, Content::Block(Basic::default()));
    }

    /// Adds a jump to the current block, and gives its position.
    pub(crate) fn jump(&mut self, to: NodeId, args: &[Id]) -> usize {
        let jumps = &mut self.basic(self.at).jumps;
        jumps.push(Jump { to, args: args.to_vec() });
        jumps.len() - 1
    }

    /// Jumps into a new region, and goes on in its first block. Gives the parameters that receive `args`.
    pub(crate) fn open(&mut self, name: &'static str, is_loop: bool, args: &[Id]) -> Vec<Id> {
        let region = self.node(name, Content::Region { is_loop });
        self.jump(region, args);
        self.preheader = if is_loop && !args.is_empty() { Some(self.at) } else { self.preheader };
        self.region = Some(region);
        self.start("start");
        args.iter().map(|&arg| self.parameter(self.ty(arg))).collect()
    }

    /// Makes the blocks that follow lie outside the innermost region.
    pub(crate) fn close(&mut self) {
        let Some(closed) = self.region.map(|region| &self.plan.nodes[region.0]) else { return };
        self.preheader = self.preheader.filter(|_| !matches!(closed.content, Content::Region { is_loop: true }));
        self.region = closed.parent;
    }

    /// Makes the current block choose between its two jumps.
    pub(crate) fn branch_on(&mut self, condition: Id) {
        self.basic(self.at).condition = Some(condition);
    }

    /// Adds a jump to `join`.
    pub(crate) fn leave(&mut self, join: &mut Join, args: &[Id]) {
        join.0.push((self.at, self.jump(self.at, &[]), args.to_vec()));
    }

    /// Jumps to `join` if `condition` holds, and else goes on in a new block.
    pub(crate) fn leave_if(&mut self, condition: Id, join: &mut Join, args: &[Id], name: &'static str) {
        if self.as_int(condition) != Some(0) {
            self.branch_on(condition);
            self.leave(join, args);
            self.jump(NodeId(self.plan.nodes.len()), &[]);
            self.start(name);
        }
    }

    /// Starts the block that `join` leads to, and gives what has been passed to it.
    pub(crate) fn arrive(&mut self, join: Join, name: &'static str) -> Vec<Id> {
        self.start(name);
        let mut merged = join.0.first().map_or(Vec::new(), |first| first.2.clone());
        let differs = |position: &usize| join.0.iter().any(|it| it.2[*position] != merged[*position]);
        let differing: Vec<usize> = (0..merged.len()).filter(differs).collect();
        for (from, index, args) in &join.0 {
            self.basic(*from).jumps[*index] =
                Jump { to: self.at, args: differing.iter().map(|&at| args[at]).collect() };
        }
        differing.into_iter().for_each(|at| merged[at] = self.parameter(self.ty(merged[at])));
        merged
    }

    /// Ends the plan's current block with a jump to `block` of the IR.
    pub(crate) fn end_at(&mut self, name: &'static str, block: Block, args: &[Id]) {
        let target = self.node(name, Content::Original(block));
        self.jump(target, args);
    }

    /// Does what `build` adds only if `condition` holds, in a region. Gives what it gives, or else `otherwise`.
    pub(crate) fn when(
        &mut self,
        condition: Id,
        otherwise: &[Id],
        build: impl FnOnce(&mut Self) -> Vec<Id>,
    ) -> Vec<Id> {
        let (mut join, mut inside) = (Join::default(), Join::default());
        self.open("guard", false, &[]);
        self.branch_on(condition);
        self.leave(&mut inside, &[]);
        self.leave(&mut join, otherwise);
        self.arrive(inside, "on");
        let made = build(self);
        self.leave(&mut join, &made);
        self.close();
        self.arrive(join, "guarded")
    }

    fn record(&mut self, kind: Kind, operands: &[Id], ty: Option<Type>, block: Option<NodeId>) -> Id {
        self.plan.recipes.push(Recipe { kind, operands: operands.to_vec(), ty, loc: self.loc, block });
        Id(self.plan.recipes.len() - 1)
    }

    fn parameter(&mut self, ty: Type) -> Id {
        let id = self.record(Kind::Parameter, &[], Some(ty), Some(self.at));
        self.basic(self.at).parameters.push(id);
        id
    }

    fn add_to(&mut self, block: NodeId, kind: Kind, operands: &[Id], ty: Option<Type>) -> Id {
        let id = self.record(kind, operands, ty, Some(block));
        self.basic(block).recipes.push(id);
        id
    }

    /// Adds a recipe to the current block, or before its loop if it can run there.
    pub(crate) fn add(&mut self, kind: Kind, operands: &[Id], ty: Type) -> Id {
        if let Some(sources) = self.before_reversal(&kind, operands) {
            let result = self.add(kind, &sources, ty);
            return self.reverse(result);
        }
        let stays = matches!(kind, Kind::Load(_)) || matches!(kind, Kind::Binary(kind) if kind.divides());
        if stays { self.add_to(self.at, kind, operands, Some(ty)) } else { self.add_early(kind, operands, ty) }
    }

    /// The operands with which an op on single lanes gives its result reversed, if some are reversed and the others are
    /// the same in all lanes. The reversals of a loop that runs downwards then meet and cancel.
    fn before_reversal(&self, kind: &Kind, operands: &[Id]) -> Option<Vec<Id>> {
        use Kind::*;
        let is_lanewise = matches!(kind, Like(_) | Binary(_) | Compare(_) | Select | Freeze | Abs | Resize(_));
        (is_lanewise && operands.iter().any(|&id| self.reversal_of(id).is_some())).then_some(())?;
        let is_even = |id: Id| matches!(self.plan.recipes[id.0].kind, Int(_) | Float(_) | Splat);
        operands.iter().map(|&id| self.reversal_of(id).or(is_even(id).then_some(id))).collect()
    }

    /// The vector whose lanes `id` has in reverse.
    fn reversal_of(&self, id: Id) -> Option<Id> {
        let Recipe { kind: Kind::Shuffle(picks), operands, .. } = &self.plan.recipes[id.0] else { return None };
        let lanes = lane_count(self.ir, self.ty(operands[0])) as i32;
        picks.iter().copied().eq((0..lanes).rev()).then_some(operands[0])
    }

    /// Adds a recipe before the current loop if its operands are there, whatever it does.
    pub(crate) fn add_early(&mut self, kind: Kind, operands: &[Id], ty: Type) -> Id {
        let is_there = |preheader: &NodeId| {
            operands.iter().all(|id| self.plan.recipes[id.0].block.is_none_or(|it| it.0 <= preheader.0))
        };
        self.add_to(self.preheader.filter(is_there).unwrap_or(self.at), kind, operands, Some(ty))
    }

    pub(crate) fn store(&mut self, operands: &[Id], alignment: i64) {
        self.add_to(self.at, Kind::Store(alignment), operands, None);
    }

    /// A value that needs nothing from the plan.
    pub(crate) fn free(&mut self, kind: Kind, ty: Type) -> Id {
        self.record(kind, &[], Some(ty), None)
    }

    pub(crate) fn ty(&self, id: Id) -> Type {
        self.plan.recipes[id.0].ty.expect("a store has no value")
    }

    /// The type of `lanes` of `element`.
    pub(crate) fn vector_of(&self, lanes: u32, element: Type) -> Type {
        Type::vector(self.ir, &[lanes.into()], element)
    }

    /// The integer in all lanes of `id`.
    pub(crate) fn as_int(&self, id: Id) -> Option<i64> {
        if let Kind::Int(number) = self.plan.recipes[id.0].kind { Some(number) } else { None }
    }

    fn width(&self, ty: Type) -> u32 {
        ty.element(self.ir).int_width(self.ir).unwrap_or(64)
    }

    pub(crate) fn int(&mut self, ty: Type, number: i64) -> Id {
        let number = wrap(number, self.width(ty));
        let id = self.ints.get(&(ty, number)).copied().unwrap_or_else(|| self.free(Kind::Int(number), ty));
        *self.ints.entry((ty, number)).or_insert(id)
    }

    pub(crate) fn given(&mut self, value: Value) -> Id {
        if let Some(number) = int_constant(self.ir, value) {
            return self.int(value.ty(self.ir), number);
        }
        let id = self.given.get(&value).copied().unwrap_or_else(|| self.free(Kind::Given(value), value.ty(self.ir)));
        *self.given.entry(value).or_insert(id)
    }

    pub(crate) fn sum(&mut self, sum: &Affine, ty: Type) -> Id {
        match sum.as_constant() {
            Some(number) => self.int(ty, number),
            None => self.free(Kind::Sum(sum.clone()), ty),
        }
    }

    pub(crate) fn binary(&mut self, kind: Binary, lhs: Id, rhs: Id) -> Id {
        let ty = self.ty(lhs);
        match (kind, self.as_int(lhs), self.as_int(rhs)) {
            (_, Some(a), Some(b)) if let Some(result) = kind.evaluate(a, b, self.width(ty)) => self.int(ty, result),
            (Binary::Add | Binary::Sub | Binary::Or, _, Some(0)) | (Binary::Mul | Binary::UDiv, _, Some(1)) => lhs,
            (Binary::Add | Binary::Or, Some(0), _) | (Binary::Mul, _, Some(0)) | (Binary::UMin, Some(-1), _) => rhs,
            _ => self.add(Kind::Binary(kind), &[lhs, rhs], ty),
        }
    }

    pub(crate) fn with_int(&mut self, kind: Binary, lhs: Id, rhs: i64) -> Id {
        let rhs = self.int(self.ty(lhs), rhs);
        self.binary(kind, lhs, rhs)
    }

    pub(crate) fn compare(&mut self, predicate: IntPredicate, lhs: Id, rhs: Id) -> Id {
        let ty = self.ty(lhs);
        let ty = if ty.is_vector(self.ir) { ty.with_element(self.ir, Type::I1) } else { Type::I1 };
        match self.as_int(lhs).zip(self.as_int(rhs)) {
            Some((a, b)) => self.int(ty, predicate.test(a, b).into()),
            None => self.add(Kind::Compare(predicate), &[lhs, rhs], ty),
        }
    }

    pub(crate) fn compare_with(&mut self, predicate: IntPredicate, lhs: Id, rhs: i64) -> Id {
        let rhs = self.int(self.ty(lhs), rhs);
        self.compare(predicate, lhs, rhs)
    }

    pub(crate) fn select(&mut self, condition: Id, if_true: Id, if_false: Id) -> Id {
        match self.as_int(condition) {
            Some(0) => if_false,
            None if if_true != if_false => self.add(Kind::Select, &[condition, if_true, if_false], self.ty(if_true)),
            _ => if_true,
        }
    }

    /// `input`, cut or extended to lanes of `element`.
    pub(crate) fn resize(&mut self, input: Id, element: Type, is_signed: bool) -> Id {
        let from = self.ty(input);
        let to = if from.is_vector(self.ir) { from.with_element(self.ir, element) } else { element };
        match self.as_int(input) {
            _ if from == to => input,
            Some(number) if is_signed || number >= 0 => self.int(to, number),
            _ => self.add(Kind::Resize(is_signed), &[input], to),
        }
    }

    /// `pointer + index × scale`.
    pub(crate) fn advance(&mut self, pointer: Id, index: Id, scale: i64) -> Id {
        let is_still = scale == 0 || self.as_int(index) == Some(0);
        if is_still { pointer } else { self.add(Kind::Advance(scale), &[pointer, index], self.ty(pointer)) }
    }

    /// `pointer + bytes`.
    pub(crate) fn offset(&mut self, pointer: Id, bytes: i64) -> Id {
        let bytes = self.int(Type::I64, bytes);
        self.advance(pointer, bytes, 1)
    }

    /// `lanes` copies of `scalar`.
    pub(crate) fn splat(&mut self, scalar: Id, lanes: u32) -> Id {
        let ty = self.vector_of(lanes, self.ty(scalar));
        if let Some(number) = self.as_int(scalar) {
            return self.int(ty, number);
        }
        self.add(Kind::Splat, &[scalar], ty)
    }

    pub(crate) fn shuffle(&mut self, first: Id, second: Id, picks: impl Iterator<Item = u32>) -> Id {
        let picks: Vec<i32> = picks.map(|lane| lane as i32).collect();
        let ty = self.vector_of(picks.len() as u32, self.ty(first).element(self.ir));
        self.add(Kind::Shuffle(picks), &[first, second], ty)
    }

    pub(crate) fn reverse(&mut self, vector: Id) -> Id {
        let lanes = lane_count(self.ir, self.ty(vector));
        self.reversal_of(vector).unwrap_or_else(|| self.shuffle(vector, vector, (0..lanes).rev()))
    }

    pub(crate) fn extract(&mut self, vector: Id, lane: u32) -> Id {
        self.add(Kind::Extract(lane), &[vector], self.ty(vector).element(self.ir))
    }

    /// The vector of `scalars`.
    pub(crate) fn pack(&mut self, scalars: &[Id]) -> Id {
        let ty = self.vector_of(scalars.len() as u32, self.ty(scalars[0]));
        let empty = self.free(Kind::Poison, ty);
        scalars
            .iter()
            .zip(0..)
            .fold(empty, |vector, (&scalar, lane)| self.add(Kind::Insert(lane), &[vector, scalar], ty))
    }
}
