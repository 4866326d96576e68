//! The rule for each op. An op that is not here is refused.

use std::sync::LazyLock;

use foldhash::HashMap;
use terrace_ir::def::{ConcreteOp, OpDef};
use terrace_ir::{Op, Result};
use terrace_llvm as llvm;

use super::Importer;
use super::aggregate::Item;
use super::memory::Lanes;
use crate::lower::*;

type Rule = fn(&mut Importer, Op) -> Result<()>;

/// Lists rules as `Op | Op => body`, where the body sees the importer and the op under the given names.
macro_rules! rules {
    (|$importer:ident, $op:ident| $($($view:ident)|+ => $body:expr;)*) => {
        [$($((llvm::$view::definition(), (|$importer, $op| {
            #[allow(unused_variables, reason = "most rules need only the operands")]
            let $op = $op.cast::<llvm::$view>($importer.ir).expect("the rule is for this op");
            $body
        }) as Rule)),+),*]
    };
}

pub(super) fn find(def: &'static OpDef) -> Option<Rule> {
    static RULES: LazyLock<HashMap<&'static OpDef, Rule>> = LazyLock::new(|| {
        let groups = [&values()[..], &integers(), &floats(), &casts(), &vectors(), &memory(), &control()].concat();
        groups.into_iter().collect()
    });
    RULES.get(def).copied()
}

fn values() -> Vec<(&'static OpDef, Rule)> {
    Vec::from(rules! { |i, op|
        ConstantOp => i.constant(op.value(i.ir), i.result_type()).and_then(|constant| i.define(constant));
        UndefOp | PoisonOp => i.define(Item::Undef);
        ZeroOp => i.define(Item::Zero);
        AddressOfOp => i.symbol(op.symbol(i.ir)).and_then(|(address, _)| i.define(address));
        FreezeOp | ExpectOp | ExpectWithProbabilityOp => i.define(i.items.get(i.op.operand(i.ir, 0)));
        SsaCopyOp | LaunderGroupOp | StripGroupOp | AnnotationOp | PtrAnnotationOp =>
            i.define(i.items.get(i.op.operand(i.ir, 0)));
        ThreadLocalAddressOp => i.define(i.items.get(op.global(i.ir)));
        IsConstantOp | InvariantStartOp => i.define(Item::Zero);
        BlockAddressOp => i.block_address(op);
        CallIntrinsicOp => i.named_intrinsic(op);
        ExtractValueOp => i.extract_value(op);
        InsertValueOp => i.insert_value(op);
        SelectOp => i.select(op);
    })
}

fn integers() -> Vec<(&'static OpDef, Rule)> {
    Vec::from(rules! { |i, op|
        AddOp => i.add();
        SubOp => i.int(IntOp::Sub);
        MulOp => i.multiply();
        BitAndOp => i.int(IntOp::And);
        // A sum can be part of an address.
        BitOrOp => i.int(if op.disjoint(i.ir) && !i.result_type().is_vector(i.ir) { IntOp::Add } else { IntOp::Or });
        BitXorOp => i.int(IntOp::Xor);
        ShlOp => i.int(IntOp::Shl);
        LShrOp => i.int(IntOp::LShr);
        AShrOp => i.int(IntOp::AShr);
        SDivOp => i.int(IntOp::SDiv);
        UDivOp => i.int(IntOp::UDiv);
        SRemOp => i.int(IntOp::SRem);
        URemOp => i.int(IntOp::URem);
        SMinOp => i.int(IntOp::SMin);
        SMaxOp => i.int(IntOp::SMax);
        UMinOp => i.int(IntOp::UMin);
        UMaxOp => i.int(IntOp::UMax);
        ICmpOp => i.compare(op.predicate(i.ir));
        SCmpOp => i.compute(|b, [x, y], ty| b.order(IntCond::Sgt, x, y, ty));
        UCmpOp => i.compute(|b, [x, y], ty| b.order(IntCond::Ugt, x, y, ty));
        AbsOp => i.compute(|b, [x], _| b.abs(x));
        CtPopOp => i.compute(|b, [x], _| b.count(Count::Ones, x));
        CtlzOp => i.compute(|b, [x], _| b.count(Count::LeadingZeros, x));
        CttzOp => i.compute(|b, [x], _| b.count(Count::TrailingZeros, x));
        BitReverseOp => i.compute(|b, [x], _| b.reverse(x, 1));
        ByteSwapOp => i.compute(|b, [x], _| b.reverse(x, 8));
        FunnelShlOp => i.compute(|b, [high, low, count], _| b.funnel_shift(true, high, low, count));
        FunnelShrOp => i.compute(|b, [high, low, count], _| b.funnel_shift(false, high, low, count));
        SAddSatOp => i.compute(|b, [x, y], _| b.saturating(IntOp::Add, true, x, y));
        UAddSatOp => i.compute(|b, [x, y], _| b.saturating(IntOp::Add, false, x, y));
        SSubSatOp => i.compute(|b, [x, y], _| b.saturating(IntOp::Sub, true, x, y));
        USubSatOp => i.compute(|b, [x, y], _| b.saturating(IntOp::Sub, false, x, y));
        SShlSatOp => i.compute(|b, [x, count], _| b.saturating_shift(true, x, count));
        UShlSatOp => i.compute(|b, [x, count], _| b.saturating_shift(false, x, count));
        PtrMaskOp => i.mask_pointer();
        SAddWithOverflowOp => i.with_overflow(IntOp::Add, true);
        UAddWithOverflowOp => i.with_overflow(IntOp::Add, false);
        SSubWithOverflowOp => i.with_overflow(IntOp::Sub, true);
        USubWithOverflowOp => i.with_overflow(IntOp::Sub, false);
        SMulWithOverflowOp => i.with_overflow(IntOp::Mul, true);
        UMulWithOverflowOp => i.with_overflow(IntOp::Mul, false);
    })
}

fn floats() -> Vec<(&'static OpDef, Rule)> {
    Vec::from(rules! { |i, op|
        FAddOp => i.add_floats(FloatOp::Add);
        FSubOp => i.add_floats(FloatOp::Sub);
        FMulOp => i.float(FloatOp::Mul);
        FDivOp => i.float(FloatOp::Div);
        MinNumOp => i.extreme(FloatOp::MinNum, FloatOp::MinAny);
        MaxNumOp => i.extreme(FloatOp::MaxNum, FloatOp::MaxAny);
        MinimumOp => i.extreme(FloatOp::Minimum, FloatOp::MinAny);
        MaximumOp => i.extreme(FloatOp::Maximum, FloatOp::MaxAny);
        FCmpOp => i.compare_floats(op.predicate(i.ir));
        IsFpClassOp => i.classify(op.classes(i.ir));
        FNegOp => i.negate();
        FAbsOp => i.compute(|b, [x], _| b.magnitude(x));
        CopySignOp => i.compute(|b, [x, y], _| b.copy_sign(x, y));
        SqrtOp => i.compute(|b, [x], _| b.sqrt(x));
        FMulAddOp => i.multiply_add();
        FmaOp => i.compute(|b, [x, y, z], _| b.fma(x, y, z));
        PowIOp => i.compute(|b, [x, power], _| b.power(x, power));
        LdExpOp => i.compute(|b, [x, power], _| b.scale(x, power));
        FrExpOp => i.split_exponent();
        CeilOp => i.round(Rounding::Up);
        FloorOp => i.round(Rounding::Down);
        FTruncOp => i.round(Rounding::TowardZero);
        RoundOp | LRoundOp | LLRoundOp => i.round(Rounding::NearestAway);
        RoundEvenOp | RintOp | NearbyIntOp | LRintOp | LLRintOp => i.round(Rounding::NearestEven);
        FRemOp => i.math::<2>("fmod");
        PowOp => i.math::<2>("pow");
        Atan2Op => i.math::<2>("atan2");
        ExpOp => i.math::<1>("exp");
        Exp2Op => i.math::<1>("exp2");
        Exp10Op => i.math::<1>("exp10");
        LogOp => i.math::<1>("log");
        Log2Op => i.math::<1>("log2");
        Log10Op => i.math::<1>("log10");
        SinOp => i.math::<1>("sin");
        CosOp => i.math::<1>("cos");
        TanOp => i.math::<1>("tan");
        AsinOp => i.math::<1>("asin");
        AcosOp => i.math::<1>("acos");
        AtanOp => i.math::<1>("atan");
        SinhOp => i.math::<1>("sinh");
        CoshOp => i.math::<1>("cosh");
        TanhOp => i.math::<1>("tanh");
        SinCosOp => i.sine_and_cosine();
    })
}

fn casts() -> Vec<(&'static OpDef, Rule)> {
    Vec::from(rules! { |i, op|
        SExtOp => i.compute(|b, [x], ty| b.resize_int(x, ty, true));
        ZExtOp | TruncOp | PtrToIntOp | IntToPtrOp | AddrSpaceCastOp =>
            i.compute(|b, [x], ty| b.resize_int(x, ty, false));
        FpExtOp | FpTruncOp => i.compute(|b, [x], ty| b.resize_float(x, ty));
        SiToFpOp => i.compute(|b, [x], ty| b.int_to_float(x, ty, true));
        UiToFpOp => i.compute(|b, [x], ty| b.int_to_float(x, ty, false));
        FpToSiOp => i.compute(|b, [x], ty| b.float_to_int(x, ty, true));
        FpToUiOp => i.compute(|b, [x], ty| b.float_to_int(x, ty, false));
        BitcastOp => i.compute(|b, [x], ty| b.bitcast(x, ty));
    })
}

fn vectors() -> Vec<(&'static OpDef, Rule)> {
    Vec::from(rules! { |i, op|
        ExtractElementOp => i.compute(|b, [vector, index], _| b.extract_at(vector, index));
        InsertElementOp => i.compute(|b, [vector, scalar, index], _| b.insert_at(vector, index, scalar));
        ShuffleVectorOp => i.shuffle(op.mask(i.ir));
        StepVectorOp => i.compute(|b, [], ty| b.steps(ty));
        ActiveLaneMaskOp => i.compute(|b, [base, limit], ty| b.active_lanes(base, limit, ty));
        VectorExtractOp => i.lanes_at(op.position(i.ir), false);
        VectorInsertOp => i.lanes_at(op.position(i.ir), true);
        ReduceAddOp => i.reduce_sum();
        ReduceMulOp => i.reduce_ints(IntOp::Mul);
        ReduceAndOp => i.reduce_ints(IntOp::And);
        ReduceOrOp => i.reduce_ints(IntOp::Or);
        ReduceXorOp => i.reduce_ints(IntOp::Xor);
        ReduceSMinOp => i.reduce_ints(IntOp::SMin);
        ReduceSMaxOp => i.reduce_ints(IntOp::SMax);
        ReduceUMinOp => i.reduce_ints(IntOp::UMin);
        ReduceUMaxOp => i.reduce_ints(IntOp::UMax);
        ReduceFMinOp => i.reduce_floats(FloatOp::MinNum);
        ReduceFMaxOp => i.reduce_floats(FloatOp::MaxNum);
        ReduceFMinimumOp => i.reduce_floats(FloatOp::Minimum);
        ReduceFMaximumOp => i.reduce_floats(FloatOp::Maximum);
        ReduceFAddOp => i.accumulate(FloatOp::Add, op.fast_math(i.ir));
        ReduceFMulOp => i.accumulate(FloatOp::Mul, op.fast_math(i.ir));
    })
}

fn memory() -> Vec<(&'static OpDef, Rule)> {
    Vec::from(rules! { |i, op|
        GepOp => i.gep(op);
        AllocaOp => i.alloca(op);
        LoadOp => i.load(op);
        StoreOp => i.store(op);
        MaskedLoadOp => i.masked_load(Lanes::InPlace, op.pass_through(i.ir));
        MaskedGatherOp => i.masked_load(Lanes::Scattered, op.pass_through(i.ir));
        MaskedExpandLoadOp => i.masked_load(Lanes::Compressed, Some(op.pass_through(i.ir)));
        MaskedStoreOp => i.masked_store(Lanes::InPlace);
        MaskedScatterOp => i.masked_store(Lanes::Scattered);
        MaskedCompressStoreOp => i.masked_store(Lanes::Compressed);
        MemcpyOp => i.operands().map(|[to, from, length]| i.b.copy("memcpy", to, from, length));
        MemmoveOp => i.operands().map(|[to, from, length]| i.b.copy("memmove", to, from, length));
        MemsetOp => i.operands().map(|[to, byte, length]| i.b.fill(to, byte, length));
        MemcpyInlineOp => i.fixed_length(op.length(i.ir))
            .and_then(|length| i.operands().map(|[to, from]| i.b.copy("memcpy", to, from, length)));
        MemsetInlineOp => i.fixed_length(op.length(i.ir))
            .and_then(|length| i.operands().map(|[to, byte]| i.b.fill(to, byte, length)));
        PrefetchOp => i.prefetch(op);
        StackSaveOp => i.compute(|b, [], _| b.save_stack());
        StackRestoreOp => i.operands().map(|[saved]| i.b.restore_stack(saved));
        AtomicRmwOp => i.atomic_update(op);
        CmpXchgOp => i.compare_exchange();
        FenceOp => i.fence(op);
        InlineAsmOp => i.assembly(op);
    })
}

fn control() -> Vec<(&'static OpDef, Rule)> {
    Vec::from(rules! { |i, op|
        BrOp => i.jump(op);
        CondBrOp => i.branch(op);
        SwitchOp => i.switch(op);
        ReturnOp => i.ret();
        CallOp => i.call(op);
        IndirectBrOp => i.indirect_branch(op);
        VaStartOp => i.operands().map(|[list]| i.b.start_variadic(list));
        VaCopyOp => i.operands().map(|[to, from]| i.b.copy_variadic(to, from));
        VaArgOp => i.compute(|b, [list], ty| b.next_variadic(list, ty));
        TrapOp | UbsanTrapOp | UnreachableOp => i.operands().map(|[]| i.b.trap());
        DebugTrapOp => i.operands().map(|[]| i.b.breakpoint());
        AssumeOp | LifetimeStartOp | LifetimeEndOp | NoAliasScopeOp | VaEndOp | BlockTagOp => Ok(());
        InvariantEndOp | VarAnnotationOp => Ok(());
    })
}
