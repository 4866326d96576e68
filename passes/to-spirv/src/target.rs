//! The device that code is for: `spirv-attach-target`, and the search for what it has attached.

use terrace_gpu as gpu;
use terrace_ir::prelude::*;
use terrace_spirv::enums::CAPABILITY;
use terrace_spirv::internal::implied_capabilities;
use terrace_spirv::spec::Capability;
use terrace_spirv::{RequirementsAttr, ResourceLimitsAttr, TargetEnvAttr};

/// The attribute that says which device the ops in an op are for.
pub(crate) const TARGET_ENV: &str = "spirv.target_env";

/// Adds a `#spirv.target_env` to the targets of each `gpu.module`.
#[derive(Pass, Debug)]
#[pass(name = "spirv-attach-target")]
#[non_exhaustive]
pub struct AttachTarget {
    /// The modules to change, by a part of their names, or by several with `|` between. `^` and `$` anchor one.
    pub module: String,
    /// The newest version of SPIR-V that the device takes.
    #[pass(default = "v1.0")]
    pub ver: String,
    /// Its capabilities.
    pub caps: Vec<String>,
    /// Its extensions.
    pub exts: Vec<String>,
    /// The API that drives it, such as `Vulkan`.
    #[pass(name = "client_api", default = "Unknown")]
    pub client_api: String,
    /// Its maker.
    #[pass(default = "Unknown")]
    pub vendor: String,
    /// Its kind, such as `DiscreteGPU`.
    #[pass(name = "device_type", default = "Unknown")]
    pub device_type: String,
    /// Its number.
    #[pass(name = "device_id")]
    pub device_id: Option<u32>,
}

impl Run for AttachTarget {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let target = self.attr(ir).map_err(|message| Diagnostic::error(root.loc(ir), message))?;
        for module in root.find_all::<gpu::ModuleOp>(ir) {
            let mut targets = module.targets(ir).unwrap_or_default().to_vec();
            if matches(&self.module, module.sym_name(ir).as_str(ir)) && !targets.contains(&target) {
                targets.push(target);
                let targets = Attr::array(ir, &targets);
                ir.set_attr(*module, "targets", Some(targets));
            }
        }
        Ok(())
    }
}

impl AttachTarget {
    fn attr(&self, ctx: &Context) -> Result<Attr, String> {
        let minor = self.ver.strip_prefix("v1.").and_then(|minor| minor.parse().ok()).filter(|it| (0..=6).contains(it));
        let minor = minor.ok_or_else(|| format!("`{}` is no version of SPIR-V from `v1.0` to `v1.6`", self.ver))?;
        if let Some(unknown) = self.caps.iter().find(|name| CAPABILITY.value_of(name).is_none()) {
            return Err(format!("`{unknown}` is no capability of SPIR-V"));
        }
        let is_word = |text: &String| {
            text.starts_with(char::is_alphabetic) && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        };
        if let Some(odd) =
            self.exts.iter().chain([&self.client_api, &self.vendor, &self.device_type]).find(|it| !is_word(it))
        {
            return Err(format!("`{odd}` is no name of an extension, an API, a vendor or a kind of device"));
        }
        if self.module.replace(".*", "").contains(|it| ".*+?()[]{}\\".contains(it)) {
            return Err(format!(
                "`module={}` may have only `|`, `^`, `$` and `.*` of a regular expression",
                self.module
            ));
        }
        let names = |list: &[String]| list.iter().map(|name| Name::new(ctx, name)).collect::<Vec<_>>();
        let known = |text: &str| (text != "Unknown").then(|| Name::new(ctx, text));
        let device = match (self.device_type.as_str(), self.device_id) {
            (kind, Some(id)) => format!("{}:{kind}:{id}", self.vendor),
            ("Unknown", None) => self.vendor.clone(),
            (kind, None) => format!("{}:{kind}", self.vendor),
        };
        let requirements = RequirementsAttr::new(ctx, minor, &names(&self.caps), &names(&self.exts));
        Ok(*TargetEnvAttr::new(
            ctx,
            requirements,
            known(&self.client_api),
            known(&device),
            ResourceLimitsAttr::new(ctx),
        ))
    }
}

/// Whether `pattern` occurs in `name`.
fn matches(pattern: &str, name: &str) -> bool {
    pattern.split('|').any(|choice| {
        let mut rest = &*format!("^{name}$");
        choice.split(".*").all(|part| rest.split_once(part).map(|(_, after)| rest = after).is_some())
    })
}

/// The device that `op` is for: that of the nearest op around it that names one, or of itself.
pub(crate) fn target_of(ir: &Ir, op: Op) -> Option<TargetEnvAttr> {
    std::iter::successors(Some(op), |op| op.parent(ir)).find_map(|op| {
        let listed = op.cast::<gpu::ModuleOp>(ir).and_then(|module| module.targets(ir)).unwrap_or_default();
        listed.iter().copied().chain(op.attr(ir, TARGET_ENV)).find_map(|attr| TargetEnvAttr::cast(ir, attr))
    })
}

/// The capabilities that `target` lists, and those that they imply.
pub(crate) fn capabilities_of(ctx: &Context, target: TargetEnvAttr) -> Vec<Capability> {
    let listed = target.requirements(ctx).capabilities(ctx).into_iter();
    with_implied(listed.filter_map(|name| Capability::from_u32(CAPABILITY.value_of(name.as_str(ctx))?)).collect())
}

/// `capabilities`, and those that they imply.
pub(crate) fn with_implied(mut capabilities: Vec<Capability>) -> Vec<Capability> {
    let mut next = 0;
    while let Some(&capability) = capabilities.get(next) {
        let new: Vec<_> =
            implied_capabilities(capability).into_iter().filter(|it| !capabilities.contains(it)).collect();
        capabilities.extend(new);
        next += 1;
    }
    capabilities
}
