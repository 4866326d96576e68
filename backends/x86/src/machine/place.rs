//! Joins blocks into a function: drops the empty ones, pads for alignment, and makes each jump as short as it can be.

use std::ops::Range;

use terrace_ir::Loc;

use super::Flags;
use super::arrange::{Alignment, Slot, arrange};
use super::emit::Assembled;
use super::encode::{Buffer, Reference, pad_with_nops};

/// How control leaves a block after its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Return,
    Trap,
    Jump,
    /// To the first successor if the condition holds, else to the second.
    Branch(Flags),
    /// Through this one of the function's tables. The jump is among the block's bytes.
    Table(u32),
}

/// A block, as ranges of the function's bytes, references and lines.
pub(super) struct Encoded {
    pub(super) bytes: Range<usize>,
    pub(super) references: Range<usize>,
    pub(super) lines: Range<usize>,
    pub(super) exit: Exit,
    pub(super) successors: Vec<usize>,
    /// How often each successor is taken, if that is known.
    pub(super) weights: Vec<u32>,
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

/// Joins the blocks, whose contents are in `buffer`. Each of `tables` lists positions among a block's successors.
pub(super) fn place(mut blocks: Vec<Encoded>, tables: &[Vec<u32>], mut buffer: Buffer) -> Assembled {
    bypass_empty_blocks(&mut blocks);
    let slots = arrange(&blocks);
    let next = |position: usize| slots.get(position + 1).map(|next| next.block);
    let mut jumps: Vec<_> = slots.iter().enumerate().map(|(at, slot)| jumps(&blocks[slot.block], next(at))).collect();
    let starts = choose_jump_sizes(&blocks, &slots, &mut jumps);

    let (bytes, mut code) = (buffer.take_bytes(), Assembled::default());
    code.tables.resize(tables.len(), Vec::new());
    for (slot, jumps) in slots.iter().zip(jumps) {
        let (start, block) = (starts[slot.block], &blocks[slot.block]);
        let (padding, moved) = (start - code.bytes.len(), |offset: usize| offset - block.bytes.start + start);
        pad_with_nops(&mut code.bytes, padding);
        code.bytes.extend_from_slice(&bytes[block.bytes.clone()]);
        for jump in jumps {
            jump.encode(starts[jump.target] as isize - jump.end as isize, &mut code.bytes);
        }
        let references = buffer.references[block.references.clone()].iter();
        code.references.extend(references.map(|reference| Reference { offset: moved(reference.offset), ..*reference }));
        for &(offset, loc) in buffer.lines[block.lines.clone()].iter().filter(|line| moved(line.0) < code.bytes.len()) {
            add_line(&mut code.debug.lines, moved(offset) as u32, loc);
        }
        if let Exit::Table(table) = block.exit {
            let targets = tables[table as usize].iter().map(|&position| starts[block.successors[position as usize]]);
            code.tables[table as usize] = targets.collect();
        }
    }
    code
}

fn add_line(lines: &mut Vec<(u32, Loc)>, offset: u32, loc: Loc) {
    lines.pop_if(|last| last.0 == offset);
    if lines.last().is_none_or(|last| last.1 != loc) {
        lines.push((offset, loc));
    }
}

/// Sends every exit past the blocks that only jump.
fn bypass_empty_blocks(blocks: &mut [Encoded]) {
    let mut forward: Vec<usize> = (0..blocks.len()).collect();
    let resolve = |forward: &[usize], mut block: usize| {
        while forward[block] != block {
            block = forward[block];
        }
        block
    };
    for (number, block) in blocks.iter().enumerate().rev() {
        // The last block of an empty endless loop resolves to itself, and so stays.
        if block.bytes.is_empty() && block.exit == Exit::Jump {
            forward[number] = resolve(&forward, block.successors[0]);
        }
    }
    for target in blocks.iter_mut().flat_map(|block| &mut block.successors) {
        *target = resolve(&forward, *target);
    }
}

fn jumps(block: &Encoded, next: Option<usize>) -> Vec<Jump> {
    let wanted = match (block.exit, &block.successors[..]) {
        (Exit::Jump, &[target]) => [None, Some((None, target))],
        (Exit::Branch(flags), &[yes, no]) if Some(yes) == next => [Some((Some(!flags), no)), None],
        // Of two jumps, the first takes the edge that goes round a loop.
        (Exit::Branch(flags), &[yes, no]) if no < yes && Some(no) != next => {
            [Some((Some(!flags), no)), Some((None, yes))]
        }
        (Exit::Branch(flags), &[yes, no]) => [Some((Some(flags), yes)), Some((None, no))],
        _ => [None, None],
    };
    let needed = wanted.into_iter().flatten().filter(|&(_, target)| Some(target) != next);
    needed.map(|(condition, target)| Jump { condition, target, long: false, end: 0 }).collect()
}

/// Lengthens jumps until all of them reach, and returns the offset of each block.
fn choose_jump_sizes(blocks: &[Encoded], slots: &[Slot], jumps: &mut [Vec<Jump>]) -> Vec<usize> {
    let mut starts = vec![0; blocks.len()];
    loop {
        let mut offset = 0usize;
        for (position, &Slot { block, alignment }) in slots.iter().enumerate() {
            let size = |at: usize| blocks[slots[at].block].bytes.len() + jumps[at].iter().map(Jump::len).sum::<usize>();
            starts[block] = match alignment {
                Alignment::None => offset,
                Alignment::Target => offset.next_multiple_of(16),
                Alignment::Loop { blocks } => loop_start(offset, (position..position + blocks).map(size).sum()),
            };
            offset = starts[block] + blocks[block].bytes.len();
            for jump in &mut jumps[position] {
                offset += jump.len();
                jump.end = offset;
            }
        }
        let mut grew = false;
        for jump in jumps.iter_mut().flatten().filter(|jump| !jump.long) {
            jump.long = i8::try_from(starts[jump.target] as isize - jump.end as isize).is_err();
            grew |= jump.long;
        }
        if !grew {
            return starts;
        }
    }
}

/// The first multiple of 16 from `offset` at which `size` bytes take as few cache lines as they can.
fn loop_start(offset: usize, size: usize) -> usize {
    const LINE: usize = Assembled::ALIGN;
    let near = offset.next_multiple_of(16);
    if (near % LINE + size).div_ceil(LINE) > size.div_ceil(LINE) { offset.next_multiple_of(LINE) } else { near }
}
