//! Symbols, entries, calls and returns, by C's [convention](crate::convention) on each machine.

use std::collections::BTreeMap;

use ir::{AbiParam, ArgumentPurpose, MemFlagsData, Signature};
use terrace_native::System;
use terrace_native::internal::Symbol;

use super::arguments::Form;
use super::variadic::Variadic;
use super::*;
use crate::convention::{Bank, Location, Places, argument_registers, bank, result_registers};
use crate::symbols::{Reference, References};
use crate::target::{Architecture, Target};
use crate::thunks;

/// Cranelift takes no more on the stack.
const MAX_STACK_BYTES: u64 = 1 << 26;
/// On x86-64, more bytes than this are put on the stack by a copy, and not word by word.
const MAX_LISTED_BYTES: u64 = 128;
/// An access to the frame, whose words are aligned but whose vectors may not be.
pub(super) const IN_FRAME: MemFlagsData = MemFlagsData::new().with_notrap();
const BANKS: [Bank; 3] = [Bank::Int, Bank::Float, Bank::Vector];

/// What calls keep track of, within one function.
pub(super) struct Abi {
    pub(super) architecture: Architecture,
    is_bare: bool,
    pub(super) references: References,
    /// The symbol that each of these values is the address of.
    symbols: BTreeMap<Value, (Symbol, Loc)>,
    /// Whether the function must start with [`thunks::variadic_entry`].
    pub(super) has_variadic_entry: bool,
    /// Whether the function calls one that may return again later.
    pub(super) is_reentered: bool,
    pub(super) variadic: Option<Variadic>,
}

impl Abi {
    pub(super) fn new(target: &Target) -> Abi {
        let (references, symbols, has_variadic_entry, is_reentered, variadic) = Default::default();
        Abi {
            architecture: target.architecture,
            is_bare: target.triple().system == System::Bare,
            references,
            symbols,
            has_variadic_entry,
            is_reentered,
            variadic,
        }
    }
}

/// The arguments of a call, by where they go.
#[derive(Default)]
struct Outgoing {
    registers: [Vec<Option<Value>>; 3],
    result_address: Option<Value>,
    stack: Vec<(u64, Value)>,
    /// An offset on the stack, and the bytes to copy there.
    copies: Vec<(u64, Val, Slot)>,
}

impl Builder<'_> {
    fn name_of(&mut self, reference: Reference, loc: Loc) -> ir::ExternalName {
        self.abi.references.name(&mut self.func, reference, loc)
    }

    fn signature(&self, results: &[Type]) -> Signature {
        let mut signature = Signature::new(self.isa.default_call_conv());
        signature.returns =
            self.result_pieces(results).into_iter().map(|(ty, bank)| AbiParam::new(Self::carrier(ty, bank))).collect();
        signature
    }

    /// Where the arguments on the stack start.
    pub(super) fn incoming(&mut self) -> Val {
        let frame = self.ins().get_frame_pointer(types::I64);
        let (frame, is_z) = (self.word(frame), self.abi.architecture == Architecture::S390x);
        let saved = if self.abi.has_variadic_entry { thunks::VARIADIC_FRAME.into() } else { 0 };
        self.at(frame, saved + if is_z { 160 } else { 16 })
    }

    /// Adds a parameter to the function.
    fn parameter(&mut self, ty: ir::Type, purpose: ArgumentPurpose) -> Value {
        self.func.signature.params.push(AbiParam::special(ty, purpose));
        self.func.dfg.append_block_param(self.blocks[0], ty)
    }

    fn check_stack(&mut self, places: &Places) -> bool {
        let fits = places.stack_bytes() < MAX_STACK_BYTES;
        if !fits {
            self.unsupported(Type::I1, &format!("{} MiB of arguments", MAX_STACK_BYTES >> 20));
        }
        fits
    }

    fn receive(&mut self, ty: ir::Type, location: Location, registers: &[Vec<Value>; 3]) -> Value {
        match location {
            Location::Register(bank, number) => self.take_from_register(registers[bank as usize][number], ty),
            Location::ResultRegister => self.parameter(ty, ArgumentPurpose::StructReturn),
            Location::Stack(offset) => {
                let start = self.incoming();
                let start = self.part(start, 0);
                self.ins().load(ty, IN_FRAME, start, offset as i32)
            }
        }
    }

    fn send(&mut self, piece: Value, location: Location, outgoing: &mut Outgoing) {
        match location {
            Location::Register(bank, number) => {
                outgoing.registers[bank as usize].resize(number, None);
                outgoing.registers[bank as usize].push(Some(self.put_in_register(piece, bank)));
            }
            Location::ResultRegister => outgoing.result_address = Some(piece),
            Location::Stack(offset) => outgoing.stack.push((offset, piece)),
        }
    }

    fn send_argument(&mut self, arg: Passed<Val>, places: &mut Places, outgoing: &mut Outgoing) {
        match (self.locate(arg, arg.value().ty, places), arg) {
            (Form::Pieces(located), _) => {
                let pieces = self.cut(arg.value()).into_iter().zip(located);
                pieces.for_each(|(piece, (_, location))| self.send(piece, location, outgoing));
            }
            (Form::Bytes(offset), Passed::Copied(source, slot)) if slot.align <= 16 => {
                outgoing.copies.push((offset, source, slot))
            }
            (Form::Bytes(_), _) => {
                self.unsupported(Type::I1, "an argument on the stack that is aligned to more than 16 bytes");
            }
            (Form::Indirect(location), Passed::Copied(source, Slot { size, align })) => {
                let copy = self.slot(size, align);
                self.copy_bytes(copy, source, size);
                self.send(self.part(copy, 0), location, outgoing);
            }
            (Form::Indirect(location), _) => {
                let (copy, whole) = (self.slot(16, 8), self.resize_int(arg.value(), Type::I64.with_int(128), false));
                self.store(copy, whole);
                self.send(self.part(copy, 0), location, outgoing);
            }
        }
    }

    pub(super) fn copy_bytes(&mut self, to: Val, from: Val, size: u64) {
        let length = self.ints(Type::I64, size as i64);
        self.copy("memcpy", to, from, length);
    }

    /// The parameters and the operands that have Cranelift put `outgoing` in place, with `bytes` on the stack.
    fn operands(&mut self, mut outgoing: Outgoing, bytes: u64) -> (Vec<AbiParam>, Vec<Value>) {
        let zero = self.ins().iconst(types::I64, 0);
        // Words go on the stack only once the registers are full.
        if bytes > 0 {
            outgoing.registers[Bank::Int as usize].resize(argument_registers(self.abi.architecture, Bank::Int), None);
        }
        let mut operands: Vec<Value> = outgoing.registers.iter().flatten().map(|it| it.unwrap_or(zero)).collect();
        let mut last = outgoing.result_address.map(|address| (address, ArgumentPurpose::StructReturn));
        if outgoing.copies.is_empty() && outgoing.stack.iter().all(|&(_, piece)| self.type_of(piece) == types::I64) {
            let first = operands.len();
            operands.resize(first + bytes as usize / 8, zero);
            outgoing.stack.iter().for_each(|&(offset, word)| operands[first + offset as usize / 8] = word);
        } else {
            let draft = self.scratch(bytes);
            let start = self.part(draft, 0);
            for (offset, piece) in outgoing.stack {
                self.ins().store(IN_FRAME, piece, start, offset as i32);
            }
            for (offset, source, slot) in outgoing.copies {
                let copy = self.at(draft, offset);
                self.copy_bytes(copy, source, slot.size);
            }
            if self.abi.architecture == Architecture::X86_64 && bytes > MAX_LISTED_BYTES {
                last = Some((start, ArgumentPurpose::StructArgument(bytes as u32)));
            } else {
                operands
                    .extend((0..bytes as i32).step_by(8).map(|at| self.ins().load(types::I64, IN_FRAME, start, at)));
            }
        }
        let mut params: Vec<AbiParam> = operands.iter().map(|&value| AbiParam::new(self.type_of(value))).collect();
        params.extend(last.map(|(_, purpose)| AbiParam::special(types::I64, purpose)));
        operands.extend(last.map(|(address, _)| address));
        (params, operands)
    }
}

impl Calls for Builder<'_> {
    fn symbol(&mut self, symbol: Symbol) -> Val {
        // On a bare machine everything is linked into one image, so only a null address can be out of reach.
        let (is_far, loc) = (if self.abi.is_bare { symbol.optional } else { symbol.indirect }, self.status.loc);
        let name = self.name_of(if is_far { Reference::Word } else { Reference::Address }(symbol.clone()), loc);
        let global = ir::GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls: false };
        let global = self.func.create_global_value(global);
        let mut address = self.ins().symbol_value(types::I64, global);
        if is_far {
            address = self.ins().load(types::I64, MemFlagsData::trusted().with_readonly().with_can_move(), address, 0);
        }
        // A call of a function that may be absent has no distance.
        if !symbol.optional {
            self.abi.symbols.insert(address, (symbol, loc));
        }
        self.word(address)
    }

    fn fit_registers(&self, results: &[Type]) -> bool {
        let (architecture, pieces) = (self.abi.architecture, self.result_pieces(results));
        let fits = |bank: Bank| pieces.iter().filter(|piece| piece.1 == bank).count() <= result_registers(architecture);
        BANKS.into_iter().all(fits)
            && !(architecture == Architecture::S390x && results.iter().any(|&ty| self.is_pair(ty)))
    }

    fn suits_c(&self, ty: Type) -> bool {
        ty.total_bits() <= 128 && (ty.lanes.is_none() || self.usual_lane(ty) != 0 && !ty.is_mask())
    }

    fn enter(&mut self, params: &[Passed<Type>], results: &[Type], reads_variadic: bool) -> Vec<Val> {
        let architecture = self.abi.architecture;
        let mut places = Places::new(architecture);
        let forms: Vec<Form> = params.iter().map(|&param| self.locate(param, param.value(), &mut places)).collect();
        self.check_stack(&places);
        self.abi.has_variadic_entry = reads_variadic && architecture == Architecture::RiscV64;
        self.func.signature = self.signature(results);

        // Those on the stack are no parameters to Cranelift, and are read where they lie.
        let mut carriers =
            BANKS.map(|bank| match reads_variadic && !self.abi.has_variadic_entry && bank != Bank::Vector {
                true => vec![self.saved_type(bank); argument_registers(architecture, bank)],
                false => vec![types::I64; places.used(bank)],
            });
        for &(ty, location) in forms.iter().flat_map(|form| if let Form::Pieces(all) = form { &all[..] } else { &[] }) {
            if let Location::Register(bank, number) = location {
                carriers[bank as usize][number] = Self::carrier(ty, bank);
            }
        }
        let registers =
            carriers.map(|all| all.into_iter().map(|ty| self.parameter(ty, ArgumentPurpose::Normal)).collect());
        if reads_variadic {
            self.save_registers(places, &registers);
        }
        let receive = |(form, param): (Form, &Passed<Type>)| match form {
            Form::Pieces(located) => {
                let pieces: Parts = located.into_iter().map(|(ty, at)| self.receive(ty, at, &registers)).collect();
                self.of_pieces(param.value(), &pieces)
            }
            Form::Bytes(offset) => {
                let start = self.incoming();
                self.at(start, offset)
            }
            Form::Indirect(location) => {
                let address = self.receive(types::I64, location, &registers);
                let address = self.word(address);
                if let Passed::Copied(..) = param {
                    return address;
                }
                let whole = self.load(Type::I64.with_int(128), address, false);
                self.resize_int(whole, param.value(), false)
            }
        };
        let vals = forms.into_iter().zip(params).map(receive).collect();
        // Cranelift gives that address back itself.
        if self.func.signature.uses_special_param(ArgumentPurpose::StructReturn) {
            self.func.signature.returns.clear();
        }
        vals
    }

    fn ret(&mut self, results: &[Val]) {
        let count = self.func.signature.returns.len();
        let pieces: Parts = results.iter().flat_map(|&val| self.cut(val)).take(count).collect();
        let in_register = |piece| self.put_in_register(piece, bank(self.abi.architecture, self.type_of(piece)));
        let registers: Parts = pieces.into_iter().map(in_register).collect();
        self.ins().return_(&registers);
    }

    fn call(&mut self, callee: Val, args: &[Passed<Val>], results: &[Type], style: CallStyle) -> Vec<Val> {
        let (mut places, mut outgoing) = (Places::new(self.abi.architecture), Outgoing::default());
        for (position, &arg) in args.iter().enumerate() {
            places.is_variadic = style.variadic && position >= style.named;
            self.send_argument(arg, &mut places, &mut outgoing);
        }
        if !self.check_stack(&places) {
            return results.iter().map(|&ty| self.undef(ty)).collect();
        }
        self.abi.is_reentered |= style.returns_twice;
        let address = self.part(callee, 0);
        let mut named = self.abi.symbols.get(&address).map(|(symbol, loc)| (Reference::Callee(symbol.clone()), *loc));
        if style.variadic && self.abi.architecture == Architecture::X86_64 {
            let offset = places.memory(8, 8);
            outgoing.stack.push((offset, address));
            named = Some((Reference::VariadicCall(offset as u32), self.status.loc));
        }
        let (params, operands) = self.operands(outgoing, places.stack_bytes());
        let signature = Signature { params, ..self.signature(results) };
        let signature = self.func.import_signature(signature);
        let call = match named {
            Some((reference, loc)) => {
                let name = self.name_of(reference, loc);
                let function =
                    self.func.import_function(ir::ExtFuncData { name, signature, colocated: true, patchable: false });
                self.ins().call(function, &operands)
            }
            None => self.ins().call_indirect(signature, address, &operands),
        };
        let mut registers = Parts::from_slice(self.func.dfg.inst_results(call)).into_iter();
        let fetch = |&ty: &Type| {
            let pieces = self.piece_types(ty).into_iter().zip(&mut registers);
            let pieces: Parts = pieces.map(|(ty, register)| self.take_from_register(register, ty)).collect();
            self.of_pieces(ty, &pieces)
        };
        results.iter().map(fetch).collect()
    }

    fn call_library(&mut self, name: &str, args: &[Val], result: Type) -> Val {
        let (callee, args) = (self.symbol(Symbol::library(name)), args.iter().map(|&arg| Passed::Plain(arg)));
        if self.fit_registers(&[result]) {
            return self.call(callee, &args.collect::<Vec<_>>(), &[result], CallStyle::default())[0];
        }
        let slot = self.slot(result.total_bits().div_ceil(8) as u64, 8);
        let args: Vec<_> = std::iter::once(Passed::ResultAddress(slot)).chain(args).collect();
        self.call(callee, &args, &[], CallStyle::default());
        self.load(result, slot, false)
    }

    fn frame_address(&mut self) -> Val {
        let frame = self.ins().get_frame_pointer(types::I64);
        let frame = self.word(frame);
        // To C on RISC-V, the frame starts above the two saved registers.
        if self.abi.architecture == Architecture::RiscV64 { self.at(frame, 16) } else { frame }
    }

    fn return_address(&mut self) -> Val {
        if self.abi.has_variadic_entry {
            let start = self.incoming();
            let saved = self.at(start, 8u64.wrapping_sub(thunks::VARIADIC_FRAME.into()));
            return self.load(Type::I64, saved, false);
        }
        let address = self.ins().get_return_address(types::I64);
        self.word(address)
    }

    fn start_variadic(&mut self, list: Val) {
        self.start_list_of_arguments(list);
    }

    fn copy_variadic(&mut self, to: Val, from: Val) {
        self.copy_bytes(to, from, self.list_bytes());
    }

    fn next_variadic(&mut self, list: Val, ty: Type) -> Val {
        self.next_in_list(list, ty)
    }
}
