//! Branches, calls and returns.

use terrace_ir::numeric::Signedness;
use terrace_ir::{Attr, Block, Ir, Op, Result, Value};
use terrace_llvm::{BrOp, CallOp, CallingConvention, CondBrOp, FuncOp, SwitchOp};

use super::{Importer, is_external, types};
use crate::lower::{self, Edge, Val};

/// Attributes of an argument that would change how it is passed.
const OTHER_WAYS_TO_PASS: [&str; 5] = ["llvm.byval", "llvm.inalloca", "llvm.preallocated", "llvm.inreg", "llvm.nest"];

/// Refuses a function or call that does not follow the C convention with plain arguments.
pub(super) fn check_convention(ir: &Ir, op: Op, convention: CallingConvention, args: Option<Vec<Attr>>) -> Result<()> {
    use CallingConvention::{C, Cold, Fast, SysV64};
    if !matches!(convention, C | Fast | Cold | SysV64) {
        return Err(types::unsupported(ir, op, "a calling convention other than C's"));
    }
    let is_used = |name: &&str| args.iter().flatten().any(|attrs| attrs.entry(ir, name).is_some());
    OTHER_WAYS_TO_PASS
        .into_iter()
        .find(is_used)
        .map_or(Ok(()), |name| Err(types::unsupported(ir, op, &format!("`{name}`"))))
}

impl Importer<'_, '_> {
    fn edge(&mut self, target: Block, args: &[Value]) -> Result<Edge> {
        Ok(Edge { block: self.blocks.get(target), args: self.flatten(args)? })
    }

    pub(super) fn jump(&mut self, op: BrOp) -> Result<()> {
        let edge = self.edge(op.target(self.ir), op.arguments(self.ir))?;
        self.b.jump(&edge);
        Ok(())
    }

    pub(super) fn branch(&mut self, op: CondBrOp) -> Result<()> {
        let (ir, [condition]) = (self.ir, self.operands()?);
        let yes = self.edge(op.true_target(ir), op.true_arguments(ir))?;
        let no = self.edge(op.false_target(ir), op.false_arguments(ir))?;
        self.b.branch(condition, [&yes, &no]);
        Ok(())
    }

    pub(super) fn switch(&mut self, op: SwitchOp) -> Result<()> {
        let (ir, [value]) = (self.ir, self.operands()?);
        let labels = op.cases(ir).into_iter().filter_map(|label| label.as_int(ir));
        let mut cases: Vec<_> = labels.zip(op.case_targets(ir).iter().zip(op.case_arguments(ir))).collect();
        cases.sort_by(|a, b| a.0.compare(&b.0, Signedness::Unsigned));
        cases.dedup_by(|later, earlier| later.0 == earlier.0);
        let cases = cases
            .into_iter()
            .map(|(label, (&target, args))| Ok((self.number(&label, value.ty), self.edge(target, args)?)));
        let cases = cases.collect::<Result<Vec<_>>>()?;
        let default = self.edge(op.default_target(ir), op.default_arguments(ir))?;
        self.b.switch(value, &cases, &default);
        Ok(())
    }

    pub(super) fn ret(&mut self) -> Result<()> {
        let results = self.flatten(self.op.operands(self.ir))?;
        self.b.ret(&results);
        Ok(())
    }

    pub(super) fn call(&mut self, op: CallOp) -> Result<()> {
        let ir = self.ir;
        let (callee, function) = match op.symbol(ir) {
            Some(name) => self.symbol(name).map(|(address, function)| (address, function.cast::<FuncOp>(ir)))?,
            None => (self.operands::<1>()?[0], None),
        };
        let attrs = [op.arg_attrs(ir), function.and_then(|function| function.arg_attrs(ir))];
        attrs.iter().try_for_each(|attrs| check_convention(ir, self.op, op.convention(ir), attrs.clone()))?;

        let mut args: Vec<Val> = Vec::new();
        for (position, &value) in op.arguments(ir).iter().enumerate() {
            let mut own = attrs.iter().flatten().filter_map(|all| all.get(position));
            let is_narrow = value.ty(ir).int_width(ir).is_some_and(|bits| bits < 32);
            if is_narrow && own.any(|attrs| attrs.entry(ir, "llvm.signext").is_some()) {
                let narrow = self.val(value)?;
                args.push(self.b.resize_int(narrow, lower::Type::I32, true));
            } else {
                args.extend(self.flatten(&[value])?);
            }
        }
        let results = types::leaves(ir, self.op, self.op.result_types(ir))?;
        let params: Vec<lower::Type> = args.iter().map(|arg| arg.ty).collect();
        if function.is_some_and(|function| is_external(ir, function.into())) && !self.b.suits_c(&params, &results) {
            return Err(self.unsupported("an odd vector, a wide integer or a large result across a call to C"));
        }
        let is_variadic =
            op.variadic_signature(ir).is_some() || function.is_some_and(|it| it.signature(ir).variadic(ir));
        let results = self.b.call(callee, &args, &results, is_variadic);
        self.define_leaves(results)
    }
}
