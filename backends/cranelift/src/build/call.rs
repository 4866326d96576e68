//! Arguments and returns in registers.

use terrace_native::Symbol;

use super::*;
use crate::symbols::References;

#[derive(Default)]
pub(crate) struct Abi {
    pub(crate) references: References,
}

impl Calls for Builder<'_> {
    fn symbol(&mut self, _: Symbol) -> Val {
        self.unsupported(Type::I64, "a symbol")
    }

    fn fit_registers(&self, results: &[Type]) -> bool {
        results.iter().flat_map(|&ty| self.layout(ty)).count() <= 2
    }

    fn suits_c(&self, ty: Type) -> bool {
        ty.lanes.is_none() && ty.bits() <= 64
    }

    fn enter(&mut self, params: &[Passed<Type>], results: &[Type], _: bool) -> Vec<Val> {
        self.func.signature = ir::Signature::new(self.isa.default_call_conv());
        self.func.signature.returns = results.iter().flat_map(|&ty| self.layout(ty)).map(ir::AbiParam::new).collect();
        let receive = |param: &Passed<Type>| {
            let (layout, entry) = (self.layout(param.value()), self.current());
            self.func.signature.params.extend(layout.iter().map(|&ty| ir::AbiParam::new(ty)));
            let parts: Parts = layout.iter().map(|&ty| self.func.dfg.append_block_param(entry, ty)).collect();
            self.of_parts(param.value(), &parts)
        };
        params.iter().map(receive).collect()
    }

    fn ret(&mut self, results: &[Val]) {
        let values: Parts = results.iter().flat_map(|&val| self.usual_parts(val)).collect();
        self.ins().return_(&values);
    }

    fn call(&mut self, _: Val, _: &[Passed<Val>], results: &[Type], _: CallStyle) -> Vec<Val> {
        results.iter().map(|&ty| self.unsupported(ty, "a call")).collect()
    }

    fn call_library(&mut self, name: &str, _: &[Val], result: Type) -> Val {
        self.unsupported(result, name)
    }

    fn frame_address(&mut self) -> Val {
        self.unsupported(Type::I64, "the frame's address")
    }

    fn return_address(&mut self) -> Val {
        self.unsupported(Type::I64, "the return address")
    }

    fn start_variadic(&mut self, list: Val) {
        self.next_variadic(list, Type::I64);
    }

    fn copy_variadic(&mut self, list: Val, _: Val) {
        self.next_variadic(list, Type::I64);
    }

    fn next_variadic(&mut self, _: Val, ty: Type) -> Val {
        self.unsupported(ty, "variadic arguments")
    }
}
