//! The attributes with which front ends describe a device and an entry point. Nothing here is written to a binary.

use terrace_ir::prelude::*;

use crate::RequirementsAttr;
use crate::enums::STORAGE_CLASS;

/// `#spirv.entry_point_abi<workgroup_size = [8, 8, 1]>`: how a function is to be launched.
#[derive(Attr)]
#[attribute(name = "spirv.entry_point_abi", format = "`<` struct(params) `>`")]
pub struct EntryPointAbi {
    workgroup_size: Option<Array<i32>>,
    subgroup_size: Option<i32>,
    target_width: Option<i32>,
}

/// `#spirv.interface_var_abi<(0, 1), Uniform>`: the descriptor set and binding that a parameter is to get.
#[derive(Attr)]
#[attribute(name = "spirv.interface_var_abi", syntax)]
pub struct InterfaceVarAbi {
    descriptor_set: i64,
    binding: i64,
    #[attr(build)]
    storage_class: Option<crate::enums::StorageClass>,
}

impl ParamSyntax for InterfaceVarAbiAttr {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let (set, binding) = crate::ops::parse_binding(parser)?;
        let class = parser.eat(",").then(|| STORAGE_CLASS.parse(parser)).transpose()?;
        parser.expect(">")?;
        Ok(Self::new(parser, set, binding, class))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<(").int(self.descriptor_set(ctx)).text(", ").int(self.binding(ctx)).text(")");
        if let Some(class) = self.storage_class(ctx) {
            STORAGE_CLASS.print(printer.text(", "), class);
        }
        printer.text(">");
    }
}

/// `#spirv.resource_limits<subgroup_size = 64>`: the limits of a device. Those left out are Vulkan's least.
#[derive(Attr)]
#[attribute(name = "spirv.resource_limits", format = "`<` struct(params) `>`")]
pub struct ResourceLimits {
    #[attr(default = 16384)]
    max_compute_shared_memory_size: i32,
    #[attr(default = 128)]
    max_compute_workgroup_invocations: i32,
    max_compute_workgroup_size: Option<Attr>,
    #[attr(default = 32)]
    subgroup_size: i32,
    min_subgroup_size: Option<i32>,
    max_subgroup_size: Option<i32>,
    cooperative_matrix_properties_khr: Option<Attr>,
    cooperative_matrix_properties_nv: Option<Attr>,
}

/// `#spirv.target_env<#spirv.vce<...>, api=Vulkan, NVIDIA:DiscreteGPU:5, #spirv.resource_limits<>>`: a device.
#[derive(Attr)]
#[attribute(name = "spirv.target_env", syntax)]
pub struct TargetEnv {
    requirements: RequirementsAttr,
    #[attr(build)]
    api: Option<Name>,
    /// The vendor, then optionally the kind of device and its number, with colons between them.
    #[attr(build)]
    device: Option<Name>,
    limits: ResourceLimitsAttr,
}

impl ParamSyntax for TargetEnvAttr {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let requirements = parser.field::<RequirementsAttr>()?;
        parser.expect(",")?;
        let (mut api, mut device) = (None, None);
        if parser.eat("api") {
            parser.expect("=")?;
            api = Some(parser.keyword_or_string()?);
            parser.expect(",")?;
        }
        if let Some(vendor) = parser.optional_keyword() {
            let mut text = vendor.to_owned();
            if parser.eat(":") {
                text = format!("{text}:{}", parser.keyword()?);
            }
            if parser.eat(":") {
                text = format!("{text}:{}", parser.integer()?);
            }
            device = Some(Name::new(parser, &text));
            parser.expect(",")?;
        }
        let limits = parser.field::<ResourceLimitsAttr>()?;
        parser.expect(">")?;
        Ok(Self::new(parser, requirements, api, device, limits))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<").attr(*self.requirements(ctx));
        if let Some(api) = self.api(ctx) {
            printer.text(", api=").name(api);
        }
        if let Some(device) = self.device(ctx) {
            printer.text(", ").text(device.as_str(ctx));
        }
        printer.text(", ").attr(*self.limits(ctx)).text(">");
    }
}
