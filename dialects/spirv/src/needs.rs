//! What the contents of a module ask of a device: capabilities, extensions and versions.
//!
//! The grammar gives most of it. What it lacks, the versions and the rules about types, is spelt out here.

use foldhash::HashSet;
use rspirv::dr::Operand;
use terrace_ir::prelude::*;

use crate::enums::{BUILT_IN, GROUP_OPERATION, SCOPE};
use crate::spec::{self, Capability, Op as Opcode, StorageClass};
use crate::*;

/// One thing that a module cannot do without.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NeedKind {
    /// Any one of these capabilities.
    Capability(Vec<Capability>),
    /// Any one of these extensions, or a version that [includes](core_version) one.
    Extension(Vec<&'static str>),
    /// At least the version with this number after `1.`.
    Version(i32),
}

/// A need, and the first op that has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Need {
    /// The op to blame if the need is not met.
    pub op: Op,
    /// What it needs.
    pub kind: NeedKind,
}

/// The number after `1.` of the first version that includes `extension`, if one does.
pub fn core_version(extension: &str) -> Option<i32> {
    Some(match extension.strip_prefix("SPV_")? {
        "KHR_storage_buffer_storage_class" | "KHR_16bit_storage" | "KHR_variable_pointers" => 3,
        "KHR_shader_draw_parameters" | "KHR_multiview" | "KHR_device_group" => 3,
        "KHR_float_controls" | "KHR_no_integer_wrap_decoration" => 4,
        "KHR_8bit_storage" | "EXT_descriptor_indexing" | "KHR_vulkan_memory_model" => 5,
        "KHR_physical_storage_buffer" | "EXT_physical_storage_buffer" => 5,
        "KHR_integer_dot_product" | "KHR_terminate_invocation" | "EXT_demote_to_helper_invocation" => 6,
        _ => return None,
    })
}

/// The capabilities that declaring `capability` declares too, directly.
pub fn implied_capabilities(capability: Capability) -> Vec<Capability> {
    Operand::Capability(capability).required_capabilities()
}

/// The extension or the version that `capability` needs, if any.
pub fn needs_of_capability(capability: Capability) -> Option<NeedKind> {
    let extensions = Operand::Capability(capability).required_extensions();
    let subgroups = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
    match capability {
        _ if subgroups.contains(&(capability as u32)) => Some(NeedKind::Version(3)),
        _ => (!extensions.is_empty()).then_some(NeedKind::Extension(extensions)),
    }
}

/// What the instructions, types, built-in variables and execution modes of `module` need, each need once.
pub fn needs_of_module(ir: &Ir, module: ModuleOp) -> Vec<Need> {
    let (needs, known, types) = Default::default();
    let mut survey = Survey { ir, op: *module, needs, known, types };
    survey.case(spec::AddressingModel::from_u32(module.addressing_model(ir)).map(Operand::AddressingModel));
    survey.case(spec::MemoryModel::from_u32(module.memory_model(ir)).map(Operand::MemoryModel));
    // Functions come first, since their ops have the locations that say most.
    let (functions, others): (Vec<Op>, Vec<Op>) = module.body(ir).ops(ir).partition(|op| op.is::<FuncOp>(ir));
    functions.into_iter().chain(others).flat_map(|op| op.walk(ir)).for_each(|op| survey.visit(op));
    survey.needs
}

struct Survey<'a, 'c> {
    ir: &'a Ir<'c>,
    op: Op,
    needs: Vec<Need>,
    known: HashSet<NeedKind>,
    types: HashSet<(Type, Option<StorageClass>)>,
}

impl Survey<'_, '_> {
    fn add(&mut self, kind: NeedKind) {
        if self.known.insert(kind.clone()) {
            self.needs.push(Need { op: self.op, kind });
        }
    }

    fn capability(&mut self, capability: Capability) {
        self.add(NeedKind::Capability(vec![capability]));
    }

    /// A capability brings its extensions along, so those of what it enables count only if there is none.
    fn enabled_by(&mut self, capabilities: Vec<Capability>, extensions: Vec<&'static str>) {
        if !capabilities.is_empty() {
            self.add(NeedKind::Capability(capabilities));
        } else if !extensions.is_empty() {
            self.add(NeedKind::Extension(extensions));
        }
    }

    /// Notes what a case of an enumeration needs. The capabilities of OpenCL kernels are the last choice.
    fn case(&mut self, operand: Option<Operand>) {
        let Some(operand) = operand else { return };
        let mut capabilities = operand.required_capabilities();
        capabilities.sort_by_key(|&it| it == Capability::Kernel);
        self.enabled_by(capabilities, operand.required_extensions());
    }

    fn visit(&mut self, op: Op) {
        let ir = self.ir;
        // A constant may have lost its location, and is there for its users.
        let user = op.results(ir).get(0).filter(|_| op.has(ir, Trait::ConstantLike)).and_then(|it| it.users(ir).next());
        self.op = user.unwrap_or(op);
        let instruction = op.cast::<InstructionOp>(ir);
        // With the capabilities for storage alone, narrow numbers can be loaded, stored and converted.
        let only_moves = instruction.is_some_and(|it| {
            matches!(it.opcode(), Opcode::Load | Opcode::Store | Opcode::UConvert | Opcode::SConvert | Opcode::FConvert)
        });
        let has_narrow_pointer = || op.operand_types(ir).any(|ty| ty.is::<PointerType>(ir));
        let stays_in_memory = |value: Value| {
            let moved = value.defined_by::<LoadOp>(ir).is_some() || value.users(ir).all(|it| it.is::<StoreOp>(ir));
            only_moves && (has_narrow_pointer() || moved)
        };
        for value in op.operands(ir).iter().copied().chain(op.results(ir)).chain(op.block_args(ir)) {
            let ty = value.ty(ir);
            if !(matches!(ty.element(ir).bit_width(ir), Some(8 | 16)) && stays_in_memory(value)) {
                self.ty(ty, None);
            }
        }
        if let Some(instruction) = instruction {
            self.instruction(instruction);
        } else if let Some(variable) = op.cast::<GlobalVariableOp>(ir) {
            self.ty(variable.pointer_type(ir), None);
            let built_in = variable.built_in(ir).and_then(|name| BUILT_IN.value_of(name.as_str(ir)));
            self.case(built_in.and_then(spec::BuiltIn::from_u32).map(Operand::BuiltIn));
        } else if let Some(entry) = op.cast::<EntryPointOp>(ir) {
            self.case(spec::ExecutionModel::from_u32(entry.execution_model(ir)).map(Operand::ExecutionModel));
        } else if op.is::<ExecutionModeOp>(ir) || op.is::<ExecutionModeIdOp>(ir) {
            self.case(spec::ExecutionMode::from_u32(mode_parts(ir, op).1).map(Operand::ExecutionMode));
            if op.is::<ExecutionModeIdOp>(ir) {
                self.add(NeedKind::Version(2));
            }
        } else if let Some(ty) = constant_type(ir, op) {
            self.ty(ty, None);
        }
        if op.attr(ir, "linkage_attributes").is_some() {
            self.capability(Capability::Linkage);
        }
        if op.attr(ir, "no_signed_wrap").or(op.attr(ir, "no_unsigned_wrap")).is_some() {
            self.add(NeedKind::Extension(vec!["SPV_KHR_no_integer_wrap_decoration"]));
        }
    }

    fn instruction(&mut self, op: InstructionOp) {
        let (ir, opcode) = (self.ir, op.opcode());
        let grammar = instructions::grammar_of(opcode as u32).expect("the op is built from the grammar");
        let case = |kind: &enums::Kind| op.slots(ir).iter().find_map(|&slot| kind.value_in(ir, slot?));
        if case(&GROUP_OPERATION) == Some(spec::GroupOperation::ClusteredReduce as u32) {
            self.capability(Capability::GroupNonUniformClustered);
        } else if case(&GROUP_OPERATION).is_some() && grammar.capabilities.len() > 1 {
            self.capability(grammar.capabilities[0]);
        } else if opcode == Opcode::AtomicFAddEXT {
            let width = op.result_at(ir, 0).ty(ir).element(ir).bit_width(ir);
            self.capability(match width {
                Some(16) => Capability::AtomicFloat16AddEXT,
                Some(64) => Capability::AtomicFloat64AddEXT,
                _ => Capability::AtomicFloat32AddEXT,
            });
        } else {
            self.enabled_by(grammar.capabilities.to_vec(), grammar.extensions.to_vec());
        }
        self.case(case(&SCOPE).and_then(spec::Scope::from_u32).map(Operand::Scope));
        let pointee = op.operand_types(ir).next().and_then(|ty| pointee_type(ir, ty));
        if grammar.opname.starts_with("Atomic") && pointee.and_then(|ty| ty.int_width(ir)) == Some(64) {
            self.capability(Capability::Int64Atomics);
        }
        let selects_whole = op.cast::<SelectOp>(ir).is_some_and(|select| {
            part_count(ir, select.result(ir).ty(ir)).is_some() && !select.condition(ir).ty(ir).is_vector(ir)
        });
        if selects_whole || matches!(opcode, Opcode::CopyLogical | Opcode::PtrEqual | Opcode::PtrNotEqual) {
            self.add(NeedKind::Version(4));
        }
    }

    /// Notes what `ty` needs, as a value or as what lies in the storage class `class`.
    fn ty(&mut self, ty: Type, class: Option<StorageClass>) {
        let (ir, mut pending) = (self.ir, vec![(ty, class)]);
        while let Some((ty, class)) = pending.pop() {
            if !self.types.insert((ty, class)) {
                continue;
            }
            if let Some(pointer) = PointerType::cast(ir, ty) {
                let class = StorageClass::from_u32(pointer.storage_class(ir));
                if class == Some(StorageClass::StorageBuffer) {
                    self.add(NeedKind::Extension(vec!["SPV_KHR_storage_buffer_storage_class"]));
                }
                self.case(class.map(Operand::StorageClass));
                pending.push((pointer.pointee(ir), class));
            } else if let Some(structure) = StructType::cast(ir, ty) {
                pending.extend(structure.members(ir).iter().rev().map(|&member| (member, class)));
            } else if let Some(part) = part_type(ir, ty, 0) {
                if let Some(capability) = composite_capability(ir, ty) {
                    self.capability(capability);
                }
                pending.push((part, class));
            } else if let Some(capability) = scalar_capability(ir, ty, class) {
                self.capability(capability);
            }
        }
    }
}

fn composite_capability(ctx: &Context, ty: Type) -> Option<Capability> {
    match part_count(ctx, ty) {
        Some(8 | 16) if ty.is_vector(ctx) => Some(Capability::Vector16),
        _ if ty.is::<MatrixType>(ctx) => Some(Capability::Matrix),
        _ => ty.is::<CooperativeMatrixType>(ctx).then_some(Capability::CooperativeMatrixKHR),
    }
}

fn scalar_capability(ctx: &Context, ty: Type, class: Option<StorageClass>) -> Option<Capability> {
    use StorageClass::{Input, Output, PhysicalStorageBuffer, PushConstant, StorageBuffer, Uniform};
    let format = ty.float_format(ctx).map(|format| format.name());
    Some(match (ty.bit_width(ctx)?, class, format) {
        (_, _, Some("bf16")) => Capability::BFloat16TypeKHR,
        (8, _, Some(_)) => Capability::Float8EXT,
        (8, Some(StorageBuffer | PhysicalStorageBuffer), _) => Capability::StorageBuffer8BitAccess,
        (8, Some(Uniform), _) => Capability::UniformAndStorageBuffer8BitAccess,
        (8, Some(PushConstant), _) => Capability::StoragePushConstant8,
        (8, ..) => Capability::Int8,
        (16, Some(StorageBuffer | PhysicalStorageBuffer), _) => Capability::StorageBuffer16BitAccess,
        (16, Some(Uniform), _) => Capability::UniformAndStorageBuffer16BitAccess,
        (16, Some(PushConstant), _) => Capability::StoragePushConstant16,
        (16, Some(Input | Output), _) => Capability::StorageInputOutput16,
        (16, _, Some(_)) => Capability::Float16,
        (16, ..) => Capability::Int16,
        (64, _, Some(_)) => Capability::Float64,
        (64, ..) => Capability::Int64,
        _ => return None,
    })
}
