//! Writing a function: regions become blocks with merge instructions, and block arguments become phis.
//!
//! The first block of a construct goes on in the block that holds its op, and what follows the op goes on in its merge
//! block. So one block of the IR may become several, and each branch notes the label that it really leaves from.

use foldhash::{HashMap, HashSet};
use smallvec::smallvec;
use terrace_ir::SideTable;
use terrace_ir::analysis::Graph;
use terrace_ir::prelude::*;

use super::constants::{is_global_value, scalar_words};
use super::{Section, Words, Writer, Written};
use crate::spec::Op as Opcode;
use crate::*;

/// A block of the binary.
struct Piece {
    label: u32,
    /// The type and id of each phi, and which argument it is.
    phis: Vec<(u32, u32, usize)>,
    /// Where its instructions start in the code.
    start: usize,
}

struct Body<'w, 'a, 'c> {
    writer: &'w mut Writer<'a, 'c>,
    ir: &'a Ir<'c>,
    entry: Block,
    variables: Vec<u32>,
    code: Vec<u32>,
    pieces: Vec<Piece>,
    labels: SideTable<Block, Option<u32>>,
    /// For each label of a block with arguments, the labels that branch to it and what each passes.
    incoming: HashMap<u32, Vec<(u32, Values)>>,
    written: SideTable<Block, bool>,
    phis: HashSet<u32>,
    /// The operands of an `OpLoopMerge` that the current block must have before its branch.
    loop_merge: Option<Words>,
    /// The location that the last `OpLine` of the current block has set.
    line: Loc,
}

/// The blocks that can be reached from `from` without passing one of `stops`.
struct Reach<'a> {
    ir: &'a Ir<'a>,
    from: Block,
    stops: [Option<Block>; 3],
}

impl Graph for Reach<'_> {
    type Node = Block;

    fn entries(&self) -> impl Iterator<Item = Block> {
        std::iter::once(self.from)
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        block.successors(self.ir).iter().rev().copied().filter(|&next| !self.stops.contains(&Some(next)))
    }
}

impl Writer<'_, '_> {
    pub(super) fn function(&mut self, function: FuncOp) -> Result<()> {
        let ir = self.ir;
        let ((inputs, results), entry) = (function.signature(ir), function.body(ir).entry(ir));
        let (id, result) = (self.symbol(function.sym_name(ir))?, self.ty(*results.first().unwrap_or(&Type::NONE))?);
        let (ty, section) =
            (self.ty(function.function_type(ir))?, entry.map_or(Section::Declarations, |_| Section::Definitions));
        self.emit(section, Opcode::Function, &[result, id, function.function_control(ir), ty])?;
        self.annotate(*function, id)?;
        self.ids.values = SideTable::default();
        for (position, &input) in inputs.iter().enumerate() {
            let (ty, id) = (self.ty(input)?, self.new_id());
            self.emit(section, Opcode::FunctionParameter, &[ty, id])?;
            if let Some(entry) = entry {
                self.ids.values.set(entry.arg(ir, position), Written::Id(id));
            }
            function
                .arg_attrs(ir)
                .and_then(|all| all.get(position))
                .map_or(Ok(()), |&it| self.annotate_with(it, id))?;
        }
        if let Some(entry) = entry {
            let (variables, code, pieces, labels, incoming, written, phis, loop_merge) = Default::default();
            let (writer, line) = (&mut *self, Loc::UNKNOWN);
            let mut body =
                Body { writer, ir, entry, variables, code, pieces, labels, incoming, written, phis, loop_merge, line };
            let label = body.writer.new_id();
            body.open(label);
            body.blocks(entry, [None; 3])?;
            body.finish()?;
        }
        self.emit(section, Opcode::FunctionEnd, &[])
    }
}

impl Body<'_, '_, '_> {
    fn emit(&mut self, opcode: Opcode, operands: &[u32]) -> Result<()> {
        self.writer.emit_to(&mut self.code, opcode, operands)
    }

    fn label(&mut self, block: Block) -> u32 {
        *self.labels.get_mut(block).get_or_insert_with(|| self.writer.new_id())
    }

    fn open(&mut self, label: u32) {
        self.pieces.push(Piece { label, phis: Vec::new(), start: self.code.len() });
        self.line = Loc::UNKNOWN;
    }

    /// Starts the label of `block`, and gives ids to its arguments. One that is always the same value needs no phi.
    fn start(&mut self, block: Block) -> Result<()> {
        let (ir, label) = (self.ir, self.label(block));
        self.open(label);
        let args = block.args(ir);
        let knows_all = args.is_empty() || block.predecessors(ir).all(|from| self.written.get(from));
        for (position, &arg) in args.iter().enumerate() {
            let mut passed = self.incoming.get(&label).into_iter().flatten().map(|edge| edge.1[position]);
            let id = match passed.next() {
                None if knows_all => self.writer.constant(*UndefinedAttr::new(ir), arg.ty(ir))?,
                Some(first) if knows_all && passed.all(|other| is_same(ir, other, first)) => {
                    self.writer.ids.values.set(arg, Written::Alias(first));
                    continue;
                }
                _ => {
                    let (ty, id) = (self.writer.ty(arg.ty(ir))?, self.writer.new_id());
                    self.pieces.last_mut().expect("a block is open").phis.push((ty, id, position));
                    self.phis.insert(id);
                    id
                }
            };
            self.writer.ids.values.set(arg, Written::Id(id));
        }
        Ok(())
    }

    /// Writes the ops of `first`, whose label is open, and then the blocks that it leads to short of `stops`.
    fn blocks(&mut self, first: Block, stops: [Option<Block>; 3]) -> Result<()> {
        let order = Reach { ir: self.ir, from: first, stops }.post_order();
        for block in order.into_iter().rev() {
            if block != first {
                // A block that only leaves its construct has no label if each branch to it has gone straight there.
                if self.labels.get(block).is_none() {
                    continue;
                }
                self.start(block)?;
            }
            block.ops(self.ir).try_for_each(|op| self.op(op))?;
            self.written.set(block, true);
        }
        Ok(())
    }

    fn op(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        if is_global_value(ir, op) {
            return Ok(());
        }
        self.writer.op = op;
        if let Some(instruction) = op.cast::<InstructionOp>(ir) {
            self.instruction(instruction)
        } else if op.is::<SelectionOp>(ir) || op.is::<LoopOp>(ir) {
            self.construct(op)
        } else if let Some(call) = op.cast::<FunctionCallOp>(ir) {
            let mut words = Words::new();
            self.writer.result(op, true, &mut words)?;
            words.push(self.writer.symbol(call.callee(ir))?);
            words.extend(self.ids(op.operands(ir))?);
            self.locate(op)?;
            self.emit(Opcode::FunctionCall, &words)
        } else if op.is::<ReturnOp>(ir) || op.is::<ReturnValueOp>(ir) {
            let words = self.ids(op.operands(ir))?;
            self.leave_header()?;
            self.locate(op)?;
            self.emit(if words.is_empty() { Opcode::Return } else { Opcode::ReturnValue }, &words)
        } else if let Some(operation) = op.cast::<SpecConstantOperationOp>(ir) {
            self.writer.spec_constant_operation(operation)
        } else if op.is::<DecorateOp>(ir) {
            let id = self.writer.value(op.operand(ir, 0))?;
            if self.phis.remove(&id) { self.writer.annotate(op, id) } else { Ok(()) }
        } else {
            self.branch(op)
        }
    }

    fn ids(&mut self, values: &[Value]) -> Result<Words> {
        values.iter().map(|&value| self.writer.value(value)).collect()
    }

    /// What `values` are aliases of. No constant is written yet, so a needless phi does not change the order of ids.
    fn originals(&self, values: &[Value]) -> Values {
        let mut originals = Values::new();
        values.iter().for_each(|&value| originals.push(self.writer.ids.original(value)));
        originals
    }

    #[inline]
    fn locate(&mut self, op: Op) -> Result<()> {
        if self.writer.options.lines { self.set_line(op.loc(self.ir)) } else { Ok(()) }
    }

    fn set_line(&mut self, loc: Loc) -> Result<()> {
        if std::mem::replace(&mut self.line, loc) == loc {
            return Ok(());
        }
        let Some((file, line, column)) = loc.place(self.ir) else { return self.emit(Opcode::NoLine, &[]) };
        let file = self.writer.string_id(Opcode::String, file)?;
        self.emit(Opcode::Line, &[file, line, column])
    }

    fn instruction(&mut self, op: InstructionOp) -> Result<()> {
        let ir = self.ir;
        let mut words = Words::new();
        let opcode = self.writer.instruction(op, &mut words)?;
        if !matches!(opcode, Opcode::Variable | Opcode::UntypedVariableKHR) {
            if op.has(ir, Trait::Terminator) {
                self.leave_header()?;
            }
            self.locate(*op)?;
            return self.emit(opcode, &words);
        }
        // All variables go to the first block. An initializer can only go along if it runs once, and is known there.
        let initializer = op.operands(ir).get(usize::from(opcode != Opcode::Variable));
        let is_global = |value: &Value| value.defining_op(ir).is_some_and(|op| is_global_value(ir, op));
        if initializer.is_some_and(|value| op.parent_block(ir) != Some(self.entry) || !is_global(value)) {
            let value = words.pop().expect("the initializer comes last");
            self.emit(Opcode::Store, &[words[1], value])?;
        }
        self.writer.emit_to(&mut self.variables, opcode, &words)
    }

    /// Ends the current block if it is the header of a loop, so that what comes next is in the body.
    fn leave_header(&mut self) -> Result<()> {
        let Some(words) = self.loop_merge.take() else { return Ok(()) };
        let next = self.writer.new_id();
        self.emit(Opcode::LoopMerge, &words)?;
        self.emit(Opcode::Branch, &[next])?;
        self.open(next);
        Ok(())
    }

    fn construct(&mut self, op: Op) -> Result<()> {
        let (ir, region) = (self.ir, op.region_at(self.ir, 0));
        let Some((entry, merge)) = region.entry(ir).zip(region.last_block(ir)) else { return Ok(()) };
        self.leave_header()?;
        match op.cast::<LoopOp>(ir).and_then(|it| Some((it, it.header(ir)?, it.continue_target(ir)?))) {
            Some((it, header, target)) => {
                if !(it.direct_entry(ir) && self.enter_directly(it, entry, header).is_some()) {
                    self.blocks(entry, [Some(header), None, None])?;
                }
                self.start(header)?;
                let mut words: Words = smallvec![self.label(merge), self.label(target), it.loop_control(ir)];
                words.extend(it.control_parameters(ir).into_iter().flatten().map(|word| word as u32));
                self.loop_merge = Some(words);
                let stops = [Some(header), Some(target), Some(merge)];
                self.blocks(header, stops)?;
                if target != header {
                    self.start(target)?;
                    self.blocks(target, stops)?;
                }
            }
            None => self.blocks(entry, [Some(merge), None, None])?,
        }
        // No block that is left can branch to the merge block.
        merge.predecessors(ir).for_each(|from| self.written.set(from, true));
        self.start(merge)?;
        let yielded = self.originals(merge.first_op(ir).map_or(&[], |merge| merge.operands(ir)));
        for (result, &original) in op.results(ir).iter().zip(&yielded) {
            self.writer.ids.values.set(result, Written::Alias(original));
        }
        Ok(())
    }

    /// Makes the current block the header of `op`, if it holds nothing but phis that only the loop's entry uses.
    fn enter_directly(&mut self, op: LoopOp, entry: Block, header: Block) -> Option<()> {
        let (ir, ids, home) = (self.ir, &self.writer.ids, op.parent_block(self.ir)?);
        let is_settled = home.predecessors(ir).all(|from| self.written.get(from));
        let piece = self.pieces.last().filter(|it| is_settled && it.start == self.code.len() && !it.phis.is_empty())?;
        let passed = entry.first_op(ir)?.cast::<JumpOp>(ir)?.operands(ir);
        let originals = self.originals(passed);
        let argument =
            |&value: &Value| piece.phis.iter().find(|phi| ids.values.get(value) == Written::Id(phi.1)).map(|phi| phi.2);
        let arguments: Vec<Option<usize>> = originals.iter().map(argument).collect();
        let is_only_use = |at: usize| passed[at].single_use(ir).and(originals[at].single_use(ir)).is_some();
        let moved = (0..passed.len()).filter(|&at| arguments[at].is_some() && is_only_use(at)).count();
        if moved != piece.phis.len() {
            return None;
        }
        let label = self.pieces.pop()?.label;
        self.labels.set(header, Some(label));
        for (_, values) in self.incoming.entry(label).or_default() {
            *values = arguments.iter().zip(&originals).map(|(at, &other)| at.map_or(other, |at| values[at])).collect();
        }
        Some(())
    }

    /// Writes `op`, which passes all its operands to `target`.
    fn jump(&mut self, op: Op, target: Block) -> Result<()> {
        let (label, from) = (self.label(target), self.pieces.last().expect("a block is open").label);
        if let passed @ [_, ..] = op.operands(self.ir) {
            let passed = self.originals(passed);
            self.incoming.entry(label).or_default().push((from, passed));
        }
        self.locate(op)?;
        if let Some(words) = self.loop_merge.take() {
            self.emit(Opcode::LoopMerge, &words)?;
        }
        self.emit(Opcode::Branch, &[label])
    }

    fn branch(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        if let Some(jump) = op.cast::<JumpOp>(ir) {
            return self.jump(op, jump.target(ir));
        }
        let Some(choice) = op.cast::<BranchOp>(ir).filter(|_| op.belongs_to(ir, &DIALECT)) else {
            let target = exit_destination(ir, op).ok_or_else(|| self.writer.error("is no instruction of SPIR-V"))?;
            return self.jump(op, target);
        };
        let in_header = op.parent_block(ir).is_some_and(|block| block.is_entry(ir));
        let selection = op.parent(ir).and_then(|parent| parent.cast::<SelectionOp>(ir)).filter(|_| in_header);
        if op.is::<SwitchOp>(ir) {
            self.leave_header()?;
        }

        // A phi has one value per block, so a second edge that passes other values needs a block of its own.
        let from = self.pieces.last().expect("a block is open").label;
        let (mut targets, mut detours) = (Words::new(), Vec::new());
        for (&(mut block), range) in op.successors(ir).iter().zip(choice.forwarded_ranges(ir)) {
            let mut passed = &op.operands(ir)[range];
            if let Some(exit) = block.first_op(ir).filter(|_| selection.is_none() && passed.is_empty())
                && let Some(destination) = exit_destination(ir, exit)
            {
                (block, passed) = (destination, exit.operands(ir));
            }
            if passed.is_empty() {
                targets.push(self.label(block));
                continue;
            }
            let (label, passed) = (self.label(block), self.originals(passed));
            let known = self.incoming.entry(label).or_default();
            match known.last().filter(|last| last.0 == from) {
                Some(last) if !last.1.iter().zip(&passed).all(|(&a, &b)| is_same(ir, a, b)) => {
                    targets.push(self.writer.new_id());
                    detours.push((targets[targets.len() - 1], label, passed));
                    continue;
                }
                Some(_) => {}
                None => known.push((from, passed)),
            }
            targets.push(label);
        }

        let (opcode, words) = self.branch_words(op, &targets)?;
        self.locate(op)?;
        if let Some(selection) = selection {
            let merge = self.label(selection.body(ir).last_block(ir).expect("it has a header"));
            self.emit(Opcode::SelectionMerge, &[merge, selection.selection_control(ir)])?;
        } else if let Some(words) = self.loop_merge.take() {
            self.emit(Opcode::LoopMerge, &words)?;
        }
        self.emit(opcode, &words)?;
        for (detour, label, passed) in detours {
            self.open(detour);
            self.emit(Opcode::Branch, &[label])?;
            self.incoming.entry(label).or_default().push((detour, passed));
        }
        Ok(())
    }

    fn branch_words(&mut self, op: Op, targets: &[u32]) -> Result<(Opcode, Words)> {
        let ir = self.ir;
        if let Some(switch) = op.cast::<SwitchOp>(ir) {
            let selector = switch.selector(ir);
            let mut words: Words = smallvec![self.writer.value(selector)?, targets[0]];
            for (case, &target) in switch.cases(ir).into_iter().zip(&targets[1..]) {
                words.extend(scalar_words(ir, case, selector.ty(ir)).into_iter().chain([target]));
            }
            Ok((Opcode::Switch, words))
        } else {
            let branch = op.cast::<BranchConditionalOp>(ir).expect("no other op of the dialect chooses a block");
            let mut words: Words = smallvec![self.writer.value(branch.condition(ir))?, targets[0], targets[1]];
            words.extend(branch.branch_weights(ir).into_iter().flatten().map(|weight| weight as u32));
            Ok((Opcode::BranchConditional, words))
        }
    }

    /// Joins the labels, phis, variables and code.
    fn finish(self) -> Result<()> {
        let Self { writer, mut variables, code, pieces, incoming, .. } = self;
        for (position, piece) in pieces.iter().enumerate() {
            writer.emit(Section::Definitions, Opcode::Label, &[piece.label])?;
            for &(ty, id, argument) in &piece.phis {
                let mut words: Words = smallvec![ty, id];
                for (from, passed) in incoming.get(&piece.label).into_iter().flatten() {
                    words.extend([writer.value(passed[argument])?, *from]);
                }
                writer.emit(Section::Definitions, Opcode::Phi, &words)?;
            }
            let end = pieces.get(position + 1).map_or(code.len(), |next| next.start);
            let out = &mut writer.sections[Section::Definitions as usize];
            out.append(&mut variables);
            out.extend_from_slice(&code[piece.start..end]);
        }
        Ok(())
    }
}

/// Whether two values of one type get the same id.
fn is_same(ir: &Ir, a: Value, b: Value) -> bool {
    a == b
        || a.defining_op(ir)
            .zip(b.defining_op(ir))
            .is_some_and(|(a, b)| is_global_value(ir, a) && a.is_equivalent(ir, b))
}
