//! The entries, calls and returns of functions, and what the attributes of their arguments say about them.

use terrace_ir::{Attr, Ir, Op, Result, Type, Value};
use terrace_llvm::{CallOp, CallingConvention, FuncOp, VaStartOp};

use super::Importer;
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
    /// In a register, with its sign extended.
    Extended,
    /// It is too large for the registers, and goes where this hidden argument points.
    Through(Val),
    /// There is none, but C expects its `sret` argument back.
    Pointer(Val),
}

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
        let mut params = Vec::from_iter(is_hidden.then_some(Passed::Plain(lower::Type::I64)));
        let mut sret = None;
        for (position, ty) in args.iter().map(|arg| arg.ty(ir)).enumerate() {
            if attrs.get(ir, position, "llvm.sret").is_some() && ty.is::<terrace_llvm::PointerType>(ir) {
                sret = Some(params.len()).filter(|_| signature.returned(ir).is_none());
            }
            match self.copy_for(&attrs, position, ty)? {
                Some(copy) => params.push(Passed::Copied(lower::Type::I64, copy)),
                None => params.extend(self.leaf_types([ty])?.into_iter().map(Passed::Plain)),
            }
        }
        if is_hidden || sret.is_some() {
            results = vec![lower::Type::I64];
        }
        let reads_variadic = signature.variadic(ir) && function.body(ir).walk(ir).any(|op| op.is::<VaStartOp>(ir));
        let mut vals = self.b.enter(&params, &results, reads_variadic);
        let is_extended = |ty| needs_sign(ir, &Attrs([function.res_attrs(ir), None]), 0, ty);
        self.returning = match sret {
            Some(position) => Returning::Pointer(vals[position]),
            None if is_hidden => Returning::Through(vals.remove(0)),
            None if signature.returned(ir).is_some_and(is_extended) => Returning::Extended,
            None => Returning::InRegisters,
        };
        self.check_builder()?;
        self.define_all(args, vals)
    }

    pub(super) fn ret(&mut self) -> Result<()> {
        let values = self.op.operands(self.ir);
        let results = match self.returning {
            Returning::InRegisters => self.flatten(values)?,
            Returning::Extended => vec![self.extended(values[0])?],
            Returning::Through(pointer) => {
                self.store_item(pointer, self.items.get(values[0]), values[0].ty(self.ir))?;
                vec![pointer]
            }
            Returning::Pointer(pointer) => vec![pointer],
        };
        self.b.ret(&results);
        Ok(())
    }

    fn extended(&mut self, value: Value) -> Result<Val> {
        let narrow = self.val(value)?;
        Ok(self.b.resize_int(narrow, lower::Type::I32, true))
    }

    pub(super) fn call(&mut self, op: CallOp) -> Result<()> {
        let ir = self.ir;
        self.check_convention(op.convention(ir))?;
        let (callee, function) = match op.symbol(ir) {
            Some(name) => self.symbol(name).map(|(address, function)| (address, function.cast::<FuncOp>(ir)))?,
            None => (self.operands::<1>()?[0], None),
        };
        let attrs = Attrs([op.arg_attrs(ir), function.and_then(|function| function.arg_attrs(ir))]);
        let mut args = Vec::new();
        for (position, &value) in op.arguments(ir).iter().enumerate() {
            match self.copy_for(&attrs, position, value.ty(ir))? {
                Some(copy) => args.push(Passed::Copied(self.val(value)?, copy)),
                None if needs_sign(ir, &attrs, position, value.ty(ir)) => {
                    args.push(Passed::Plain(self.extended(value)?))
                }
                None => args.extend(self.flatten(&[value])?.into_iter().map(Passed::Plain)),
            }
        }
        let results = self.leaf_types(self.op.result_types(ir))?;
        let mut passed = args.iter().map(|arg| arg.value().ty).chain(results.iter().copied());
        if function.is_some_and(|function| function.body(ir).is_empty(ir)) && !passed.all(|ty| self.b.suits_c(ty)) {
            return Err(self.unsupported("an odd vector or an integer above 128 bits across a call to C"));
        }
        let style = CallStyle {
            variadic: op.variadic_signature(ir).is_some(),
            returns_twice: function.is_some_and(|function| returns_twice(ir, function.into())),
        };
        if self.b.fit_registers(&results) {
            let results = self.b.call(callee, &args, &results, style);
            return self.define_leaves(results);
        }
        let layout = self.layout(self.result_type())?;
        let slot = self.b.slot(layout.size, layout.align.min(MAX_ALIGN));
        args.insert(0, Passed::Plain(slot));
        self.b.call(callee, &args, &[], style);
        let result = self.load_item(slot, self.result_type(), false)?;
        self.define(result)
    }
}

/// Whether C expects an argument or result of type `ty` with its sign extended to 32 bits.
fn needs_sign(ir: &Ir, attrs: &Attrs, position: usize, ty: Type) -> bool {
    ty.int_width(ir).is_some_and(|bits| bits < 32) && attrs.get(ir, position, "llvm.signext").is_some()
}

fn returns_twice(ir: &Ir, function: Op) -> bool {
    let passed = function.cast::<FuncOp>(ir).and_then(|function| function.passthrough(ir)).unwrap_or_default();
    passed.iter().any(|item| item.as_name(ir).is_some_and(|name| name.bytes(ir) == b"returns_twice"))
}
