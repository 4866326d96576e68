//! What memory is known to hold.
//!
//! The states of memory form a graph: each op that writes starts a new one, and so does each block where paths meet. A
//! value that was in memory in one state is still there in a later one if no write on the way back to it may touch its
//! bytes. Its address is computed before both, so it is the same number all along that way.

use foldhash::HashMap;
use terrace_ir::SideTable;
use terrace_ir::prelude::*;

use crate::Opcode;
use crate::analysis::{Access, Aliasing, Flow, Location};
use crate::memory::{plain_bits, reinterpret};

/// How many states are searched for one load.
const BUDGET: usize = 200;

type StateId = u32;

#[derive(Clone, Copy)]
enum State {
    /// After `op`, which found memory in the state `before`.
    Written { op: Op, before: StateId },
    /// At the start of a block that has no predecessor, or several.
    Merged(Block),
}

/// A value that was at some address.
#[derive(Clone, Copy)]
struct Seen {
    value: Value,
    block: Block,
    state: StateId,
}

#[derive(Default)]
pub(super) struct Memory {
    states: Vec<State>,
    at_start: SideTable<Block, StateId>,
    at_end: SideTable<Block, StateId>,
    after: SideTable<Op, Option<StateId>>,
    current: StateId,
    seen: HashMap<Value, Vec<Seen>>,
    aliasing: Aliasing,
    /// For each state, the last search that has passed it.
    visited: Vec<u32>,
    searches: u32,
    pending: Vec<StateId>,
    /// Stores that change nothing. They stay until the end, as states name them.
    idle: Vec<Op>,
}

impl Memory {
    pub(super) fn new(ir: &Ir, flow: &Flow) -> Self {
        let mut memory = Self::default();
        for &block in &flow.order {
            let only = block.predecessors(ir).next().filter(|_| block.incoming_edges(ir).len() == 1);
            let mut state =
                only.map(|from| memory.at_end.get(from)).unwrap_or_else(|| memory.add(State::Merged(block)));
            memory.at_start.set(block, state);
            for op in block.ops(ir).filter(|&op| Opcode::of(ir, op) == Opcode::Store || Access::of(ir, op).writes()) {
                state = memory.add(State::Written { op, before: state });
                memory.after.set(op, Some(state));
            }
            memory.at_end.set(block, state);
        }
        memory.visited = vec![0; memory.states.len()];
        memory
    }

    fn add(&mut self, state: State) -> StateId {
        self.states.push(state);
        self.states.len() as StateId - 1
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.current = self.at_start.get(block);
    }

    /// Steps over `op`, and replaces it if it loads a known value.
    pub(super) fn visit(&mut self, ir: &mut Ir, flow: &Flow, block: Block, op: Op) {
        let after = self.after.get(op).unwrap_or(self.current);
        if let Some(location) = Access::plain(ir, op) {
            let is_load = Opcode::of(ir, op) == Opcode::Load;
            let value = if is_load { op.result_at(ir, 0) } else { op.operand(ir, 0) };
            let serves = |known: Value| match is_load {
                true => {
                    known.ty(ir) == value.ty(ir)
                        || plain_bits(ir, known.ty(ir)).is_some_and(|it| Some(it) == plain_bits(ir, value.ty(ir)))
                }
                false => known == value,
            };
            let all = self.seen.entry(location.pointer).or_default();
            while all.pop_if(|seen| !flow.dominates(seen.block, block)).is_some() {}
            let latest = all.last().copied().filter(|seen| serves(seen.value));
            let known = latest.filter(|seen| self.is_unchanged(ir, seen.state, location)).map(|seen| seen.value);
            let value = match known {
                Some(known) if is_load => {
                    let ty = value.ty(ir);
                    let same = reinterpret(&mut Builder::before(ir, op), known, ty);
                    ir.replace_op(op, &[same]);
                    known
                }
                Some(_) => {
                    self.idle.push(op);
                    value
                }
                None => value,
            };
            self.seen.entry(location.pointer).or_default().push(Seen { value, block, state: after });
        }
        self.current = after;
    }

    /// Whether no write between the state `since` and the current one may touch `location`.
    fn is_unchanged(&mut self, ir: &Ir, since: StateId, location: Location) -> bool {
        self.searches += 1;
        self.visited[since as usize] = self.searches;
        self.pending.clear();
        self.pending.push(self.current);
        for _ in 0..BUDGET {
            let Some(state) = self.pending.pop() else { return true };
            if std::mem::replace(&mut self.visited[state as usize], self.searches) == self.searches {
                continue;
            }
            match self.states[state as usize] {
                State::Written { op, .. } if self.aliasing.may_write(ir, op, Access::of(ir, op), location) => {
                    return false;
                }
                State::Written { before, .. } => self.pending.push(before),
                State::Merged(block) if !(1..BUDGET).contains(&block.incoming_edges(ir).len()) => return false,
                State::Merged(block) => self.pending.extend(block.predecessors(ir).map(|from| self.at_end.get(from))),
            }
        }
        false
    }

    pub(super) fn finish(self, ir: &mut Ir) {
        self.idle.into_iter().for_each(|op| ir.erase_op(op));
    }
}
