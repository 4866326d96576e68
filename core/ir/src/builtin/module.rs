//! The op that holds a whole program.

use crate::prelude::*;

/// Holds symbols, such as functions, in one block that needs no terminator.
#[derive(Op)]
#[op(
    name = "builtin.module",
    dialect = super::DIALECT,
    traits(AffineScope, IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, GraphRegions),
    traits(Symbol, SymbolTable),
    default_dialect = "builtin",
    format = "($sym_name^)? attr-dict-with-keyword $body",
    verify,
    no_builder
)]
pub struct Module {
    sym_name: Option<SymbolName>,
    sym_visibility: Option<Name>,
    body: SingleBlock,
}

impl ModuleOp {
    /// The block that holds the symbols.
    pub fn block(self, ir: &Ir) -> Block {
        self.body(ir).block(ir)
    }
}

impl Verify for ModuleOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        for (name, _) in self.extra_attrs(ir).as_dictionary(ir).unwrap_or_default() {
            let name = name.as_str(ir);
            ensure!(
                ir,
                self,
                name.contains('.'),
                "can only contain attributes with dialect-prefixed names, found: '{name}'"
            );
        }
        Ok(())
    }
}

impl<'c> Ir<'c> {
    /// Makes an IR whose root is an empty module.
    pub fn with_module(ctx: &Context<'c>, loc: Loc) -> (Self, ModuleOp) {
        let (mut ir, mut state) = (Self::empty(ctx), OpState::new(ModuleOp::DEF, loc));
        let body = ir.new_isolated_region();
        ir.new_block(body, &[], loc);
        state.regions.push(body);
        let module = ModuleOp(ir.create_root(&state));
        (ir, module)
    }
}
