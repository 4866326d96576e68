//! The builder as the importer sees it. Each operation is the method of that name in another file.

use terrace_llvm::Ordering;
use terrace_native::internal::Symbol;
use terrace_native::internal::lower::*;

use super::Builder;

macro_rules! forward {
    ($($name:ident($($arg:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        $(fn $name(&mut self, $($arg: $ty),*) $(-> $result)? {
            Builder::$name(self, $($arg),*)
        })*
    };
}

/// Like `forward!`, but to the second method if one of the types is `f80` or `f128`.
macro_rules! forward_floats {
    ($($name:ident($($arg:ident: $ty:ty),*) or $long:ident for $($float:expr),+;)*) => {
        $(fn $name(&mut self, $($arg: $ty),*) -> Val {
            if $($float.scalar.is_long())||+ { self.$long($($arg),*) } else { Builder::$name(self, $($arg),*) }
        })*
    };
}

impl Build for Builder {
    fn name(&self) -> &'static str {
        "x86"
    }

    fn status(&mut self) -> &mut Status {
        &mut self.status
    }

    forward! { shortcut(shortcut: Shortcut) -> Option<Val>; }
}

impl Values for Builder {
    fn known_lanes(&self, val: Val) -> Option<Vec<u64>> {
        Builder::known_lanes(self, val)
    }

    forward! {
        constant(ty: Type, words: &[u64]) -> Val;
        undef(ty: Type) -> Val;
        splat(ty: Type, scalar: Val) -> Val;
        gather_lanes(ty: Type, lanes: &[Val]) -> Val;
        extract(vector: Val, index: usize) -> Val;
        insert(vector: Val, index: usize, scalar: Val) -> Val;
        shuffle(a: Val, b: Val, picks: &[Option<usize>]) -> Val;
        select(condition: Val, yes: Val, no: Val) -> Val;
        bitcast(val: Val, ty: Type) -> Val;
        words(val: Val) -> Words;
        of_words(ty: Type, words: &[Val]) -> Val;
    }
}

impl Arithmetic for Builder {
    fn has_f80(&self) -> bool {
        true
    }

    fn has_fma(&self) -> bool {
        true
    }

    forward! {
        int(op: IntOp, a: Val, b: Val) -> Val;
        multiply_high(a: Val, b: Val) -> Val;
        count(count: Count, val: Val) -> Val;
        compare(cond: IntCond, a: Val, b: Val) -> Val;
        resize_int(val: Val, ty: Type, signed: bool) -> Val;
    }

    forward_floats! {
        float(op: FloatOp, a: Val, b: Val) or x87_float for a.ty;
        compare_floats(cond: FloatCond, a: Val, b: Val) or x87_compare_floats for a.ty;
        fma(a: Val, b: Val, c: Val) or long_fma for a.ty;
        sqrt(val: Val) or x87_sqrt for val.ty;
        round(rounding: Rounding, val: Val) or long_round for val.ty;
        negate(val: Val) or long_negate for val.ty;
        magnitude(val: Val) or long_magnitude for val.ty;
        copy_sign(val: Val, signed: Val) or long_copy_sign for val.ty;
        resize_float(val: Val, ty: Type) or x87_resize_float for val.ty, ty;
        int_to_float(val: Val, ty: Type, signed: bool) or x87_int_to_float for ty;
        float_to_int(val: Val, ty: Type, signed: bool) or x87_float_to_int for val.ty;
    }
}

impl Memory for Builder {
    forward! {
        slot(size: u64, align: u64) -> Val;
        scratch(size: u64) -> Val;
        alloca(size: Val, align: u32) -> Val;
        save_stack() -> Val;
        restore_stack(saved: Val);
        prefetch(pointer: Val, locality: u8);
        load(ty: Type, pointer: Val, volatile: bool) -> Val;
        store(pointer: Val, val: Val);
        masked_load(pointer: Val, mask: Val, rest: Val) -> Val;
        masked_store(pointer: Val, mask: Val, val: Val);
        copy(name: &str, to: Val, from: Val, length: Val);
        fill(to: Val, byte: Val, length: Val);
        fence(ordering: Ordering);
        load_atomically(ty: Type, pointer: Val) -> Val;
        store_atomically(pointer: Val, val: Val, ordering: Ordering);
        compare_exchange(pointer: Val, expected: Val, new: Val) -> Val;
        exchange(pointer: Val, val: Val, add: bool) -> Val;
    }
}

impl Control for Builder {
    forward! {
        new_block(types: &[Type]) -> (Block, Vec<Val>);
        begin(block: Block);
        jump(edge: &Edge);
        branch(condition: Val, edges: [&Edge; 2], weights: &[u32; 2]);
        fork(condition: Val, weights: &[u32; 2]) -> [Block; 2];
        jump_to_entry(index: Val, targets: &[Block], entries: Vec<u32>, weights: &[u32]);
        trap();
        breakpoint();
    }
}

impl Calls for Builder {
    fn fit_registers(&self, results: &[Type]) -> bool {
        Builder::fit_registers(self, results)
    }

    fn suits_c(&self, ty: Type) -> bool {
        Builder::suits_c(self, ty)
    }

    forward! {
        symbol(symbol: Symbol) -> Val;
        enter(params: &[Passed<Type>], results: &[Type], reads_variadic: bool) -> Vec<Val>;
        ret(results: &[Val]);
        call(callee: Val, args: &[Passed<Val>], results: &[Type], style: CallStyle) -> Vec<Val>;
        tail_call(callee: Val, args: &[Passed<Val>]) -> bool;
        call_library(name: &str, args: &[Val], result: Type) -> Val;
        frame_address() -> Val;
        return_address() -> Val;
        start_variadic(list: Val);
        copy_variadic(to: Val, from: Val);
        next_variadic(list: Val, ty: Type) -> Val;
    }
}
