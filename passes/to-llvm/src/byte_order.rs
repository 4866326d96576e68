//! The byte order of a module, which later passes and the back ends read from its data layout.

use terrace_ir::prelude::*;
use terrace_llvm::dlti::{EntryAttr, LayoutSpecAttr};

/// Records in the module's `dlti.dl_spec` that it is for a big-endian machine.
///
/// Without that, passes take the lowest byte of a number to come first. A module that calls itself little-endian is
/// an error.
#[derive(Pass, Debug)]
#[pass(name = "set-big-endian", on = "builtin.module")]
#[non_exhaustive]
pub struct SetBigEndian {}

impl Run for SetBigEndian {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let [key, big] = ["dlti.endianness", "big"].map(|text| Name::new(ir, text).attr());
        let spec = module.attr(ir, "dlti.dl_spec").and_then(|spec| spec.cast::<LayoutSpecAttr>(ir));
        if let Some(order) = spec.and_then(|spec| spec.lookup(ir, key)) {
            ensure!(ir, module, order == big, "has a `dlti.dl_spec` with another byte order than the target's");
            return Ok(());
        }
        let mut entries = spec.map_or(Vec::new(), |spec| spec.entries(ir));
        entries.push(EntryAttr::new(ir, key, big));
        let spec = LayoutSpecAttr::new(ir, &entries);
        ir.set_attr(module, "dlti.dl_spec", Some(spec.into()));
        Ok(())
    }
}
