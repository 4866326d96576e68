//! From a shader to a pipeline, and the checks that it passes before the driver sees it.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use std::ffi::CString;

use ash::vk;

use crate::device::Device;
use crate::error::{Error, failed, within, within_axes};
use crate::interface::{Interface, Resource};
use crate::limits::Limits;

pub(crate) const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
pub(crate) const DESCRIPTOR: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;

/// A compute shader that is ready to launch on the [`Device`] that made it. It lives as long as that does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(pub(crate) usize);

/// What a kernel may do with a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// The shader has no variable for it.
    Nothing,
    /// Its variable is `NonWritable`.
    Read,
    /// It may read and write.
    Write,
}

#[derive(Default)]
pub(crate) struct Pipeline {
    pub(crate) raw: vk::Pipeline,
    pub(crate) layout: vk::PipelineLayout,
    pub(crate) set_layout: vk::DescriptorSetLayout,
    /// For each binding up to the last that the shader has.
    pub(crate) accesses: Vec<Access>,
    /// All that the device has, so as to cover whatever block the shader declares; 0 if it has none.
    pub(crate) push_constant_bytes: u32,
}

impl Device {
    /// Makes a pipeline of the `GLCompute` entry point `entry` of a SPIR-V module in native byte order.
    ///
    /// With a `workgroup_size`, the shader must have that size, or leave it to specialization constants. All other
    /// such constants keep their defaults.
    ///
    /// # Safety
    /// The shader must be valid SPIR-V for Vulkan, and need no extension. It must not access memory out of bounds,
    /// except in buffers, where the device contains that. Drivers take all this on trust, and one for a CPU runs the
    /// shader inside this process.
    pub unsafe fn compile(
        &mut self,
        shader: &[u32],
        entry: &str,
        workgroup_size: Option<[u64; 3]>,
    ) -> Result<Kernel, Error> {
        let interface = Interface::read(shader, entry)?;
        check(&interface, workgroup_size, &self.limits)?;
        let accesses = accesses(&interface.resources, &self.limits)?;
        let push_constant_bytes = if interface.has_push_constants { self.limits.push_constant_bytes & !3 } else { 0 };
        let pipeline = self.pipelines.push_mut(Pipeline { accesses, push_constant_bytes, ..Pipeline::default() });
        pipeline.create_layouts(&self.raw)?;

        let sizes = workgroup_size.unwrap_or_default().map(|size| (size as u32).to_ne_bytes());
        let constant = |axis: usize| {
            let constant_id = workgroup_size.and(interface.size_constants[axis])?;
            Some(vk::SpecializationMapEntry { constant_id, offset: 4 * axis as u32, size: 4 })
        };
        let constants: Vec<_> = (0..3).filter_map(constant).collect();
        let constants = vk::SpecializationInfo::default().map_entries(&constants).data(sizes.as_flattened());
        let name = CString::new(entry).expect("the name matched a SPIR-V string, which holds no NUL");
        // SAFETY: the caller vouches for the shader, and it has this entry point and fits the layout.
        unsafe {
            let info = vk::ShaderModuleCreateInfo::default().code(shader);
            let module = self.raw.create_shader_module(&info, None).map_err(failed("vkCreateShaderModule"))?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE).module(module).name(&name);
            let info = vk::ComputePipelineCreateInfo::default().layout(pipeline.layout);
            let info = info.stage(stage.specialization_info(&constants));
            let created = self.instance.check().and_then(|()| {
                let created = self.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
                created.map_err(|(_, code)| failed("vkCreateComputePipelines")(code))
            });
            self.raw.destroy_shader_module(module, None);
            pipeline.raw = created?[0];
        }
        self.instance.check().map(|()| Kernel(self.pipelines.len() - 1))
    }

    /// What `kernel` may do with the buffer at `binding`.
    pub fn access(&self, kernel: Kernel, binding: usize) -> Access {
        self.pipelines[kernel.0].accesses.get(binding).copied().unwrap_or(Access::Nothing)
    }
}

impl Pipeline {
    fn create_layouts(&mut self, device: &ash::Device) -> Result<(), Error> {
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(DESCRIPTOR).descriptor_count(1);
        let used = (0..).zip(&self.accesses).filter(|(_, access)| **access != Access::Nothing);
        let bindings: Vec<_> = used.map(|(number, _)| binding.binding(number).stage_flags(STAGE)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the bindings are distinct, and their number is within the limit.
        self.set_layout = unsafe { device.create_descriptor_set_layout(&info, None) }
            .map_err(failed("vkCreateDescriptorSetLayout"))?;
        let sets = [self.set_layout];
        let ranges = [vk::PushConstantRange::default().stage_flags(STAGE).size(self.push_constant_bytes)];
        let ranges = &ranges[..usize::from(self.push_constant_bytes > 0)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(ranges);
        // SAFETY: the range is a multiple of four bytes, within the limit.
        self.layout =
            unsafe { device.create_pipeline_layout(&info, None) }.map_err(failed("vkCreatePipelineLayout"))?;
        Ok(())
    }

    /// # Safety
    /// The pipeline must not be in use, now or later.
    pub(crate) unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: each handle is null or the pipeline's own.
        unsafe {
            device.destroy_pipeline(self.raw, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

fn check(interface: &Interface, wanted: Option<[u64; 3]>, limits: &Limits) -> Result<(), Error> {
    if interface.version > limits.spirv_version {
        let ((major, minor), (max_major, max_minor)) = (interface.version, limits.spirv_version);
        return Err(Error::Invalid(format!(
            "the shader is SPIR-V {major}.{minor}, and the device takes up to {max_major}.{max_minor}"
        )));
    }
    interface.capabilities.iter().try_for_each(|&capability| limits.features.require(capability))?;
    within("the size of the workgroup memory", interface.shared_bytes, limits.shared_bytes)?;
    let own = interface.workgroup_size.map(|size| size.map(u64::from));
    let Some(size) = wanted.or(own) else { return Ok(()) };
    let fits = |axis: usize| interface.size_constants[axis].is_some() || own.is_some_and(|it| it[axis] == size[axis]);
    if size.contains(&0) || !(0..3).all(fits) {
        let own = own.map_or(String::new(), |own| format!(": it is made for {own:?}"));
        return Err(Error::Invalid(format!("the shader cannot run in workgroups of {size:?}{own}")));
    }
    within_axes("the workgroup size", size, limits.workgroup_size)?;
    let invocations = size.iter().fold(1u64, |product, &extent| product.saturating_mul(extent));
    within("the number of invocations in a workgroup", invocations, limits.workgroup_invocations)
}

fn accesses(resources: &[Resource], limits: &Limits) -> Result<Vec<Access>, Error> {
    let count = resources.iter().map(|resource| u64::from(resource.binding) + 1).max().unwrap_or(0);
    within("the number of buffers", count, limits.buffers)?;
    let mut accesses = vec![Access::Nothing; count as usize];
    for &Resource { set, binding, is_storage_buffer, is_read_only } in resources {
        let refuse = |problem| Err(Error::Invalid(format!("the shader's binding {binding} in set {set} {problem}")));
        if !is_storage_buffer {
            return refuse("is not a single storage buffer, and nothing else can be bound");
        } else if set != 0 {
            return refuse("cannot be bound: buffers go in set 0");
        }
        let access = &mut accesses[binding as usize];
        *access = (*access).max(if is_read_only { Access::Read } else { Access::Write });
    }
    Ok(accesses)
}
