//! Running one dispatch.
//!
//! Invariant: each Vulkan object is stored in the `Job` as soon as it exists, and dropping the job destroys them all,
//! so an early return leaks nothing. Handles not yet created are null, which Vulkan's destructors accept.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use std::ffi::CString;
use std::ptr;

use ash::vk;

use crate::device::Device;
use crate::dispatch::Dispatch;
use crate::error::{Error, failed};

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
const DESCRIPTOR: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;

impl Device {
    /// Runs a compute shader and waits for it. `buffers[i]` is the storage buffer at binding `i` of set 0: it is copied
    /// to the device before the run and back after it. On an error, no buffer has changed.
    ///
    /// # Safety
    ///
    /// The shader must be valid SPIR-V for Vulkan, and need nothing beyond the core features and the shared memory of
    /// this device. It must not access memory out of bounds, except in `buffers`, where the device contains that.
    /// Drivers take all this on trust, and one for a CPU runs the shader inside this process.
    pub unsafe fn dispatch(&mut self, dispatch: &Dispatch, buffers: &mut [&mut [u8]]) -> Result<(), Error> {
        dispatch.check(buffers, self.limits())?;
        let mut job = Job { device: self, buffers: Vec::new(), objects: Objects::default() };
        for contents in buffers.iter() {
            job.upload(contents)?;
        }
        job.create_layouts()?;
        // SAFETY: the caller vouches for the shader, and `check` found that it fits the layouts.
        unsafe { job.create_pipeline(dispatch) }?;
        let commands = job.record(dispatch)?;
        job.submit_and_wait(commands)?;
        for (contents, buffer) in buffers.iter_mut().zip(&job.buffers) {
            // SAFETY: the mapping is coherent and as long as `contents`, and the device has finished with it.
            unsafe { ptr::copy_nonoverlapping(buffer.mapped, contents.as_mut_ptr(), contents.len()) };
        }
        Ok(())
    }
}

/// Everything that one dispatch creates. Its methods run once each, in the order they are written in.
struct Job<'d> {
    /// Held exclusively, because Vulkan leaves it to us to keep two threads off one queue.
    device: &'d mut Device,
    buffers: Vec<Buffer>,
    objects: Objects,
}

struct Buffer {
    raw: vk::Buffer,
    memory: vk::DeviceMemory,
    mapped: *mut u8,
}

#[derive(Default)]
struct Objects {
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    shader: vk::ShaderModule,
    pipeline: vk::Pipeline,
    descriptor_pool: vk::DescriptorPool,
    command_pool: vk::CommandPool,
}

impl Job<'_> {
    fn upload(&mut self, contents: &[u8]) -> Result<(), Error> {
        let device = &self.device.raw;
        let info =
            vk::BufferCreateInfo::default().size(contents.len() as u64).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        // SAFETY: `check` refused empty buffers and those over the limit.
        let raw = unsafe { device.create_buffer(&info, None) }.map_err(failed("vkCreateBuffer"))?;
        let buffer = self.buffers.push_mut(Buffer { raw, memory: vk::DeviceMemory::null(), mapped: ptr::null_mut() });
        // SAFETY: `raw` was just created on this device.
        let needs = unsafe { device.get_buffer_memory_requirements(raw) };
        let memory_type = host_memory_type(&self.device.memory, &needs)?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(memory_type);
        // SAFETY: the memory is visible to the host and meets the buffer's needs, so it has room for `contents`.
        unsafe {
            buffer.memory = device.allocate_memory(&info, None).map_err(failed("vkAllocateMemory"))?;
            device.bind_buffer_memory(raw, buffer.memory, 0).map_err(failed("vkBindBufferMemory"))?;
            let mapped = device.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty());
            buffer.mapped = mapped.map_err(failed("vkMapMemory"))?.cast();
            ptr::copy_nonoverlapping(contents.as_ptr(), buffer.mapped, contents.len());
        }
        Ok(())
    }

    /// The layout spans all the push constants that the device has, so it covers whatever block the shader declares.
    fn push_constant_bytes(&self) -> u32 {
        self.device.limits().push_constant_bytes & !3
    }

    fn create_layouts(&mut self) -> Result<(), Error> {
        let device = &self.device.raw;
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(DESCRIPTOR).descriptor_count(1);
        let bindings: Vec<_> = (0..self.buffers.len() as u32).map(|i| binding.binding(i).stage_flags(STAGE)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the bindings are distinct, and `check` held their number to the limit.
        self.objects.set_layout = unsafe { device.create_descriptor_set_layout(&info, None) }
            .map_err(failed("vkCreateDescriptorSetLayout"))?;
        let sets = [self.objects.set_layout];
        let ranges = [vk::PushConstantRange::default().stage_flags(STAGE).size(self.push_constant_bytes())];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
        // SAFETY: the range is a multiple of four bytes, within the limit.
        self.objects.layout =
            unsafe { device.create_pipeline_layout(&info, None) }.map_err(failed("vkCreatePipelineLayout"))?;
        Ok(())
    }

    /// # Safety
    ///
    /// The shader must be valid for this device, and fit the layouts.
    unsafe fn create_pipeline(&mut self, dispatch: &Dispatch) -> Result<(), Error> {
        let device = &self.device.raw;
        let info = vk::ShaderModuleCreateInfo::default().code(dispatch.shader);
        // SAFETY: the shader is valid.
        self.objects.shader =
            unsafe { device.create_shader_module(&info, None) }.map_err(failed("vkCreateShaderModule"))?;
        let entry = CString::new(dispatch.entry).expect("the name matched a SPIR-V string, which holds no NUL");
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE).module(self.objects.shader).name(&entry);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.objects.layout);
        // SAFETY: the entry point exists and fits the layout.
        let pipelines = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        self.objects.pipeline = pipelines.map_err(|(_, code)| failed("vkCreateComputePipelines")(code))?[0];
        Ok(())
    }

    fn bind_buffers(&mut self) -> Result<vk::DescriptorSet, Error> {
        let device = &self.device.raw;
        let sizes = [vk::DescriptorPoolSize { ty: DESCRIPTOR, descriptor_count: self.buffers.len().max(1) as u32 }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: neither count is zero.
        self.objects.descriptor_pool =
            unsafe { device.create_descriptor_pool(&info, None) }.map_err(failed("vkCreateDescriptorPool"))?;
        let (pool, layouts) = (self.objects.descriptor_pool, [self.objects.set_layout]);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool has room for this set, and frees it.
        let set = unsafe { device.allocate_descriptor_sets(&info) }.map_err(failed("vkAllocateDescriptorSets"))?[0];
        for (binding, buffer) in (0..).zip(&self.buffers) {
            let whole = [vk::DescriptorBufferInfo::default().buffer(buffer.raw).range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(DESCRIPTOR);
            // SAFETY: the set has this binding and is not in use, and the buffer has its memory.
            unsafe { device.update_descriptor_sets(&[write.buffer_info(&whole)], &[]) };
        }
        Ok(set)
    }

    fn record(&mut self, dispatch: &Dispatch) -> Result<vk::CommandBuffer, Error> {
        let set = self.bind_buffers()?;
        let mut push_constants = dispatch.push_constants.to_vec();
        push_constants.resize(self.push_constant_bytes() as usize, 0);
        let (device, objects) = (&self.device.raw, &mut self.objects);
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.device.queue_family);
        // SAFETY: the device has a queue of this family.
        objects.command_pool =
            unsafe { device.create_command_pool(&info, None) }.map_err(failed("vkCreateCommandPool"))?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(objects.command_pool).command_buffer_count(1);
        // SAFETY: the pool is live, and frees the command buffer.
        let commands =
            unsafe { device.allocate_command_buffers(&info) }.map_err(failed("vkAllocateCommandBuffers"))?[0];
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // Submitting makes the host's writes visible to the device, but the way back needs a barrier.
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
        let (compute, [x, y, z]) = (vk::PipelineBindPoint::COMPUTE, dispatch.workgroups);
        // SAFETY: the pipeline, the set and the push constants share one layout, and `check` bounded the workgroups.
        unsafe {
            device.begin_command_buffer(commands, &begin).map_err(failed("vkBeginCommandBuffer"))?;
            device.cmd_bind_pipeline(commands, compute, objects.pipeline);
            device.cmd_bind_descriptor_sets(commands, compute, objects.layout, 0, &[set], &[]);
            device.cmd_push_constants(commands, objects.layout, STAGE, 0, &push_constants);
            device.cmd_dispatch(commands, x, y, z);
            device.cmd_pipeline_barrier(commands, from, to, vk::DependencyFlags::empty(), &[barrier], &[], &[]);
            device.end_command_buffer(commands).map_err(failed("vkEndCommandBuffer"))?;
        }
        Ok(commands)
    }

    fn submit_and_wait(&mut self, commands: vk::CommandBuffer) -> Result<(), Error> {
        let (device, queue, commands) = (&self.device.raw, self.device.queue, [commands]);
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the commands are fully recorded, all that they use lives as long as the job, and the queue is ours.
        unsafe {
            device.queue_submit(queue, &[submit], vk::Fence::null()).map_err(failed("vkQueueSubmit"))?;
            device.queue_wait_idle(queue).map_err(failed("vkQueueWaitIdle"))
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        let (device, objects) = (&self.device.raw, &self.objects);
        // SAFETY: each handle is null or the job's own, and none is in use once the device is idle or lost.
        unsafe {
            // Work is only pending if the wait for it failed, and that error is already on its way to the caller.
            let _ = device.device_wait_idle();
            device.destroy_command_pool(objects.command_pool, None);
            device.destroy_descriptor_pool(objects.descriptor_pool, None);
            device.destroy_pipeline(objects.pipeline, None);
            device.destroy_shader_module(objects.shader, None);
            device.destroy_pipeline_layout(objects.layout, None);
            device.destroy_descriptor_set_layout(objects.set_layout, None);
            for buffer in &self.buffers {
                device.destroy_buffer(buffer.raw, None);
                device.free_memory(buffer.memory, None);
            }
        }
    }
}

/// Picks a type of memory that the host can read and write without flushing. Vulkan lists the plainest first.
fn host_memory_type(memory: &vk::PhysicalDeviceMemoryProperties, needs: &vk::MemoryRequirements) -> Result<u32, Error> {
    let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let mut largest_heap = 0;
    for (index, ty) in (0..).zip(memory.memory_types_as_slice()) {
        if needs.memory_type_bits & (1 << index) != 0 && ty.property_flags.contains(wanted) {
            let heap = memory.memory_heaps[ty.heap_index as usize].size;
            if needs.size <= heap {
                return Ok(index);
            }
            largest_heap = largest_heap.max(heap);
        }
    }
    Err(Error::OverLimit { what: "the memory that a buffer needs".into(), found: needs.size, limit: largest_heap })
}
