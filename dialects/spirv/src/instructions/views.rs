//! Typed views of the ops that are built from the grammar, for use with `op.cast::<LoadOp>(ir)` and in patterns.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use terrace_ir::def::OpDef;
use terrace_ir::prelude::*;

use super::Instruction;
use crate::spec::{GlslStd450Op, Op as Opcode};

/// Any op that is built from the grammar.
#[derive(Clone, Copy)]
pub struct InstructionOp(Op, &'static Instruction);

impl OpView for InstructionOp {
    #[inline]
    fn view(op: Op, def: &'static OpDef) -> Option<Self> {
        std::ptr::eq(def.dialect, &crate::DIALECT).then(|| Some(Self(op, Instruction::of(def)?)))?
    }

    fn op(self) -> Op {
        self.0
    }
}

impl PartialEq for InstructionOp {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for InstructionOp {}

impl Hash for InstructionOp {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Deref for InstructionOp {
    type Target = Op;

    fn deref(&self) -> &Op {
        &self.0
    }
}

impl InstructionOp {
    /// The opcode, which is `ExtInst` for the ops of `GL` and `CL`.
    pub fn opcode(self) -> Opcode {
        self.1.opcode
    }

    pub(crate) fn instruction(self) -> &'static Instruction {
        self.1
    }

    /// Builds the op of a core instruction, such as `IAdd`, with the attributes `attrs`.
    ///
    /// # Panics
    /// If the instruction has an op that is declared by hand, such as `Branch`, or none.
    pub fn build(
        b: &mut Builder,
        opcode: Opcode,
        operands: &[Value],
        attrs: &[(Name, Attr)],
        ty: Option<Type>,
    ) -> Self {
        let instruction = Instruction::numbered(None, opcode as u32).expect("the op is built from the grammar");
        Self::create(b, instruction, operands, attrs, ty)
    }

    /// Builds the op of an instruction of GLSL.std.450.
    pub fn build_glsl(b: &mut Builder, opcode: GlslStd450Op, operands: &[Value], ty: Type) -> Self {
        let instruction = Instruction::numbered(Some(0), opcode as u32).expect("each instruction of the set has an op");
        Self::create(b, instruction, operands, &[], Some(ty))
    }

    fn create(
        b: &mut Builder,
        instruction: &'static Instruction,
        operands: &[Value],
        attrs: &[(Name, Attr)],
        ty: Option<Type>,
    ) -> Self {
        let mut state = OpState::new(instruction.def, b.loc());
        state.operands.extend_from_slice(operands);
        state.types.extend(ty);
        state.add_attrs(b, attrs);
        Self(b.create(state), instruction)
    }
}

macro_rules! views {
    ($($(#[$doc:meta])* $name:ident: $($opcode:ident)|+ { $($field:ident: $position:tt),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(InstructionOp);

        impl OpView for $name {
            fn view(op: Op, def: &'static OpDef) -> Option<Self> {
                InstructionOp::view(op, def).filter(|it| matches!(it.opcode(), $(Opcode::$opcode)|+)).map(Self)
            }

            fn op(self) -> Op {
                *self.0
            }
        }

        impl Deref for $name {
            type Target = InstructionOp;

            fn deref(&self) -> &InstructionOp {
                &self.0
            }
        }

        impl $name {
            $(views!(@field $field $position);)*
        }
    )*};
    (@field $field:ident result) => {
        /// The result.
        pub fn $field(self, ir: &Ir) -> Value {
            self.result_at(ir, 0)
        }
    };
    (@field $field:ident literals) => {
        #[doc = concat!("The literal ", stringify!($field), ".")]
        pub fn $field(self, ir: &Ir) -> Vec<i32> {
            self.slots(ir)[0].and_then(|list| list.cast::<Vec<i32>>(ir)).unwrap_or_default()
        }
    };
    (@field $field:ident [$first:literal]) => {
        #[doc = concat!("The ", stringify!($field), ".")]
        pub fn $field<'a>(self, ir: &'a Ir) -> &'a [Value] {
            self.operands(ir).get($first..).unwrap_or_default()
        }
    };
    (@field $field:ident $position:literal) => {
        #[doc = concat!("The operand `", stringify!($field), "`.")]
        pub fn $field(self, ir: &Ir) -> Value {
            self.operand(ir, $position)
        }
    };
}

views! {
    /// A variable of a function. It has at most one initializer.
    VariableOp: Variable { initializers: [0], pointer: result }
    /// `spirv.Load`.
    LoadOp: Load { pointer: 0, value: result }
    /// `spirv.Store`.
    StoreOp: Store { pointer: 0, value: 1 }
    /// The address of a part of a composite.
    AccessChainOp: AccessChain | InBoundsAccessChain { base: 0, indices: [1], pointer: result }
    /// `spirv.Select`.
    SelectOp: Select { condition: 0, true_value: 1, false_value: 2, result: result }
    /// `spirv.CompositeConstruct`.
    CompositeConstructOp: CompositeConstruct { constituents: [0], result: result }
    /// `spirv.CompositeExtract`.
    CompositeExtractOp: CompositeExtract { composite: 0, indices: literals, result: result }
    /// `spirv.CompositeInsert`.
    CompositeInsertOp: CompositeInsert { object: 0, composite: 1, indices: literals, result: result }
    /// `spirv.VectorShuffle`.
    VectorShuffleOp: VectorShuffle { first: 0, second: 1, components: literals, result: result }
    /// `spirv.SampledImage`.
    SampledImageOp: SampledImage { image: 0, sampler: 1, result: result }
    /// Arithmetic or logic on two operands of the result's size.
    BinaryOp: IAdd | ISub | IMul | SDiv | UDiv | SRem | SMod | UMod | FAdd | FSub | FMul | FDiv | FRem | FMod
        | BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr { lhs: 0, rhs: 1, result: result }
    /// A comparison of integers or floats.
    ComparisonOp: IEqual | INotEqual | SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual | ULessThan
        | ULessThanEqual | UGreaterThan | UGreaterThanEqual | FOrdEqual | FOrdNotEqual | FOrdLessThan
        | FOrdLessThanEqual | FOrdGreaterThan | FOrdGreaterThanEqual | FUnordEqual | FUnordNotEqual | FUnordLessThan
        | FUnordLessThanEqual | FUnordGreaterThan | FUnordGreaterThanEqual { lhs: 0, rhs: 1, result: result }
    /// A conversion between numbers.
    ConvertOp: ConvertFToS | ConvertFToU | ConvertSToF | ConvertUToF | FConvert | SConvert | UConvert | Bitcast
        { input: 0, result: result }
    /// Any way to sample an image at a coordinate.
    ImageSampleOp: ImageSampleImplicitLod | ImageSampleExplicitLod | ImageSampleDrefImplicitLod
        | ImageSampleDrefExplicitLod | ImageSampleProjImplicitLod | ImageSampleProjExplicitLod
        | ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod
        { sampled_image: 0, coordinate: 1, result: result }
}

impl std::fmt::Debug for InstructionOp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("InstructionOp").field(&self.0).finish()
    }
}
