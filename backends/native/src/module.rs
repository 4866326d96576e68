//! The definitions of a module in the `llvm` dialect, and how the linker sees each.
//!
//! Thread-local globals are emulated, as by `clang -femulated-tls`: the symbol is a small record, from which the
//! compiler's runtime finds or makes this thread's copy. So they need nothing of the instruction set or the loader.

use terrace_ir::analysis::Visibility as SymbolVisibility;
use terrace_ir::prelude::*;
use terrace_llvm::{
    self as llvm, BlockNumberAttr, DataLayout, FuncOp, GlobalAliasOp, GlobalOp, Layout, Linkage, Visibility,
};

use crate::image::{Binding, PAGE, Section, Symbol};
use crate::{Architecture, Image};

/// The function that takes the [symbol](Module::symbol) of a thread-local global, and gives this thread's address.
pub(crate) const THREAD_LOCAL_LOOKUP: &str = "__emutls_get_address";

/// What `llvm.blockaddress` gives for a block. It is a small number, so `llvm.indirectbr` is a switch.
pub(crate) fn block_address(ctx: &Context, tag: BlockNumberAttr) -> i64 {
    tag.id(ctx).wrapping_add(1)
}

/// A verified module that a back end can compile.
pub struct Module<'a, 'c> {
    /// The IR that holds it.
    pub ir: &'a Ir<'c>,
    /// Its rules for sizes and alignments.
    pub layout: DataLayout,
    /// The functions that have bodies.
    pub functions: Vec<FuncOp>,
    pub(crate) globals: Vec<GlobalOp>,
    pub(crate) aliases: Vec<GlobalAliasOp>,
    pub(crate) op: Op,
    pub(crate) architecture: Architecture,
}

impl<'a, 'c> Module<'a, 'c> {
    /// Lists the definitions of `module`. Fails on an op that cannot be compiled, and if it is for another machine.
    pub fn new(ir: &'a Ir<'c>, op: Op, architecture: Architecture) -> Result<Self> {
        let text = |name| op.attr(ir, name)?.as_name(ir).map(|it| it.as_str(ir)).filter(|text| !text.is_empty());
        if let Some(own) = text("llvm.target_triple").filter(|own| Architecture::of_triple(own) != Some(architecture)) {
            return Err(op.error(ir, format!("is written for `{own}`, but the target is {}", architecture.name())));
        }
        let layout = DataLayout::at(ir, op);
        let suits = layout.is_big_endian() == architecture.is_big_endian() && layout.pointer_bits(0) == 64;
        ensure!(ir, op, suits, "has a `dlti.dl_spec` with another byte order or pointer size than the target's");
        let other_order = if architecture.is_big_endian() { "e" } else { "E" };
        let suits = text("llvm.data_layout").is_none_or(|layout| layout.split('-').all(|part| part != other_order));
        ensure!(ir, op, suits, "has an `llvm.data_layout` with another byte order than the target's");
        let assembly = op.attr(ir, "llvm.module_asm").and_then(|lines| lines.as_array(ir)).unwrap_or_default();
        ensure!(ir, op, assembly.is_empty(), "has `llvm.module_asm`, which cannot be assembled");
        let (functions, globals, aliases) = Default::default();
        let mut module = Module { ir, layout, functions, globals, aliases, op, architecture };
        op.regions(ir).iter().flat_map(|region| region.ops(ir)).try_for_each(|op| module.list(op))?;
        Ok(module)
    }

    fn list(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        let is_named = op.symbol_name(ir).is_none_or(|name| {
            std::str::from_utf8(name.bytes(ir)).is_ok_and(|name| !name.is_empty() && !name.contains('\0'))
        });
        ensure!(ir, op, is_named, "needs a name in UTF-8 that is not empty and has no zero byte");
        if let Some(function) = op.cast::<FuncOp>(ir) {
            self.functions.extend((!self.is_external(op)).then_some(function));
        } else if let Some(global) = op.cast::<GlobalOp>(ir) {
            // Such a global, as `llvm.used` is, only speaks to the compiler.
            let is_note = global.section(ir).is_some_and(|name| name.bytes(ir) == b"llvm.metadata");
            self.globals.extend((!self.is_external(op) && !is_note).then_some(global));
        } else if let Some(alias) = op.cast::<GlobalAliasOp>(ir).filter(|alias| !alias.thread_local(ir)) {
            self.aliases.push(alias);
        } else if !op.is::<llvm::ModuleFlagsOp>(ir)
            && !op.is::<llvm::ComdatOp>(ir)
            && !op.is::<llvm::LinkerOptionsOp>(ir)
            && !op.is::<llvm::GlobalCtorsOp>(ir)
            && !op.is::<llvm::GlobalDtorsOp>(ir)
        {
            return Err(self.unknown_op(op));
        }
        Ok(())
    }

    /// An image for the back end to add the functions to, before [`add_data`](Self::add_data) completes it.
    pub fn new_image(&self) -> Image {
        Image::new(self.architecture, self.op.loc(self.ir))
    }

    /// Pads the code of `image`, if `function`, which comes next, asks for an alignment.
    pub fn align_code(&self, image: &mut Image, function: FuncOp) -> Result<()> {
        let Some(align) = function.alignment(self.ir) else { return Ok(()) };
        let is_possible = (align as u64).is_power_of_two() && align as u64 <= PAGE as u64;
        ensure!(self.ir, function, is_possible, "needs an alignment that is a power of two, up to {PAGE}");
        image.reserve(Section::Text, 0, align as usize);
        Ok(())
    }

    /// The error for an op that cannot be compiled.
    pub fn unknown_op(&self, op: Op) -> Diagnostic {
        match op.name(self.ir).starts_with("llvm.") {
            true => op.error(self.ir, "is not supported by this back end"),
            false => op.error(self.ir, "was not lowered to the llvm dialect, which is all that a back end reads"),
        }
    }

    /// The layout of `ty`, which `user` needs.
    pub fn layout_of(&self, user: Op, ty: Type) -> Result<Layout> {
        let unsized_type =
            || user.error(self.ir, format!("needs the size of `{}`, which has none", ty.display(self.ir)));
        self.layout.layout(self.ir, ty).ok_or_else(unsized_type)
    }

    /// The symbol `name` that `user` refers to, and its op.
    pub fn symbol(&self, user: Op, name: Name) -> Result<(Symbol, Op)> {
        let ir = self.ir;
        let missing = || user.error(ir, format!("refers to '@{}', which is not in the module", name.as_str(ir)));
        let op = ir.symbol_in(self.op, name).ok_or_else(missing)?;
        let external = self.is_external(op);
        ensure!(ir, op, !(external && self.is_thread_local(op)), "is thread-local, so the module must define it");
        // An alias may be an odd address, which code for s390x cannot name.
        let indirect = external
            || self.architecture == Architecture::S390x && op.is::<GlobalAliasOp>(ir)
            || match self.binding(op) {
                Binding::Local => false,
                Binding::Global(visibility) => visibility == Visibility::Default && op.attr(ir, "dso_local").is_none(),
                Binding::Weak(_) => true,
            };
        let optional = self.linkage(op) == Linkage::ExternWeak;
        Ok((Symbol { name: self.name(op), external, indirect, optional }, op))
    }

    /// The name under which the linker knows a function, a global or an alias.
    pub fn name(&self, op: Op) -> String {
        let name = op.symbol_name(self.ir).map_or("", |name| name.as_str(self.ir));
        // Clang marks a name from `asm("...")` with this byte.
        let name = name.strip_prefix('\u{1}').filter(|rest| !rest.is_empty()).unwrap_or(name);
        if self.is_thread_local(op) { format!("__emutls_v.{name}") } else { name.to_owned() }
    }

    /// Who sees the definition `op`.
    pub fn binding(&self, op: Op) -> Binding {
        let visibility = op.attr(self.ir, "visibility_").and_then(|attr| attr.cast::<Visibility>(self.ir));
        let visibility = visibility.unwrap_or(Visibility::Default);
        match self.linkage(op) {
            _ if op.visibility(self.ir) == SymbolVisibility::Private => Binding::Local,
            Linkage::Internal | Linkage::Private | Linkage::AvailableExternally | Linkage::Appending => Binding::Local,
            Linkage::External => Binding::Global(visibility),
            _ => Binding::Weak(visibility),
        }
    }

    /// Whether `op` is a global of which each thread has a copy.
    pub fn is_thread_local(&self, op: Op) -> bool {
        op.cast::<GlobalOp>(self.ir).is_some_and(|global| global.thread_local(self.ir))
    }

    fn linkage(&self, op: Op) -> Linkage {
        op.attr(self.ir, "linkage").and_then(|attr| attr.cast::<Linkage>(self.ir)).unwrap_or(Linkage::External)
    }

    /// Whether the function or global `op` is defined outside the module.
    fn is_external(&self, op: Op) -> bool {
        match (op.cast::<GlobalOp>(self.ir), self.linkage(op)) {
            (Some(global), Linkage::External | Linkage::ExternWeak) => global.is_declaration(self.ir),
            (Some(_), linkage) => linkage == Linkage::AvailableExternally,
            (None, _) => op.cast::<FuncOp>(self.ir).is_some_and(|function| function.body(self.ir).is_empty(self.ir)),
        }
    }
}
