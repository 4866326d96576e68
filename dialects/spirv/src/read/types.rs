//! Reading types.

use foldhash::HashMap;
use rspirv::grammar::{OperandKind, OperandQuantifier};
use terrace_ir::Signedness;
use terrace_ir::numeric::FloatFormat;
use terrace_ir::parse::{MAX_NESTING, MAX_NODES};
use terrace_ir::prelude::*;

use super::{Def, Raw, Reader};
use crate::decorations::{DISTINCT, NAME};
use crate::enums::{self, ACCESS_QUALIFIER, DIM, IMAGE_FORMAT, MATRIX_USE, SCOPE, STORAGE_CLASS};
use crate::spec::{FPEncoding, Op as Opcode};
use crate::*;

/// How deep types may nest. Each level is several levels of attributes to the parser.
const MAX_DEPTH: u32 = MAX_NESTING / 4;

#[derive(Default)]
pub(super) struct TypeTables<'w> {
    /// The `OpTypePointer` of each pointer that is declared forward.
    forward: HashMap<u32, Option<Raw<'w>>>,
    /// The structs that those point to, each with the identifier that references use.
    referenced: HashMap<u32, Name>,
    /// How many ids each struct has been defined for.
    structs: HashMap<Type, i64>,
    /// The depth of each type, and how many nodes it has once it is written out.
    extents: HashMap<u32, (u32, u64)>,
}

impl<'w> Reader<'w, '_> {
    pub(super) fn find_forward_pointers(&mut self, globals: &[Raw<'w>]) -> Result<()> {
        for &raw in globals {
            match (raw.opcode, raw.words) {
                (Opcode::TypeForwardPointer, &[id, ..]) => _ = self.types.forward.entry(id).or_default(),
                (Opcode::TypePointer, &[id, _, pointee]) if self.types.forward.contains_key(&id) => {
                    self.types.forward.insert(id, Some(raw));
                    let name = self.symbol(pointee, "spirv_struct_");
                    self.types.referenced.insert(pointee, name);
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn type_of(&self, user: &Raw, id: u32) -> Result<Type> {
        match self.def(user, id)? {
            Def::Type(ty) => Ok(ty),
            _ => Err(user.error(format!("expects %{id} to be a type"))),
        }
    }

    /// Takes the id of a type.
    #[inline]
    pub(super) fn ty(&self, raw: &mut Raw) -> Result<Type> {
        let id = raw.word()?;
        self.type_of(raw, id)
    }

    pub(super) fn type_definition(&mut self, mut raw: Raw<'w>) -> Result<()> {
        let id = raw.word()?;
        match (raw.opcode, self.types.forward.get(&id)) {
            (Opcode::TypeForwardPointer, Some(&Some(pointer))) if self.defs.get(id).is_none() => {
                raw = Raw { words: &pointer.words[1..], ..pointer };
            }
            (Opcode::TypeForwardPointer, _) | (Opcode::TypePointer, Some(_)) if self.defs.get(id).is_some() => {
                return Ok(());
            }
            (Opcode::TypeForwardPointer, _) => return Err(raw.error("declares a pointer that is never defined")),
            _ => {}
        }
        let parts = match raw.opcode {
            Opcode::TypeStruct | Opcode::TypeFunction => raw.words,
            Opcode::TypePointer => raw.words.get(1..).unwrap_or_default(),
            Opcode::TypeInt | Opcode::TypeFloat => &[],
            _ => raw.words.get(..1).unwrap_or_default(),
        };
        let extents = parts.iter().filter_map(|part| self.types.extents.get(part));
        let (depth, nodes) = extents.fold((1, 8), |sum, part| (sum.0.max(part.0 + 1), sum.1 + part.1));
        if depth > MAX_DEPTH || nodes > MAX_NODES {
            return Err(raw.error(format!("exceeds the limits of {MAX_DEPTH} levels and {MAX_NODES} nodes for a type")));
        }
        self.types.extents.insert(id, (depth, nodes));

        let ty = self.decode_type(&mut raw, id)?;
        raw.finish()?;
        if let TypeKind::Dialect { def, .. } = ty.kind(&self.ir) {
            def.verify
                .map_or(Ok(()), |verify| verify(&self.ir, ty))
                .map_err(|why| raw.error(format!("is invalid: {why}")))?;
        }
        self.define(&raw, id, Def::Type(ty))
    }

    fn decode_type(&mut self, raw: &mut Raw, id: u32) -> Result<Type> {
        use Opcode::*;
        let (ctx, decorations) = (&self.ir.ctx(), self.type_decorations((id, None))?);
        if !decorations.is_empty() && !matches!(raw.opcode, TypeStruct | TypeArray | TypeRuntimeArray | TypePointer) {
            return Err(raw.error("has decorations, which only structs, arrays and pointers can have"));
        }
        Ok(match raw.opcode {
            TypeVoid => Type::NONE,
            TypeBool => Type::I1,
            TypeInt => match *raw.take(2)? {
                [width @ 2..=4096, 0] => Type::int(ctx, width),
                [width @ 2..=4096, 1] => Type::new(ctx, TypeKind::Integer { width, sign: Signedness::Signed }),
                _ => return Err(raw.error("has an unsupported width or signedness")),
            },
            TypeFloat => {
                let (width, encoding) = (raw.word()?, raw.rest().first().copied());
                let is_it = |row: &&(_, _, Option<FPEncoding>)| row.1 == width && row.2.map(|it| it as u32) == encoding;
                let format = FLOATS.iter().find(is_it).and_then(|row| FloatFormat::from_name(row.0));
                Type::float(ctx, format.ok_or_else(|| raw.error("has an unsupported width or encoding"))?)
            }
            TypeVector => match (self.ty(raw)?, raw.word()?) {
                (element, count @ 2..=4096) if element.is_int(ctx) || element.is_float(ctx) => {
                    Type::vector(ctx, &[count.into()], element)
                }
                _ => return Err(raw.error("must have 2 to 4096 elements, which are scalars")),
            },
            TypeMatrix => {
                let column = self.ty(raw)?;
                *MatrixType::new(ctx, raw.word()?.into(), column)
            }
            TypeImage => *self.image(raw)?,
            TypeSampler => *SamplerType::new(ctx),
            TypeSampledImage => *SampledImageType::new(ctx, self.ty(raw)?),
            TypeArray => {
                let (element, length) = (self.ty(raw)?, raw.word()?);
                let length = match self.def(raw, length)? {
                    Def::Named(name, _) => Some(Attr::symbol_ref(ctx, name)),
                    Def::Constant(value, _) => {
                        let length = value.as_int(ctx).and_then(|length| i64::try_from(length.to_u64()?).ok());
                        length.filter(|&length| length > 0).map(|length| Attr::int(ctx, Type::I64, length))
                    }
                    _ => None,
                };
                let length = length.ok_or_else(|| raw.error("must have a length that is a positive constant"))?;
                *FixedArrayType::new(ctx, length, element, &decorations)
            }
            TypeRuntimeArray => *RuntimeArrayType::new(ctx, self.ty(raw)?, &decorations),
            TypeStruct => self.structure(raw, id, decorations)?,
            TypePointer => {
                let (class, pointee) = (raw.case(&STORAGE_CLASS)?, raw.word()?);
                let pointee = match self.types.referenced.get(&pointee) {
                    Some(&name) => *StructType::new(ctx, Some(name), None, &[], &[]),
                    None => self.type_of(raw, pointee)?,
                };
                *PointerType::new(ctx, pointee, class, &decorations)
            }
            TypeFunction => {
                let result = Some(self.ty(raw)?).filter(|&result| result != Type::NONE);
                let inputs: Vec<Type> = raw.rest().iter().map(|&id| self.type_of(raw, id)).collect::<Result<_>>()?;
                Type::function(ctx, &inputs, result.as_slice())
            }
            TypeCooperativeMatrixKHR if let Some(parameters) = self.matrix_parameters(raw.words) => {
                let element = self.ty(raw)?;
                raw.rest();
                *CooperativeMatrixType::new(ctx, element, &parameters)
            }
            _ => self.other_type(raw)?,
        })
    }

    fn image(&self, raw: &mut Raw) -> Result<ImageType> {
        let (element, mut parameters) = (self.ty(raw)?, vec![raw.case(&DIM)? as i32]);
        for words in IMAGE_PROPERTIES {
            let word = Some(raw.word()?).filter(|&word| (word as usize) < words.len());
            parameters.push(word.ok_or_else(|| raw.error("has an operand that is out of range"))? as i32);
        }
        parameters.push(raw.case(&IMAGE_FORMAT)? as i32);
        if !raw.words.is_empty() {
            parameters.push(raw.case(&ACCESS_QUALIFIER)? as i32);
        }
        Ok(ImageType::new(&self.ir, element, &parameters))
    }

    /// The scope, rows, columns and use of a cooperative matrix, if they are plain constants.
    fn matrix_parameters(&self, words: &[u32]) -> Option<[i32; 4]> {
        let &[_, scope, rows, columns, usage] = words else { return None };
        let [scope, rows, columns, usage] = [scope, rows, columns, usage].map(|id| self.constant_word(id));
        let all = [scope.filter(|&it| SCOPE.has(it))?, rows?, columns?, usage.filter(|&it| MATRIX_USE.has(it))?];
        Some(all.map(|word| word as i32)).filter(|all| all[1] > 0 && all[2] > 0)
    }

    fn structure(&mut self, raw: &mut Raw, id: u32, mut decorations: Vec<Attr>) -> Result<Type> {
        let ctx = &self.ir.ctx();
        let (name, reference) = (self.annotations.names.get(&id).copied(), self.types.referenced.get(&id).copied());
        let identifier = reference.or(name);
        if identifier != name {
            decorations.push(TypeDecoration::attr(ctx, NAME, &[name.map_or(Attr::string(ctx, ""), Name::attr)]));
        }
        let (mut members, mut lists) = (Vec::new(), Vec::new());
        for (&member, index) in raw.rest().iter().zip(0..) {
            members.push(self.type_of(raw, member)?);
            let mut list = self.type_decorations((id, Some(index)))?;
            order_decorations(ctx, &mut list, identifier.is_none());
            lists.push(Attr::array(ctx, &list));
        }
        let body = Some(Type::new(ctx, TypeKind::Tuple(&members)));
        let mut ty = *StructType::new(ctx, identifier, body, &lists, &decorations);
        let count = self.types.structs.entry(ty).or_default();
        if *count > 0 {
            decorations.push(TypeDecoration::attr(ctx, DISTINCT, &[Attr::int(ctx, Type::I64, *count)]));
            ty = *StructType::new(ctx, identifier, body, &lists, &decorations);
        }
        *count += 1;
        if reference.is_some() {
            let mut state = OpState::new(StructDefinitionOp::DEF, raw.loc);
            state.set(ctx, StructDefinitionOp::DEFINITION, ty);
            self.ir.create_op(&state, Point::End(self.block));
        }
        Ok(ty)
    }

    fn other_type(&mut self, raw: &mut Raw) -> Result<Type> {
        let (ctx, name) = (&self.ir.ctx(), format!("{:?}", raw.opcode));
        let name = name.trim_start_matches("Type");
        let entry = instructions::type_instruction(name).ok_or_else(|| raw.error("is not supported"))?;
        let mut operands = Vec::new();
        for operand in &entry.operands[1..] {
            while operand.quantifier == OperandQuantifier::One || !raw.words.is_empty() {
                operands.push(match (operand.kind, enums::of_operand(operand.kind)) {
                    (OperandKind::IdRef | OperandKind::IdScope, _) => {
                        raw.word().and_then(|id| self.id_attr(raw, id))?
                    }
                    (OperandKind::LiteralString, _) => raw.string(ctx)?.attr(),
                    (_, Some(kind)) => kind.attr(ctx, raw.case(kind)?),
                    _ => word_attr(ctx, raw.word()?),
                });
                if operand.quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
        Ok(*OtherType::new(ctx, Name::new(ctx, name), &operands))
    }
}
