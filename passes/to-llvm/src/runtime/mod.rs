//! What compiled code needs at run time, as IR over the C library, so that a program links with nothing of ours.
//!
//! The functions have the names and the output of those in `mlir-runner`'s libraries.

mod sources;

use terrace_ir::parse::{ParseOptions, Source, parse_module};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::library::{STRING_PREFIX, call_as, fill_with_zeros};
use crate::string_constant;

/// Defines the run-time functions that a module of the `llvm` dialect only declares, such as `printMemrefF32`.
#[derive(Pass, Debug)]
#[pass(name = "add-runtime", on = "builtin.module")]
#[non_exhaustive]
pub struct AddRuntime {}

impl Run for AddRuntime {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let functions = module.region_at(ir, 0).ops(ir).filter_map(|op| op.cast::<llvm::FuncOp>(ir));
        let declarations: Vec<_> = functions.collect();
        declarations.into_iter().try_for_each(|declaration| define(ir, module, declaration))
    }
}

/// Reads a few functions, which compiles the assembly formats that the others need too.
pub(crate) fn prepare(ctx: &Context) {
    for text in ["printF32", "terrace.print_list"].into_iter().filter_map(sources::definition) {
        let _ = read(ctx, &text);
    }
}

fn read<'c>(ctx: &Context<'c>, text: &str) -> Result<Ir<'c>> {
    parse_module(ctx, Source::new("run-time support", text), &ParseOptions::default())
}

/// Gives `function` its body, if it has none and the run-time support has one.
fn define(ir: &mut Ir, module: Op, function: llvm::FuncOp) -> Result<()> {
    let (name, body, loc) = (function.sym_name(ir).as_str(ir), function.body(ir), function.loc(ir));
    let Some(text) = body.is_empty(ir).then(|| sources::definition(name)).flatten() else { return Ok(()) };
    let library = read(&ir.ctx(), &text)?;
    let original = library.root().find_all::<llvm::FuncOp>(&library)[0];
    let (found, expected) = (Type::from(function.signature(ir)), Type::from(original.signature(&library)));
    if found != expected {
        let (found, expected) = (found.display(ir), expected.display(ir));
        return Err(Diagnostic::error(loc, format!("`@{name}` is declared as `{found}`, but it is `{expected}`")));
    }
    let is_exported = original.linkage(&library) == llvm::Linkage::Weak;
    function.set_linkage(ir, if is_exported { llvm::Linkage::Weak } else { llvm::Linkage::Internal });
    let needed = Importer { library: &library, module, mapping: Mapping::default(), needed: Vec::new() }.copy(
        ir,
        original.body(&library),
        body,
        loc,
    );
    needed.into_iter().try_for_each(|function| define(ir, module, function))
}

fn define_pool(b: &mut Builder, name: Name) {
    let ty = llvm::array_type(b, sources::POOL.1, Type::I64);
    let pool = llvm::global(b, name, ty, llvm::Linkage::Internal, None);
    pool.set_alignment(b, Some(128));
    fill_with_zeros(b, pool, ty);
}

/// Copies a body out of the `Ir` that its text was read into. The text defines each value before it uses it.
struct Importer<'a, 'c> {
    library: &'a Ir<'c>,
    module: Op,
    mapping: Mapping,
    /// The functions that were declared on the way.
    needed: Vec<llvm::FuncOp>,
}

impl Importer<'_, '_> {
    fn copy(mut self, ir: &mut Ir, from: Region, to: Region, loc: Loc) -> Vec<llvm::FuncOp> {
        let library = self.library;
        let mut blocks = Vec::new();
        for block in from.blocks(library) {
            let copy = ir.new_block(to, &block.arg_types(library).collect::<Types>(), loc);
            self.mapping.insert_all(block.args(library).iter().copied(), copy.args(ir).iter().copied());
            blocks.push((block, copy));
        }
        for &(block, copy) in &blocks {
            let b = &mut Builder::new(ir, Point::End(copy), loc);
            for op in block.ops(library) {
                let mut state = OpState::of(library, op);
                state.loc = loc;
                state.operands.iter_mut().for_each(|value| *value = self.mapping.value(*value));
                for successor in &mut state.successors {
                    *successor = blocks.iter().find(|pair| pair.0 == *successor).expect("a block of the body").1;
                }
                let results = self.create(b, op, state);
                self.mapping.insert_all(op.results(library), results);
            }
        }
        self.needed
    }

    /// Creates the copy of `op`, and whatever it refers to that the module lacks.
    fn create(&mut self, b: &mut Builder, op: Op, state: OpState) -> Vec<Value> {
        let library = self.library;
        if let Some(call) = op.cast::<llvm::CallOp>(library)
            && let Some(name) = call.symbol(library)
        {
            let types: Types = op.operand_types(library).collect();
            let fixed = || llvm::FunctionType::of(b, &types, state.types.first().copied());
            let signature = call.variadic_signature(library).unwrap_or_else(fixed);
            self.declare(b, name, signature);
            return call_as(b, name, signature, &state.operands).results(b).to_vec();
        }
        if let Some(name) = op.cast::<llvm::AddressOfOp>(library).map(|it| it.symbol(library)) {
            if let Some(text) = name.bytes(b).strip_prefix(STRING_PREFIX.as_bytes()) {
                return vec![string_constant(b, text)];
            }
            let (text, pointer) = (name.as_str(b), llvm::ptr_type(b));
            if text == sources::POOL.0 {
                b.declare_symbol(self.module, name, move |b| define_pool(b, name));
            } else {
                // The only other addresses are those of a thread's function, and of those that print an element.
                let signature = llvm::FunctionType::of(b, &[pointer], (text == "terrace.serve").then_some(pointer));
                self.declare(b, name, signature);
            }
        }
        b.create(state).results(b).to_vec()
    }

    fn declare(&mut self, b: &mut Builder, name: Name, signature: llvm::FunctionType) {
        if b.symbol_in(self.module, name).is_none() {
            let end = Point::End(self.module.region_at(b, 0).block(b));
            self.needed.push(b.at(end, |b| llvm::declare(b, name, signature)));
        }
    }
}
