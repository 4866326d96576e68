//! Records commands in batches, and keeps them in order.
//!
//! Batches are numbered from 1, and two sets of Vulkan objects take turns, so one batch is recorded while the one before
//! runs. Commands between two barriers form a *stretch*, and may overlap on the device. A stretch ends when a command
//! would write what another in it uses, or use what another writes.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use ash::vk::{self, AccessFlags, PipelineStageFlags as Stages};

use crate::device::Device;
use crate::error::{Error, failed};
use crate::kernel::{Access, DESCRIPTOR};

/// The most commands of a batch.
const COMMANDS: u32 = 256;
/// The most buffers that the launches of a batch bind.
pub(crate) const DESCRIPTORS: u32 = 2048;
/// The size of a batch's staging buffer.
pub(crate) const STAGING_BYTES: u64 = 1 << 23;

/// What a batch holds, or what a command needs of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub(crate) commands: u32,
    pub(crate) descriptors: u32,
    pub(crate) staging_bytes: u64,
}

#[derive(Clone, Copy, Default)]
struct Batch {
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    descriptors: vk::DescriptorPool,
    fence: vk::Fence,
    /// The slot of its staging buffer.
    staging: Option<usize>,
}

pub(crate) struct Queue {
    raw: vk::Queue,
    family: u32,
    batches: [Batch; 2],
    /// The number of the batch that takes the next command. All before it are submitted.
    current: u64,
    /// What that batch holds, once it has begun.
    load: Option<Load>,
    /// The last batch that is known to have ended.
    ended: u64,
    stretch: u64,
}

/// Where a command goes.
pub(crate) struct Place {
    pub(crate) commands: vk::CommandBuffer,
    pub(crate) descriptors: vk::DescriptorPool,
    /// The slot of the staging buffer, and the offset of the command's part, if it has asked for one.
    pub(crate) staging: Option<(usize, u64)>,
}

impl Queue {
    pub(crate) fn new(raw: vk::Queue, family: u32) -> Self {
        Queue { raw, family, batches: Default::default(), current: 1, load: None, ended: 0, stretch: 1 }
    }

    fn batch(&mut self, number: u64) -> &mut Batch {
        &mut self.batches[number as usize % 2]
    }

    pub(crate) fn has_ended(&self, batch: u64) -> bool {
        batch <= self.ended
    }

    /// # Safety
    /// The device must be idle, and the queue is not to be used again.
    pub(crate) unsafe fn destroy(&mut self, device: &ash::Device) {
        for batch in &self.batches {
            // SAFETY: each handle is null or the batch's own.
            unsafe {
                device.destroy_command_pool(batch.pool, None);
                device.destroy_descriptor_pool(batch.descriptors, None);
                device.destroy_fence(batch.fence, None);
            }
        }
    }
}

impl Batch {
    /// Creates the objects that it still lacks.
    fn create(&mut self, device: &ash::Device, family: u32) -> Result<(), Error> {
        // SAFETY: the device has a queue of this family, and no count is zero.
        unsafe {
            if self.pool == vk::CommandPool::null() {
                let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
                self.pool = device.create_command_pool(&info, None).map_err(failed("vkCreateCommandPool"))?;
            }
            if self.commands == vk::CommandBuffer::null() {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
                self.commands = device.allocate_command_buffers(&info).map_err(failed("vkAllocateCommandBuffers"))?[0];
            }
            if self.descriptors == vk::DescriptorPool::null() {
                let sizes = [vk::DescriptorPoolSize { ty: DESCRIPTOR, descriptor_count: DESCRIPTORS }];
                let info = vk::DescriptorPoolCreateInfo::default().max_sets(COMMANDS).pool_sizes(&sizes);
                self.descriptors =
                    device.create_descriptor_pool(&info, None).map_err(failed("vkCreateDescriptorPool"))?;
            }
            if self.fence == vk::Fence::null() {
                self.fence = device.create_fence(&Default::default(), None).map_err(failed("vkCreateFence"))?;
            }
        }
        Ok(())
    }
}

impl Device {
    /// Waits until all commands have ended.
    pub fn wait(&mut self) -> Result<(), Error> {
        self.wait_for(self.queue.current)
    }

    /// Waits until `batch` has ended, and with it all before.
    pub(crate) fn wait_for(&mut self, batch: u64) -> Result<(), Error> {
        if batch == self.queue.current {
            self.submit()?;
        }
        while self.queue.ended < batch.min(self.queue.current - 1) {
            let fence = [self.queue.batch(self.queue.ended + 1).fence];
            // SAFETY: the fence was submitted with that batch, and is in no other use.
            unsafe {
                self.raw.wait_for_fences(&fence, true, u64::MAX).map_err(failed("vkWaitForFences"))?;
                self.raw.reset_fences(&fence).map_err(failed("vkResetFences"))?;
            }
            self.queue.ended += 1;
        }
        self.instance.check()
    }

    /// Makes room for a command that `needs` so much and `uses` these slots, after a barrier if it needs one.
    pub(crate) fn prepare(&mut self, needs: Load, uses: &[(usize, Access)]) -> Result<Place, Error> {
        let with = |load: Load| Load {
            commands: load.commands + 1,
            descriptors: load.descriptors + needs.descriptors,
            staging_bytes: load.staging_bytes + needs.staging_bytes,
        };
        let overflows =
            |it: Load| it.commands > COMMANDS || it.descriptors > DESCRIPTORS || it.staging_bytes > STAGING_BYTES;
        if self.queue.load.map(with).is_some_and(overflows) {
            self.submit()?;
        }
        let load = self.queue.load.map_or_else(|| self.begin(), Ok)?;
        self.queue.load = Some(with(load));
        let current = self.queue.current;
        if needs.staging_bytes > 0 && self.queue.batch(current).staging.is_none() {
            self.queue.batch(current).staging = Some(self.create_slot(STAGING_BYTES, true)?);
        }
        let Batch { commands, descriptors, staging, .. } = *self.queue.batch(current);
        let conflicts = |&(slot, access): &(usize, Access)| {
            let (slot, stretch) = (&self.memory.slots[slot], self.queue.stretch);
            slot.written_in == stretch || access == Access::Write && slot.read_in == stretch
        };
        if uses.iter().any(conflicts) {
            self.barrier(commands, Stages::empty(), AccessFlags::empty());
        }
        for &(slot, access) in uses {
            let slot = &mut self.memory.slots[slot];
            slot.batch = current;
            *(if access == Access::Write { &mut slot.written_in } else { &mut slot.read_in }) = self.queue.stretch;
        }
        Ok(Place { commands, descriptors, staging: staging.map(|slot| (slot, load.staging_bytes)) })
    }

    /// Ends a stretch: later commands see what earlier ones wrote, and so do `stages`.
    fn barrier(&mut self, commands: vk::CommandBuffer, stages: Stages, accesses: AccessFlags) {
        let work = Stages::COMPUTE_SHADER | Stages::TRANSFER;
        let writes = AccessFlags::SHADER_WRITE | AccessFlags::TRANSFER_WRITE;
        let all = writes | AccessFlags::SHADER_READ | AccessFlags::TRANSFER_READ | accesses;
        let barrier = [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(all)];
        // SAFETY: the command buffer is recording.
        unsafe { self.raw.cmd_pipeline_barrier(commands, work, work | stages, Default::default(), &barrier, &[], &[]) };
        self.queue.stretch += 1;
    }

    fn begin(&mut self) -> Result<Load, Error> {
        let (current, family) = (self.queue.current, self.queue.family);
        self.wait_for(current.saturating_sub(2))?;
        let (device, batch) = (&self.raw, self.queue.batch(current));
        batch.create(device, family)?;
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the last batch that used these objects has ended.
        unsafe {
            device.reset_command_pool(batch.pool, Default::default()).map_err(failed("vkResetCommandPool"))?;
            let reset = device.reset_descriptor_pool(batch.descriptors, Default::default());
            reset.map_err(failed("vkResetDescriptorPool"))?;
            device.begin_command_buffer(batch.commands, &info).map_err(failed("vkBeginCommandBuffer"))?;
        }
        Ok(Load::default())
    }

    /// Hands the current batch to the device, if it has begun.
    fn submit(&mut self) -> Result<(), Error> {
        let Some(_) = self.queue.load.take() else { return Ok(()) };
        let Batch { commands, fence, .. } = *self.queue.batch(self.queue.current);
        // Submitting makes the host's writes visible to the device, but the way back needs a barrier.
        self.barrier(commands, Stages::HOST, AccessFlags::HOST_READ | AccessFlags::HOST_WRITE);
        // SAFETY: the command buffer is recording, all that it uses outlives the batch, and the queue is ours.
        unsafe {
            self.raw.end_command_buffer(commands).map_err(failed("vkEndCommandBuffer"))?;
            let commands = [commands];
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            self.raw.queue_submit(self.queue.raw, &[submit], fence).map_err(failed("vkQueueSubmit"))?;
        }
        self.queue.current += 1;
        self.counters.batches += 1;
        Ok(())
    }
}
