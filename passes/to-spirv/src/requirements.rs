//! `spirv-update-vce`.

use terrace_ir::prelude::*;
use terrace_spirv::enums::CAPABILITY;
use terrace_spirv::internal::{
    Need, NeedKind, core_version, implied_capabilities, needs_of_capability, needs_of_module,
};
use terrace_spirv::spec::Capability;
use terrace_spirv::{self as spirv, RequirementsAttr};

use crate::entry_points::list_interfaces;
use crate::target::{capabilities_of, target_of, with_implied};

/// Gives a module the least version, capabilities and extensions that it needs, and checks them against its target.
#[derive(Pass, Debug)]
#[pass(name = "spirv-update-vce", on = "spirv.module")]
#[non_exhaustive]
pub struct UpdateVce;

impl Run for UpdateVce {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let module = op.cast::<spirv::ModuleOp>(ir).expect("the pass runs on modules");
        let mut chosen =
            Choice { offer: Offer::of(ir, op), version: 0, capabilities: Vec::new(), extensions: Vec::new() };
        let mut needs = needs_of_module(ir, module);
        // A choice among several is free if another need has made it already.
        needs.sort_by_key(|need| matches!(&need.kind, NeedKind::Capability(any) if any.len() > 1));
        for Need { op, kind, .. } in needs {
            chosen.meet(&kind).map_err(|missing| op.error(ir, format!("needs {missing}, which the target lacks")))?;
        }
        let Choice { version, capabilities, mut extensions, .. } = chosen;
        extensions.retain(|extension| core_version(extension).is_none_or(|core| core > version));
        let implied = with_implied(capabilities.iter().flat_map(|&it| implied_capabilities(it)).collect());
        let mut listed: Vec<Capability> =
            capabilities.into_iter().filter(|it| *it == Capability::Shader || !implied.contains(it)).collect();
        listed.sort_by_key(|&it| it as u32);
        let capabilities: Vec<Name> = listed.into_iter().map(|it| Name::new(ir, &spell(it))).collect();
        let extensions: Vec<Name> = extensions.into_iter().map(|name| Name::new(ir, name)).collect();
        let requirements = RequirementsAttr::new(ir, version, &capabilities, &extensions);
        module.set_vce_triple(ir, Some(requirements));
        if version >= 4 {
            list_interfaces(ir, module, true);
        }
        Ok(())
    }
}

fn spell(capability: Capability) -> String {
    CAPABILITY.spell(capability as u32).unwrap_or_default().into_owned()
}

/// The feature or the property that a Vulkan device must have for `capability`, if a kernel can need one.
pub fn vulkan_feature(capability: Capability) -> Option<&'static str> {
    Some(match capability {
        Capability::Float16 => "shaderFloat16",
        Capability::Float64 => "shaderFloat64",
        Capability::Int8 => "shaderInt8",
        Capability::Int16 => "shaderInt16",
        Capability::Int64 => "shaderInt64",
        Capability::Int64Atomics => "shaderBufferInt64Atomics",
        Capability::StorageBuffer8BitAccess => "storageBuffer8BitAccess",
        Capability::StorageBuffer16BitAccess => "storageBuffer16BitAccess",
        Capability::GroupNonUniform => "VK_SUBGROUP_FEATURE_BASIC_BIT",
        Capability::GroupNonUniformArithmetic => "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT",
        Capability::GroupNonUniformClustered => "VK_SUBGROUP_FEATURE_CLUSTERED_BIT",
        Capability::GroupNonUniformShuffle => "VK_SUBGROUP_FEATURE_SHUFFLE_BIT",
        Capability::SignedZeroInfNanPreserve => "shaderSignedZeroInfNanPreserveFloat*",
        Capability::DenormPreserve => "shaderDenormPreserveFloat*",
        Capability::RoundingModeRTE => "shaderRoundingModeRTEFloat*",
        _ => return None,
    })
}

/// What a target has.
struct Offer {
    version: i32,
    capabilities: Vec<Capability>,
    extensions: Vec<String>,
}

impl Offer {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let target = target_of(ir, op)?;
        let requirements = target.requirements(ir);
        let extensions = requirements.extensions(ir).into_iter().map(|name| name.as_str(ir).to_owned()).collect();
        Some(Self { version: requirements.minor_version(ir), capabilities: capabilities_of(ir, target), extensions })
    }
}

/// What a module is to declare.
struct Choice {
    /// Without a target, all is on offer.
    offer: Option<Offer>,
    version: i32,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
}

impl Choice {
    /// Adds what `need` asks for, or says what the target lacks.
    fn meet(&mut self, need: &NeedKind) -> Result<(), String> {
        let offer = self.offer.as_ref();
        let has_version = |version: i32| offer.is_none_or(|it| it.version >= version);
        match need {
            NeedKind::Version(version) if !has_version(*version) => return Err(format!("SPIR-V 1.{version}")),
            NeedKind::Version(version) => self.version = self.version.max(*version),
            NeedKind::Extension(any) if any.iter().any(|name| self.extensions.contains(name)) => {}
            NeedKind::Extension(any) => {
                let offered =
                    any.iter().find(|&&name| offer.is_none_or(|it| it.extensions.iter().any(|it| it == name)));
                let core = any.iter().filter_map(|name| core_version(name)).min();
                match (offered, core) {
                    (Some(name), _) => self.extensions.push(name),
                    (None, Some(core)) if has_version(core) => self.version = self.version.max(core),
                    (None, Some(core)) => return Err(format!("the extension {} or SPIR-V 1.{core}", any[0])),
                    (None, None) => return Err(format!("the extension {}", any[0])),
                }
            }
            NeedKind::Capability(any) => {
                let declared = with_implied(self.capabilities.clone());
                if any.len() > 1 && any.iter().any(|it| declared.contains(it)) || self.capabilities.contains(&any[0]) {
                    return Ok(());
                }
                let Some(&capability) = any.iter().find(|it| offer.is_none_or(|offer| offer.capabilities.contains(it)))
                else {
                    let feature = vulkan_feature(any[0]).map_or(String::new(), |name| format!(" (Vulkan's {name})"));
                    return Err(format!("the capability {}{feature}", spell(any[0])));
                };
                self.capabilities.push(capability);
                needs_of_capability(capability).map_or(Ok(()), |need| self.meet(&need))?;
            }
            _ => return Err(format!("{need:?}")),
        }
        Ok(())
    }
}
