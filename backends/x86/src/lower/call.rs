//! Arguments, calls and returns, by the System V convention.

use terrace_native::internal::Symbol;
use terrace_native::internal::lower::*;

use super::{Builder, Parts};
use crate::machine::abi::{self, Arguments, Location};
use crate::simd::Simd;
use crate::ssa::{Call, End, Op, Part, Value};

/// Where a `va_list` holds how much of the saved general and vector registers is used up, the next argument on the
/// stack, and the saved registers.
const LIST_INTS: u64 = 0;
const LIST_VECTORS: u64 = 4;
const LIST_STACK: u64 = 8;
const LIST_REGISTERS: u64 = 16;
const LIST_BYTES: i64 = 24;
/// Where the general and the vector registers end among the saved ones.
const INTS_END: usize = 8 * abi::INT_ARGUMENTS.len();
const VECTORS_END: usize = INTS_END + 16 * abi::VECTOR_ARGUMENTS;

/// What a variadic function keeps for `va_start`.
#[derive(Clone, Copy)]
pub(super) struct Variadic {
    named: Arguments,
    registers: Val,
}

impl Builder {
    /// Receives the arguments of the function, whose `results` [fit the registers](Self::fit_registers). If it
    /// `reads_variadic` arguments, the registers that may hold those are saved.
    pub(crate) fn enter(&mut self, params: &[Passed<Type>], results: &[Type], reads_variadic: bool) -> Vec<Val> {
        self.function.results = self.returned_parts(results).collect();
        let mut places = Arguments::default();
        let receive = |&param: &Passed<Type>| match param {
            Passed::Plain(ty) | Passed::ResultAddress(ty) | Passed::FirstOfArray(ty, _) => {
                let located = self.locate(ty, &mut places);
                let values: Parts = located.into_iter().map(|(part, location)| self.argument(part, location)).collect();
                self.receive(ty, &values)
            }
            Passed::Copied(_, Slot { size, align }) => self.on_stack(Op::Incoming, places.memory(size, align) as u64),
        };
        let args = params.iter().map(receive).collect();
        self.check_stack(places);
        if reads_variadic {
            self.save_registers(places);
        }
        args
    }

    fn argument(&mut self, part: Part, location: Location) -> Value {
        self.function.arguments.push(location);
        self.param(0, part)
    }

    fn on_stack(&mut self, area: Op, offset: u64) -> Val {
        let start = self.pure(area, Part::WORD, &[]);
        let start = self.scalar(Type::I64, start);
        self.at(start, offset)
    }

    fn check_stack(&mut self, places: Arguments) {
        if places.stack >= abi::MAX_STACK_BYTES {
            self.unsupported(Type::I1, &format!("{} MiB of arguments", abi::MAX_STACK_BYTES >> 20));
        }
    }

    /// The registers that carry `ty` between functions. C passes a half and an `f128` in a vector register.
    fn passed_parts(&self, ty: Type) -> smallvec::SmallVec<[Part; 4]> {
        match ty.scalar {
            Scalar::F16 | Scalar::BF16 if ty.lanes.is_none() => [Part::vector(4)][..].into(),
            Scalar::F128 => [Part::vector(16)][..].into(),
            _ => self.layout(ty),
        }
    }

    /// The registers that `results` come back in. An `f80` takes none, since it is left on the x87's stack.
    fn returned_parts(&self, results: &[Type]) -> impl Iterator<Item = Part> {
        results.iter().filter(|ty| ty.scalar != Scalar::F80).flat_map(|&ty| self.passed_parts(ty))
    }

    fn locate(&self, ty: Type, places: &mut Arguments) -> Vec<(Part, Location)> {
        match ty {
            Type { scalar: Scalar::Int(65..=128), lanes: None } => places.pair().map(|at| (Part::WORD, at)).to_vec(),
            Type { scalar: Scalar::F80, .. } => places.pair_in_memory().map(|at| (Part::WORD, at)).to_vec(),
            _ => self.passed_parts(ty).into_iter().map(|part| (part, places.part(part))).collect(),
        }
    }

    fn send(&mut self, val: Val) -> Parts {
        if val.ty.scalar == Scalar::F128 {
            let vector = self.bitcast(val, Type::I64.with_lanes(2));
            return self.parts(vector);
        }
        match val.ty.scalar.is_half() && !val.is_packed() {
            true => Parts::from_elem(self.simd(Simd::FromGprD, 16, &[self.part(val, 0)]), 1),
            false => self.usual_parts(val),
        }
    }

    /// C leaves anything in the unused bits of an integer, so they are cleared here.
    fn receive(&mut self, ty: Type, parts: &[Value]) -> Val {
        if ty.lanes.is_some() || ty.scalar.is_native_float() {
            self.val(ty, self.usual_lane(ty), parts)
        } else if ty.scalar == Scalar::F128 {
            let vector = self.val(Type::I64.with_lanes(2), 8, parts);
            self.bitcast(vector, ty)
        } else if ty.scalar.is_half() {
            let bits = self.simd_with(Simd::ExtractW, Some(0), 16, parts);
            self.scalar(ty, bits)
        } else {
            self.wrapped(ty, parts.into())
        }
    }

    /// Whether `results` come back in registers. Others need a hidden pointer.
    pub(crate) fn fit_registers(&self, results: &[Type]) -> bool {
        let on_stack = results.iter().filter(|ty| ty.scalar == Scalar::F80).count();
        on_stack <= abi::X87_RESULTS && abi::results(self.returned_parts(results)).is_some()
    }

    /// Whether C passes `ty` as functions compiled here do.
    pub(crate) fn suits_c(&self, ty: Type) -> bool {
        match ty.lanes {
            None => ty.bits() <= 128,
            Some(lanes) => lanes > 1 && !ty.is_mask() && self.usual_lane(ty) != 0 && self.layout(ty).len() == 1,
        }
    }

    pub(crate) fn ret(&mut self, results: &[Val]) {
        let is_on_stack = |val: &&Val| val.ty.scalar == Scalar::F80;
        let values = results.iter().filter(|val| !is_on_stack(val)).flat_map(|&val| self.send(val)).collect();
        results.iter().rev().filter(is_on_stack).for_each(|&val| self.push(val));
        self.end(End::Return(values), &[]);
    }

    /// Calls a function whose `results` [fit the registers](Self::fit_registers).
    pub(crate) fn call(&mut self, callee: Val, args: &[Passed<Val>], results: &[Type], style: CallStyle) -> Vec<Val> {
        let (mut places, mut params, mut operands) = (Arguments::default(), Vec::new(), vec![self.part(callee, 0)]);
        for &arg in args {
            match arg {
                Passed::Plain(val) | Passed::ResultAddress(val) | Passed::FirstOfArray(val, _) => {
                    params.extend(self.locate(val.ty, &mut places));
                    operands.extend(self.send(val));
                }
                // If this calls `memcpy`, that needs no arguments on the stack, and leaves the earlier copies alone.
                Passed::Copied(source, Slot { size, align }) => {
                    let copy = self.on_stack(Op::Outgoing, places.memory(size, align) as u64);
                    let length = self.ints(Type::I64, size as i64);
                    self.copy("memcpy", copy, source, length);
                    self.function.outgoing_align = self.function.outgoing_align.max(align as u32);
                }
            }
        }
        self.check_stack(places);
        self.append(Op::Call(self.function.calls.len() as u32), Part::WORD, &operands);
        let fetch = |ty: &Type| {
            let parts: smallvec::SmallVec<[Part; 4]> = self.returned_parts(std::slice::from_ref(ty)).collect();
            parts.into_iter().map(|it| self.detached(Op::Param, it, &[])).collect()
        };
        let values: Vec<Parts> = results.iter().map(fetch).collect();
        let stack_bytes = places.stack.next_multiple_of(16) as i32;
        let registers = values.iter().flatten().copied().collect();
        self.function.calls.push(Call { params, results: registers, stack_bytes, style });
        let take =
            |(&ty, parts): (&Type, Parts)| if parts.is_empty() { self.pop(ty) } else { self.receive(ty, &parts) };
        results.iter().zip(values).map(take).collect()
    }

    /// Jumps to `callee` in place of a return, unless an argument needs the stack.
    pub(crate) fn tail_call(&mut self, callee: Val, args: &[Passed<Val>]) -> bool {
        let (mut places, mut params, mut operands) = (Arguments::default(), Vec::new(), vec![self.part(callee, 0)]);
        for val in args.iter().map(|arg| arg.value()) {
            params.extend(self.locate(val.ty, &mut places));
            operands.extend(self.send(val));
        }
        if places.stack > 0 || args.iter().any(|arg| matches!(arg, Passed::Copied(..))) {
            return false;
        }
        self.leave(End::TailCall(operands, params));
        true
    }

    /// Calls a function of the C library or the compiler's runtime.
    pub(crate) fn call_library(&mut self, name: &str, args: &[Val], result: Type) -> Val {
        let (callee, args) = (self.symbol(Symbol::library(name)), args.iter().map(|&arg| Passed::Plain(arg)));
        self.call(callee, &args.collect::<Vec<_>>(), &[result], CallStyle::default())[0]
    }

    /// Where the frame holds the caller's frame pointer, and after it the return address.
    pub(crate) fn frame_address(&mut self) -> Val {
        self.on_stack(Op::Incoming, 16u64.wrapping_neg())
    }

    pub(crate) fn return_address(&mut self) -> Val {
        let address = self.on_stack(Op::Incoming, 8u64.wrapping_neg());
        self.load(Type::I64, address, false)
    }

    fn save_registers(&mut self, named: Arguments) {
        let (registers, mut rest) = (self.slot(VECTORS_END as u64, 16), named);
        let ints = (8 * named.ints..INTS_END).step_by(8).map(|offset| (offset, Part::WORD));
        let vectors = (INTS_END + 16 * named.vectors..VECTORS_END).step_by(16).map(|offset| (offset, Part::vector(16)));
        for (offset, part) in ints.chain(vectors) {
            let value = self.argument(part, rest.part(part));
            self.store_part(self.part(registers, 0), offset, part, value);
        }
        self.variadic = Some(Variadic { named, registers });
    }

    /// Points the `va_list` at `list` to the first variadic argument.
    pub(crate) fn start_variadic(&mut self, list: Val) {
        let Some(Variadic { named, registers }) = self.variadic else {
            self.unsupported(Type::I1, "variadic arguments in a function that has none");
            return;
        };
        let fields = [
            (LIST_INTS, self.ints(Type::I32, 8 * named.ints as i64)),
            (LIST_VECTORS, self.ints(Type::I32, (INTS_END + 16 * named.vectors) as i64)),
            (LIST_STACK, self.on_stack(Op::Incoming, named.stack)),
            (LIST_REGISTERS, registers),
        ];
        for (offset, val) in fields {
            let field = self.at(list, offset);
            self.store(field, val);
        }
    }

    pub(crate) fn copy_variadic(&mut self, to: Val, from: Val) {
        let length = self.ints(Type::I64, LIST_BYTES);
        self.copy("memcpy", to, from, length);
    }

    /// Takes the next argument from the `va_list` at `list`.
    pub(crate) fn next_variadic(&mut self, list: Val, ty: Type) -> Val {
        if !self.suits_c(ty) || ty.total_bits() > 128 {
            return self.unsupported(ty, "a variadic argument of more than 128 bits, or an odd vector");
        }
        let size = if ty.lanes.is_some() || ty.bits() > 64 { 16 } else { 8 };
        let (counter, step, end) = match self.passed_parts(ty)[0] {
            // No register is ever left for it.
            _ if ty.scalar == Scalar::F80 => (LIST_VECTORS, 0, 0),
            Part::WORD => (LIST_INTS, size, INTS_END),
            _ => (LIST_VECTORS, 16, VECTORS_END),
        };
        let [counter, next, registers] = [counter, LIST_STACK, LIST_REGISTERS].map(|offset| self.at(list, offset));
        let (used, stack) = (self.load(Type::I32, counter, false), self.load(Type::I64, next, false));
        let (registers, last) = (self.load(Type::I64, registers, false), self.ints(Type::I32, end as i64 - step));
        let (is_saved, saved) = (self.compare(IntCond::Ule, used, last), self.advance(registers, used, 1));
        let rounded_up = self.at(stack, size as u64 - 1);
        let aligned = self.int_with(IntOp::And, rounded_up, -size);
        let (more_used, after) = (self.int_with(IntOp::Add, used, step), self.at(aligned, size as u64));
        for (field, if_saved, otherwise) in [(counter, more_used, used), (next, stack, after)] {
            let updated = self.select(is_saved, if_saved, otherwise);
            self.store(field, updated);
        }
        let address = self.select(is_saved, saved, aligned);
        self.load(ty, address, false)
    }
}
