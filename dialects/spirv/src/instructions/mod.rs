//! The ops that are one instruction each, built from the SPIR-V grammar.
//!
//! Ids become operands in the order of the binary, and literals and enumerations become attributes. The id of a scope
//! or of memory semantics becomes an attribute if it is a constant, and otherwise stays an operand in its place.

mod catalog;
mod fold;
mod syntax;
mod template;
mod verify;
pub(crate) mod views;

use std::sync::LazyLock;

use foldhash::HashMap;
use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use terrace_ir::def::{Arity, AttrField, Implementation, OpDef, OpText, Traits, UNREGISTERED, ValueField};
use terrace_ir::prelude::*;

use self::catalog::{Family, Purity};
use self::views::InstructionOp;
use crate::enums::{self, Kind, VENDORS};
use crate::spec::Op as Opcode;

/// The names of the extended instruction sets whose instructions have ops of their own, with the prefixes of those.
pub(crate) const NAMED_SETS: [(&str, &str); 2] = [("GLSL.std.450", "GL"), ("OpenCL.std", "CL")];

/// What stands for one operand of an instruction. A number is the slot of an attribute.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// An operand.
    Id,
    /// The id of a constant that is a case of an enumeration.
    IdCase(&'static Kind, usize),
    /// The id of a type.
    IdType(usize),
    /// The id of an extended instruction set, held as its name.
    IdSet(usize),
    /// An enumeration or mask. Ids that it takes are operands, and a literal that it takes is in the next slot.
    Case(&'static Kind, usize),
    Literal(usize),
    /// All remaining words.
    Literals(usize),
    String(usize),
}

/// An instruction, and its op.
pub(crate) struct Instruction {
    pub(crate) def: &'static OpDef,
    /// `ExtInst` for those of a named set.
    pub(crate) opcode: Opcode,
    /// The position in [`NAMED_SETS`], and the number in that set.
    pub(crate) extended: Option<(usize, u32)>,
    pub(crate) has_type: bool,
    pub(crate) has_result: bool,
    pub(crate) parts: Vec<(Part, OperandQuantifier)>,
    /// The name of the op without the dialect.
    name: &'static str,
    family: Option<&'static Family>,
    purity: Purity,
}

struct Table {
    all: Vec<Instruction>,
    /// Parallel to `all`, so that the address of a definition tells its instruction.
    defs: &'static [OpDef],
    /// Positions in `all` by number: for the core, and then for each of the [`NAMED_SETS`].
    by_number: [Vec<Option<u16>>; 3],
    grammar: HashMap<u32, &'static grammar::Instruction<'static>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let families = catalog::families_by_name();
    let plain = grammar::INSTRUCTION_TABLE.iter().filter(|entry| catalog::is_plain(entry.opname));
    let (mut defs, mut all): (Vec<_>, Vec<_>) =
        plain.map(|entry| define(op_name(entry.opname), entry.opcode, None, entry.operands, &families)).unzip();
    let sets = [&grammar::GLSL_STD_450_INSTRUCTION_TABLE, &grammar::OPENCL_STD_100_INSTRUCTION_TABLE];
    for (set, table) in sets.into_iter().enumerate() {
        for entry in table.iter() {
            let name = format!("spirv.{}.{}", NAMED_SETS[set].1, entry.opname);
            let (def, it) = define(name, Opcode::ExtInst, Some((set, entry.opcode.into())), entry.operands, &families);
            defs.push(def);
            all.push(it);
        }
    }
    let (defs, mut by_number) = (&*defs.leak(), <[Vec<_>; 3]>::default());
    for ((it, def), position) in all.iter_mut().zip(defs).zip(0..) {
        it.def = def;
        let (list, number) = it.extended.map_or((0, it.opcode as usize), |(set, number)| (set + 1, number as usize));
        by_number[list].resize(by_number[list].len().max(number + 1), None);
        by_number[list][number] = Some(position);
    }
    Table {
        defs,
        by_number,
        grammar: grammar::INSTRUCTION_TABLE.iter().map(|entry| (entry.opcode as u32, entry)).collect(),
        all,
    }
});

pub(crate) fn definitions() -> Vec<&'static OpDef> {
    TABLE.defs.iter().collect()
}

/// What the grammar says of an opcode.
pub(crate) fn grammar_of(opcode: u32) -> Option<&'static grammar::Instruction<'static>> {
    TABLE.grammar.get(&opcode).copied()
}

/// The instruction `OpType<name>`, if it defines a type.
pub(crate) fn type_instruction(name: &str) -> Option<&'static grammar::Instruction<'static>> {
    let entry = grammar::INSTRUCTION_TABLE.iter().find(|entry| entry.opname.strip_prefix("Type") == Some(name))?;
    Some(entry).filter(|entry| entry.operands.first().is_some_and(|first| first.kind == OperandKind::IdResult))
}

impl Instruction {
    #[inline]
    pub(crate) fn of(def: &'static OpDef) -> Option<&'static Self> {
        let table = &*TABLE;
        table.all.get(table.defs.element_offset(def)?)
    }

    /// The instruction with a number in one of the [`NAMED_SETS`], or else in the core.
    #[inline]
    pub(crate) fn numbered(set: Option<usize>, number: u32) -> Option<&'static Self> {
        let table = &*TABLE;
        table.all.get(usize::from((*table.by_number[set.map_or(0, |set| set + 1)].get(number as usize)?)?))
    }

    /// Whether it is written as it is outside a function, rather than inside an `OpSpecConstantOp`.
    pub(crate) fn is_global(&self) -> bool {
        let name = self.name.rsplit('.').next().unwrap_or_default();
        let starts = ["Constant", "SpecConstant", "Alias", "ExtInst", "Undef", "AsmTarget"];
        self.extended.is_some() || name == "Asm" || starts.iter().any(|start| name.starts_with(start))
    }
}

/// `TraceRayKHR` as `spirv.KHR.TraceRay`.
fn op_name(instruction: &str) -> String {
    let vendor = VENDORS.iter().find(|&vendor| instruction.ends_with(vendor));
    match vendor.filter(|_| instruction != "GroupNonUniformRotateKHR") {
        Some(vendor) => format!("spirv.{vendor}.{}", &instruction[..instruction.len() - vendor.len()]),
        None => format!("spirv.{instruction}"),
    }
}

/// The attributes of an op, as they are gathered.
struct Slots {
    fields: Vec<AttrField>,
    /// Names that MLIR has for them.
    names: std::str::SplitWhitespace<'static>,
}

impl Slots {
    fn add(&mut self, field: AttrField, optional: bool) -> usize {
        let mut name = self.names.next().unwrap_or(field.name);
        if self.fields.iter().any(|other| other.name == name) {
            name = format!("{name}_{}", self.fields.len()).leak();
        }
        self.fields.push(AttrField::from_spec(name, field.spec).with_optional(optional));
        self.fields.len() - 1
    }

    fn add_case(&mut self, kind: &'static Kind, name: &'static str, optional: bool) -> usize {
        self.add(AttrField::from_spec(name, &kind.spec), optional)
    }

    fn part(&mut self, opcode: Opcode, position: usize, operand: &LogicalOperand) -> Part {
        use Opcode::{CooperativeMatrixLengthKHR, CooperativeMatrixLoadKHR, CooperativeMatrixStoreKHR};
        let optional = operand.quantifier != OperandQuantifier::One;
        let mut id_case = |kind, name| Part::IdCase(kind, self.add_case(kind, name, true));
        match (operand.kind, opcode, position) {
            (_, CooperativeMatrixLoadKHR, 1) | (_, CooperativeMatrixStoreKHR, 2) => id_case(&enums::MATRIX_LAYOUT, ""),
            (OperandKind::IdScope, ..) => id_case(&enums::SCOPE, "scope"),
            (OperandKind::IdMemorySemantics, ..) => id_case(&enums::MEMORY_SEMANTICS, "semantics"),
            (_, CooperativeMatrixLengthKHR, 0) => Part::IdType(self.add(AttrField::new::<Type>(""), false)),
            (OperandKind::LiteralExtInstInteger, ..) => Part::Literal(self.add(AttrField::new::<i32>("number"), false)),
            (OperandKind::IdRef, ..) => Part::Id,
            (OperandKind::LiteralString, ..) => Part::String(self.add(AttrField::new::<Name>("text"), optional)),
            _ if operand.quantifier == OperandQuantifier::ZeroOrMore => {
                Part::Literals(self.add(AttrField::new::<Vec<i32>>("literals"), false))
            }
            (other, ..) => match enums::of_operand(other) {
                Some(kind) => {
                    let slot = self.add_case(kind, kind.mnemonic(), optional);
                    if other == OperandKind::MemoryAccess {
                        self.add(AttrField::new::<i32>("alignment"), true);
                    }
                    Part::Case(kind, slot)
                }
                None => Part::Literal(self.add(AttrField::new::<i32>("literal"), optional)),
            },
        }
    }
}

const OPERANDS: &[ValueField] = &[ValueField::new::<AnyType>("operands", Arity::Variadic)];
const RESULT: &[ValueField] = &[ValueField::new::<AnyType>("result", Arity::Single)];
/// An instruction whose result type is `void` has no result.
const OPTIONAL_RESULT: &[ValueField] = &[ValueField::new::<AnyType>("result", Arity::Optional)];
terrace_ir::def::listed!(InstructionOp: MemoryEffects);
const EFFECTS: &[Implementation] = &[<InstructionOp as MemoryEffects>::IMPLEMENTATION];

/// The definition of an op, and its instruction, which the table links to it.
fn define(
    full_name: String,
    opcode: Opcode,
    extended: Option<(usize, u32)>,
    operands: &[LogicalOperand],
    families: &HashMap<&str, &'static Family>,
) -> (OpDef, Instruction) {
    let full_name: &'static str = full_name.leak();
    let name = &full_name["spirv.".len()..];
    let family = families.get(name).copied();
    let has = |kind| extended.is_some() || operands.iter().any(|operand| operand.kind == kind);
    let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));

    let mut slots = Slots { fields: Vec::new(), names: family.map_or("", |it| it.attrs).split_whitespace() };
    let names_set = extended.is_none() && name.contains("ExtInst");
    let inputs = operands.iter().filter(|it| !matches!(it.kind, OperandKind::IdResultType | OperandKind::IdResult));
    let part = |(position, operand): (usize, &LogicalOperand)| match position {
        0 if names_set => (Part::IdSet(slots.add(AttrField::new::<Name>("set"), false)), operand.quantifier),
        _ => (slots.part(opcode, position, operand), operand.quantifier),
    };
    let parts = inputs.enumerate().map(part).collect();

    let purity = catalog::purity(name, family);
    let traits: &[Trait] = match purity {
        _ if grammar::reflect::is_abort(opcode) => &[Trait::Terminator],
        Purity::Pure => &[Trait::Pure],
        Purity::Partial => &[Trait::NoMemoryEffect],
        _ => &[],
    };
    let may_be_void = family.is_none_or(|it| it.template.is_empty());
    let def = OpDef {
        doc: "An instruction of SPIR-V, with the operands that the specification gives it.",
        operands: OPERANDS,
        results: if !has_result {
            &[]
        } else if may_be_void {
            OPTIONAL_RESULT
        } else {
            RESULT
        },
        attrs: slots.fields.leak(),
        traits: Traits::of(traits),
        text: OpText::Custom { parse: syntax::parse, print: syntax::print },
        verify: Some(verify::verify),
        fold: (purity == Purity::Pure || purity == Purity::Partial).then_some(fold::fold),
        interfaces: if matches!(purity, Purity::Pure | Purity::Partial | Purity::Unknown) { &[] } else { EFFECTS },
        ..OpDef::new(full_name, &crate::DIALECT)
    };
    (def, Instruction { def: &UNREGISTERED, opcode, extended, has_type, has_result, parts, name, family, purity })
}

impl MemoryEffects for InstructionOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        let anything = [EffectKind::Read, EffectKind::Write].map(Effect::anywhere);
        let access = self.attr(ir, "memory_access").and_then(|attr| enums::MEMORY_ACCESS.value_in(ir, attr));
        let is_plain = access.is_none_or(|access| access & !crate::spec::MemoryAccess::ALIGNED.bits() == 0);
        let first = self.operands(ir).first().copied();
        let has_pointer = || self.operand_types(ir).any(|ty| crate::storage_class(ir, ty).is_some());
        match self.instruction().purity {
            Purity::Reads if is_plain => effects.extend(first.map(Effect::read)),
            Purity::Writes if is_plain => effects.extend(first.map(Effect::write)),
            Purity::Fresh => effects.extend(self.results(ir).iter().map(Effect::allocate)),
            Purity::PureOnValues if !has_pointer() => {}
            _ => effects.extend(anything),
        }
    }
}
