//! Turning a function's blocks into nested regions, in one pass.
//!
//! Blocks are visited in reverse post-order. A block belongs to the construct of the first edge that reaches it, unless
//! a header has claimed it as its merge block or continue target, so no block is moved or copied. A merge block goes on
//! in the block that holds its construct's op. Blocks that no branch reaches are left out.
//!
//! Branches and what they pass are in [`edges`](super::edges).

use smallvec::SmallVec;
use terrace_ir::analysis::Graph;
use terrace_ir::parse::MAX_NESTING;
use terrace_ir::prelude::*;

use super::blocks::{Blocks, Merge, Node};
use super::edges::{Edge, Landing, Terminator};
use super::instruction::Decoded;
use super::{Raw, Reader};
use crate::enums::{LOOP_CONTROL, SELECTION_CONTROL};
use crate::spec::Op as Opcode;
use crate::*;

/// Leaves room for the modules and the function around the constructs, and the types in them.
const MAX_DEPTH: usize = MAX_NESTING as usize - 100;

/// A place in the nest of constructs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scope {
    pub(super) construct: usize,
    /// Whether it is in the continue construct of that loop.
    pub(super) continuing: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Function,
    If,
    Switch,
    Loop,
}

pub(super) struct Construct {
    pub(super) shape: Shape,
    op: Op,
    pub(super) outer: Scope,
    pub(super) depth: usize,
    /// The blocks before the continue construct, and those in it.
    blocks: [SmallVec<[Block; 4]>; 2],
    pub(super) merge: Option<Landing>,
    pub(super) continue_target: Option<Landing>,
    /// What stands for the op's results until it is known how many there are.
    pub(super) results: Vec<Value>,
    pub(super) header: usize,
    pub(super) has_back_edge: bool,
}

/// What a header has made of a block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Plain,
    Merge(usize),
    Continue(usize),
}

#[derive(Clone, Copy, Default)]
pub(super) struct NodeState {
    /// Where its ops go.
    pub(super) place: Option<(Block, Scope)>,
    pub(super) role: Role,
    /// The loop that it is the header of, and the block for that.
    pub(super) heads: Option<(usize, Block)>,
    /// How many edges come to it from blocks that are visited before it.
    entries: usize,
    is_reachable: bool,
    /// The only block that enters this loop header, and holds the loop's op.
    preheader: Option<usize>,
    /// The latest block to choose this one, and the edge for that, which all its cases that come here share.
    pub(super) latest_edge: Option<(usize, usize)>,
}

/// What an id in a function stands for.
#[derive(Clone, Copy)]
pub(super) struct Local {
    value: Value,
    /// The construct that it is defined in.
    home: u32,
}

pub(super) struct Structurer<'r, 'a, 'w, 'c> {
    pub(super) reader: &'r mut Reader<'w, 'c>,
    pub(super) nodes: &'r [Node<'a, 'w>],
    pub(super) states: Vec<NodeState>,
    pub(super) constructs: Vec<Construct>,
    decoded: Decoded,
    /// The attribute for a control without bits, for a selection and for a loop.
    no_control: [Attr; 2],
    pub(super) edges: Vec<Edge>,
    pub(super) terminators: Vec<Terminator>,
    /// Gathers the constants and addresses that the function uses.
    pub(super) prologue: Block,
}

const OUTERMOST: Scope = Scope { construct: 0, continuing: false };

impl<'r, 'a, 'w, 'c> Structurer<'r, 'a, 'w, 'c> {
    /// Fills the body of `function`, whose parameters have the ids `parameters`.
    pub(super) fn run(
        reader: &'r mut Reader<'w, 'c>,
        blocks: &'r Blocks<'a, 'w>,
        function: Op,
        entry: Block,
        parameters: &[u32],
    ) -> Result<()> {
        let (nodes, order) = (&blocks.0[..], blocks.post_order());
        let mut states = vec![NodeState::default(); nodes.len()];
        for &node in order.iter().rev() {
            states[node].is_reachable = true;
            for &next in &nodes[node].successors {
                states[next].entries += usize::from(!states[next].is_reachable);
            }
        }
        states[0].place = Some((entry, OUTERMOST));
        let prologue = reader.ir.new_detached_block(entry);
        let headers = nodes.iter().filter(|node| node.merge.is_some()).count();
        let (constructs, terminators) = (Vec::with_capacity(headers + 1), Vec::with_capacity(nodes.len()));
        let (edges, decoded) = (Vec::with_capacity(nodes.len() + headers), Decoded::new());
        let no_control = [&SELECTION_CONTROL, &LOOP_CONTROL].map(|control| control.attr(&reader.ir, 0));
        let mut this = Self { reader, nodes, states, constructs, decoded, no_control, edges, terminators, prologue };
        for (position, &id) in parameters.iter().enumerate() {
            this.set_local(id, entry.arg(&this.reader.ir, position), 0);
        }
        if let Some(phi) = nodes[0].phis.first() {
            return Err(phi.error("cannot be in the first block"));
        }
        this.push_construct(Shape::Function, function, OUTERMOST, 0);
        this.trace(0, |ir| format!("function @{}", function.symbol_name(ir).map_or("", |name| name.as_str(ir))));

        order.into_iter().rev().try_for_each(|node| this.visit(node))?;
        this.close_loops();
        this.create_terminators()?;
        this.assemble();
        let ir = &mut this.reader.ir;
        ir.inline_block(prologue, Point::start(ir, entry), &[]);
        Ok(())
    }

    pub(super) fn trace(&self, depth: usize, line: impl FnOnce(&Ir) -> String) {
        if let Some(trace) = self.reader.options.trace {
            trace(&format!("{:1$}{2}", "", 2 * depth, line(&self.reader.ir)));
        }
    }

    /// The value of `id` in this function, and the construct that defines it.
    #[inline]
    pub(super) fn local(&self, id: u32) -> Option<(Value, usize)> {
        let Local { value, home } = self.reader.locals.get(id)?;
        value.can_be_used_in(self.prologue).then_some((value, home as usize))
    }

    #[inline]
    pub(super) fn set_local(&mut self, id: u32, value: Value, home: usize) {
        self.reader.locals.insert(id, Local { value, home: home as u32 });
    }

    fn push_construct(&mut self, shape: Shape, op: Op, outer: Scope, header: usize) -> usize {
        let depth = self.constructs.get(outer.construct).map_or(0, |outer| outer.depth + 1);
        let (blocks, merge, continue_target, results, has_back_edge) = Default::default();
        let construct =
            Construct { shape, op, outer, depth, blocks, merge, continue_target, results, header, has_back_edge };
        self.constructs.push(construct);
        self.constructs.len() - 1
    }

    /// A block that is in no region yet, with an argument for each of `phis`.
    pub(super) fn new_block(&mut self, phis: &[Raw]) -> Result<Block> {
        let block = self.reader.ir.new_detached_block(self.prologue);
        for mut phi in phis.iter().copied() {
            let ty = self.reader.ty(&mut phi)?;
            self.reader.ir.add_arg(block, ty, phi.loc);
        }
        Ok(block)
    }

    /// Makes `block` the next one of its scope.
    pub(super) fn list(&mut self, block: Block, scope: Scope) {
        self.constructs[scope.construct].blocks[usize::from(scope.continuing)].push(block);
    }

    fn visit(&mut self, index: usize) -> Result<()> {
        let (node, state) = (&self.nodes[index], self.states[index]);
        let (mut block, mut scope) = state.place.expect("an edge has reached the block");
        let mut incoming: Values = match state.role {
            Role::Merge(construct) => self.constructs[construct].results[..node.phis.len()].into(),
            _ if index == 0 || state.preheader.is_some() => Values::new(),
            _ => {
                self.list(block, scope);
                block.args(&self.reader.ir)[..node.phis.len()].into()
            }
        };
        if let Some(merge @ Merge { continue_target: Some(target), .. }) = node.merge {
            (block, scope) = self.open_loop(index, merge, target, (block, scope), incoming)?;
            incoming = block.args(&self.reader.ir).into();
        }
        self.trace(self.constructs[scope.construct].depth + 1, |_| format!("block %{}", node.label));

        for (phi, value) in node.phis.iter().zip(incoming) {
            self.define(phi, phi.words[1], value, scope)?;
            if !self.reader.annotations.of((phi.words[1], None)).is_empty() {
                let mut state = OpState::new(DecorateOp::DEF, phi.loc);
                state.operands.push(value);
                state.add_attrs(&self.reader.ir.ctx(), &self.reader.decoration_attrs(phi.words[1], state.def)?);
                self.reader.ir.create_op(&state, Point::End(block));
            }
        }
        node.body.iter().try_for_each(|&raw| self.instruction(raw, block, scope))?;

        match (node.merge, &node.successors[..]) {
            (Some(merge @ Merge { continue_target: None, .. }), _) => {
                let shape = if node.terminator.opcode == Opcode::Switch { Shape::Switch } else { Shape::If };
                let (header, inner) = self.open(index, shape, merge, (block, scope))?;
                self.terminate(index, header, inner)
            }
            (None, &[next]) if node.terminator.opcode == Opcode::Branch && self.is_entered_once(next) => {
                (self.states[next].place, self.states[next].preheader) = (Some((block, scope)), Some(index));
                Ok(())
            }
            _ => self.terminate(index, block, scope),
        }
    }

    /// Whether `node` is the header of a loop with one way in, and nothing else.
    fn is_entered_once(&self, node: usize) -> bool {
        let (state, is_loop) =
            (&self.states[node], self.nodes[node].merge.is_some_and(|it| it.continue_target.is_some()));
        is_loop && state.entries == 1 && state.place.is_none()
    }

    #[inline]
    fn define(&mut self, raw: &Raw, id: u32, value: Value, scope: Scope) -> Result<()> {
        if self.local(id).is_some() || self.reader.defs.get(id).is_some() {
            return Err(raw.error(format!("defines %{id} again")));
        }
        self.set_local(id, value, scope.construct);
        Ok(())
    }

    pub(super) fn instruction(&mut self, raw: Raw, block: Block, scope: Scope) -> Result<()> {
        if raw.opcode == Opcode::SpecConstantOp {
            return Err(raw.error("cannot be in a function"));
        }
        self.reader.decode(raw, &mut self.decoded)?;
        for position in 0..self.decoded.operands.len() {
            let operand = self.value(&raw, self.decoded.operands[position], scope)?;
            self.decoded.state.operands.push(operand);
        }
        let Decoded { state, result, .. } = &mut self.decoded;
        if let Some(id) = result.filter(|&id| self.reader.annotations.targets.get(id).is_some()) {
            let attrs = self.reader.decoration_attrs(id, state.def)?;
            state.add_attrs(&self.reader.ir, &attrs);
        }
        let op = self.reader.ir.create_op(state, Point::End(block));
        let defined = result.zip(op.results(&self.reader.ir).get(0));
        defined.map_or(Ok(()), |(id, value)| self.define(&raw, id, value, scope))
    }

    /// Appends the op of the construct that `header` starts to a block, and gives the first block of its region.
    fn open(&mut self, header: usize, shape: Shape, merge: Merge, at: (Block, Scope)) -> Result<(Block, Scope)> {
        let ((block, outer), mut raw, ctx) = (at, merge.raw, &self.reader.ir.ctx());
        let depth = self.constructs[outer.construct].depth + 1;
        if depth > MAX_DEPTH {
            return Err(raw.error(format!("is nested in more than {MAX_DEPTH} constructs")));
        }
        let (def, control) = match shape {
            Shape::Loop => (LoopOp::DEF, &LOOP_CONTROL),
            _ => (SelectionOp::DEF, &SELECTION_CONTROL),
        };
        let mut state = OpState::new(def, raw.loc);
        state.slots[0] = Some(match raw.case(control)? {
            0 => self.no_control[usize::from(shape == Shape::Loop)],
            bits => control.attr(ctx, bits),
        });
        if shape == Shape::Loop && !raw.words.is_empty() {
            state.set(ctx, LoopOp::CONTROL_PARAMETERS, &raw.rest().iter().map(|&it| it as i32).collect::<Vec<_>>());
        }
        raw.finish()?;
        state.regions.push(self.reader.ir.new_region(block));
        let op = self.reader.ir.create_op(&state, Point::End(block));
        let construct = self.push_construct(shape, op, outer, header);
        self.trace(depth, |_| format!("{} that merges at %{}", def.name, self.nodes[merge.block].label));

        let is_used = self.claim(merge.block, Role::Merge(construct), at);
        let landing = self.new_block(if is_used { self.nodes[merge.block].phis } else { &[] })?;
        let ir = &mut self.reader.ir;
        for ty in landing.arg_types(ir).collect::<Vec<_>>() {
            self.constructs[construct].results.push(ir.new_placeholder(block, ty));
        }
        self.constructs[construct].merge = Some(Landing::new(landing));
        if !is_used {
            InstructionOp::build(
                &mut Builder::new(ir, Point::End(block), raw.loc),
                Opcode::Unreachable,
                &[],
                &[],
                None,
            );
        }
        let (first, scope) = (self.new_block(&[])?, Scope { construct, continuing: false });
        self.list(first, scope);
        Ok((first, scope))
    }

    /// Gives `node` a role and a place, unless no branch reaches it or it has a place already.
    fn claim(&mut self, node: usize, role: Role, place: (Block, Scope)) -> bool {
        let state = &mut self.states[node];
        let is_free = state.is_reachable && state.place.is_none();
        if is_free {
            (state.role, state.place) = (role, Some(place));
        }
        is_free
    }

    /// Opens a loop whose header's phis start as `initial`, and gives the block for the header.
    fn open_loop(
        &mut self,
        header: usize,
        merge: Merge,
        target: usize,
        at: (Block, Scope),
        initial: Values,
    ) -> Result<(Block, Scope)> {
        let (entry, outside) = self.open(header, Shape::Loop, merge, at)?;
        let (construct, block) = (outside.construct, self.new_block(self.nodes[header].phis)?);
        let scope = Scope { construct, continuing: target == header };
        self.list(block, scope);
        self.states[header].heads = Some((construct, block));
        let edge = match self.states[header].preheader {
            Some(from) => Edge::for_phis(block, at.1, from, header),
            None => Edge::passing(block, at.1, initial),
        };
        self.jump(entry, edge, merge.raw.loc);
        if self.states[header].entries > 1 && !self.nodes[header].phis.is_empty() {
            self.reader.ir.set_slot(self.constructs[construct].op, LoopOp::DIRECT_ENTRY.index(), Some(Attr::UNIT));
        }

        if self.states[target].is_reachable && self.states[target].place.is_none() {
            let first = self.new_block(self.nodes[target].phis)?;
            self.claim(target, Role::Continue(construct), (first, Scope { construct, continuing: true }));
            self.constructs[construct].continue_target = Some(Landing::new(first));
        }
        Ok((block, scope))
    }

    /// Gives each loop that never repeats a continue block, which nothing reaches.
    fn close_loops(&mut self) {
        for construct in 0..self.constructs.len() {
            let Construct { shape: Shape::Loop, has_back_edge: false, header, op, .. } = self.constructs[construct]
            else {
                continue;
            };
            let (_, header) = self.states[header].heads.expect("a loop has a header");
            let (block, scope) = (self.reader.ir.new_detached_block(header), Scope { construct, continuing: true });
            let types: Vec<Type> = header.arg_types(&self.reader.ir).collect();
            let passed = types.into_iter().map(|ty| self.reader.undefined(ty, block)).collect();
            self.list(block, scope);
            self.jump(block, Edge::passing(header, scope, passed), op.loc(&self.reader.ir));
        }
    }

    /// Puts the blocks into their regions, and gives the constructs their results.
    fn assemble(&mut self) {
        let ir = &mut self.reader.ir;
        for construct in &self.constructs {
            let (op, merge) = (construct.op, construct.merge.as_ref().map(|landing| landing.block));
            let (region, loc) = (op.region_at(ir, 0), op.loc(ir));
            construct.blocks.iter().flatten().chain(&merge).for_each(|&block| ir.move_block(block, region, None));
            let Some(merge) = merge else { continue };
            let yielded = Values::from(merge.args(ir));
            crate::merge(&mut Builder::new(ir, Point::End(merge), loc), &yielded);
            if let count @ 2.. = construct.blocks[1].len() {
                ir.set_slot(op, LoopOp::CONTINUE_BLOCKS.index(), Some(word_attr(ir, count as u32)));
            }
            if !yielded.is_empty() {
                let mut state = OpState::new(op.def(ir), loc);
                state.slots = op.slots(ir).into();
                state.types.extend(merge.arg_types(ir));
                state.regions.push(ir.take_region(region));
                let whole = ir.create_op(&state, Point::Before(op));
                ir.erase_op(op);
                construct.results.iter().zip(whole.results(ir)).for_each(|(&old, new)| ir.replace_all_uses(old, new));
            }
        }
    }
}
