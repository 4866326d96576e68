//! Removes what lowering made and nothing needs: parameters that always get one value, dead nodes, dead parameters
//! (the unused fields of a descriptor, say), and jumps to blocks with no other way in.

use terrace_ir::analysis::Graph;

use super::order::predecessors;
use super::{Block, End, Function, Op, Value};

/// Each round sees through one more level of nested loops. What is left after these costs only a register.
const FORWARDING_ROUNDS: usize = 16;

/// Prunes `function`, and returns the number of uses of each value.
pub(crate) fn prune(function: &mut Function) -> Vec<u32> {
    let blocks = function.reverse_post_order();
    let preds = predecessors(function, function.blocks.len(), &blocks);
    forward_params(function, &blocks, &preds);
    let uses = count_live_uses(function, &blocks, &preds);
    for &block in &blocks {
        let Function { nodes, blocks, .. } = function;
        blocks[block].body.retain(|value| uses[value.index()] > 0 || nodes[value.index()].op.has_effect());
        if block == 0 {
            continue;
        }
        let live: Vec<bool> = blocks[block].params.iter().map(|param| uses[param.index()] > 0).collect();
        blocks[block].params.retain(|param| uses[param.index()] > 0);
        for &pred in &preds[block] {
            if let End::Jump(_, args) = &mut blocks[pred].end {
                let mut live = live.iter();
                args.retain(|_| live.next() == Some(&true));
            }
        }
    }
    merge_blocks(function, &blocks, &preds);
    uses
}

fn passed(function: &Function, pred: Block, position: usize) -> Value {
    let End::Jump(_, args) = &function.blocks[pred].end else { unreachable!("only jumps pass arguments") };
    args[position]
}

/// Replaces each parameter that receives only one value, besides itself, by that value.
fn forward_params(function: &mut Function, blocks: &[Block], preds: &[Vec<Block>]) {
    let mut alias: Vec<Value> = (0..function.nodes.len() as u32).map(Value).collect();
    let resolve = |alias: &[Value], mut value: Value| {
        while alias[value.index()] != value {
            value = alias[value.index()];
        }
        value
    };
    for _ in 0..FORWARDING_ROUNDS {
        let mut changed = false;
        for &block in &blocks[1..] {
            for (position, &param) in function.blocks[block].params.iter().enumerate() {
                let incoming = preds[block].iter().map(|&pred| resolve(&alias, passed(function, pred, position)));
                let mut others = incoming.filter(|&value| value != param);
                if alias[param.index()] == param
                    && let Some(first) = others.next()
                    && others.all(|value| value == first)
                {
                    alias[param.index()] = first;
                    changed = true;
                }
            }
        }
        if !changed {
            break;
        }
    }
    let in_nodes = function.nodes.iter_mut().flat_map(|node| node.args.iter_mut());
    for arg in in_nodes.chain(function.blocks.iter_mut().flat_map(|block| block.end.args_mut())) {
        *arg = resolve(&alias, *arg);
    }
}

/// Counts the uses that effects, branches and returns depend on.
fn count_live_uses(function: &Function, blocks: &[Block], preds: &[Vec<Block>]) -> Vec<u32> {
    let mut positions = vec![None; function.nodes.len()];
    let mut pending = Vec::new();
    for &block in blocks {
        let data = &function.blocks[block];
        for (position, param) in data.params.iter().enumerate() {
            positions[param.index()] = Some(position);
        }
        for &value in data.body.iter().filter(|&&value| function[value].op.has_effect()) {
            pending.extend_from_slice(&function[value].args);
        }
        match &data.end {
            End::Branch(value, _) | End::Table { index: value, .. } => pending.push(*value),
            End::Return(values) | End::TailCall(values, _) => pending.extend(values),
            End::Jump(..) | End::Trap => {}
        }
    }
    let mut uses = vec![0; function.nodes.len()];
    while let Some(value) = pending.pop() {
        uses[value.index()] += 1;
        let node = &function[value];
        if uses[value.index()] > 1 || node.op.has_effect() {
            continue;
        }
        pending.extend_from_slice(&node.args);
        if let (Op::Param, Some(position)) = (node.op, positions[value.index()]) {
            pending.extend(preds[node.block as usize].iter().map(|&pred| passed(function, pred, position)));
        }
    }
    uses
}

fn merge_blocks(function: &mut Function, blocks: &[Block], preds: &[Vec<Block>]) {
    for &block in blocks {
        while let End::Jump(next, _) = function.blocks[block].end
            && preds[next].len() == 1
        {
            let merged = std::mem::take(&mut function.blocks[next]);
            for value in &merged.body {
                function.nodes[value.index()].block = block as u32;
            }
            let data = &mut function.blocks[block];
            data.body.extend(merged.body);
            (data.end, data.loc, data.weights) = (merged.end, merged.loc, merged.weights);
        }
    }
}
