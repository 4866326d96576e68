//! A value on its way between functions: the pieces that it is cut into, and where each of them goes.

use super::*;
use crate::convention::{Bank, Location, Places, bank};
use crate::target::Architecture;

/// How one argument is passed.
pub(super) enum Form {
    Pieces(SmallVec<[(ir::Type, Location); 4]>),
    /// As bytes among the arguments on the stack, from this offset on.
    Bytes(u64),
    /// As the address of a copy that the caller makes.
    Indirect(Location),
}

impl Builder<'_> {
    /// Whether `ty` is passed as an integer of two words is.
    pub(super) fn is_pair(&self, ty: Type) -> bool {
        ty.lanes.is_none() && (65..=128).contains(&ty.bits()) && self.stand_in(ty).is_none()
    }

    /// The float that C passes in place of a short vector, or the vector in place of an `f128`.
    fn stand_in(&self, ty: Type) -> Option<Type> {
        match ty.total_bits() {
            _ if self.is_s390x() || !self.has_vectors => None,
            _ if ty.scalar == Scalar::F128 => Some(Type::I64.with_lanes(2)),
            _ if self.usual_lane(ty) == 0 || ty.is_mask() => None,
            32 => Some(Type::of(Scalar::F32)),
            64 => Some(Type::of(Scalar::F64)),
            _ => None,
        }
    }

    /// The types of the [pieces](Location) of `ty`.
    pub(super) fn piece_types(&self, ty: Type) -> SmallVec<[ir::Type; 4]> {
        let is_half = ty.lanes.is_none() && ty.scalar.is_half();
        let parts = self.layout(self.stand_in(ty).unwrap_or(ty)).into_iter();
        parts.map(|part| if part.is_int() && !is_half { types::I64 } else { part }).collect()
    }

    /// The pieces of `val`.
    pub(super) fn cut(&mut self, val: Val) -> Parts {
        let val = self.stand_in(val.ty).map_or(val, |float| self.bitcast(val, float));
        // These machines keep an `int` extended to a whole register, and their functions count on it.
        let signed =
            val.ty == Type::I32 && matches!(self.abi.architecture, Architecture::RiscV64 | Architecture::S390x);
        let parts = self.usual_parts(val).into_iter().zip(self.piece_types(val.ty));
        parts.map(|(part, ty)| if ty == types::I64 { self.resize_register(part, ty, signed) } else { part }).collect()
    }

    /// The `ty` that has `pieces`. C leaves anything in the unused bits of an integer, so they are cleared here.
    pub(super) fn of_pieces(&mut self, ty: Type, pieces: &[Value]) -> Val {
        if let Some(float) = self.stand_in(ty) {
            let float = self.of_parts(float, pieces);
            return self.bitcast(float, ty);
        } else if let Type { scalar: Scalar::Int(_), lanes: None } = ty {
            let words: Words = pieces.iter().map(|&word| self.word(word)).collect();
            return self.of_words(ty, &words);
        }
        let layout = self.layout(ty);
        let narrow = |(&piece, part): (&Value, ir::Type)| {
            if part.is_int() { self.resize_register(piece, part, false) } else { piece }
        };
        let parts: Parts = pieces.iter().zip(layout).map(narrow).collect();
        self.of_parts(ty, &parts)
    }

    pub(super) fn word(&mut self, value: Value) -> Val {
        self.of_parts(Type::I64, &[value])
    }

    /// The type of the register of `bank` that holds a piece of type `ty`.
    pub(super) fn carrier(ty: ir::Type, bank: Bank) -> ir::Type {
        match (bank, ty) {
            (Bank::Int, _) => types::I64,
            (_, types::I16) => types::F32,
            _ => ty,
        }
    }

    /// `piece` as a register of `bank` holds it.
    pub(super) fn put_in_register(&mut self, piece: Value, bank: Bank) -> Value {
        let (ty, carrier) = (self.type_of(piece), Self::carrier(self.type_of(piece), bank));
        if ty == carrier {
            return piece;
        }
        let bits = self.reinterpret(piece, ty.as_int());
        let mut bits = self.resize_register(bits, carrier.as_int(), false);
        // A half lies at the top of a float register on s390x, and inside a NaN on RISC-V.
        if bank == Bank::Float && self.abi.architecture == Architecture::S390x {
            let count = self.ins().iconst(types::I32, 16);
            bits = self.ins().ishl(bits, count);
        } else if bank == Bank::Float && self.abi.architecture == Architecture::RiscV64 {
            let nan = self.ins().iconst(types::I32, 0xffff_0000);
            bits = self.ins().bor(bits, nan);
        }
        self.reinterpret(bits, carrier)
    }

    /// The piece of type `ty` that `register` holds.
    pub(super) fn take_from_register(&mut self, register: Value, ty: ir::Type) -> Value {
        let carrier = self.type_of(register);
        if ty == carrier {
            return register;
        }
        let mut bits = self.reinterpret(register, carrier.as_int());
        if carrier == types::F32 && self.abi.architecture == Architecture::S390x {
            let count = self.ins().iconst(types::I32, 16);
            bits = self.ins().ushr(bits, count);
        }
        let bits = self.resize_register(bits, ty.as_int(), false);
        self.reinterpret(bits, ty)
    }

    /// The pieces of `results`, each with the bank of its register.
    pub(super) fn result_pieces(&self, results: &[Type]) -> Vec<(ir::Type, Bank)> {
        results.iter().flat_map(|&ty| self.piece_types(ty)).map(|ty| (ty, bank(self.abi.architecture, ty))).collect()
    }

    /// Finds the next places for an argument of type `ty`, which is `passed` so.
    pub(super) fn locate<T: Copy>(&mut self, passed: Passed<T>, ty: Type, places: &mut Places) -> Form {
        let (architecture, pieces) = (self.abi.architecture, self.piece_types(ty));
        match passed {
            Passed::Copied(_, Slot { size, align }) if architecture == Architecture::X86_64 => {
                Form::Bytes(places.memory(size, align))
            }
            Passed::Copied(..) => Form::Indirect(places.piece(types::I64)),
            Passed::ResultAddress(_) => Form::Pieces(smallvec![(types::I64, places.result_address())]),
            _ if self.is_pair(ty) && architecture == Architecture::S390x => Form::Indirect(places.piece(types::I64)),
            _ if self.is_pair(ty) => Form::Pieces(pieces.into_iter().zip(places.pair()).collect()),
            _ => {
                if let (Passed::FirstOfArray(_, count), &[piece]) = (passed, &pieces[..]) {
                    places.begin_array(piece, count);
                }
                Form::Pieces(pieces.into_iter().map(|piece| (piece, places.piece(piece))).collect())
            }
        }
    }
}
