//! The entries, calls and returns of functions, and what the attributes of their arguments say about them.

use terrace_ir::{Attr, Ir, Op, Result, Type, Value};
use terrace_llvm::{ArrayType, CallOp, CallingConvention, FuncOp, TailCall, VaStartOp};

use super::Importer;
use super::types::is_aggregate;
use crate::lower::{self, *};

/// Attributes of an argument that would change how it is passed.
const OTHER_WAYS_TO_PASS: [&str; 4] = ["llvm.inalloca", "llvm.preallocated", "llvm.inreg", "llvm.nest"];
/// The most that an argument on the stack is aligned to.
const MAX_ALIGN: u64 = 4096;

/// The attributes of the arguments or results of a call, and those that its callee declares.
struct Attrs([Option<Vec<Attr>>; 2]);

impl Attrs {
    fn get(&self, ir: &Ir, position: usize, name: &str) -> Option<Attr> {
        self.0.iter().flatten().find_map(|all| all.get(position)?.entry(ir, name))
    }
}

/// How the function being imported gives its result.
#[derive(Clone, Copy, Default)]
pub(super) enum Returning {
    #[default]
    InRegisters,
    /// In a register, extended so.
    Extended(Extension),
    /// It is too large for the registers, and goes where this hidden argument points.
    Through(Val),
    /// There is none, but C expects its `sret` argument back.
    Pointer(Val),
}

/// The type that an integer is passed as, and whether it gets there with its sign.
type Extension = (lower::Type, bool);

impl Importer<'_, '_> {
    fn check_convention(&self, convention: CallingConvention) -> Result<()> {
        use CallingConvention::{C, Cold, Fast, SysV64};
        match convention {
            C | Fast | Cold | SysV64 => Ok(()),
            _ => Err(self.unsupported("a calling convention other than C's")),
        }
    }

    /// The copy that the argument at `position` is a pointer to, if it is `byval`.
    fn copy_for(&self, attrs: &Attrs, position: usize, ty: Type) -> Result<Option<Slot>> {
        let ir = self.ir;
        if let Some(name) = OTHER_WAYS_TO_PASS.into_iter().find(|name| attrs.get(ir, position, name).is_some()) {
            return Err(self.unsupported(&format!("`{name}`")));
        }
        let Some(copied) = attrs.get(ir, position, "llvm.byval") else { return Ok(None) };
        let copied = copied.as_type(ir).filter(|_| ty.is::<terrace_llvm::PointerType>(ir));
        let layout =
            self.layout(copied.ok_or_else(|| self.op.error(ir, "needs a type and a pointer for `llvm.byval`"))?)?;
        let align =
            attrs.get(ir, position, "llvm.align").and_then(|it| it.as_i64(ir)).map_or(layout.align, |it| it as u64);
        if align > MAX_ALIGN || !align.is_power_of_two() {
            return Err(self.unsupported(&format!("an alignment of {align} bytes")));
        }
        Ok(Some(Slot { size: layout.size, align }))
    }

    /// Defines the arguments of `function`.
    pub(super) fn enter(&mut self, function: FuncOp, args: &[Value]) -> Result<()> {
        let (ir, signature) = (self.ir, function.signature(self.ir));
        self.check_convention(function.convention(ir))?;
        let attrs = Attrs([function.arg_attrs(ir), None]);
        let mut results = self.leaf_types(signature.returned(ir))?;
        let is_hidden = !self.b.fit_registers(&results);
        let mut params = Vec::from_iter(is_hidden.then_some(Passed::ResultAddress(lower::Type::I64)));
        let mut sret = None;
        for (position, ty) in args.iter().map(|arg| arg.ty(ir)).enumerate() {
            if sret.is_none() && signature.returned(ir).is_none() && is_sret(ir, &attrs, position, ty) {
                sret = Some(params.len());
                params.push(Passed::ResultAddress(lower::Type::I64));
                continue;
            }
            match self.copy_for(&attrs, position, ty)? {
                Some(copy) => params.push(Passed::Copied(lower::Type::I64, copy)),
                None => params.extend(passed_leaves(ir, ty, self.leaf_types([ty])?)),
            }
        }
        if is_hidden || sret.is_some() {
            results = vec![lower::Type::I64];
        }
        let reads_variadic = signature.variadic(ir) && function.body(ir).walk(ir).any(|op| op.is::<VaStartOp>(ir));
        let mut vals = self.b.enter(&params, &results, reads_variadic);
        let extension = |ty| extension(ir, &Attrs([function.res_attrs(ir), None]), 0, ty);
        self.returning = match sret {
            Some(position) => Returning::Pointer(vals[position]),
            None if is_hidden => Returning::Through(vals.remove(0)),
            None => signature.returned(ir).and_then(extension).map_or(Returning::InRegisters, Returning::Extended),
        };
        self.check_builder()?;
        self.define_all(args, vals)
    }

    pub(super) fn ret(&mut self) -> Result<()> {
        let values = self.op.operands(self.ir);
        let results = match self.returning {
            Returning::InRegisters => self.flatten(values)?,
            Returning::Extended(extension) => vec![self.extended(values[0], extension)?],
            Returning::Through(pointer) => {
                self.store_item(pointer, self.items.get(values[0]), values[0].ty(self.ir))?;
                vec![pointer]
            }
            Returning::Pointer(pointer) => vec![pointer],
        };
        self.b.ret(&results);
        Ok(())
    }

    fn extended(&mut self, value: Value, (ty, signed): Extension) -> Result<Val> {
        let narrow = self.val(value)?;
        Ok(self.b.resize_int(narrow, ty, signed))
    }

    pub(super) fn call(&mut self, op: CallOp) -> Result<()> {
        let ir = self.ir;
        self.check_convention(op.convention(ir))?;
        let (callee, function) = match op.symbol(ir) {
            Some(name) => self.symbol(name).map(|(address, function)| (address, function.cast::<FuncOp>(ir)))?,
            None => (self.operands::<1>()?[0], None),
        };
        let attrs = Attrs([op.arg_attrs(ir), function.and_then(|function| function.arg_attrs(ir))]);
        let named_count = op.variadic_signature(ir).map(|signature| signature.parameters(ir).len());
        let (mut args, mut named, mut has_result) = (Vec::new(), 0, !self.op.results(ir).is_empty());
        for (position, &value) in op.arguments(ir).iter().enumerate() {
            let ty = value.ty(ir);
            if !has_result && is_sret(ir, &attrs, position, ty) {
                has_result = true;
                args.push(Passed::ResultAddress(self.val(value)?));
            } else if let Some(copy) = self.copy_for(&attrs, position, ty)? {
                args.push(Passed::Copied(self.val(value)?, copy));
            } else if let Some(extension) = extension(ir, &attrs, position, ty) {
                args.push(Passed::Plain(self.extended(value, extension)?));
            } else {
                args.extend(passed_leaves(ir, ty, self.flatten(&[value])?));
            }
            if named_count.is_none_or(|count| position < count) {
                named = args.len();
            }
        }
        let results = self.leaf_types(self.op.result_types(ir))?;
        let mut passed = args.iter().map(|arg| arg.value().ty).chain(results.iter().copied());
        if function.is_some_and(|function| function.body(ir).is_empty(ir)) && !passed.all(|ty| self.b.suits_c(ty)) {
            return Err(self.unsupported("an odd vector or an integer above 128 bits across a call to C"));
        }
        let mut style = CallStyle {
            variadic: named_count.is_some(),
            named,
            returns_twice: function.is_some_and(|function| returns_twice(ir, function.into())),
        };
        if op.tail(ir) == TailCall::MustTail {
            if style.variadic || !self.b.fit_registers(&results) || !self.b.tail_call(callee, &args) {
                return Err(self.unsupported("`musttail` on this call"));
            }
            let unused: Vec<Val> = results.iter().map(|&ty| self.b.undef(ty)).collect();
            return self.define_leaves(unused);
        }
        if self.b.fit_registers(&results) {
            let results = self.b.call(callee, &args, &results, style);
            return self.define_leaves(results);
        }
        let layout = self.layout(self.result_type())?;
        let slot = self.b.slot(layout.size, layout.align.min(MAX_ALIGN));
        args.insert(0, Passed::ResultAddress(slot));
        style.named += 1;
        self.b.call(callee, &args, &[], style);
        let result = self.load_item(slot, self.result_type(), false)?;
        self.define(result)
    }
}

/// How the attributes ask for an argument or result of type `ty` to be extended, if that is not what builders do unasked:
/// extend an `i32` with its sign where C counts on any extension, and other integers with zeros.
fn extension(ir: &Ir, attrs: &Attrs, position: usize, ty: Type) -> Option<Extension> {
    let has = |name| attrs.get(ir, position, name).is_some();
    match ty.int_width(ir)? {
        ..32 if has("llvm.signext") => Some((lower::Type::I32, true)),
        32 if has("llvm.zeroext") => Some((lower::Type::I64, false)),
        33..64 if has("llvm.signext") => Some((lower::Type::I64, true)),
        _ => None,
    }
}

fn is_sret(ir: &Ir, attrs: &Attrs, position: usize, ty: Type) -> bool {
    attrs.get(ir, position, "llvm.sret").is_some() && ty.is::<terrace_llvm::PointerType>(ir)
}

/// The `leaves` of an argument of type `ty`, as they are passed.
fn passed_leaves<T>(ir: &Ir, ty: Type, leaves: Vec<T>) -> impl Iterator<Item = Passed<T>> + use<T> {
    let (is_row, count) =
        (ArrayType::cast(ir, ty).is_some_and(|array| !is_aggregate(ir, array.element(ir))), leaves.len());
    let pass =
        move |(at, leaf)| if is_row && at == 0 { Passed::FirstOfArray(leaf, count) } else { Passed::Plain(leaf) };
    leaves.into_iter().enumerate().map(pass)
}

fn returns_twice(ir: &Ir, function: Op) -> bool {
    let passed = function.cast::<FuncOp>(ir).and_then(|function| function.passthrough(ir)).unwrap_or_default();
    passed.iter().any(|item| item.as_name(ir).is_some_and(|name| name.bytes(ir) == b"returns_twice"))
}
