//! Block placement: drops empty blocks, rotates and aligns loops, and makes each jump as short as it can be.

use std::ops::Range;

use super::Flags;
use super::emit::Assembled;
use super::encode::{Reference, pad_with_nops};
use crate::ssa::Loop;

/// Where control goes after a block's bytes.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    None,
    Jump(usize),
    Branch(Flags, [usize; 2]),
}

/// A block, as ranges of the function's bytes and references.
pub(super) struct Encoded {
    pub(super) bytes: Range<usize>,
    pub(super) references: Range<usize>,
    pub(super) exit: Exit,
}

struct Jump {
    condition: Option<Flags>,
    target: usize,
    long: bool,
    /// The offset just after the jump.
    end: usize,
}

impl Jump {
    fn len(&self) -> usize {
        if self.long { 5 + usize::from(self.condition.is_some()) } else { 2 }
    }

    fn encode(&self, distance: isize, code: &mut Vec<u8>) {
        match (self.condition, self.long) {
            (None, false) => code.push(0xeb),
            (None, true) => code.push(0xe9),
            (Some(Flags(number)), false) => code.push(0x70 + number),
            (Some(Flags(number)), true) => code.extend([0x0f, 0x80 + number]),
        }
        code.extend_from_slice(&(distance as i32).to_le_bytes()[..if self.long { 4 } else { 1 }]);
    }
}

struct Placed {
    block: usize,
    aligned: bool,
    jumps: Vec<Jump>,
}

/// Joins the blocks into a function.
pub(super) fn place(mut blocks: Vec<Encoded>, loops: &[Loop], bytes: &[u8], references: &[Reference]) -> Assembled {
    let kept = bypass_empty_blocks(&mut blocks);
    let mut placed = arrange(&blocks, loops, &kept);
    for position in 0..placed.len() {
        let next = placed.get(position + 1).map(|next| next.block);
        placed[position].jumps = jumps(blocks[placed[position].block].exit, next);
    }
    let starts = choose_jump_sizes(&blocks, &mut placed);

    let mut code = Assembled { bytes: Vec::with_capacity(bytes.len() + 4 * placed.len()), references: Vec::new() };
    for Placed { block, jumps, .. } in placed {
        let (start, encoded) = (starts[block], &blocks[block]);
        let padding = start - code.bytes.len();
        pad_with_nops(&mut code.bytes, padding);
        code.bytes.extend_from_slice(&bytes[encoded.bytes.clone()]);
        let moved =
            |reference: &Reference| Reference { offset: reference.offset - encoded.bytes.start + start, ..*reference };
        code.references.extend(references[encoded.references.clone()].iter().map(moved));
        for jump in jumps {
            jump.encode(starts[jump.target] as isize - jump.end as isize, &mut code.bytes);
        }
    }
    code
}

/// Sends every exit past the blocks that only jump, and says which blocks are still needed.
fn bypass_empty_blocks(blocks: &mut [Encoded]) -> Vec<bool> {
    let mut forward: Vec<usize> = (0..blocks.len()).collect();
    let resolve = |forward: &[usize], mut block: usize| {
        while forward[block] != block {
            block = forward[block];
        }
        block
    };
    for (number, block) in blocks.iter().enumerate().rev() {
        // The last block of an empty endless loop resolves to itself, and so stays.
        if let (true, Exit::Jump(target)) = (block.bytes.is_empty(), block.exit) {
            forward[number] = resolve(&forward, target);
        }
    }
    for block in blocks.iter_mut() {
        match &mut block.exit {
            Exit::None => {}
            Exit::Jump(target) => *target = resolve(&forward, *target),
            Exit::Branch(_, targets) => *targets = targets.map(|target| resolve(&forward, target)),
        }
    }
    forward.iter().enumerate().map(|(block, &target)| block == target).collect()
}

/// Orders the kept blocks. A loop that tests at the top and jumps back from the bottom gets its header moved to the
/// bottom, so that an iteration takes one branch instead of two.
fn arrange(blocks: &[Encoded], loops: &[Loop], kept: &[bool]) -> Vec<Placed> {
    let mut placed = Vec::with_capacity(blocks.len());
    let mut loops = loops.iter().peekable();
    let mut moved_headers: Vec<&Loop> = Vec::new();
    let mut align_next = false;
    for block in 0..blocks.len() {
        let heads = loops.next_if(|next| next.blocks.start == block);
        align_next |= heads.is_some_and(|heads| heads.innermost);
        if let Some(rotated) = heads.filter(|heads| should_rotate(blocks, heads, kept)) {
            moved_headers.push(rotated);
        } else if kept[block] {
            placed.push(Placed { block, aligned: std::mem::take(&mut align_next), jumps: Vec::new() });
        }
        while let Some(closed) = moved_headers.pop_if(|open| open.blocks.end == block + 1) {
            placed.push(Placed { block: closed.blocks.start, aligned: false, jumps: Vec::new() });
        }
    }
    placed
}

fn should_rotate(blocks: &[Encoded], candidate: &Loop, kept: &[bool]) -> bool {
    let header = candidate.blocks.start;
    let Exit::Branch(_, targets) = blocks[header].exit else { return false };
    let Some(last) = candidate.blocks.clone().skip(1).rfind(|&block| kept[block]) else { return false };
    let leaves = |target: &usize| !candidate.blocks.contains(target);
    let tests_at_bottom = matches!(blocks[last].exit, Exit::Branch(_, targets) if targets.iter().any(leaves));
    targets.iter().any(leaves) && !tests_at_bottom
}

fn jumps(exit: Exit, next: Option<usize>) -> Vec<Jump> {
    let wanted = match exit {
        Exit::None => [None, None],
        Exit::Jump(target) => [None, Some((None, target))],
        Exit::Branch(flags, [yes, no]) if Some(yes) == next => [Some((Some(!flags), no)), None],
        Exit::Branch(flags, [yes, no]) => [Some((Some(flags), yes)), Some((None, no))],
    };
    let needed = wanted.into_iter().flatten().filter(|&(_, target)| Some(target) != next);
    needed.map(|(condition, target)| Jump { condition, target, long: false, end: 0 }).collect()
}

/// Lengthens jumps until all of them reach, and returns the offset of each block.
fn choose_jump_sizes(blocks: &[Encoded], placed: &mut [Placed]) -> Vec<usize> {
    let mut starts = vec![0; blocks.len()];
    loop {
        let mut offset = 0usize;
        for Placed { block, aligned, jumps } in placed.iter_mut() {
            starts[*block] = if *aligned { offset.next_multiple_of(Assembled::ALIGN) } else { offset };
            offset = starts[*block] + blocks[*block].bytes.len();
            for jump in jumps {
                offset += jump.len();
                jump.end = offset;
            }
        }
        let mut grew = false;
        for jump in placed.iter_mut().flat_map(|placed| &mut placed.jumps).filter(|jump| !jump.long) {
            jump.long = i8::try_from(starts[jump.target] as isize - jump.end as isize).is_err();
            grew |= jump.long;
        }
        if !grew {
            return starts;
        }
    }
}
