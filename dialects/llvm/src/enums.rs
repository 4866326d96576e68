//! The enumerations and flag sets that ops hold.

#![allow(missing_docs, reason = "each case is the keyword of LLVM's language reference")]

use terrace_ir::prelude::*;

/// What `llvm.icmp` tests.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// What `llvm.fcmp` tests. An ordered test (`O`) fails on a NaN, and an unordered one (`U`) holds.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatPredicate {
    #[keyword("_false")]
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Uno,
    #[keyword("_true")]
    True,
}

/// The liberties that a float op allows.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "llvm.fastmath", flags = ", ", storage = i32)]
#[non_exhaustive]
pub enum FastMath {
    None = 0,
    Nnan = 1,
    Ninf = 2,
    Nsz = 4,
    Arcp = 8,
    Contract = 16,
    Afn = 32,
    Reassoc = 64,
    Fast = 127,
}

/// The fast-math flags of any op of the dialect; none if it cannot have them.
pub fn fastmath_of(ir: &Ir, op: Op) -> Flags<FastMath> {
    op.attr(ir, "fastmathFlags").and_then(|attr| attr.cast::<Flags<FastMath>>(ir)).unwrap_or_default()
}

/// The kinds of wrapping that make the result of an integer op poison.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "llvm.overflow", flags = ", ", storage = i32)]
#[non_exhaustive]
pub enum Overflow {
    None = 0,
    Nsw = 1,
    Nuw = 2,
}

/// What `llvm.getelementptr` promises about its address.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(flags = "|", storage = i32)]
#[non_exhaustive]
pub enum NoWrap {
    None = 0,
    InboundsFlag = 1,
    Nusw = 2,
    Nuw = 4,
    Inbounds = 3,
}

/// How the linker treats a symbol.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "llvm.linkage")]
pub enum Linkage {
    External,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Appending,
    Internal,
    Private,
    ExternWeak,
    Common,
}

/// Whether other shared objects see a symbol.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    #[keyword("")]
    Default,
    Hidden,
    Protected,
}

/// Where the address of a symbol does not matter.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnnamedAddress {
    #[keyword("")]
    None,
    #[keyword("local_unnamed_addr")]
    Local,
    #[keyword("unnamed_addr")]
    Global,
}

/// How a function takes its arguments.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "llvm.cconv")]
#[non_exhaustive]
pub enum CallingConvention {
    #[keyword("ccc")]
    C = 0,
    #[keyword("fastcc")]
    Fast = 8,
    #[keyword("coldcc")]
    Cold,
    #[keyword("cc_10")]
    Ghc,
    #[keyword("cc_11")]
    HiPe,
    #[keyword("anyregcc")]
    AnyReg = 13,
    #[keyword("preserve_mostcc")]
    PreserveMost,
    #[keyword("preserve_allcc")]
    PreserveAll,
    #[keyword("swiftcc")]
    Swift,
    #[keyword("cxx_fast_tlscc")]
    CxxFastTls,
    #[keyword("tailcc")]
    Tail,
    #[keyword("cfguard_checkcc")]
    CfGuardCheck,
    #[keyword("swifttailcc")]
    SwiftTail,
    #[keyword("x86_stdcallcc")]
    X86StdCall = 64,
    #[keyword("x86_fastcallcc")]
    X86FastCall,
    #[keyword("arm_apcscc")]
    ArmApcs,
    #[keyword("arm_aapcscc")]
    ArmAapcs,
    #[keyword("arm_aapcs_vfpcc")]
    ArmAapcsVfp,
    #[keyword("msp430_intrcc")]
    Msp430Interrupt,
    #[keyword("x86_thiscallcc")]
    X86ThisCall,
    #[keyword("ptx_kernelcc")]
    PtxKernel,
    #[keyword("ptx_devicecc")]
    PtxDevice,
    #[keyword("spir_funccc")]
    SpirFunc = 75,
    #[keyword("spir_kernelcc")]
    SpirKernel,
    #[keyword("intel_ocl_bicc")]
    IntelOclBuiltin,
    #[keyword("x86_64_sysvcc")]
    SysV64,
    #[keyword("win64cc")]
    Win64,
    #[keyword("x86_vectorcallcc")]
    X86VectorCall,
    #[keyword("hhvmcc")]
    Hhvm,
    #[keyword("hhvm_ccc")]
    HhvmC,
    #[keyword("x86_intrcc")]
    X86Interrupt,
    #[keyword("avr_intrcc")]
    AvrInterrupt,
    #[keyword("avr_signalcc")]
    AvrSignal,
    #[keyword("avr_builtincc")]
    AvrBuiltin,
    #[keyword("amdgpu_vscc")]
    AmdGpuVs,
    #[keyword("amdgpu_gscc")]
    AmdGpuGs,
    #[keyword("amdgpu_pscc")]
    AmdGpuPs,
    #[keyword("amdgpu_cscc")]
    AmdGpuCs,
    #[keyword("amdgpu_kernelcc")]
    AmdGpuKernel,
    #[keyword("x86_regcallcc")]
    X86RegCall,
    #[keyword("amdgpu_hscc")]
    AmdGpuHs,
    #[keyword("msp430_builtincc")]
    Msp430Builtin,
    #[keyword("amdgpu_lscc")]
    AmdGpuLs,
    #[keyword("amdgpu_escc")]
    AmdGpuEs,
    #[keyword("aarch64_vectorcallcc")]
    Aarch64VectorCall,
    #[keyword("aarch64_sve_vectorcallcc")]
    Aarch64SveVectorCall,
    #[keyword("wasm_emscripten_invokecc")]
    WasmEmscriptenInvoke,
    #[keyword("amdgpu_gfxcc")]
    AmdGpuGfx,
    #[keyword("m68k_intrcc")]
    M68kInterrupt,
}

/// Whether a call may, must or must not reuse its caller's frame.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "llvm.tailcallkind")]
pub enum TailCall {
    None,
    Tail,
    #[keyword("musttail")]
    MustTail,
    #[keyword("notail")]
    NoTail,
}

/// Which functions keep a frame pointer.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "llvm.framePointerKind")]
#[non_exhaustive]
pub enum FramePointer {
    None,
    #[keyword("non-leaf")]
    NonLeaf,
    All,
    Reserved,
    #[keyword("non-leaf-no-reserve")]
    NonLeafNoReserve,
}

/// Which unwind tables a function needs.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "llvm.uwtableKind")]
pub enum UnwindTable {
    None,
    Sync,
    Async,
}

/// How an access is ordered with those of other threads.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire = 4,
    Release,
    AcqRel,
    SeqCst,
}

/// What `llvm.atomicrmw` computes.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtomicKind {
    Xchg,
    Add,
    Sub,
    #[keyword("_and")]
    And,
    Nand,
    #[keyword("_or")]
    Or,
    #[keyword("_xor")]
    Xor,
    Max,
    Min,
    Umax,
    Umin,
    Fadd,
    Fsub,
    Fmax,
    Fmin,
    UincWrap,
    UdecWrap,
    UsubCond,
    UsubSat,
    Fmaximum,
    Fminimum,
}

/// What a function does to one kind of memory.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    None,
    Read,
    Write,
    #[keyword("readwrite")]
    ReadWrite,
}

/// The syntax of inline assembly.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmSyntax {
    Att,
    Intel,
}

/// How the linker merges two module flags with one key.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FlagBehavior {
    Error = 1,
    Warning,
    Require,
    Override,
    Append,
    AppendUnique,
    Max,
    Min,
}

/// Which of several definitions of a comdat the linker keeps.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComdatKind {
    Any,
    #[keyword("exactmatch")]
    ExactMatch,
    Largest,
    #[keyword("nodeduplicate")]
    NoDeduplicate,
    #[keyword("samesize")]
    SameSize,
}
