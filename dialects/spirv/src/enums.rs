//! The enumerations and masks of SPIR-V, each with an attribute such as `#spirv.scope<Device>`.
//!
//! Cases come from the grammar, and are spelled as MLIR spells them where the two differ.

use std::borrow::Cow;
use std::sync::OnceLock;

use rspirv::dr::Operand;
use rspirv::grammar::{LogicalOperand, OperandKind};
use terrace_ir::def::{AttrDef, AttrField, AttrSpec, AttrSyntax, ParamText, Registration};
use terrace_ir::prelude::*;

use crate::spec;

/// An enumeration or a mask.
pub struct Kind {
    name: &'static str,
    def: AttrDef,
    pub(crate) spec: AttrSpec,
    cases: Cases,
    table: OnceLock<Vec<(String, u32)>>,
}

enum Cases {
    Values { name: fn(u32) -> Option<String>, value: fn(&str) -> Option<u32> },
    Bits(fn() -> Vec<(&'static str, u32)>),
}

/// All cases are numbered below this.
const LIMIT: u32 = 8192;

/// The suffixes that mark the instructions and cases of extensions.
pub(crate) const VENDORS: [&str; 11] =
    ["KHR", "EXT", "NV", "AMDX", "AMD", "INTEL", "ALTERA", "ARM", "QCOM", "GOOGLE", "VALVE"];

/// The kind, the name in the grammar, and the name in the text.
const RESPELLED: &[(&str, &str, &str)] = &[
    ("Dim", "DimCube", "Cube"),
    ("Dim", "DimRect", "Rect"),
    ("Dim", "DimBuffer", "Buffer"),
    ("Dim", "DimSubpassData", "SubpassData"),
    ("Dim", "DimTileImageDataEXT", "TileImageDataEXT"),
    ("FPFastMathMode", "NotNan", "NotNaN"),
    ("FPFastMathMode", "Nsz", "NSZ"),
    ("FPFastMathMode", "AllowContract", "AllowContractFastINTEL"),
    ("FPFastMathMode", "AllowReassoc", "AllowReassocINTEL"),
    ("FunctionControl", "OptNoneEXT", "OptNoneINTEL"),
    ("Capability", "OptNoneEXT", "OptNoneINTEL"),
    ("Capability", "ComputeDerivativeGroupQuadsKHR", "ComputeDerivativeGroupQuadsNV"),
    ("Capability", "ComputeDerivativeGroupLinearKHR", "ComputeDerivativeGroupLinearNV"),
    ("Capability", "GroupNonUniformPartitionedEXT", "GroupNonUniformPartitionedNV"),
    ("Capability", "UniformAndStorageBuffer16BitAccess", "StorageUniform16"),
    ("Capability", "LongCompositesINTEL", "LongConstantCompositeINTEL"),
    ("Capability", "BFloat16ConversionINTEL", "Bfloat16ConversionINTEL"),
    ("Capability", "StorageTensorArrayDynamicIndexingARM", "StorageTensorArrayDynamicIndexingEXT"),
    ("Capability", "StorageTensorArrayNonUniformIndexingARM", "StorageTensorArrayNonUniformIndexingEXT"),
    ("ExecutionMode", "DerivativeGroupQuadsKHR", "DerivativeGroupQuadsNV"),
    ("ExecutionMode", "DerivativeGroupLinearKHR", "DerivativeGroupLinearNV"),
    ("GroupOperation", "PartitionedReduceEXT", "PartitionedReduceNV"),
    ("GroupOperation", "PartitionedInclusiveScanEXT", "PartitionedInclusiveScanNV"),
    ("GroupOperation", "PartitionedExclusiveScanEXT", "PartitionedExclusiveScanNV"),
    ("CooperativeMatrixLayout", "RowMajorKHR", "RowMajor"),
    ("CooperativeMatrixLayout", "ColumnMajorKHR", "ColumnMajor"),
    ("CooperativeMatrixUse", "MatrixAKHR", "MatrixA"),
    ("CooperativeMatrixUse", "MatrixBKHR", "MatrixB"),
    ("CooperativeMatrixUse", "MatrixAccumulatorKHR", "MatrixAcc"),
    ("CooperativeMatrixOperands", "NoneKHR", "None"),
    ("CooperativeMatrixOperands", "MatrixASignedComponentsKHR", "ASigned"),
    ("CooperativeMatrixOperands", "MatrixBSignedComponentsKHR", "BSigned"),
    ("CooperativeMatrixOperands", "MatrixCSignedComponentsKHR", "CSigned"),
    ("CooperativeMatrixOperands", "MatrixResultSignedComponentsKHR", "ResultSigned"),
    ("CooperativeMatrixOperands", "SaturatingAccumulationKHR", "AccSat"),
];

/// `CONST_OFFSET` as `ConstOffset`.
fn camel_case(name: &str) -> String {
    let word = |word: &str| match VENDORS.contains(&word) || word.is_empty() {
        true => word.to_owned(),
        false => word[..1].to_owned() + &word[1..].to_lowercase(),
    };
    name.split('_').map(word).collect()
}

impl Kind {
    fn respell(&self, name: String) -> String {
        match RESPELLED.iter().find(|row| row.0 == self.name && row.1 == name) {
            Some(row) => row.2.to_owned(),
            // MLIR knows these by their former vendor.
            None if let Some(stem) = name.strip_suffix("ALTERA") => format!("{stem}INTEL"),
            None => name,
        }
    }

    /// The cases in the order of their values, or the bits.
    pub(crate) fn table(&self) -> &[(String, u32)] {
        self.table.get_or_init(|| match self.cases {
            Cases::Values { name, .. } => (0..LIMIT).filter_map(|it| Some((self.respell(name(it)?), it))).collect(),
            Cases::Bits(list) => list().into_iter().map(|(name, bit)| (self.respell(camel_case(name)), bit)).collect(),
        })
    }

    fn bits(&self) -> Option<&[(String, u32)]> {
        matches!(self.cases, Cases::Bits(_)).then(|| self.table())
    }

    /// The name of the kind in the SPIR-V specification.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name of its attribute, without the dialect.
    pub(crate) fn mnemonic(&self) -> &'static str {
        &self.def.name["spirv.".len()..]
    }

    /// Whether `value` is a case, or a set of the bits.
    pub fn has(&self, value: u32) -> bool {
        match self.bits() {
            Some(bits) => bits.iter().fold(value, |left, bit| left & !bit.1) == 0,
            None => self.spell(value).is_some(),
        }
    }

    /// How `value` is written: `Device`, or `Volatile|Aligned`.
    pub fn spell(&self, value: u32) -> Option<Cow<'_, str>> {
        if let Cases::Values { .. } = self.cases {
            // The cases of the core are mostly numbered without gaps.
            let table = self.table();
            let search = || Some(&table[table.binary_search_by_key(&value, |case| case.1).ok()?]);
            let case = table.get(value as usize).filter(|case| case.1 == value).or_else(search)?;
            return Some(Cow::Borrowed(&case.0));
        }
        let set: Vec<&str> = self.bits()?.iter().filter(|bit| value & bit.1 != 0).map(|bit| &*bit.0).collect();
        self.has(value).then(|| if set.is_empty() { "None".into() } else { set.join("|").into() })
    }

    /// The value that [`spell`](Self::spell) writes as `text`.
    pub fn value_of(&self, text: &str) -> Option<u32> {
        if let Cases::Values { value, .. } = self.cases {
            // The grammar also knows a case by its aliases.
            return value(text).or_else(|| self.table().iter().find(|case| case.0 == text).map(|case| case.1));
        }
        let bits = self.bits()?;
        text.split('|').map(str::trim).try_fold(0, |all, name| match name {
            "None" => Some(all),
            _ => Some(all | bits.iter().find(|bit| bit.0 == name)?.1),
        })
    }

    /// The attribute that holds `value`.
    pub fn attr(&'static self, ctx: &Context, value: u32) -> Attr {
        self.def.instance(ctx, &[Some(Attr::int(ctx, Type::I32, value.into()))])
    }

    /// The value in `attr`, if that is an attribute of this kind.
    #[inline]
    pub fn value_in(&self, ctx: &Context, attr: Attr) -> Option<u32> {
        Some(self.def.params_of(ctx, attr)?[0]?.as_i64(ctx)? as u32)
    }

    fn checked(&self, parser: &Parser, loc: Loc, text: &str) -> Result<u32> {
        self.value_of(text).ok_or_else(|| parser.error_at(loc, format!("'{text}' is no case of {}", self.name)))
    }

    /// Reads `A` or `A|B`.
    pub(crate) fn parse(&self, parser: &mut Parser) -> Result<u32> {
        let mut value = 0;
        loop {
            let (loc, word) = (parser.loc(), parser.keyword()?);
            value |= self.checked(parser, loc, word)?;
            if self.bits().is_none() || !parser.eat("|") {
                return Ok(value);
            }
        }
    }

    /// Reads `<A>`.
    pub(crate) fn parse_angled(&'static self, parser: &mut Parser) -> Result<Attr> {
        let value = parser.between("<", ">", |parser| self.parse(parser))?;
        Ok(self.attr(parser, value))
    }

    /// Reads `<A>`, or the whole attribute.
    pub(crate) fn parse_stripped(&'static self, parser: &mut Parser) -> Result<Attr> {
        parser.stripped_attr(&self.def)
    }

    /// Reads `"A"`.
    pub(crate) fn parse_quoted(&self, parser: &mut Parser) -> Result<u32> {
        let (loc, text) = (parser.loc(), parser.string_bytes()?);
        self.checked(parser, loc, str::from_utf8(&text).unwrap_or_default())
    }

    /// Reads `"A"` as an attribute.
    pub(crate) fn parse_quoted_attr(&'static self, parser: &mut Parser) -> Result<Attr> {
        self.parse_quoted(parser).map(|value| self.attr(parser, value))
    }

    pub(crate) fn print(&self, printer: &mut Printer, value: u32) {
        printer.text(&self.spell(value).unwrap_or_else(|| value.to_string().into()));
    }

    /// Writes the value in `attr` between `open` and `close`.
    pub(crate) fn print_in(&self, printer: &mut Printer, open: &str, attr: Attr, close: &str) {
        let value = self.value_in(printer.ctx(), attr).unwrap_or_default();
        self.print(printer.text(open), value);
        printer.text(close);
    }

    /// The operands that follow `value` in a binary.
    pub(crate) fn parameters(&self, value: u32) -> Vec<LogicalOperand> {
        let of_case = |case: u32| {
            let operand = match self.name {
                "Decoration" => Operand::Decoration(spec::Decoration::from_u32(case)?),
                "ExecutionMode" => Operand::ExecutionMode(spec::ExecutionMode::from_u32(case)?),
                "ImageOperands" => Operand::ImageOperands(spec::ImageOperands::from_bits(case)?),
                "LoopControl" => Operand::LoopControl(spec::LoopControl::from_bits(case)?),
                "MemoryAccess" => Operand::MemoryAccess(spec::MemoryAccess::from_bits(case)?),
                "TensorOperands" => Operand::TensorOperands(spec::TensorOperands::from_bits(case)?),
                "TensorAddressingOperands" => {
                    Operand::TensorAddressingOperands(spec::TensorAddressingOperands::from_bits(case)?)
                }
                _ => return None,
            };
            Some(operand.additional_operands())
        };
        match self.cases {
            Cases::Bits(_) if value == 0 => Vec::new(),
            Cases::Values { .. } => of_case(value).unwrap_or_default(),
            // Asked about several bits at once, the grammar gives their parameters in the wrong order.
            Cases::Bits(_) => {
                (0..32).filter(|n| value >> n & 1 == 1).filter_map(|n| of_case(1 << n)).flatten().collect()
            }
        }
    }
}

const PARAMETERS: &[AttrField] = &[AttrField::new::<i32>("value")];

macro_rules! kinds {
    ($($shape:ident $name:ident $ty:ident $mnemonic:literal,)*) => {
        $(#[doc = concat!("`", stringify!($ty), "`, held by `#spirv.", $mnemonic, "`.")]
        pub static $name: Kind = Kind {
            name: stringify!($ty),
            def: AttrDef {
                doc: concat!("A value of SPIR-V's `", stringify!($ty), "`."),
                params: PARAMETERS,
                text: ParamText::Custom {
                    parse: |parser| $name.parse_angled(parser),
                    print: |printer, attr| $name.print_in(printer, "<", attr, ">"),
                },
                ..AttrDef::new(concat!("spirv.", $mnemonic), &crate::DIALECT)
            },
            spec: AttrSpec::new(
                || concat!("a `#spirv.", $mnemonic, "` attribute").into(),
                |ctx, attr| $name.value_in(ctx, attr).is_some(),
                AttrSyntax::Any,
            ),
            cases: kinds!(@$shape $ty),
            table: OnceLock::new(),
        };
        inventory::submit!(Registration::Attr(&$name.def));)*

        /// The enumeration or mask that operands of `kind` are.
        pub(crate) fn of_operand(kind: OperandKind) -> Option<&'static Kind> {
            match kind {
                $(OperandKind::$ty => Some(&$name),)*
                _ => None,
            }
        }
    };
    (@values $ty:ident) => {
        Cases::Values {
            name: |value| spec::$ty::from_u32(value).map(|case| format!("{case:?}")),
            value: |name| name.parse::<spec::$ty>().ok().map(|case| case as u32),
        }
    };
    (@bits $ty:ident) => {
        Cases::Bits(|| spec::$ty::all().iter_names().map(|(name, bit)| (name, bit.bits())).collect())
    };
}

kinds! {
    values ACCESS_QUALIFIER AccessQualifier "access_qualifier",
    values ADDRESSING_MODEL AddressingModel "addressing_model",
    values BUILT_IN BuiltIn "built_in",
    values CAPABILITY Capability "capability",
    values DECORATION Decoration "decoration",
    values DIM Dim "dim",
    values EXECUTION_MODE ExecutionMode "execution_mode",
    values EXECUTION_MODEL ExecutionModel "execution_model",
    values FP_ROUNDING_MODE FPRoundingMode "fp_rounding_mode",
    values FUNCTION_PARAMETER FunctionParameterAttribute "function_parameter",
    values GROUP_OPERATION GroupOperation "group_operation",
    values IMAGE_FORMAT ImageFormat "image_format",
    values LINKAGE_TYPE LinkageType "linkage_type",
    values LOAD_CACHE_CONTROL LoadCacheControl "load_cache_control",
    values MATRIX_LAYOUT CooperativeMatrixLayout "coop_matrix_layout_khr",
    values MATRIX_USE CooperativeMatrixUse "coop_matrix_use_khr",
    values MEMORY_MODEL MemoryModel "memory_model",
    values PACKED_VECTOR_FORMAT PackedVectorFormat "packed_vector_format",
    values SAMPLER_ADDRESSING_MODE SamplerAddressingMode "sampler_addressing_mode",
    values SAMPLER_FILTER_MODE SamplerFilterMode "sampler_filter_mode",
    values SCOPE Scope "scope",
    values SOURCE_LANGUAGE SourceLanguage "source_language",
    values STORAGE_CLASS StorageClass "storage_class",
    values STORE_CACHE_CONTROL StoreCacheControl "store_cache_control",
    bits FAST_MATH_MODE FPFastMathMode "fastmath_mode",
    bits FUNCTION_CONTROL FunctionControl "function_control",
    bits IMAGE_OPERANDS ImageOperands "image_operands",
    bits LOOP_CONTROL LoopControl "loop_control",
    bits MATRIX_OPERANDS CooperativeMatrixOperands "cooperative_matrix_operands_khr",
    bits MATRIX_REDUCE CooperativeMatrixReduce "cooperative_matrix_reduce",
    bits MEMORY_ACCESS MemoryAccess "memory_access",
    bits MEMORY_SEMANTICS MemorySemantics "memory_semantics",
    bits RAW_ACCESS_CHAIN_OPERANDS RawAccessChainOperands "raw_access_chain_operands",
    bits SELECTION_CONTROL SelectionControl "selection_control",
    bits TENSOR_ADDRESSING_OPERANDS TensorAddressingOperands "tensor_addressing_operands",
    bits TENSOR_OPERANDS TensorOperands "tensor_operands",
}

macro_rules! fields {
    ($($name:ident $kind:ident,)*) => {$(
        #[doc = concat!("The field of an op that holds a [`", stringify!($kind), "`]. It reads as a number.")]
        #[derive(Debug)]
        pub struct $name;

        impl AttrType for $name {
            type Value<'c> = u32;
            type Arg<'a> = u32;
            const SPEC: &'static AttrSpec = &AttrSpec::new(
                || ($kind.spec.describe)(),
                |ctx, attr| $kind.value_in(ctx, attr).is_some(),
                AttrSyntax::Any,
            );

            fn decode(ctx: &Context, attr: Attr) -> u32 {
                $kind.value_in(ctx, attr).expect("the attribute has been verified")
            }

            fn encode(ctx: &Context, value: u32) -> Attr {
                $kind.attr(ctx, value)
            }
        }
    )*};
}

fields! {
    AddressingModel ADDRESSING_MODEL,
    ExecutionMode EXECUTION_MODE,
    ExecutionModel EXECUTION_MODEL,
    FunctionControl FUNCTION_CONTROL,
    LinkageType LINKAGE_TYPE,
    LoopControl LOOP_CONTROL,
    MemoryModel MEMORY_MODEL,
    SelectionControl SELECTION_CONTROL,
    StorageClass STORAGE_CLASS,
}

impl std::fmt::Debug for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
