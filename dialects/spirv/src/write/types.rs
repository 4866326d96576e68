//! Writing types.

use foldhash::HashMap;
use rspirv::grammar::{OperandKind, OperandQuantifier};
use smallvec::smallvec;
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

use super::{Section, Words, Writer};
use crate::decorations::NAME;
use crate::spec::Op as Opcode;
use crate::*;

#[derive(Default)]
pub(super) struct TypeTables {
    ids: HashMap<Type, u32>,
    /// What each reference to a struct stands for, and whether the module declares that.
    structs: HashMap<Name, (Type, bool)>,
    /// The pointers that have been declared forward, but not defined.
    waiting: Vec<(u32, PointerType)>,
    /// How many types are being written, one inside the other.
    open: usize,
}

impl Writer<'_, '_> {
    pub(super) fn declare_struct(&mut self, op: StructDefinitionOp) {
        let ty = op.definition(self.ir);
        let name = StructType::cast(self.ir, ty).and_then(|it| it.identifier(self.ir));
        self.types.structs.extend(name.map(|name| (name, (ty, true))));
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Result<u32> {
        self.types.ids.get(&ty).copied().map_or_else(|| self.first_use_of_type(ty), Ok)
    }

    fn first_use_of_type(&mut self, ty: Type) -> Result<u32> {
        self.types.open += 1;
        let id = self.new_type(ty)?;
        self.types.ids.insert(ty, id);
        while self.types.open == 1
            && let Some((id, pointer)) = self.types.waiting.pop()
        {
            let pointee = self.referenced(pointer.pointee(self.ir))?;
            let pointee = self.ty(pointee)?;
            self.emit(Section::Globals, Opcode::TypePointer, &[id, pointer.storage_class(self.ir), pointee])?;
            self.decorate_type(&[id], pointer.decorations(self.ir))?;
        }
        self.types.open -= 1;
        Ok(id)
    }

    /// The struct that a reference stands for.
    fn referenced(&self, reference: Type) -> Result<Type> {
        let name = StructType::cast(self.ir, reference).and_then(|it| it.identifier(self.ir));
        let found = name.and_then(|name| self.types.structs.get(&name)).map(|found| found.0);
        found.ok_or_else(|| self.error(format!("uses '{}', which nothing defines", reference.display(self.ir))))
    }

    /// Adds a type that can have decorations.
    fn decorated_type(&mut self, opcode: Opcode, operands: Words, decorations: &[Attr]) -> Result<u32> {
        let (id, is_new) = self.shared(opcode, operands, false, Some(Attr::array(self.ir, decorations)))?;
        self.decorate_type(&[id], if is_new { decorations } else { &[] }).map(|()| id)
    }

    fn new_type(&mut self, ty: Type) -> Result<u32> {
        let ir = self.ir;
        let (opcode, operands): (_, Words) = match ty.kind(ir) {
            TypeKind::None => (Opcode::TypeVoid, smallvec![]),
            TypeKind::Integer { width: 1, .. } => (Opcode::TypeBool, smallvec![]),
            TypeKind::Integer { width: width @ 2.., sign } => {
                (Opcode::TypeInt, smallvec![width, u32::from(sign == Signedness::Signed)])
            }
            TypeKind::Float(format) if let Some(row) = FLOATS.iter().find(|row| row.0 == format.name()) => {
                (Opcode::TypeFloat, [row.1].into_iter().chain(row.2.map(|encoding| encoding as u32)).collect())
            }
            TypeKind::Vector { shape: &[count @ 2..=4096], element, .. } if !ty.scalable_dims(ir).contains(&true) => {
                (Opcode::TypeVector, smallvec![self.ty(element)?, count as u32])
            }
            TypeKind::Function { inputs, results: results @ ([] | [_]) } => {
                let all = [results.first().unwrap_or(&Type::NONE)].into_iter().chain(inputs);
                (Opcode::TypeFunction, all.map(|&ty| self.ty(ty)).collect::<Result<_>>()?)
            }
            _ if let Some(pointer) = PointerType::cast(ir, ty) => return self.pointer(pointer),
            _ if let Some(structure) = StructType::cast(ir, ty) => return self.structure(structure),
            _ if let Some(array) = FixedArrayType::cast(ir, ty) => {
                let length = match array.length(ir).as_i64(ir) {
                    Some(length) if u32::try_from(length).is_ok() => Attr::int(ir, Type::I32, length),
                    _ => array.length(ir),
                };
                let operands = smallvec![self.ty(array.element(ir))?, self.attr_id(length)?];
                return self.decorated_type(Opcode::TypeArray, operands, array.decorations(ir));
            }
            _ if let Some(array) = RuntimeArrayType::cast(ir, ty) => {
                let operands = smallvec![self.ty(array.element(ir))?];
                return self.decorated_type(Opcode::TypeRuntimeArray, operands, array.decorations(ir));
            }
            _ if let Some(matrix) = MatrixType::cast(ir, ty) => {
                (Opcode::TypeMatrix, smallvec![self.ty(matrix.column(ir))?, matrix.columns(ir) as u32])
            }
            _ if let Some(matrix) = CooperativeMatrixType::cast(ir, ty) => {
                let mut operands: Words = smallvec![self.ty(matrix.element(ir))?];
                for &parameter in matrix.parameters(ir) {
                    operands.push(self.word_id(parameter as u32)?);
                }
                (Opcode::TypeCooperativeMatrixKHR, operands)
            }
            _ if let Some(image) = ImageType::cast(ir, ty) => {
                let parameters = image.parameters(ir).iter().map(|&word| word as u32);
                (Opcode::TypeImage, [self.ty(image.element(ir))?].into_iter().chain(parameters).collect())
            }
            _ if let Some(it) = SampledImageType::cast(ir, ty) => {
                (Opcode::TypeSampledImage, smallvec![self.ty(it.image(ir))?])
            }
            _ if ty.is::<SamplerType>(ir) => (Opcode::TypeSampler, smallvec![]),
            _ if let Some(other) = OtherType::cast(ir, ty) => self.other_type(other)?,
            _ => return Err(self.error(format!("uses '{}', which is no type of SPIR-V", ty.display(ir)))),
        };
        Ok(self.shared(opcode, operands, false, None)?.0)
    }

    fn pointer(&mut self, pointer: PointerType) -> Result<u32> {
        let ir = self.ir;
        let (pointee, class) = (pointer.pointee(ir), pointer.storage_class(ir));
        if is_reference(ir, pointee) {
            let id = self.new_id();
            self.types.waiting.push((id, pointer));
            return self.emit(Section::Globals, Opcode::TypeForwardPointer, &[id, class]).map(|()| id);
        }
        // A pointer to the whole struct and one to its name are one type.
        let name = StructType::cast(ir, pointee).and_then(|it| it.identifier(ir));
        let by_name = name.map(|_| *pointer.with_pointee(ir, *StructType::new(ir, name, None, &[], &[])));
        let known = |this: &Self| name.and_then(|name| this.types.structs.get(&name).copied());
        if let Some(by_name) = by_name.filter(|_| known(self) == Some((pointee, true))) {
            return self.ty(by_name);
        }
        let operands = smallvec![class, self.ty(pointee)?];
        match by_name.filter(|_| known(self) == Some((pointee, false))).and_then(|it| self.types.ids.get(&it)) {
            Some(&id) => Ok(id),
            None => self.decorated_type(Opcode::TypePointer, operands, pointer.decorations(ir)),
        }
    }

    fn structure(&mut self, structure: StructType) -> Result<u32> {
        let (ir, ty) = (self.ir, *structure);
        let (identifier, decorations) = (structure.identifier(ir), structure.decorations(ir));
        if is_reference(ir, ty) {
            let whole = self.referenced(ty)?;
            return match self.types.open {
                1 => self.ty(whole),
                _ => Err(self.error(format!("uses '{}' otherwise than through a pointer", ty.display(ir)))),
            };
        }
        if let Some(name) = identifier {
            self.types.structs.entry(name).or_insert((ty, false));
        }
        let members = structure.members(ir).iter().map(|&member| self.ty(member)).collect::<Result<_>>()?;
        let tag = [identifier.map_or(Attr::UNIT, Name::attr), Attr::array(ir, decorations)];
        let tag = Attr::array(ir, &[&tag, structure.member_decorations(ir)].concat());
        let (id, is_new) = self.shared(Opcode::TypeStruct, members, false, Some(tag))?;
        if is_new {
            if let Some(name) = identifier.filter(|_| TypeDecoration::find(ir, decorations, NAME).is_none()) {
                self.name(&[id], name.attr())?;
            }
            self.decorate_type(&[id], decorations)?;
            for member in 0..structure.members(ir).len() {
                self.decorate_type(&[id, member as u32], structure.decorations_of(ir, member))?;
            }
        }
        Ok(id)
    }

    fn other_type(&mut self, other: OtherType) -> Result<(Opcode, Words)> {
        let (ir, mut words) = (self.ir, Words::new());
        let entry = instructions::type_instruction(other.instruction(ir).as_str(ir));
        let (given, expected) = (other.operands(ir), entry.map_or(&[][..], |entry| &entry.operands[1..]));
        let least = expected.iter().filter(|it| it.quantifier == OperandQuantifier::One).count();
        let repeated = expected.last().filter(|it| it.quantifier == OperandQuantifier::ZeroOrMore);
        let Some(entry) =
            entry.filter(|_| given.len() >= least && (given.len() <= expected.len() || repeated.is_some()))
        else {
            return Err(self.error(format!("uses '{}', which has the wrong number of operands", other.display(ir))));
        };
        for (&operand, expected) in given.iter().zip(expected.iter().chain(repeated.into_iter().cycle())) {
            match expected.kind {
                OperandKind::IdRef | OperandKind::IdScope => words.push(self.attr_id(operand)?),
                kind => self.push_literal(&mut words, kind, operand)?,
            }
        }
        Ok((entry.opcode, words))
    }
}
