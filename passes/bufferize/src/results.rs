//! Passes that take buffers out of the results of functions.

use foldhash::HashMap;
use terrace_bufferization::always_casts;
use terrace_func as func;
use terrace_ir::analysis::Visibility;
use terrace_ir::indexing::kept;
use terrace_ir::prelude::*;
use terrace_memref as memref;

use crate::Allocator;
use crate::allocator::{dense_type, disown};
use crate::dealloc::returns_owned;
use crate::rewrite::rebuild;

/// A function that is only called directly, with its calls and its returns.
struct Callee {
    function: func::FuncOp,
    calls: Vec<func::CallOp>,
    returns: Vec<Op>,
}

impl Callee {
    fn all(ir: &Ir, module: Op, with_public: bool) -> Vec<Self> {
        let mut users = HashMap::<Op, Vec<Op>>::default();
        for op in module.walk(ir).skip(1) {
            let mut uses = Vec::new();
            op.own_symbol_uses(ir, &mut uses);
            let functions = uses.iter().filter_map(|it| ir.resolve_symbol(op, it.reference));
            functions.for_each(|function| users.entry(function).or_default().push(op));
        }
        let callee = |function: func::FuncOp| {
            let calls = users.remove(&function).into_iter().flatten().map(|op| op.cast(ir)).collect::<Option<_>>()?;
            let returns = function.body(ir).ops(ir).filter(|op| op.is::<func::ReturnOp>(ir)).collect();
            (with_public || function.visibility(ir) != Visibility::Public).then_some(Self { function, calls, returns })
        };
        module.find_all::<func::FuncOp>(ir).into_iter().filter_map(callee).collect()
    }

    /// Removes the results that are `dropped`. At each call, `supply` gives the values that stand for them.
    fn drop_results(
        &self,
        ir: &mut Ir,
        dropped: &[bool],
        parameters: &[Type],
        mut supply: impl FnMut(&mut Builder, func::CallOp) -> Values,
    ) {
        let (function, types) = (self.function, kept(&self.function.return_types(ir), dropped));
        function.set_signature(ir, parameters, &types);
        self.returns.iter().for_each(|&op| ir.retain_operands(op, |position| !dropped[position]));
        for op in self.calls.iter().map(|call| **call).chain([*function]) {
            let attrs = op.attr(ir, "res_attrs").and_then(|attrs| attrs.as_array(ir)).map(|it| kept(it, dropped));
            let attrs = attrs.filter(|attrs| attrs.iter().any(|&it| it != Attr::EMPTY_DICTIONARY));
            ir.set_attr(op, "res_attrs", attrs.map(|attrs| Attr::array(ir, &attrs)));
        }
        for &call in &self.calls {
            let b = &mut Builder::before(ir, *call);
            let mut supplied = supply(b, call).into_iter();
            let mut returned = rebuild(b, *call, &types).results(b).iter();
            let values: Values =
                dropped.iter().filter_map(|&it| if it { supplied.next() } else { returned.next() }).collect();
            b.replace_op(*call, &values);
        }
    }
}

/// Drops each result of a private function that is always one of its memref parameters.
#[derive(Pass, Debug)]
#[pass(name = "drop-equivalent-buffer-results", on = "builtin.module")]
#[non_exhaustive]
pub struct DropEquivalentBufferResults;

impl Run for DropEquivalentBufferResults {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        for callee in Callee::all(ir, module, false) {
            let (function, results) = (callee.function, callee.function.return_types(ir));
            let parameter = |(position, &ty): (usize, &Type)| {
                let source = |op: &Op| {
                    let value = op.operand(ir, position);
                    value.defined_by::<memref::CastOp>(ir).map_or(value, |cast| cast.source(ir))
                };
                let first = source(callee.returns.first()?);
                let is_fit = ty.is_memref(ir) && !returns_owned(ir, *function, position);
                let is_same = is_fit && callee.returns.iter().all(|op| source(op) == first);
                function.body(ir).args(ir).iter().position(|&arg| is_same && arg == first)
            };
            let sources: Vec<_> = results.iter().enumerate().map(parameter).collect();
            let (dropped, parameters) =
                (sources.iter().map(Option::is_some).collect::<Vec<_>>(), function.parameter_types(ir));
            if dropped.contains(&true) {
                callee.drop_results(ir, &dropped, &parameters, |b, call| {
                    let pairs = sources.iter().zip(&results).filter_map(|(source, &ty)| Some(((*source)?, ty)));
                    pairs.map(|(source, ty)| memref::cast_if_needed(b, call.operand(b, source), ty)).collect()
                });
            }
        }
        Ok(())
    }
}

/// Turns the memref results of functions into parameters, which callers allocate.
#[derive(Pass, Debug)]
#[pass(name = "buffer-results-to-out-params", on = "builtin.module")]
#[non_exhaustive]
pub struct BufferResultsToOutParams {
    /// Mark the new parameters with `bufferize.result`.
    pub add_result_attr: bool,
    /// Compute a result of static shape in its parameter, rather than copy it there.
    pub hoist_static_allocs: bool,
    /// Do so for a result of dynamic shape whose sizes are parameters, by which callers then allocate it.
    pub hoist_dynamic_allocs: bool,
    /// Also change public functions.
    pub modify_public_functions: bool,
}

impl Run for BufferResultsToOutParams {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        Callee::all(ir, module, self.modify_public_functions).iter().try_for_each(|callee| self.change(ir, callee))
    }
}

impl BufferResultsToOutParams {
    fn change(&self, ir: &mut Ir, callee: &Callee) -> Result<()> {
        let (function, results) = (callee.function, callee.function.return_types(ir));
        let dropped: Vec<_> = results.iter().map(|ty| ty.is::<AnyMemRef>(ir)).collect();
        let (mut parameters, mut outs) = (function.parameter_types(ir), Vec::new());
        for (position, &ty) in results.iter().enumerate().filter(|it| dropped[it.0]) {
            let sizes = self.size_parameters(ir, callee, position, ty);
            if let Some(call) =
                callee.calls.first().filter(|_| sizes.is_none() || !always_casts(ir, dense_type(ir, ty), ty))
            {
                return Err(call.error(ir, format!("cannot allocate its result #{position}, a `{}`", ty.display(ir))));
            }
            outs.push((ty, sizes.unwrap_or_default(), returns_owned(ir, *function, position)));
            if let Some(entry) = function.body(ir).entry(ir) {
                let out = ir.add_arg(entry, ty, function.loc(ir));
                callee.returns.iter().for_each(|&op| self.deliver(ir, op, position, out));
            }
            parameters.push(ty);
        }
        if outs.is_empty() {
            return Ok(());
        }
        let first = parameters.len() - outs.len();
        let old_attrs = function.arg_attrs(ir).or(self.add_result_attr.then(|| vec![Attr::EMPTY_DICTIONARY; first]));
        let mark = Attr::EMPTY_DICTIONARY.with_entry(
            ir,
            Name::new(ir, "bufferize.result"),
            self.add_result_attr.then_some(Attr::UNIT),
        );
        function.set_arg_attrs(ir, old_attrs.map(|old| [old, vec![mark; outs.len()]].concat()).as_deref());
        callee.drop_results(ir, &dropped, &parameters, |b, call| {
            let allocate = |(ty, sizes, is_owned): &(Type, Vec<usize>, bool)| {
                let sizes: Values = sizes.iter().map(|&position| call.operand(b, position)).collect();
                let buffer = Allocator::new(None).allocate(b, *ty, &sizes);
                if !is_owned {
                    disown(b, buffer);
                }
                memref::cast_if_needed(b, buffer, *ty)
            };
            let buffers: Values = outs.iter().map(allocate).collect();
            let operands = [call.operands(b), &buffers].concat();
            b.set_operands(*call, &operands);
            call.set_arg_attrs(b, None);
            buffers
        });
        Ok(())
    }

    /// The parameters that are the dynamic sizes of the result at `position`.
    fn size_parameters(&self, ir: &Ir, callee: &Callee, position: usize, ty: Type) -> Option<Vec<usize>> {
        if ty.has_static_shape(ir) {
            return Some(Vec::new());
        }
        let (&[only], true) = (&callee.returns[..], self.hoist_dynamic_allocs) else { return None };
        let sizes = only.operand(ir, position).defined_by::<memref::AllocOp>(ir)?.dynamic_sizes(ir);
        sizes.iter().map(|size| callee.function.body(ir).args(ir).iter().position(|arg| arg == size)).collect()
    }

    /// Makes `out` hold what `end` returns at `position`.
    fn deliver(&self, ir: &mut Ir, end: Op, position: usize, out: Value) {
        let value = end.operand(ir, position);
        let may_hoist =
            if value.ty(ir).has_static_shape(ir) { self.hoist_static_allocs } else { self.hoist_dynamic_allocs };
        // In the entry block it is made once, and with one block no other result can take its place.
        let is_single = end.parent_region(ir).is_some_and(|body| body.single_block(ir).is_some());
        match value.defined_by::<memref::AllocOp>(ir).filter(|_| may_hoist && is_single) {
            Some(alloc) => ir.replace_op(*alloc, &[out]),
            None => _ = memref::copy(&mut Builder::before(ir, end), value, out),
        }
    }
}
