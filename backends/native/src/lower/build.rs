//! What a back end's builder must be able to do. Each operation takes every type that makes sense for it.

use smallvec::SmallVec;
use terrace_ir::Loc;
use terrace_llvm::Ordering;

use super::{Count, FloatCond, FloatOp, IntCond, IntOp, Rounding, Slot, Type, Val};
use crate::image::Symbol;

/// Builds one function. Blocks are filled in an order that puts dominators first, starting with the entry.
pub trait Build: Values + Arithmetic + Memory + Control + Calls {
    /// The back end's name in messages.
    fn name(&self) -> &'static str;
    /// What the builder and its user tell each other.
    fn status(&mut self) -> &mut Status;
    /// The result of an operation, if the builder has a better way to it than the general one.
    fn shortcut(&mut self, shortcut: Shortcut) -> Option<Val>;
}

/// What goes with the operation that is being built.
pub struct Status {
    /// Its source.
    pub loc: Loc,
    /// What it needs and the builder lacks. Its result is then undefined.
    pub failure: Option<String>,
}

/// An operation that some processors have instructions for.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the fields are the arguments of the operation")]
pub enum Shortcut {
    /// [`abs`](super::Intrinsics::abs).
    Abs(Val),
    /// [`reverse`](super::Intrinsics::reverse) of bytes.
    ByteSwap(Val),
    /// [`funnel_shift`](super::Intrinsics::funnel_shift).
    FunnelShift { left: bool, high: Val, low: Val, count: Val },
    /// [`saturating`](super::Intrinsics::saturating).
    Saturating { op: IntOp, signed: bool, a: Val, b: Val },
    /// The product of `i64` lanes that hold numbers of 32 bits.
    LowHalvesProduct { signed: bool, a: Val, b: Val },
    /// The `i32` sums of the products of each two neighbouring lanes of two `i16` vectors of even length.
    PairSums(Val, Val),
    /// Whether `all` lanes of a mask are on, or else any.
    TestMask { all: bool, mask: Val },
}

/// The `i64`s that an integer consists of, least significant first.
pub type Words = SmallVec<[Val; 4]>;

/// Making values and moving their bits.
pub trait Values {
    /// The constant whose every lane has the bits of `words`.
    fn constant(&mut self, ty: Type, words: &[u64]) -> Val;
    /// Any value.
    fn undef(&mut self, ty: Type) -> Val;
    /// The bits of each lane, if `val` is evidently a constant. A scalar constant of up to 64 bits is evident.
    fn known_lanes(&self, val: Val) -> Option<Vec<u64>>;
    /// `scalar` in every lane of `ty`, which may be a scalar too.
    fn splat(&mut self, ty: Type, scalar: Val) -> Val;
    /// The vector of `lanes`, or the one scalar.
    fn gather_lanes(&mut self, ty: Type, lanes: &[Val]) -> Val;
    /// One lane of `vector`. A scalar is its own lane 0.
    fn extract(&mut self, vector: Val, index: usize) -> Val;
    /// `vector` with one lane replaced.
    fn insert(&mut self, vector: Val, index: usize, scalar: Val) -> Val;
    /// Picks lanes of `a`, and from its length on those of `b`.
    fn shuffle(&mut self, a: Val, b: Val, picks: &[Option<usize>]) -> Val;
    /// Chooses `yes` where `condition` holds. The condition has their number of lanes, or is a scalar.
    fn select(&mut self, condition: Val, yes: Val, no: Val) -> Val;
    /// Reads `val` as `ty`, which has as many bits, as if through memory.
    fn bitcast(&mut self, val: Val, ty: Type) -> Val;
    /// The words of a scalar integer, with the unused bits zero.
    fn words(&mut self, val: Val) -> Words;
    /// The scalar integer of type `ty` that has the low bits of `words`.
    fn of_words(&mut self, ty: Type, words: &[Val]) -> Val;
}

/// Computing with numbers, lane by lane.
pub trait Arithmetic {
    /// A binary operation on integers. A shift by the width or more gives any value.
    fn int(&mut self, op: IntOp, a: Val, b: Val) -> Val;
    /// The high word of the unsigned product of two `i64`s.
    fn multiply_high(&mut self, a: Val, b: Val) -> Val;
    /// Counts bits. Zero has as many leading and trailing zeros as it has bits.
    fn count(&mut self, count: Count, val: Val) -> Val;
    /// Compares integers.
    fn compare(&mut self, cond: IntCond, a: Val, b: Val) -> Val;
    /// A binary operation on floats.
    fn float(&mut self, op: FloatOp, a: Val, b: Val) -> Val;
    /// Compares floats.
    fn compare_floats(&mut self, cond: FloatCond, a: Val, b: Val) -> Val;
    /// Whether all operations take `f80`.
    fn has_f80(&self) -> bool {
        false
    }
    /// Whether [`fma`](Self::fma) is an instruction, for floats of up to 64 bits.
    fn has_fma(&self) -> bool;
    /// `a * b + c`, rounded once.
    fn fma(&mut self, a: Val, b: Val, c: Val) -> Val;
    /// The square root.
    fn sqrt(&mut self, val: Val) -> Val;
    /// Rounds a float to a whole number.
    fn round(&mut self, rounding: Rounding, val: Val) -> Val;
    /// Flips the sign of a float.
    fn negate(&mut self, val: Val) -> Val;
    /// Clears the sign of a float.
    fn magnitude(&mut self, val: Val) -> Val;
    /// The float `val` with the sign of `signed`.
    fn copy_sign(&mut self, val: Val, signed: Val) -> Val;
    /// Extends or truncates integers.
    fn resize_int(&mut self, val: Val, ty: Type, signed: bool) -> Val;
    /// Extends or rounds floats.
    fn resize_float(&mut self, val: Val, ty: Type) -> Val;
    /// Rounds to the nearest float.
    fn int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val;
    /// Rounds towards zero. The result is any value if it does not fit.
    fn float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val;
}

/// Memory. No access touches a byte outside its value, or in a lane that is masked off. Only an atomic one is taken
/// to be aligned, and has 1, 2, 4 or 8 bytes.
pub trait Memory {
    /// Space in the frame.
    fn slot(&mut self, size: u64, align: u64) -> Val;
    /// Space in the frame that the next operation may use again.
    fn scratch(&mut self, size: u64) -> Val;
    /// `size` bytes, until the function returns or the stack is restored.
    fn alloca(&mut self, size: Val, align: u32) -> Val;
    /// What [`restore_stack`](Self::restore_stack) takes to free all that is allocated from here on.
    fn save_stack(&mut self) -> Val;
    /// Frees what has been allocated since `saved` was made.
    fn restore_stack(&mut self, saved: Val);
    /// Says that memory will soon be needed, and how long: from 0 to 3.
    fn prefetch(&mut self, pointer: Val, locality: u8);
    /// Reads memory.
    fn load(&mut self, ty: Type, pointer: Val, volatile: bool) -> Val;
    /// Writes memory.
    fn store(&mut self, pointer: Val, val: Val);
    /// Loads the lanes that `mask` selects, and takes the others from `rest`.
    fn masked_load(&mut self, pointer: Val, mask: Val, rest: Val) -> Val;
    /// Stores the lanes that `mask` selects.
    fn masked_store(&mut self, pointer: Val, mask: Val, val: Val);
    /// Copies bytes as the C function `name` does: `memcpy` or `memmove`.
    fn copy(&mut self, name: &str, to: Val, from: Val, length: Val);
    /// Sets `length` bytes to `byte`.
    fn fill(&mut self, to: Val, byte: Val, length: Val);
    /// Keeps accesses in order. [`Ordering::NotAtomic`] binds only the compiler.
    fn fence(&mut self, ordering: Ordering);
    /// A sequentially consistent load.
    fn load_atomically(&mut self, ty: Type, pointer: Val) -> Val;
    /// An atomic store.
    fn store_atomically(&mut self, pointer: Val, val: Val, ordering: Ordering);
    /// Atomically stores `new` if memory holds `expected`, and returns what it held.
    fn compare_exchange(&mut self, pointer: Val, expected: Val, new: Val) -> Val;
    /// Atomically stores `val`, or else `add`s it to an integer in memory, and returns what memory held.
    fn exchange(&mut self, pointer: Val, val: Val, add: bool) -> Val;
}

/// A block's number. The entry block is 0.
pub type Block = usize;

/// A way out of a block.
pub struct Edge {
    /// Where it leads.
    pub block: Block,
    /// The values for the parameters there.
    pub args: Vec<Val>,
}

/// Blocks and branches. `weights` tell how often each successor is taken, unless they are all zero.
pub trait Control {
    /// Adds a block, and returns its parameters.
    fn new_block(&mut self, types: &[Type]) -> (Block, Vec<Val>);
    /// Starts to fill `block`, which traps unless it is given another end.
    fn begin(&mut self, block: Block);
    /// Ends the block.
    fn jump(&mut self, edge: &Edge);
    /// Takes the first edge if `condition` holds, else the second.
    fn branch(&mut self, condition: Val, edges: [&Edge; 2], weights: &[u32; 2]);
    /// Ends the block with a branch to two new ones.
    fn fork(&mut self, condition: Val, weights: &[u32; 2]) -> [Block; 2];
    /// Goes to `targets[entries[index]]`. The index is an `i64` within the table, and the targets are new blocks.
    fn jump_to_entry(&mut self, index: Val, targets: &[Block], entries: Vec<u32>, weights: &[u32]);
    /// Stops the program. What is built next cannot be reached.
    fn trap(&mut self);
    /// Stops in a debugger.
    fn breakpoint(&mut self);
}

/// A parameter, or an argument.
#[derive(Clone, Copy)]
pub enum Passed<T> {
    /// The value itself.
    Plain(T),
    /// A pointer to bytes of which the callee gets a copy.
    Copied(T, Slot),
    /// The address where the callee stores its result, which it then has no other of.
    ResultAddress(T),
    /// The first of so many members of an array. The others are plain.
    FirstOfArray(T, usize),
}

impl<T: Copy> Passed<T> {
    /// The value, or the pointer.
    pub fn value(self) -> T {
        use Passed::*;
        let (Plain(value) | Copied(value, _) | ResultAddress(value) | FirstOfArray(value, _)) = self;
        value
    }
}

/// What a call must know of its callee, beyond the types.
#[derive(Clone, Copy, Default)]
pub struct CallStyle {
    /// Whether it takes further arguments.
    pub variadic: bool,
    /// How many of the arguments are not among those.
    pub named: usize,
    /// Whether it can return again later, as `setjmp` does.
    pub returns_twice: bool,
}

/// Symbols, and C's calling convention.
pub trait Calls {
    /// The address of a global or a function.
    fn symbol(&mut self, symbol: Symbol) -> Val;
    /// Whether `results` come back in registers. Others need a hidden pointer.
    fn fit_registers(&self, results: &[Type]) -> bool;
    /// Whether C passes `ty` as functions compiled here do.
    fn suits_c(&self, ty: Type) -> bool;
    /// Receives the arguments of the function, whose `results` fit the registers.
    fn enter(&mut self, params: &[Passed<Type>], results: &[Type], reads_variadic: bool) -> Vec<Val>;
    /// Ends the block with a return.
    fn ret(&mut self, results: &[Val]);
    /// Calls a function whose `results` fit the registers.
    fn call(&mut self, callee: Val, args: &[Passed<Val>], results: &[Type], style: CallStyle) -> Vec<Val>;
    /// Ends the function by a jump to `callee`, whose results are its own, and says whether the builder could.
    fn tail_call(&mut self, _callee: Val, _args: &[Passed<Val>]) -> bool {
        false
    }
    /// Calls a function of the C library or the compiler's runtime. An `i32` is an `int`.
    fn call_library(&mut self, name: &str, args: &[Val], result: Type) -> Val;
    /// The frame pointer.
    fn frame_address(&mut self) -> Val;
    /// Where the function returns to.
    fn return_address(&mut self) -> Val;
    /// Points the `va_list` at `list` to the first variadic argument.
    fn start_variadic(&mut self, list: Val);
    /// Copies a `va_list`.
    fn copy_variadic(&mut self, to: Val, from: Val);
    /// Takes the next argument from the `va_list` at `list`.
    fn next_variadic(&mut self, list: Val, ty: Type) -> Val;
}
