//! What the grammar does not say about instructions: MLIR's syntax for them, their type rules, and their effects.

use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};

use super::template::Template;
use super::verify::Rule::{self, *};
use super::verify::Scalar::{Bool, Float, Int};

/// What an instruction does beside giving its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purity {
    /// Nothing.
    Pure,
    /// Nothing, but it is undefined for some operands, or depends on which invocations run it.
    Partial,
    /// Nothing, unless it is given a pointer.
    PureOnValues,
    /// It reads through its first operand.
    Reads,
    /// It writes through its first operand.
    Writes,
    /// It may be dropped, but not shared: a variable, or a sampled image, which must stay in the block of its uses.
    Fresh,
    Unknown,
}

/// Instructions that are written and checked alike.
pub(super) struct Family {
    names: &'static str,
    /// See [`Template`]. If it is empty, there is only the regular syntax.
    pub(super) template: &'static str,
    /// How the types that the template leaves out follow; see [`Template`].
    pub(super) types: &'static str,
    /// The names of the attributes, in the order of the binary.
    pub(super) attrs: &'static str,
    pub(super) rule: Rule,
    purity: Purity,
    pub(super) compiled: OnceLock<Template>,
}

const fn pure(names: &'static str, template: &'static str, types: &'static str, rule: Rule) -> Family {
    family(names, template, types, "", rule, Purity::Pure)
}

const fn effectful(names: &'static str, template: &'static str, types: &'static str, attrs: &'static str) -> Family {
    family(names, template, types, attrs, Any, Purity::Unknown)
}

const fn family(
    names: &'static str,
    template: &'static str,
    types: &'static str,
    attrs: &'static str,
    rule: Rule,
    purity: Purity,
) -> Family {
    Family { names, template, types, attrs, rule, purity, compiled: OnceLock::new() }
}

const UNARY: &str = " $0 : $T0$d";
const BINARY: &str = " $0, $1$d : $R";
const TERNARY: &str = " $0, $1, $2$d : $R";
const COMPARISON: &str = " $0, $1 : $T0$d";
const CAST: &str = " $0$d : $T0 to $R";
const MAPPING: &str = " $0$d : $T0 -> $R";
const PRODUCT: &str = " $0, $1$d : $T0, $T1 -> $R";
const SAMPLING: &str = " $0, $1 {[$q0]}{, $*}$d : $T0, $T1{, $T*} -> $R";
const BARRIER: &str = "execution_scope memory_scope memory_semantics";
const ATOMIC: &str = "memory_scope semantics";
const GROUP: &str = "execution_scope group_operation";
const COOPERATIVE: &str = "matrix_layout memory_operand alignment";

#[rustfmt::skip]
static FAMILIES: [Family; 87] = [
    pure("IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor GL.SMax GL.SMin GL.UMax GL.UMin CL.s_max CL.s_min CL.u_max
          CL.u_min", BINARY, "RR>", Same(Int)),
    family("SDiv SMod SRem UDiv UMod", BINARY, "RR>", "", Same(Int), Purity::Partial),
    pure("FAdd FSub FMul FDiv FMod FRem GL.Cross GL.FMax GL.FMin GL.Pow GL.Reflect CL.atan2 CL.fmax CL.fmin CL.pow",
         BINARY, "RR>", Same(Float)),
    pure("SNegate", " $0$d : $R", "R>", Same(Int)),
    pure("FNegate", " $0$d : $R", "R>", Same(Float)),
    pure("Not BitReverse GL.SAbs GL.SSign GL.FindSMsb GL.FindUMsb CL.s_abs", UNARY, ">0", Same(Int)),
    pure("BitCount GL.FindILsb", UNARY, ">0", Converts(Int, Int)),
    pure("LogicalNot", UNARY, ">0", Same(Bool)),
    pure("GL.Acos GL.Acosh GL.Asin GL.Asinh GL.Atan GL.Atanh GL.Ceil GL.Cos GL.Cosh GL.Exp2 GL.Exp GL.FAbs GL.FSign
          GL.Floor GL.Fract GL.InverseSqrt GL.Log2 GL.Log GL.Normalize GL.RoundEven GL.Round GL.Sin GL.Sinh GL.Sqrt
          GL.Tan GL.Tanh CL.acos CL.acosh CL.asin CL.asinh CL.atan CL.atanh CL.ceil CL.cos CL.cosh CL.erf CL.exp
          CL.fabs CL.floor CL.log CL.rint CL.round CL.rsqrt CL.sin CL.sinh CL.sqrt CL.tan CL.tanh",
         UNARY, ">0", Same(Float)),
    pure("GL.Radians GL.Degrees GL.Trunc GL.Atan2 GL.Step GL.SmoothStep GL.FaceForward GL.NMin GL.NMax GL.NClamp
          QuantizeToF16", "", "", Same(Float)),
    pure("GL.FClamp GL.Fma CL.fma CL.mix", TERNARY, "RRR>", Same(Float)),
    pure("GL.SClamp GL.UClamp", TERNARY, "RRR>", Same(Int)),
    pure("GL.FMix", "$d $0 : $T0, $1 : $T1, $2 : $T2 -> $R", "", Same(Float)),
    pure("GL.Ldexp", "$d $0 : $T0, $1 : $T1 -> $R", "", Any),
    pure("GL.FrexpStruct GL.PackHalf2x16 GL.PackSnorm4x8 GL.UnpackHalf2x16 GL.UnpackSnorm4x8",
         "$d $0 : $T0 -> $R", "", Any),
    pure("GL.Length", MAPPING, "", Reduces),
    pure("GL.Distance", PRODUCT, "", Reduces),
    pure("Dot", " $0, $1$d : $T0 -> $R", "_0>", Reduces),
    pure("IsFinite IsInf IsNan", UNARY, ">b", Compares(Float)),
    pure("IEqual INotEqual SGreaterThan SGreaterThanEqual SLessThan SLessThanEqual UGreaterThan UGreaterThanEqual
          ULessThan ULessThanEqual", COMPARISON, "_0>b", Compares(Int)),
    pure("FOrdEqual FOrdGreaterThan FOrdGreaterThanEqual FOrdLessThan FOrdLessThanEqual FOrdNotEqual FUnordEqual
          FUnordGreaterThan FUnordGreaterThanEqual FUnordLessThan FUnordLessThanEqual FUnordNotEqual Ordered Unordered",
         COMPARISON, "_0>b", Compares(Float)),
    pure("LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", COMPARISON, "_0>b", Same(Bool)),
    pure("Select", " $0, $1, $2$d : $T0, $R", "_RR>", Select),
    pure("ShiftLeftLogical ShiftRightArithmetic ShiftRightLogical", " $0, $1$d : $T0, $T1", ">0", Converts(Int, Int)),
    pure("BitFieldInsert", " $0, $1, $2, $3$d : $T0, $T2, $T3", "_0>0", Any),
    pure("BitFieldSExtract BitFieldUExtract", " $0, $1, $2$d : $T0, $T1, $T2", ">0", Any),
    pure("IAddCarry ISubBorrow SMulExtended UMulExtended", "$d $0, $1 : $R", "mm>", Any),
    pure("ConvertFToS ConvertFToU", CAST, "", Converts(Float, Int)),
    pure("ConvertSToF ConvertUToF", CAST, "", Converts(Int, Float)),
    pure("FConvert", CAST, "", Converts(Float, Float)),
    pure("SConvert UConvert", CAST, "", Converts(Int, Int)),
    pure("Bitcast", CAST, "", Bitcast),
    pure("ConvertUToPtr ConvertPtrToU GenericCastToPtr GenericCastToPtrExplicit PtrCastToGeneric INTEL.ConvertBF16ToF
          INTEL.ConvertFToBF16 INTEL.RoundFToTF32", CAST, "", Any),
    family("SDot SUDot UDot", " $0, $1{, $a0}$d : $T0 -> $R", "_0>", "format", Any, Purity::Pure),
    family("SDotAccSat SUDotAccSat UDotAccSat", " $0, $1, $2{, $a0}$d : $T0 -> $R", "_0R>", "format", Any, Purity::Pure),

    pure("VectorTimesScalar", " $0, $1$d : ($T0, $T1) -> $R", "", Scales),
    pure("MatrixTimesScalar", " $0, $1$d : $T0, $T1", ">0", Scales),
    pure("MatrixTimesMatrix MatrixTimesVector VectorTimesMatrix", PRODUCT, "", Product),
    pure("Transpose", MAPPING, "", Transpose),
    pure("CompositeConstruct", " $*$d : ($T*) -> $R", "", Construct),
    family("CompositeExtract", " $0$a0$d : $T0", ">x", "indices", Extract, Purity::Pure),
    family("CompositeInsert", " $0, $1$a0$d : $T0 into $T1", ">1", "indices", Insert, Purity::Pure),
    family("VectorShuffle", "$d $a0 $0, $1 : $T0, $T1 -> $R", "", "components", Shuffle, Purity::Pure),
    family("VectorExtractDynamic", " $0[$1]$d : $T0, $T1", ">e", "", Any, Purity::Partial),
    family("VectorInsertDynamic", " $1, $0[$2]$d : $T0, $T2", "_e>0", "", Any, Purity::Partial),
    pure("Undef", "$d : $R", "", Any),
    pure("CopyLogical Any All OuterProduct PtrEqual PtrNotEqual PtrDiff ArrayLength SignBitSet IsNormal
          ConstantSampler ImageTexelPointer", "", "", Any),
    pure("CopyObject", "", "", Copy),

    family("Variable", "{ init($0)}$v$d : $R", "r>", "", Variable, Purity::Fresh),
    family("Load", " $s0 $0{ [$q0{, $a1}]}$d : $P0", "c>p", "", Load, Purity::Reads),
    family("Store", " $s0 $0, $1{ [$q0{, $a1}]} : $P0$d", "cp>", "", Store, Purity::Writes),
    effectful("CopyMemory", "  $s0 $0,  $s1 $1{ [$q0{, $a1}]}{,  [$q2{, $a3}]} : $P0$d", "cc>",
              "memory_access alignment source_memory_access source_alignment"),
    pure("AccessChain", " $0[$*]$d : $T0, $T* -> $R", "", Chain(1)),
    pure("InBoundsAccessChain", "", "", Chain(1)),
    pure("PtrAccessChain InBoundsPtrAccessChain", " $0[$1{ $*}]$d : $T0, $T1{, $T*} -> $R", "", Chain(2)),
    family("AtomicAnd AtomicExchange AtomicIAdd AtomicISub AtomicOr AtomicSMax AtomicSMin AtomicUMax AtomicUMin
            AtomicXor EXT.AtomicFAdd", " $a0 $a1 $0, $1$d : $T0", "_p>p", ATOMIC, Load, Purity::Unknown),
    family("AtomicIDecrement AtomicIIncrement", " $a0 $a1 $0$d : $T0", ">p", ATOMIC, Load, Purity::Unknown),
    effectful("AtomicCompareExchange AtomicCompareExchangeWeak", " $a0 $a1 $a2 $0, $1, $2$d : $T0", "_pp>p",
              "memory_scope equal_semantics unequal_semantics"),
    effectful("ControlBarrier", " $a0, $a1, $a2$d", "", BARRIER),
    effectful("INTEL.ControlBarrierArrive INTEL.ControlBarrierWait", " $a0 $a1 $a2$d", "", BARRIER),
    effectful("MemoryBarrier", " $a0, $a1$d", "", "memory_scope memory_semantics"),

    pure("Image", " $0$d : $T0", ">s", Any),
    pure("ImageQuerySize", MAPPING, "", Any),
    family("ImageSampleImplicitLod ImageSampleExplicitLod ImageFetch", SAMPLING, "", "", Any, Purity::Partial),
    effectful("ImageRead", SAMPLING, "", ""),
    family("ImageDrefGather ImageSampleProjDrefImplicitLod",
           " $0, $1, $2 {[$q0]}{, $*}$d : $T0, $T1, $T2{, $T*} -> $R", "", "", Any, Purity::Partial),
    effectful("ImageWrite", " $0, $1, $2 {[$q0]}{, $*}$d : $T0, $T1, $T2{, $T*}", "", ""),

    effectful("EmitVertex EndPrimitive Kill Unreachable", "$d", "", ""),
    effectful("EXT.EmitMeshTasks EXT.SetMeshOutputs", " $*$d : $T*", "", ""),
    effectful("KHR.AssumeTrue", " $0$d", "B>", ""),
    effectful("CL.printf", " $0{ $*}$d : $T0{, $T*} -> $R", "", ""),

    effectful("GroupBroadcast GroupNonUniformBroadcast GroupNonUniformShuffle GroupNonUniformShuffleDown
               GroupNonUniformShuffleUp GroupNonUniformShuffleXor", " $a0 $0, $1$d : $T0, $T1", ">0", GROUP),
    effectful("GroupFAdd GroupFMax GroupFMin KHR.GroupFMul GroupIAdd KHR.GroupIMul GroupSMax GroupSMin GroupUMax
               GroupUMin", " $a0 $a1 $0$d : $T0", ">0", GROUP),
    effectful("GroupNonUniformAllEqual GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB",
              " $a0 $0$d : $T0, $R", "", GROUP),
    effectful("GroupNonUniformAll GroupNonUniformAny GroupNonUniformBallot", " $a0 $0$d : $R", "B>", GROUP),
    effectful("GroupNonUniformBallotBitCount", " $a0 $a1 $0$d : $T0 -> $R", "", GROUP),
    effectful("GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupNonUniformFAdd
               GroupNonUniformFMax GroupNonUniformFMin GroupNonUniformFMul GroupNonUniformIAdd GroupNonUniformIMul
               GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor GroupNonUniformSMax
               GroupNonUniformSMin GroupNonUniformUMax GroupNonUniformUMin",
              " $a0 $a1 $0{ cluster_size($1)}$d : $T0{, $T1} -> $R", "", GROUP),
    effectful("GroupNonUniformElect", " $a0$d : $R", "", GROUP),
    effectful("GroupNonUniformQuadSwap", " $a0 $0 $1$d : $T0, $T1", ">0", GROUP),
    effectful("GroupNonUniformRotateKHR", " $a0 $0, $1{, cluster_size($2)}$d : $T0, $T1{, $T2} -> $R", "", GROUP),
    effectful("KHR.SubgroupBallot", " $0$d : $R", "B>", ""),
    effectful("INTEL.SubgroupBlockRead", MAPPING, "", ""),
    effectful("INTEL.SubgroupBlockWrite", " $s0 $0, $1$d : $P0", "cp>", ""),

    effectful("KHR.CooperativeMatrixLength", "$d : $a0", ">I", "cooperative_matrix_type"),
    effectful("KHR.CooperativeMatrixLoad", " $0, $1, $a0{, $a1}{, $a2}$d : $T0, $T1 -> $R", "", COOPERATIVE),
    effectful("KHR.CooperativeMatrixStore", " $0, $1, $2, $a0{, $a1}{, $a2}$d : $T0, $T1, $T2", "", COOPERATIVE),
    effectful("KHR.CooperativeMatrixMulAdd", " $0, $1, $2{, $a0}$d : $T0, $T1 -> $T2", ">2", "matrix_operands"),
];

pub(super) fn families_by_name() -> HashMap<&'static str, &'static Family> {
    FAMILIES.iter().flat_map(|family| family.names.split_whitespace().map(move |name| (name, family))).collect()
}

pub(super) fn purity(name: &str, family: Option<&Family>) -> Purity {
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    match family {
        Some(family) => family.purity,
        None if name == "SampledImage" => Purity::Fresh,
        None if starts(&["GL.", "CL."]) => Purity::PureOnValues,
        None if starts(&["ImageSample", "ImageGather", "ImageQuery", "DPd", "Fwidth"]) => Purity::Partial,
        None => Purity::Unknown,
    }
}

/// Whether an instruction has an op of its own that is built from the grammar.
pub(super) fn is_plain(instruction: &str) -> bool {
    const OTHERWISE_HELD: &str = "Source SourceContinued SourceExtension Name MemberName String Line NoLine \
        ModuleProcessed Extension ExtInstImport MemoryModel EntryPoint ExecutionMode ExecutionModeId Capability \
        Constant ConstantTrue ConstantFalse ConstantComposite ConstantNull ConstantCompositeReplicateEXT SpecConstant \
        SpecConstantTrue SpecConstantFalse SpecConstantComposite SpecConstantCompositeReplicateEXT SpecConstantOp \
        Function FunctionParameter FunctionEnd FunctionCall DecorationGroup Phi LoopMerge SelectionMerge Label Branch \
        BranchConditional Switch Return ReturnValue";
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| OTHERWISE_HELD.split(' ').collect());
    !instruction.starts_with("Type") && !instruction.contains("Decorate") && !NAMES.contains(instruction)
}
