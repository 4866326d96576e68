//! Functions, blocks, branches and calls.

use terrace_ir::Loc;

use super::{Builder, Parts, Type, Val};
use crate::Target;
use crate::machine::abi;
use crate::simd::Simd;
use crate::ssa::{Block, BlockData, Call, End, Function, IntCond, Op, Part, Value};

/// A block, and the values for its parameters.
pub(crate) struct Edge {
    pub(crate) block: Block,
    pub(crate) args: Vec<Val>,
}

/// A switch tests this many cases in a row before it halves the range instead.
const LINEAR_CASES: usize = 3;

/// Where each result goes behind the hidden pointer, and the size of them all.
fn result_offsets(parts: &[Part]) -> (Vec<usize>, usize) {
    let mut end = 0usize;
    let place = |part: &Part| {
        end = end.next_multiple_of(part.bytes.into()) + usize::from(part.bytes);
        end - usize::from(part.bytes)
    };
    (parts.iter().map(place).collect(), end)
}

impl Builder {
    /// Starts a function, and returns its arguments.
    pub(crate) fn new(target: Target, loc: Loc, params: &[Type], results: &[Type]) -> (Builder, Vec<Val>) {
        let mut builder = Builder {
            function: Function::default(),
            target,
            loc,
            failure: None,
            block: 0,
            ranks: Vec::new(),
            epoch: 0,
            epochs: 0,
            parts: Vec::new(),
            known: Default::default(),
            origins: Default::default(),
            scratch: Default::default(),
            result_pointer: None,
        };
        builder.new_block(&[]);
        builder.function.results = builder.passed_parts(results);
        if abi::results(builder.function.results.iter().copied()).is_none() {
            builder.function.results = vec![Part::WORD];
            builder.result_pointer = Some(builder.param(0, Part::WORD));
        }
        let values: Vec<Value> = builder.passed_parts(params).into_iter().map(|part| builder.param(0, part)).collect();
        let args = builder.receive(params, &values);
        (builder, args)
    }

    fn param(&mut self, block: Block, part: Part) -> Value {
        let param = self.detached(Op::Param, part, &[]);
        self.function.nodes[param.index()].block = block as u32;
        self.function.blocks[block].params.push(param);
        param
    }

    /// Adds a block, and returns its parameters.
    pub(crate) fn new_block(&mut self, types: &[Type]) -> (Block, Vec<Val>) {
        let block = self.function.blocks.len();
        self.function.blocks.push(BlockData::default());
        self.ranks.push(0);
        let param = |&ty: &Type| {
            let parts: Parts = self.layout(ty).into_iter().map(|part| self.param(block, part)).collect();
            self.val(ty, self.usual_lane(ty), &parts)
        };
        (block, types.iter().map(param).collect())
    }

    /// Starts to fill `block`, which traps unless it is given another end.
    pub(crate) fn begin(&mut self, block: Block) {
        self.next_epoch();
        (self.block, self.ranks[block]) = (block, self.epoch);
    }

    fn usual_parts(&mut self, val: Val) -> Parts {
        let val = self.mask_as(val, self.usual_lane(val.ty));
        self.parts(val)
    }

    pub(crate) fn jump(&mut self, edge: &Edge) {
        let args = edge.args.iter().flat_map(|&arg| self.usual_parts(arg)).collect();
        self.function.blocks[self.block].end = End::Jump(edge.block, args);
    }

    /// Ends the block with a branch to two new ones.
    fn fork(&mut self, condition: Val) -> [Block; 2] {
        let (condition, targets) = (self.part(condition, 0), [(); 2].map(|()| self.new_block(&[]).0));
        self.function.blocks[self.block].end = match self.function.as_int(condition) {
            Some(bit) => End::Jump(targets[usize::from(bit == 0)], Vec::new()),
            None => End::Branch(condition, targets),
        };
        targets
    }

    /// Takes the first edge if `condition` holds, else the second.
    pub(crate) fn branch(&mut self, condition: Val, edges: [&Edge; 2]) {
        for (block, edge) in self.fork(condition).into_iter().zip(edges) {
            self.begin(block);
            self.jump(edge);
        }
    }

    /// Takes the edge whose constant equals `value`. The constants ascend as unsigned numbers.
    pub(crate) fn switch(&mut self, value: Val, cases: &[(Val, Edge)], default: &Edge) {
        if cases.len() > LINEAR_CASES {
            let (low, high) = cases.split_at(cases.len() / 2);
            let is_low = self.compare(IntCond::Ult, value, high[0].0);
            for (block, cases) in self.fork(is_low).into_iter().zip([low, high]) {
                self.begin(block);
                self.switch(value, cases, default);
            }
            return;
        }
        for (constant, edge) in cases {
            let matches = self.compare(IntCond::Eq, value, *constant);
            let [taken, next] = self.fork(matches);
            self.begin(taken);
            self.jump(edge);
            self.begin(next);
        }
        self.jump(default);
    }

    /// The registers that carry `types` between functions. C passes a half in a vector register.
    fn passed_parts(&self, types: &[Type]) -> Vec<Part> {
        let is_half = |ty: Type| ty.lanes.is_none() && ty.scalar.is_half();
        types.iter().flat_map(|&ty| if is_half(ty) { [Part::vector(4)][..].into() } else { self.layout(ty) }).collect()
    }

    fn send(&mut self, vals: &[Val]) -> (Vec<Part>, Vec<Value>) {
        let types: Vec<Type> = vals.iter().map(|val| val.ty).collect();
        let parts = |&val: &Val| match val.ty.scalar.is_half() && !val.is_packed() {
            true => Parts::from_elem(self.simd(Simd::FromGprD, 16, &[self.part(val, 0)]), 1),
            false => self.usual_parts(val),
        };
        let values = vals.iter().flat_map(parts).collect();
        (self.passed_parts(&types), values)
    }

    /// C leaves anything in the unused bits of an integer, so they are cleared here.
    fn receive(&mut self, types: &[Type], mut values: &[Value]) -> Vec<Val> {
        let take = |&ty: &Type| {
            let (parts, rest) = values.split_at(self.layout(ty).len());
            values = rest;
            if ty.lanes.is_some() || ty.scalar.is_native_float() {
                self.val(ty, self.usual_lane(ty), parts)
            } else if ty.scalar.is_half() {
                let bits = self.simd_with(Simd::ExtractW, Some(0), 16, parts);
                self.scalar(ty, bits)
            } else {
                self.wrapped(ty, parts.into())
            }
        };
        types.iter().map(take).collect()
    }

    pub(crate) fn ret(&mut self, results: &[Val]) {
        let (parts, mut values) = self.send(results);
        if let Some(pointer) = self.result_pointer {
            for ((&part, &value), offset) in parts.iter().zip(&values).zip(result_offsets(&parts).0) {
                self.store_part(pointer, offset, part, value);
            }
            values = vec![pointer];
        }
        self.function.blocks[self.block].end = End::Return(values);
    }

    /// Whether a function of the C ABI would take or give `types` as functions compiled here do. It may not for
    /// vectors other than whole 128-bit registers, for results beyond the registers, nor for integers of
    /// several words, which C never splits between registers and the stack.
    pub(crate) fn suits_c(&self, params: &[Type], results: &[Type]) -> bool {
        let widest = if abi::arguments(self.passed_parts(params)).stack_bytes == 0 { 128 } else { 64 };
        let is_plain = |ty: &Type| match ty.lanes {
            None => ty.bits() <= widest,
            Some(_) => ty.total_bits() == 128 && (8..=64).contains(&ty.bits()),
        };
        params.iter().chain(results).all(is_plain) && abi::results(self.passed_parts(results)).is_some()
    }

    pub(crate) fn call(&mut self, callee: Val, args: &[Val], results: &[Type], variadic: bool) -> Vec<Val> {
        let (mut params, mut operands) = self.send(args);
        let parts = self.passed_parts(results);
        let (offsets, size) = result_offsets(&parts);
        let in_memory = abi::results(parts.iter().copied()).is_none().then(|| self.slot(size as u64, 16));
        let in_memory = in_memory.map(|slot| self.part(slot, 0));
        if let Some(pointer) = in_memory {
            params.insert(0, Part::WORD);
            operands.insert(0, pointer);
        }
        operands.insert(0, self.part(callee, 0));
        self.append(Op::Call(self.function.calls.len() as u32), Part::WORD, &operands);
        let fetch = |(&part, offset)| match in_memory {
            Some(pointer) => self.load_part(pointer, offset, part, false),
            None => self.detached(Op::Param, part, &[]),
        };
        let values: Vec<Value> = parts.iter().zip(offsets).map(fetch).collect();
        let in_registers = if in_memory.is_some() { Vec::new() } else { values.clone() };
        self.function.calls.push(Call { params, results: in_registers, variadic });
        self.receive(results, &values)
    }

    /// Calls a function of the C library or the compiler's runtime.
    pub(crate) fn call_library(&mut self, name: &str, args: &[Val], result: Type) -> Val {
        let callee = self.symbol(name, true);
        self.call(callee, args, &[result], false)[0]
    }

    /// Stops the program. What is built next cannot be reached.
    pub(crate) fn trap(&mut self) {
        let unreachable = self.new_block(&[]).0;
        self.begin(unreachable);
    }

    pub(crate) fn fence(&mut self) {
        self.append(Op::Fence, Part::WORD, &[]);
    }

    /// Atomically stores `new` if memory holds `expected`, and returns what it held.
    pub(crate) fn compare_exchange(&mut self, pointer: Val, expected: Val, new: Val) -> Val {
        let ty = new.ty.element().with_int(new.ty.total_bits() as u32);
        if !matches!(ty.bits(), 8 | 16 | 32 | 64) {
            return self.unsupported(new.ty, "atomic operations on other than 1, 2, 4 or 8 bytes");
        }
        let operands = [self.bitcast(expected, ty), self.bitcast(new, ty), pointer];
        let part = Part::int((ty.bits() / 8) as u8);
        let old =
            self.zip(operands, |b, _, [expected, new, at]| b.append(Op::CompareExchange, part, &[at, expected, new]));
        self.bitcast(old, new.ty)
    }

    /// Atomically replaces the `ty` in memory by `update` of it, and returns the old value.
    pub(crate) fn atomically(&mut self, ty: Type, pointer: Val, update: impl FnOnce(&mut Builder, Val) -> Val) -> Val {
        let bits = ty.element().with_int(ty.total_bits() as u32);
        let ((retry, params), done) = (self.new_block(&[bits]), self.new_block(&[]).0);
        let first = self.load(bits, pointer, true);
        self.jump(&Edge { block: retry, args: vec![first] });
        self.begin(retry);
        let old = self.bitcast(params[0], ty);
        let new = update(self, old);
        let new = self.bitcast(new, bits);
        let found = self.compare_exchange(pointer, params[0], new);
        let succeeded = self.compare(IntCond::Eq, found, params[0]);
        self.branch(succeeded, [&Edge { block: done, args: Vec::new() }, &Edge { block: retry, args: vec![found] }]);
        self.begin(done);
        old
    }
}
