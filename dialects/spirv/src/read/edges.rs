//! Branches, and the values that go along them.
//!
//! A value that is used outside the construct that defines it becomes one more argument of that construct's merge block
//! or of a continue target, and so of every branch there. Branch ops are therefore created last.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};
use terrace_ir::def::OpDef;
use terrace_ir::prelude::*;

use super::Raw;
use super::structure::{Role, Scope, Shape, Structurer};
use crate::spec::Op as Opcode;
use crate::*;

/// A merge block or continue target: the blocks through which values leave constructs.
pub(super) struct Landing {
    pub(super) block: Block,
    edges: SmallVec<[usize; 2]>,
    /// What each value that has left is called on the far side.
    exported: HashMap<Value, Value>,
}

impl Landing {
    pub(super) fn new(block: Block) -> Self {
        Self { block, edges: SmallVec::new(), exported: HashMap::default() }
    }
}

pub(super) struct Edge {
    target: Block,
    /// Where it starts.
    scope: Scope,
    /// The blocks of the binary that it joins, if the phis of the second say what it passes first.
    nodes: Option<(usize, usize)>,
    /// What else it passes.
    passed: Vec<Value>,
}

impl Edge {
    pub(super) fn for_phis(target: Block, scope: Scope, from: usize, to: usize) -> Self {
        Self { target, scope, nodes: Some((from, to)), passed: Vec::new() }
    }

    pub(super) fn passing(target: Block, scope: Scope, passed: Values) -> Self {
        Self { target, scope, nodes: None, passed: passed.into_vec() }
    }
}

/// A branch op that waits for what its edges pass.
pub(super) struct Terminator {
    block: Block,
    def: &'static OpDef,
    loc: Loc,
    /// The condition, the selector or the value that is returned.
    operand: Option<Value>,
    /// The weights of a conditional branch, or the cases of a switch, as a list.
    literals: Option<Attr>,
    edges: SmallVec<[usize; 2]>,
}

impl Structurer<'_, '_, '_, '_> {
    fn add_edge(&mut self, edge: Edge) -> usize {
        self.edges.push(edge);
        self.edges.len() - 1
    }

    fn end_with(&mut self, block: Block, def: &'static OpDef, edge: usize, loc: Loc) {
        self.terminators.push(Terminator { block, def, loc, operand: None, literals: None, edges: smallvec![edge] });
    }

    pub(super) fn jump(&mut self, block: Block, edge: Edge, loc: Loc) {
        let edge = self.add_edge(edge);
        self.end_with(block, JumpOp::DEF, edge, loc);
    }

    /// Ends `block` with the terminator of the node `from`.
    pub(super) fn terminate(&mut self, from: usize, block: Block, scope: Scope) -> Result<()> {
        let (node, ctx) = (&self.nodes[from], &self.reader.ir.ctx());
        let mut raw = *node.terminator;
        let def = match raw.opcode {
            Opcode::Return => ReturnOp::DEF,
            Opcode::ReturnValue => ReturnValueOp::DEF,
            Opcode::BranchConditional => BranchConditionalOp::DEF,
            Opcode::Switch => SwitchOp::DEF,
            Opcode::Branch => {
                let (edge, exit) = self.edge(from, node.successors[0], scope)?;
                self.end_with(block, exit.unwrap_or(JumpOp::DEF), edge, raw.loc);
                return Ok(());
            }
            _ => return self.instruction(raw, block, scope),
        };
        let operand = (raw.opcode != Opcode::Return).then(|| raw.word().and_then(|id| self.value(&raw, id, scope)));
        let operand = operand.transpose()?;
        let literals = match (raw.opcode, raw.words) {
            (Opcode::BranchConditional, &[_, _, first, second]) => {
                Some(Attr::array(ctx, &[first, second].map(|weight| word_attr(ctx, weight))))
            }
            (Opcode::Switch, [_, pairs @ ..]) if !pairs.is_empty() => {
                let ty = operand.map(|selector| selector.ty(&self.reader.ir)).filter(|ty| ty.is_int(ctx));
                let ty = ty.ok_or_else(|| raw.error("must have a selector that is an integer"))?;
                let literal =
                    |case: &[u32]| case.iter().rev().skip(1).fold(0, |all, &word| all << 32 | i64::from(word));
                let size = pairs.len() / (node.successors.len() - 1);
                let cases: Vec<_> = pairs.chunks(size).map(|case| Attr::int(ctx, ty, literal(case))).collect();
                Some(Attr::array(ctx, &cases))
            }
            _ => None,
        };
        let mut edges = SmallVec::new();
        for &to in &node.successors {
            let edge = match self.states[to].latest_edge {
                Some((source, edge)) if source == from => edge,
                _ => self.successor(from, to, scope)?,
            };
            self.states[to].latest_edge = Some((from, edge));
            edges.push(edge);
        }
        self.terminators.push(Terminator { block, def, loc: raw.loc, operand, literals, edges });
        Ok(())
    }

    /// An edge to a block of the same region: the block of `to`, or one that only leaves for it.
    fn successor(&mut self, from: usize, to: usize, scope: Scope) -> Result<usize> {
        let (edge, exit) = self.edge(from, to, scope)?;
        let Some(exit) = exit else { return Ok(edge) };
        let block = self.new_block(&[])?;
        self.list(block, scope);
        self.end_with(block, exit, edge, self.nodes[from].terminator.loc);
        Ok(self.add_edge(Edge::passing(block, scope, Values::new())))
    }

    /// The edge between two nodes, and the op that must take it if it leaves the region.
    fn edge(&mut self, from: usize, to: usize, scope: Scope) -> Result<(usize, Option<&'static OpDef>)> {
        let (state, label) = (self.states[to], self.nodes[to].label);
        let unstructured =
            || self.nodes[from].terminator.error(format!("goes to %{label} against the nesting of constructs"));
        let (target, owner) = match (state.heads, state.role, state.place) {
            (Some((construct, header)), ..) if construct == scope.construct && scope.continuing => {
                self.constructs[construct].has_back_edge = true;
                (header, construct)
            }
            (Some(_), ..) => return Err(unstructured()),
            (_, Role::Merge(construct) | Role::Continue(construct), _) => {
                let edge = self.edges.len();
                let landing = self.landing(state.role);
                landing.edges.push(edge);
                (landing.block, construct)
            }
            (.., Some((block, own))) if own == scope => (block, scope.construct),
            (.., Some(_)) => return Err(unstructured()),
            (.., None) => {
                let block = self.new_block(self.nodes[to].phis)?;
                self.states[to].place = Some((block, scope));
                (block, scope.construct)
            }
        };
        let exit = match (self.constructs[owner].shape, state.role) {
            _ if owner == scope.construct => None,
            (Shape::Loop, Role::Continue(_)) if self.nearest(scope, false) == owner => Some(ContinueOp::DEF),
            (Shape::Loop, Role::Merge(_)) if self.nearest(scope, false) == owner => Some(BreakOp::DEF),
            (Shape::Switch, _) if self.nearest(scope, true) == owner => Some(BreakSwitchOp::DEF),
            _ => return Err(unstructured()),
        };
        if let Some(exit) = exit {
            self.trace(self.constructs[scope.construct].depth + 2, |_| format!("{} to %{label}", exit.name));
        }
        Ok((self.add_edge(Edge::for_phis(target, scope, from, to)), exit))
    }

    /// The nearest loop around `scope`, or switch if that counts.
    fn nearest(&self, scope: Scope, or_switch: bool) -> usize {
        let mut construct = scope.construct;
        while matches!((self.constructs[construct].shape, or_switch), (Shape::If, _) | (Shape::Switch, false)) {
            construct = self.constructs[construct].outer.construct;
        }
        construct
    }

    fn landing(&mut self, role: Role) -> &mut Landing {
        let landing = match role {
            Role::Merge(construct) => self.constructs[construct].merge.as_mut(),
            Role::Continue(construct) => self.constructs[construct].continue_target.as_mut(),
            Role::Plain => None,
        };
        landing.expect("the construct has that block")
    }

    /// What `id` is called in `scope`.
    #[inline]
    pub(super) fn value(&mut self, user: &Raw, id: u32, scope: Scope) -> Result<Value> {
        match self.local(id) {
            Some((value, home)) if home == scope.construct || home == 0 => Ok(value),
            Some((value, home)) => Ok(self.reach(value, home, scope)),
            None => self.reader.materialize(user, id, self.prologue).inspect(|&value| self.set_local(id, value, 0)),
        }
    }

    /// What `value`, which the construct `home` defines, is called in `scope`.
    fn reach(&mut self, value: Value, home: usize, mut scope: Scope) -> Value {
        if home == scope.construct || home == 0 {
            return value;
        }
        // Climbs to the nearest construct around both, and notes the one that the value must leave last.
        let (mut common, mut left) = (home, None);
        while common != scope.construct {
            if self.constructs[common].depth >= self.constructs[scope.construct].depth {
                left = Some(common);
                common = self.constructs[common].outer.construct;
            } else {
                scope = self.constructs[scope.construct].outer;
            }
        }
        let Some(left) = left else { return value };
        let crosses = scope.continuing && !self.constructs[left].outer.continuing;
        let has_target = self.constructs[common].continue_target.is_some();
        self.export(value, home, if crosses && has_target { Role::Continue(common) } else { Role::Merge(left) })
    }

    fn export(&mut self, value: Value, home: usize, through: Role) -> Value {
        let landing = self.landing(through);
        if let Some(&known) = landing.exported.get(&value) {
            return known;
        }
        let (block, edges, ir) = (landing.block, landing.edges.clone(), &mut self.reader.ir);
        let (ty, loc) = (value.ty(ir), block.args(ir).first().map_or(Loc::UNKNOWN, |arg| arg.loc(ir)));
        let mut outside = ir.add_arg(block, ty, loc);
        if let Role::Merge(construct) = through {
            outside = ir.new_placeholder(block, ty);
            self.constructs[construct].results.push(outside);
        }
        self.landing(through).exported.insert(value, outside);
        for edge in edges {
            let passed = self.reach(value, home, self.edges[edge].scope);
            self.edges[edge].passed.push(passed);
        }
        outside
    }

    pub(super) fn create_terminators(&mut self) -> Result<()> {
        // What each edge gives the phis lies between two of `ends`.
        let (mut for_phis, mut ends) = (Vec::new(), Vec::with_capacity(self.edges.len() + 1));
        for edge in 0..self.edges.len() {
            ends.push(for_phis.len());
            let Edge { nodes: Some((from, to)), scope, .. } = self.edges[edge] else { continue };
            let (label, to) = (self.nodes[from].label, &self.nodes[to]);
            for (position, phi) in to.phis.iter().enumerate() {
                let id = to.incoming(label, position);
                let id = id.ok_or_else(|| phi.error(format!("has no value for the edge from %{label}")))?;
                for_phis.push(self.value(phi, id, scope)?);
            }
        }
        ends.push(for_phis.len());
        let passed = |edge: usize| for_phis[ends[edge]..ends[edge + 1]].iter().chain(&self.edges[edge].passed).copied();

        let ir = &mut self.reader.ir;
        let mut plain = OpState::new(BranchConditionalOp::DEF, Loc::UNKNOWN);
        plain.set_operand_sizes(ir, [1, 0, 0]);
        for &Terminator { block, def, loc, operand, literals, ref edges } in &self.terminators {
            let mut state = OpState::new(def, loc);
            if let Some(selector) = operand.filter(|_| def == SwitchOp::DEF) {
                let edges: Vec<_> =
                    edges.iter().map(|&edge| (self.edges[edge].target, passed(edge).collect())).collect();
                let cases = literals.and_then(|list| list.as_array(ir)).unwrap_or_default();
                SwitchOp::fill(ir, &mut state, selector, cases, &edges);
            } else {
                let operands = operand.into_iter().chain(edges.iter().flat_map(|&edge| passed(edge)));
                operands.for_each(|value| state.operands.push(value));
                if !def.traits.has(Trait::EarlyExit) {
                    edges.iter().for_each(|&edge| state.successors.push(self.edges[edge].target));
                }
            }
            if def == BranchConditionalOp::DEF {
                match state.operands.len() {
                    1 => state.slots.copy_from_slice(&plain.slots),
                    _ => state.set_operand_sizes(ir, [1, passed(edges[0]).count(), passed(edges[1]).count()]),
                }
                state.slots[BranchConditionalOp::BRANCH_WEIGHTS.index()] = literals;
            }
            ir.create_op(&state, Point::End(block));
        }
        Ok(())
    }
}
