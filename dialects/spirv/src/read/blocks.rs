//! Reading a function as far as its graph of blocks.

use foldhash::HashMap;
use rspirv::grammar::{OperandKind, reflect};
use smallvec::SmallVec;
use terrace_ir::analysis::Graph;
use terrace_ir::prelude::*;

use super::structure::Structurer;
use super::{Def, Raw, Reader};
use crate::enums::{DECORATION, FUNCTION_CONTROL};
use crate::instructions::grammar_of;
use crate::spec::Op as Opcode;
use crate::{FuncOp, IdOp, decorations};

/// A block of the binary. Blocks refer to each other by position.
pub(super) struct Node<'a, 'w> {
    pub(super) label: u32,
    pub(super) phis: &'a [Raw<'w>],
    pub(super) body: &'a [Raw<'w>],
    pub(super) merge: Option<Merge<'w>>,
    pub(super) terminator: &'a Raw<'w>,
    pub(super) successors: SmallVec<[usize; 2]>,
    /// What the phis are given, sorted: the label of a predecessor, the position of a phi, and the id of the value.
    incoming: Vec<[u32; 3]>,
}

impl Node<'_, '_> {
    /// The id that the block `label` gives the phi at `position`.
    pub(super) fn incoming(&self, label: u32, position: usize) -> Option<u32> {
        let key = [label, position as u32];
        let found = self.incoming.get(self.incoming.partition_point(|entry| entry[..2] < key[..]))?;
        (found[..2] == key).then_some(found[2])
    }
}

/// An `OpSelectionMerge` or `OpLoopMerge`.
#[derive(Clone, Copy)]
pub(super) struct Merge<'w> {
    /// What is left starts with the control.
    pub(super) raw: Raw<'w>,
    pub(super) block: usize,
    /// Only a loop has one.
    pub(super) continue_target: Option<usize>,
}

pub(super) struct Blocks<'a, 'w>(pub(super) Vec<Node<'a, 'w>>);

impl Graph for Blocks<'_, '_> {
    type Node = usize;

    fn entries(&self) -> impl Iterator<Item = usize> {
        std::iter::once(0)
    }

    /// Backwards, so that the first successor comes first in reverse post-order.
    fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.0[node].successors.iter().rev().copied()
    }
}

impl<'w> Reader<'w, '_> {
    /// Reads the instructions from an `OpFunction` up to its `OpFunctionEnd`.
    pub(super) fn function(&mut self, all: &[Raw<'w>]) -> Result<()> {
        let (ctx, mut head) = (&self.ir.ctx(), all[0]);
        let (result, id) = (self.ty(&mut head)?, head.word()?);
        let (control, ty) = (head.case(&FUNCTION_CONTROL)?, self.ty(&mut head)?);
        let count = all[1..].iter().take_while(|raw| raw.opcode == Opcode::FunctionParameter).count();
        let (mut inputs, mut ids, mut dictionaries) = (Vec::new(), Vec::new(), Vec::new());
        for mut parameter in all[1..=count].iter().copied() {
            inputs.push(self.ty(&mut parameter)?);
            ids.push(parameter.word()?);
            dictionaries.push(self.parameter_attrs(ids[ids.len() - 1])?);
        }
        if ty != Type::function(ctx, &inputs, Some(result).filter(|&it| it != Type::NONE).as_slice()) {
            return Err(head.error("has parameters or a result that do not match its type"));
        }

        let (mut state, name) = (OpState::new(FuncOp::DEF, head.loc), self.symbol(id, "spirv_fn_"));
        state.set(ctx, FuncOp::FUNCTION_TYPE, ty);
        state.set(ctx, FuncOp::FUNCTION_CONTROL, control);
        if dictionaries.iter().any(|&it| it != Attr::EMPTY_DICTIONARY) {
            state.set(ctx, FuncOp::ARG_ATTRS, &dictionaries);
        }
        let body = self.ir.new_isolated_region();
        state.regions.push(body);
        let function = self.create_symbol(state, id, name)?;
        if !self.entries.contains(&id) && function.attr(&self.ir, "linkage_attributes").is_none() {
            self.ir.set_attr(function, "sym_visibility", Some(Attr::string(ctx, "private")));
        }
        if count + 1 < all.len() {
            let blocks = self.blocks(&all[1..], count)?;
            let entry = self.ir.new_block(body, &inputs, head.loc);
            Structurer::run(self, &blocks, function, entry, &ids)?;
        }
        Ok(())
    }

    fn parameter_attrs(&mut self, id: u32) -> Result<Attr> {
        let (ctx, mut attrs) = (&self.ir.ctx(), self.decoration_attrs(id, IdOp::DEF)?);
        // MLIR has room for one decoration without parameters.
        let mut has_room = true;
        for (name, value) in &mut attrs {
            let flag = decorations::of_attribute(name.as_str(ctx)).filter(|_| *value == Attr::UNIT);
            match flag.filter(|_| std::mem::take(&mut has_room)) {
                Some(flag) => (*name, *value) = (Name::new(ctx, "spirv.decoration"), DECORATION.attr(ctx, flag)),
                None => *name = Name::new(ctx, &format!("spirv.{}", name.as_str(ctx))),
            }
        }
        Ok(Attr::dictionary(ctx, &attrs))
    }

    /// Cuts what follows the `parameters` in `all` into blocks.
    fn blocks<'a>(&self, all: &'a [Raw<'w>], parameters: usize) -> Result<Blocks<'a, 'w>> {
        let pieces: Vec<&[Raw]> = all[parameters..].chunk_by(|_, next| next.opcode != Opcode::Label).collect();
        let mut positions = HashMap::with_capacity_and_hasher(pieces.len(), Default::default());
        for (position, piece) in pieces.iter().enumerate() {
            let mut label = piece[0];
            if label.opcode != Opcode::Label || positions.insert(label.word()?, position).is_some() {
                return Err(label.error("does not start a new block"));
            }
        }
        let has_switch = pieces.iter().any(|piece| piece[piece.len() - 1].opcode == Opcode::Switch);
        let types = if has_switch { result_types(all) } else { HashMap::default() };
        let mut nodes = Vec::with_capacity(pieces.len());
        for piece in pieces {
            nodes.push(self.node(piece, &positions, &types)?);
        }
        Ok(Blocks(nodes))
    }

    fn node<'a>(
        &self,
        piece: &'a [Raw<'w>],
        positions: &HashMap<u32, usize>,
        types: &HashMap<u32, u32>,
    ) -> Result<Node<'a, 'w>> {
        let target = |raw: &mut Raw| {
            let label = raw.word()?;
            let position = positions.get(&label).copied().filter(|&position| position != 0);
            position.ok_or_else(|| raw.error(format!("names %{label}, which is no block that it can go to")))
        };
        let Some((terminator, mut body)) =
            piece[1..].split_last().filter(|it| reflect::is_block_terminator(it.0.opcode))
        else {
            return Err(piece[piece.len() - 1].error("ends a block, but is no terminator"));
        };
        let (mut raw, mut successors) = (*terminator, SmallVec::new());
        match raw.opcode {
            Opcode::Branch => successors.push(target(&mut raw)?),
            Opcode::BranchConditional => {
                raw.word()?;
                successors.extend([target(&mut raw)?, target(&mut raw)?]);
            }
            Opcode::Switch => {
                let selector = raw.word()?;
                let width = self.selector_width(&raw, selector, types)?;
                successors.push(target(&mut raw)?);
                while !raw.words.is_empty() {
                    raw.take(width.div_ceil(32) as usize)?;
                    successors.push(target(&mut raw)?);
                }
            }
            _ => {}
        }

        let mut merge = None;
        if let Some((&(mut raw), rest)) = body.split_last()
            && matches!(raw.opcode, Opcode::SelectionMerge | Opcode::LoopMerge)
        {
            let block = target(&mut raw)?;
            let continue_target = (raw.opcode == Opcode::LoopMerge).then(|| target(&mut raw)).transpose()?;
            (merge, body) = (Some(Merge { raw, block, continue_target }), rest);
        }
        let (phis, body) = body.split_at(body.iter().take_while(|raw| raw.opcode == Opcode::Phi).count());
        let mut incoming = Vec::new();
        for (mut phi, position) in phis.iter().copied().zip(0..) {
            phi.take(2)?;
            while !phi.words.is_empty() {
                let (value, label) = (phi.word()?, phi.word()?);
                incoming.push([label, position, value]);
            }
        }
        incoming.sort_by_key(|&[label, position, _]| (label, position));
        Ok(Node { label: piece[0].words[0], phis, body, merge, terminator, successors, incoming })
    }

    fn selector_width(&self, raw: &Raw, selector: u32, types: &HashMap<u32, u32>) -> Result<u32> {
        let ty = match (types.get(&selector), self.defs.get(selector)) {
            (Some(&ty), _) => Some(self.type_of(raw, ty)?),
            (_, Some(Def::Constant(_, ty) | Def::Named(_, ty))) => Some(ty),
            _ => None,
        };
        let width = ty.and_then(|ty| ty.int_width(&self.ir)).filter(|width| (2..=64).contains(width));
        width.ok_or_else(|| raw.error("must have a selector that is an integer of up to 64 bits"))
    }
}

/// The id of the type of each result.
fn result_types(all: &[Raw]) -> HashMap<u32, u32> {
    let has_type = |raw: &&Raw| {
        let first = grammar_of(raw.opcode as u32).and_then(|entry| entry.operands.first());
        raw.words.len() >= 2 && first.is_some_and(|first| first.kind == OperandKind::IdResultType)
    };
    all.iter().filter(has_type).map(|raw| (raw.words[1], raw.words[0])).collect()
}
