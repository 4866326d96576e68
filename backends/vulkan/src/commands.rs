//! Transfers, copies and launches. Only a download waits for the device.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use std::ptr;

use ash::vk;

use crate::device::Device;
use crate::error::{Error, failed, within, within_axes};
use crate::kernel::{Access, DESCRIPTOR, Kernel, STAGE};
use crate::memory::Buffer;
use crate::queue::{Load, STAGING_BYTES};

/// What a device has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The launches of kernels.
    pub launches: u64,
    /// The transfers from the host.
    pub uploads: u64,
    /// Their size.
    pub uploaded_bytes: u64,
    /// The transfers to the host.
    pub downloads: u64,
    /// Their size.
    pub downloaded_bytes: u64,
    /// The batches of commands that were submitted.
    pub batches: u64,
    /// The buffers that were allocated, and not reused.
    pub allocations: u64,
}

/// The part of a buffer that a kernel sees.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    /// The buffer.
    pub buffer: &'a Buffer,
    /// Where the part starts, which is a multiple of [`binding_alignment`](crate::Limits::binding_alignment).
    pub offset: u64,
    /// Its size, which is not zero.
    pub bytes: u64,
}

impl<'a> From<&'a Buffer> for Binding<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Binding { buffer, offset: 0, bytes: buffer.size() }
    }
}

fn check_range(buffer: &Buffer, offset: u64, bytes: u64) -> Result<(), Error> {
    match offset.checked_add(bytes) {
        Some(end) if end <= buffer.size() => Ok(()),
        _ => Err(Error::Invalid(format!("{bytes} bytes at {offset} exceed a buffer of {}", buffer.size()))),
    }
}

impl Device {
    /// Copies `data` to `offset` in `buffer`.
    pub fn upload(&mut self, buffer: &Buffer, offset: u64, data: &[u8]) -> Result<(), Error> {
        check_range(buffer, offset, data.len() as u64)?;
        self.counters.uploads += 1;
        self.counters.uploaded_bytes += data.len() as u64;
        let slot = self.memory.slots[buffer.slot];
        if slot.address.is_some() && self.queue.has_ended(slot.batch) {
            // SAFETY: the range is inside the buffer, which no command uses.
            unsafe { ptr::copy_nonoverlapping(data.as_ptr(), self.mapped(buffer.slot, offset), data.len()) };
            return Ok(());
        }
        for (piece, offset) in data.chunks(STAGING_BYTES as usize).zip((offset..).step_by(STAGING_BYTES as usize)) {
            let staged = self.stage((buffer.slot, offset), piece.len() as u64, Access::Write)?;
            // SAFETY: this part of the staging buffer is the command's own, and its batch is not yet submitted.
            unsafe { ptr::copy_nonoverlapping(piece.as_ptr(), staged, piece.len()) };
        }
        Ok(())
    }

    /// Fills `data` from `offset` in `buffer`, once the commands that use the buffer have ended.
    pub fn download(&mut self, buffer: &Buffer, offset: u64, data: &mut [u8]) -> Result<(), Error> {
        check_range(buffer, offset, data.len() as u64)?;
        self.counters.downloads += 1;
        self.counters.downloaded_bytes += data.len() as u64;
        for (piece, offset) in data.chunks_mut(STAGING_BYTES as usize).zip((offset..).step_by(STAGING_BYTES as usize)) {
            let source = match self.memory.slots[buffer.slot].address {
                Some(_) => self.mapped(buffer.slot, offset),
                None => self.stage((buffer.slot, offset), piece.len() as u64, Access::Read)?,
            };
            self.wait_for(self.memory.slots[buffer.slot].batch)?;
            // SAFETY: the mapping is coherent and long enough, and the device has finished with it.
            unsafe { ptr::copy_nonoverlapping(source, piece.as_mut_ptr(), piece.len()) };
        }
        Ok(())
    }

    /// Copies `bytes` between places on the device, each a buffer and an offset. They may overlap.
    pub fn copy(&mut self, from: (&Buffer, u64), to: (&Buffer, u64), bytes: u64) -> Result<(), Error> {
        check_range(from.0, from.1, bytes).and(check_range(to.0, to.1, bytes))?;
        if from.0 == to.0 && from.1.abs_diff(to.1) < bytes {
            let between = self.allocate(bytes)?;
            let copied = self.copy(from, (&between, 0), bytes).and_then(|()| self.copy((&between, 0), to, bytes));
            self.release(between);
            return copied;
        }
        if bytes > 0 {
            let place = self.prepare(Load::default(), &[(from.0.slot, Access::Read), (to.0.slot, Access::Write)])?;
            self.record_copy(place.commands, (from.0.slot, from.1), (to.0.slot, to.1), bytes);
        }
        Ok(())
    }

    /// Runs `kernel` in so many `workgroups` along each axis. `buffers[i]` is at binding `i` of set 0, and need not be
    /// given if the kernel has no [access](Self::access) to it. Push constants beyond those given read as zero.
    pub fn launch(
        &mut self,
        kernel: Kernel,
        workgroups: [u64; 3],
        buffers: &[Option<Binding>],
        push_constants: &[u8],
    ) -> Result<(), Error> {
        within_axes("the number of workgroups", workgroups, self.limits.workgroups)?;
        within("the size of the push constants", push_constants.len() as u64, self.limits.push_constant_bytes)?;
        let (mut uses, mut ranges) = (Vec::new(), Vec::new());
        let accesses = self.pipelines[kernel.0].accesses.iter().enumerate();
        for (number, &access) in accesses.filter(|(_, access)| **access != Access::Nothing) {
            let refuse = |problem| Err(Error::Invalid(format!("the shader's binding {number} {problem}")));
            let Some(&Some(Binding { buffer, offset, bytes })) = buffers.get(number) else {
                return refuse("has no buffer");
            };
            within(format_args!("the size of buffer {number}"), bytes, self.limits.buffer_bytes)?;
            check_range(buffer, offset, bytes)?;
            if bytes == 0 || !offset.is_multiple_of(self.limits.binding_alignment) {
                return refuse("is empty or not aligned, which Vulkan does not allow");
            }
            let buffer_info =
                vk::DescriptorBufferInfo { buffer: self.memory.slots[buffer.slot].raw, offset, range: bytes };
            uses.push((buffer.slot, access));
            ranges.push((number as u32, [buffer_info]));
        }
        let place = self.prepare(Load { descriptors: uses.len() as u32, ..Load::default() }, &uses)?;
        self.counters.launches += 1;

        let (device, pipeline, commands) = (&self.raw, &self.pipelines[kernel.0], place.commands);
        let (compute, layouts, [x, y, z]) = (vk::PipelineBindPoint::COMPUTE, [pipeline.set_layout], workgroups);
        let mut constants = push_constants.to_vec();
        constants.resize(pipeline.push_constant_bytes as usize, 0);
        // SAFETY: `prepare` has made room for the set, each binding of the layout gets a range that was checked, and
        // the command buffer is recording.
        unsafe {
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(place.descriptors).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info).map_err(failed("vkAllocateDescriptorSets"))?[0];
            let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(DESCRIPTOR);
            let writes: Vec<_> = ranges.iter().map(|(number, it)| write.dst_binding(*number).buffer_info(it)).collect();
            device.update_descriptor_sets(&writes, &[]);
            device.cmd_bind_pipeline(commands, compute, pipeline.raw);
            device.cmd_bind_descriptor_sets(commands, compute, pipeline.layout, 0, &[set], &[]);
            if !constants.is_empty() {
                device.cmd_push_constants(commands, pipeline.layout, STAGE, 0, &constants);
            }
            device.cmd_dispatch(commands, x as u32, y as u32, z as u32);
        }
        Ok(())
    }

    fn mapped(&self, slot: usize, offset: u64) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.memory.slots[slot].address.expect("it is mapped") + offset as usize)
    }

    /// Records a copy that reads or writes a place in a slot, and gives the staging memory at its other end.
    fn stage(&mut self, end: (usize, u64), bytes: u64, access: Access) -> Result<*mut u8, Error> {
        let place = self.prepare(Load { staging_bytes: bytes, ..Load::default() }, &[(end.0, access)])?;
        let staged = place.staging.expect("the command asked for it");
        let (from, to) = if access == Access::Write { (staged, end) } else { (end, staged) };
        self.record_copy(place.commands, from, to, bytes);
        Ok(self.mapped(staged.0, staged.1))
    }

    fn record_copy(&self, commands: vk::CommandBuffer, from: (usize, u64), to: (usize, u64), size: u64) {
        let (slots, region) = (&self.memory.slots, vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size });
        // SAFETY: the command buffer is recording, and the callers pass ranges that are inside the buffers and apart.
        unsafe { self.raw.cmd_copy_buffer(commands, slots[from.0].raw, slots[to.0].raw, &[region]) };
    }
}
