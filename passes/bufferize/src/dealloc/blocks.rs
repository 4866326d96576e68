//! Places the frees of each block, and the flags that say who owns what it passes on.

use foldhash::{HashMap, HashSet};
use terrace_cf as cf;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

use super::aliases::{Aliases, Class, owned_results, returns_owned, root};
use super::transfer::{Truth, free_if};
use crate::Allocator;
use crate::allocator::disown;
use crate::analysis::{blocks_in_order, open_regions};
use crate::placement::repeater_of;
use crate::rewrite::rebuild;

/// A memref whose buffer the block has to free or hand over, if the condition holds.
#[derive(Clone, Copy)]
struct Owner {
    memref: Value,
    condition: Truth,
}

pub(super) struct Deallocator {
    aliases: Aliases,
    /// For each op that passes flags between its regions, the classes whose values they go with.
    flagged: HashMap<Op, HashSet<Class>>,
    /// What each block owns from its start, in the order of its flags.
    received: HashMap<Block, Vec<Owner>>,
    /// The memrefs from other blocks of its region that each block, or one after it, uses.
    live_in: HashMap<Block, Vec<Value>>,
}

impl Deallocator {
    pub(super) fn new(aliases: Aliases) -> Self {
        Self { aliases, flagged: HashMap::default(), received: HashMap::default(), live_in: HashMap::default() }
    }

    pub(super) fn region(&mut self, ir: &mut Ir, region: Region) -> Result<()> {
        let blocks = blocks_in_order(ir, region);
        // Inner regions come first: they rebuild ops, and move allocations out to here.
        for op in region.ops(ir).filter(|&op| !open_regions(ir, op).is_empty()).collect::<Vec<_>>() {
            self.nested(ir, op)?;
        }
        if blocks.len() > 1 {
            self.find_live_ins(ir, &blocks);
        }
        for &block in blocks.iter().skip(1) {
            let args = block.args(ir).iter().copied().filter(|&arg| self.aliases.class(arg).is_some());
            let memrefs: Vec<_> = args.chain(self.live_in.get(&block).into_iter().flatten().copied()).collect();
            self.add_flags(ir, block, memrefs);
        }
        blocks.into_iter().try_for_each(|block| self.block(ir, block))
    }

    fn add_flags(&mut self, ir: &mut Ir, block: Block, memrefs: Vec<Value>) {
        let owner =
            |memref: Value| Owner { memref, condition: Truth::Unknown(ir.add_arg(block, Type::I1, memref.loc(ir))) };
        self.received.insert(block, memrefs.into_iter().map(owner).collect());
    }

    /// Those of `values` that go with a flag when `op` or one of its terminators passes them on.
    fn with_flags(&self, op: Op, values: &[Value]) -> Vec<Value> {
        let Some(classes) = self.flagged.get(&op) else { return Vec::new() };
        values
            .iter()
            .copied()
            .filter(|&value| self.aliases.class(value).is_some_and(|it| classes.contains(&it)))
            .collect()
    }

    /// Handles the regions of `op`, and gives it a flag for each value that may be a buffer from inside them.
    fn nested(&mut self, ir: &mut Ir, mut op: Op) -> Result<()> {
        let args = op.regions(ir).iter().flat_map(|region| region.args(ir).iter().copied());
        let passed: HashSet<Class> = args.chain(op.results(ir)).filter_map(|value| self.aliases.class(value)).collect();
        let mut classes = HashSet::default();
        if op.is::<RegionBranchOp>(ir) && !passed.is_empty() {
            let inside = op.walk(ir).flat_map(|inner| owned_results(ir, inner));
            classes.extend(inside.filter_map(|value| self.aliases.class(value)).filter(|class| passed.contains(class)));
        }
        if !classes.is_empty() {
            op = self.thread_flags(ir, op, classes);
        }
        op.regions(ir).to_vec().into_iter().try_for_each(|region| self.region(ir, region))
    }

    fn thread_flags(&mut self, ir: &mut Ir, op: Op, classes: HashSet<Class>) -> Op {
        self.flagged.insert(op, classes);
        for region in op.regions(ir).to_vec() {
            if let Some(entry) = region.entry(ir) {
                self.add_flags(ir, entry, self.with_flags(op, entry.args(ir)));
            }
        }
        let (results, b) = (op.results(ir).to_vec(), &mut Builder::before(ir, op));
        let unowned: Vec<_> = self.with_flags(op, op.operands(b)).iter().map(|_| Truth::Known(false)).collect();
        pass_flags(b, op, &unowned);
        let flags = self.with_flags(op, &results).into_iter().map(|_| Type::I1);
        let new = rebuild(b, op, &op.result_types(b).chain(flags).collect::<Vec<_>>());
        let replacements = new.results(b).slice(0..results.len()).to_vec();
        results.iter().zip(&replacements).for_each(|(&old, &new)| self.aliases.rename(old, new));
        b.replace_op(op, &replacements);
        let classes = self.flagged.remove(&op).unwrap_or_default();
        self.flagged.insert(new, classes);
        new
    }

    fn find_live_ins(&mut self, ir: &Ir, blocks: &[Block]) {
        let Some(region) = blocks[0].parent_region(ir) else { return };
        for &home in blocks {
            let defined = home.args(ir).iter().copied().chain(home.ops(ir).flat_map(|op| op.results(ir)));
            for value in defined.filter(|&value| self.aliases.class(value).is_some()) {
                let in_region = |user: Op| {
                    let mut blocks = [user].into_iter().chain(user.ancestors(ir)).filter_map(|op| op.parent_block(ir));
                    blocks.find(|block| block.parent_region(ir) == Some(region))
                };
                let mut pending: Vec<_> = value.users(ir).filter_map(in_region).collect();
                while let Some(block) = pending.pop() {
                    let live = self.live_in.entry(block).or_default();
                    if block != home && live.last() != Some(&value) {
                        live.push(value);
                        pending.extend(block.predecessors(ir));
                    }
                }
            }
        }
    }

    fn owners(&self, ir: &Ir, block: Block) -> Vec<Owner> {
        let mut owners = self.received.get(&block).cloned().unwrap_or_default();
        for op in block.ops(ir) {
            let new = owned_results(ir, op).filter(|&memref| self.aliases.class(memref).is_some());
            owners.extend(new.map(|memref| Owner { memref, condition: Truth::Known(true) }));
            if self.flagged.contains_key(&op) {
                let memrefs = self.with_flags(op, &op.results(ir).to_vec());
                let flags = op.results(ir).iter().skip(op.results(ir).len() - memrefs.len());
                owners.extend(
                    memrefs
                        .into_iter()
                        .zip(flags)
                        .map(|(memref, flag)| Owner { memref, condition: Truth::Unknown(flag) }),
                );
            }
        }
        owners
    }

    /// The memrefs that go on from the terminator `end`, each with a flag, along the edge to a successor or else out.
    fn passed_on(&self, ir: &Ir, end: Op, successor: Option<usize>) -> Vec<Value> {
        let parent = end.parent(ir).expect("the block is in a function");
        let Some(successor) = successor else {
            let returned = end.returned_range(ir).map_or(&[][..], |range| &end.operands(ir)[range]);
            if !parent.is::<FunctionLikeOp>(ir) {
                return self.with_flags(parent, returned);
            }
            return returned.iter().enumerate().filter(|it| returns_owned(ir, parent, it.0)).map(|it| *it.1).collect();
        };
        let operands = end.cast::<BranchOp>(ir).map_or(&[][..], |branch| branch.successor_operands(ir, successor));
        let live = self.live_in.get(&end.successors(ir)[successor]).into_iter().flatten();
        operands.iter().chain(live).copied().filter(|&value| self.aliases.class(value).is_some()).collect()
    }

    fn block(&mut self, ir: &mut Ir, block: Block) -> Result<()> {
        let Some(end) = block.last_op(ir) else { return Ok(()) };
        let (mut owners, successors) = (self.owners(ir, block), end.successors(ir).len());
        let edges: Vec<_> = if successors == 0 { vec![None] } else { (0..successors).map(Some).collect() };
        let passed: Vec<_> = edges.iter().map(|&edge| self.passed_on(ir, end, edge)).collect();
        if !owners.is_empty() {
            let leaving: HashSet<Class> =
                passed.iter().flatten().filter_map(|&value| self.aliases.class(value)).collect();
            let stays = |owner: &mut Owner| self.aliases.class(owner.memref).is_some_and(|it| !leaving.contains(&it));
            let local: Vec<_> = owners.extract_if(.., stays).collect();
            self.free_after_last_use(ir, block, local);
        }
        for (edge, passed) in edges.into_iter().zip(passed) {
            if owners.is_empty() && passed.is_empty() {
                continue;
            }
            let Some(successor) = edge else {
                let flags = self.hand_over(&mut Builder::before(ir, end), block, &owners, &passed);
                return self.leave_region(&mut Builder::before(ir, end), end, &flags);
            };
            let branch =
                end.cast::<BranchOp>(ir).ok_or_else(|| end.error(ir, "passes buffers on in an unknown way"))?;
            let (branch, successor) =
                if successors > 1 { (split_edge(ir, branch, successor), 0) } else { (branch, successor) };
            let b = &mut Builder::before(ir, *branch);
            let flags = self.hand_over(b, block, &owners, &passed);
            let mut operands = branch.successor_operands(b, successor).to_vec();
            operands.extend(flags.into_iter().map(|flag| flag.value(b)));
            branch.set_successor_operands(b, successor, &operands);
        }
        Ok(())
    }

    /// Frees buffers that nothing outside `block` can view.
    fn free_after_last_use(&self, ir: &mut Ir, block: Block, owners: Vec<Owner>) {
        let mut last_uses = HashMap::default();
        for op in block.ops(ir) {
            let operands = op.walk(ir).flat_map(|inner| inner.operands(ir).iter().copied());
            last_uses.extend(operands.chain(op.results(ir)).filter_map(|value| Some((self.aliases.class(value)?, op))));
        }
        for Owner { memref, condition } in owners {
            let last_use = self.aliases.class(memref).and_then(|class| last_uses.get(&class).copied());
            let point = match last_use {
                _ if hoist(ir, block, memref) => continue,
                None => Point::start(ir, block),
                // A terminator with regions may use the buffer there, after which nothing can be placed.
                Some(end) if end.has(ir, Trait::Terminator) && !end.regions(ir).is_empty() => continue,
                Some(end) if end.has(ir, Trait::Terminator) => Point::Before(end),
                Some(op) => Point::after(ir, op),
            };
            let loc = memref.loc(ir);
            free_if(&mut Builder::new(ir, point, loc), condition, memref);
        }
    }

    /// Gives each buffer to one of `passed` that views it, or else frees it. Tells which of them own theirs.
    fn hand_over(&self, b: &mut Builder, block: Block, owners: &[Owner], passed: &[Value]) -> Vec<Truth> {
        let roots: Vec<_> = passed.iter().map(|&value| root(b, value)).collect();
        let (mut flags, mut unclaimed) = (vec![Truth::Known(false); passed.len()], Vec::new());
        for &Owner { memref, mut condition } in owners {
            let own_root = root(b, memref);
            let candidates: Vec<_> = match roots.iter().position(|&other| other == own_root) {
                Some(certain) => vec![certain],
                None => (0..roots.len()).filter(|&it| self.may_view(b, block, roots[it], own_root)).collect(),
            };
            for position in candidates {
                let is_certain = roots[position] == own_root;
                let same =
                    if is_certain { Truth::Known(true) } else { Truth::same_buffer(b, memref, passed[position]) };
                let claimed = condition.and(b, same);
                (flags[position], condition) = (flags[position].or(b, claimed), condition.and_not(b, same));
            }
            unclaimed.push((condition, memref));
        }
        unclaimed.into_iter().for_each(|(condition, memref)| free_if(b, condition, memref));
        flags
    }

    /// Whether `other` may view a buffer that `block` owns through `owner`. Neither is a view, and they differ.
    fn may_view(&self, ir: &Ir, block: Block, other: Value, owner: Value) -> bool {
        let made_here = |value: Value| {
            let op = value.defining_op(ir).filter(|op| op.parent_block(ir) == Some(block));
            op.filter(|&op| owned_results(ir, op).any(|new| new == value))
        };
        let is_older = |new: Op| {
            other.defining_op(ir).is_none_or(|op| op.parent_block(ir) != Some(block) || op.is_before(ir, new))
        };
        self.aliases.class(other) == self.aliases.class(owner)
            && other.parent_region(ir) == block.parent_region(ir)
            && made_here(other).is_none()
            && !made_here(owner).is_some_and(is_older)
    }

    /// Passes `flags` to the parent. A function has no flags: it returns a copy of what it does not own.
    fn leave_region(&self, b: &mut Builder, end: Op, flags: &[Truth]) -> Result<()> {
        let Some(function) = end.parent(b).filter(|parent| parent.is::<FunctionLikeOp>(b)) else {
            pass_flags(b, end, flags);
            return Ok(());
        };
        let positions: Vec<_> = (0..end.operands(b).len()).filter(|&it| returns_owned(b, function, it)).collect();
        for (position, &flag) in positions.into_iter().zip(flags).filter(|(_, flag)| **flag != Truth::Known(true)) {
            let (value, condition) = (end.operand(b, position), flag.value(b));
            let mut copied = Ok(value);
            let choice = scf::if_else(
                b,
                condition,
                |_| [value],
                |b| {
                    copied = Allocator::new(Some(64)).duplicate_as(b, value, value.ty(b), true);
                    [*copied.as_ref().unwrap_or(&value)]
                },
            );
            disown(b, copied?);
            let owned = choice.result_at(b, 0);
            b.set_operand(end, position, owned);
        }
        Ok(())
    }
}

/// Appends `flags` to the operands of `op`.
fn pass_flags(b: &mut Builder, op: Op, flags: &[Truth]) {
    if !flags.is_empty() {
        let field = op.def(b).operands.len() - 1;
        let mut values = op.operand_group(b, field).to_vec();
        values.extend(flags.iter().map(|flag| flag.value(b)));
        b.set_operand_group(op, field, &values);
    }
}

/// Puts a block on the edge to a successor, and gives the branch that ends it.
fn split_edge(ir: &mut Ir, branch: BranchOp, successor: usize) -> BranchOp {
    let (target, operands) = (branch.successors(ir)[successor], branch.successor_operands(ir, successor).to_vec());
    let (region, loc) = (branch.parent_region(ir).expect("the branch is in a region"), branch.loc(ir));
    let block = ir.new_block(region, &[], loc);
    branch.set_successor_operands(ir, successor, &[]);
    ir.set_successor(*branch, successor, block);
    let jump = cf::br(&mut Builder::new(ir, Point::End(block), loc), target, &operands);
    jump.cast(ir).expect("`cf.br` is a branch")
}

/// Moves the allocation of a buffer that lives for one iteration in front of the loop, if its sizes are known there.
fn hoist(ir: &mut Ir, block: Block, memref: Value) -> bool {
    let alloc = memref.defined_by::<memref::AllocOp>(ir).filter(|alloc| alloc.parent_block(ir) == Some(block));
    let pair = alloc.and_then(|alloc| Some((alloc, repeater_of(ir, alloc)?)));
    pair.map(|(alloc, repeater)| ir.move_op(*alloc, Point::Before(repeater))).is_some()
}
