//! Functions, their blocks and their branches.
//!
//! A block's arguments become phis. A phi can only tell blocks apart, so where a branch goes to one such block twice,
//! the later edges pass through blocks of their own.

use std::ops::{Deref, DerefMut};

use terrace_ir::SideTable;
use terrace_ir::analysis::{Cfg, Graph};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::Writer;
use crate::attributes::{convention, function_attributes, linkage, unnamed_address};
use crate::text::{list, optional, quoted, when};

/// What lasts through the writing of one function.
pub(crate) struct Body<'w, 'a, 'c> {
    writer: &'w mut Writer<'a, 'c>,
    numbers: SideTable<Value, usize>,
    labels: SideTable<Block, String>,
}

impl<'a, 'c> Deref for Body<'_, 'a, 'c> {
    type Target = Writer<'a, 'c>;

    fn deref(&self) -> &Self::Target {
        self.writer
    }
}

impl DerefMut for Body<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.writer
    }
}

/// One way into a block.
#[derive(Clone)]
struct Edge {
    from: String,
    values: Values,
}

impl Writer<'_, '_> {
    pub(crate) fn function(&mut self, function: llvm::FuncOp) -> Result<String> {
        let (ir, op) = (self.ir, function.op());
        let (signature, region) = (function.signature(ir), function.body(ir));
        let mut parameters = Vec::new();
        for (position, ty) in signature.parameters(ir).into_iter().enumerate() {
            let name = optional(" %v", (!region.is_empty(ir)).then_some(position));
            parameters.push(self.ty(ty)? + &self.parameter_attributes(op, "arg_attrs", position)? + &name);
        }
        parameters.extend(signature.variadic(ir).then(|| "...".into()));
        let mut attachments = self.enter_subprogram(op, !region.is_empty(ir))?;
        attachments += &if region.is_empty(ir) { String::new() } else { self.function_attachments(function) };
        let header = [
            if region.is_empty(ir) { "\ndeclare" } else { "\ndefine" },
            when(region.is_empty(ir), &attachments),
            &linkage(function.linkage(ir), function.dso_local(ir), function.visibility(ir)),
            &convention(function.convention(ir)),
            &self.parameter_attributes(op, "res_attrs", 0)?,
            &format!(" {} {}", self.ty(signature.result(ir))?, self.name('@', function.sym_name(ir))?),
            &format!("({})", parameters.join(", ")),
            &unnamed_address(function.unnamed_address(ir)),
            &function_attributes(ir, op),
            &optional(" section ", function.section(ir).map(|name| quoted(name.bytes(ir)))),
            &optional(" ", self.comdat(function.comdat(ir))?),
            &optional(" align ", function.alignment(ir)),
            &optional(" gc ", function.garbage_collector(ir).map(|name| quoted(name.bytes(ir)))),
            &optional(" personality ptr ", function.personality(ir).map(|name| self.name('@', name)).transpose()?),
        ];
        if region.is_empty(ir) {
            return Ok(header.concat() + "\n");
        }
        let mut body = Body { writer: self, numbers: SideTable::default(), labels: SideTable::default() };
        Ok(format!("{}{attachments} {{\n{}}}\n", header.concat(), body.blocks(region)?))
    }
}

impl Body<'_, '_, '_> {
    fn blocks(&mut self, region: Region) -> Result<String> {
        let (ir, mut is_reached) = (self.ir, SideTable::<Block, bool>::default());
        Cfg::new(ir, region).post_order().into_iter().for_each(|block| is_reached.set(block, true));
        let blocks: Vec<Block> = region.blocks(ir).filter(|&block| is_reached.get(block)).collect();
        let instructions = |block: Block| block.ops(ir).filter(move |&op| is_instruction(ir, op));
        for (number, &block) in blocks.iter().enumerate() {
            // A block with a tag has a name that other functions and globals know.
            let tag = block.ops(ir).find_map(|op| op.cast::<llvm::BlockTagOp>(ir));
            self.labels.set(block, tag.map_or(format!("b{number}"), |tag| format!("tag{}", tag.tag(ir).id(ir))));
        }
        let defined =
            |&block: &Block| block.args(ir).iter().copied().chain(instructions(block).flat_map(|op| op.results(ir)));
        blocks.iter().flat_map(defined).enumerate().for_each(|(number, value)| self.numbers.set(value, number));

        let (mut edges, mut bodies) = (SideTable::<Block, Vec<Edge>>::default(), Vec::new());
        for &block in &blocks {
            let mut text = String::new();
            for op in instructions(block) {
                self.at = op;
                if llvm::debug::is_debug_intrinsic(ir, op) {
                    text += &self.record(op)?;
                    continue;
                }
                let result = op.results(ir).get(0).filter(|result| !result.ty(ir).is::<llvm::VoidType>(ir));
                let result = result.map(|result| format!("%v{} = ", self.numbers.get(result)));
                let branch = op.cast::<BranchOp>(ir);
                let line = if let Some(branch) = branch {
                    self.branch(branch, block, &mut edges)?
                } else {
                    self.instruction(op)? + &self.attachments(op)?
                };
                text += &format!("  {}{line}\n", result.unwrap_or_default());
            }
            bodies.push(text);
        }
        let mut text = String::new();
        for (label, (block, body)) in blocks.into_iter().zip(bodies).enumerate() {
            text += &format!("{}:\n", self.labels.get(block));
            let edges = std::mem::take(edges.get_mut(block));
            for (position, &arg) in block.args(ir).iter().enumerate().filter(|_| label > 0) {
                let incoming =
                    list(&edges, |edge| Ok(format!("[ {}, %{} ]", self.value(edge.values[position])?, edge.from)))?;
                text += &format!("  {} = phi {} {incoming}\n", self.value(arg)?, self.ty(arg.ty(ir))?);
            }
            text += &body;
        }
        Ok(text)
    }

    /// The instruction that ends `block`, and the blocks that its edges need.
    fn branch(&mut self, branch: BranchOp, block: Block, edges: &mut SideTable<Block, Vec<Edge>>) -> Result<String> {
        let (ir, own) = (self.ir, self.labels.get(block));
        let (mut labels, mut detours, mut is_taken) = (Vec::new(), String::new(), std::collections::HashSet::new());
        for (position, (&target, range)) in branch.successors(ir).iter().zip(branch.forwarded_ranges(ir)).enumerate() {
            let (mut from, mut to) = (own.clone(), self.labels.get(target));
            if !range.is_empty() && !is_taken.insert(target) {
                from = format!("{own}.{position}");
                detours += &format!("\n{from}:\n  br label %{to}");
                to.clone_from(&from);
            }
            labels.push(format!("label %{to}"));
            edges.get_mut(target).push(Edge { from, values: branch.operands(ir)[range].into() });
        }
        let text = if branch.is::<llvm::BrOp>(ir) {
            format!("br {}", labels[0])
        } else if let Some(branch) = branch.cast::<llvm::CondBrOp>(ir) {
            format!("br {}, {}", self.typed(branch.condition(ir))?, labels.join(", "))
        } else if let Some(call) = branch.cast::<llvm::InvokeOp>(ir) {
            format!("{} to {} unwind {}", self.invoke(call)?, labels[0], labels[1])
        } else if let Some(jump) = branch.cast::<llvm::IndirectBrOp>(ir) {
            let has_tag = |block: &Block| block.ops(ir).any(|op| op.is::<llvm::BlockTagOp>(ir));
            ensure!(ir, jump, jump.targets(ir).iter().all(has_tag), "goes to a block that has no `llvm.blocktag`");
            format!("indirectbr {}, [{}]", self.typed(jump.address(ir))?, labels.join(", "))
        } else if let Some(switch) = branch.cast::<llvm::SwitchOp>(ir) {
            let (value, mut cases, mut seen) = (switch.value(ir), String::new(), std::collections::HashSet::new());
            for (case, label) in switch.cases(ir).into_iter().zip(&labels[1..]) {
                if !seen.insert(case) {
                    return Err(self.error(format!("has the case `{}` twice", case.display(ir))));
                }
                cases += &format!("    {} {}, {label}\n", self.ty(value.ty(ir))?, self.constant(case, value.ty(ir))?);
            }
            format!("switch {}, {} [\n{cases}  ]", self.typed(value)?, labels[0])
        } else {
            return Err(self.unsupported());
        };
        Ok(text + &self.attachments(branch.op())? + &detours)
    }

    /// An operand without its type.
    pub(crate) fn value(&mut self, value: Value) -> Result<String> {
        let ir = self.ir;
        let Some(op) = value.defining_op(ir).filter(|&op| is_constant(ir, op)) else {
            return Ok(format!("%v{}", self.numbers.get(value)));
        };
        if let Some(address) = op.cast::<llvm::BlockAddressOp>(ir) {
            return self.block_address(address);
        }
        let attr = op.cast::<llvm::ConstantOp>(ir).map(|op| op.value(ir)).or_else(|| value.constant(ir));
        self.constant(attr.expect("a constant op folds"), value.ty(ir))
    }

    /// An operand after its type.
    pub(crate) fn typed(&mut self, value: Value) -> Result<String> {
        let ty = value.ty(self.ir);
        Ok(format!("{} {}", self.ty(ty)?, self.value(value)?))
    }
}

fn is_constant(ir: &Ir, op: Op) -> bool {
    op.has(ir, Trait::ConstantLike) && op.name(ir).starts_with("llvm.") || op.is::<llvm::BlockAddressOp>(ir)
}

fn is_instruction(ir: &Ir, op: Op) -> bool {
    !(is_constant(ir, op) || op.is::<llvm::BlockTagOp>(ir))
}
