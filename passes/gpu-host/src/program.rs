//! The kernels of a program and the places that use the device, kept in attributes of the host's module.

use terrace_ir::prelude::*;

const SHADERS: &str = "terrace.shaders";
const SITES: &str = "terrace.sites";

/// What the calls of the run-time library refer to by number.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The kernels that are launched.
    pub shaders: Vec<Shader>,
    /// The locations of the launches, copies and allocations.
    pub sites: Vec<Loc>,
}

/// A compiled kernel.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The SPIR-V module.
    pub words: Vec<u32>,
    /// The name of its entry point.
    pub entry: String,
    /// The size of a workgroup, unless each launch sets it.
    pub workgroup_size: Option<[u32; 3]>,
    /// Its first launch.
    pub loc: Loc,
}

impl Program {
    /// What `gpu-to-runtime-calls` has left in `module`, if it has run.
    pub fn of(ir: &Ir, module: Op) -> Option<Program> {
        let list = |name| module.attr(ir, name)?.as_array(ir);
        let shaders = list(SHADERS)?.iter().map(|&attr| Shader::read(ir, attr)).collect::<Option<_>>()?;
        Some(Program { shaders, sites: list(SITES)?.iter().map(|site| site.as_loc(ir)).collect::<Option<_>>()? })
    }

    pub(crate) fn attach(&self, ir: &mut Ir, module: Op) {
        let shaders: Vec<_> = self.shaders.iter().map(|shader| shader.attr(ir)).collect();
        let sites: Vec<_> = self.sites.iter().map(|site| site.attr(ir)).collect();
        for (name, list) in [(SHADERS, shaders), (SITES, sites)] {
            let list = Attr::array(ir, &list);
            ir.set_attr(module, name, Some(list));
        }
    }
}

impl Shader {
    fn read(ctx: &Context, attr: Attr) -> Option<Shader> {
        let numbers = |name| -> Option<Vec<u32>> {
            Some(attr.entry(ctx, name)?.as_dense_array::<i32>(ctx)?.iter().map(|&word| word as u32).collect())
        };
        Some(Shader {
            words: numbers("words")?,
            entry: attr.entry(ctx, "entry")?.as_str(ctx)?.into(),
            workgroup_size: numbers("size")?.try_into().ok(),
            loc: attr.entry(ctx, "at")?.as_loc(ctx)?,
        })
    }

    fn attr(&self, ctx: &Context) -> Attr {
        let numbers = |words: &[u32]| Attr::dense_array(ctx, &words.iter().map(|&it| it as i32).collect::<Vec<_>>());
        let entries = [
            ("at", self.loc.attr(ctx)),
            ("entry", Attr::string(ctx, &self.entry)),
            ("size", numbers(self.workgroup_size.as_slice().as_flattened())),
            ("words", numbers(&self.words)),
        ];
        Attr::dictionary(ctx, &entries.map(|(name, value)| (Name::new(ctx, name), value)))
    }
}
