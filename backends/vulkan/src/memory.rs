//! Allocates buffers, and reuses those that were released.
//!
//! Sizes are rounded up to classes. A released buffer waits for the next request of its class, even while the device
//! still uses it: commands run in order. Small buffers share blocks of memory, since a driver may allow only 4,096.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use std::collections::BTreeMap;

use ash::vk::{self, MemoryPropertyFlags as Flags};

use crate::device::Device;
use crate::error::{Error, failed, within};

/// The largest buffer that shares a block.
const SMALL_BYTES: u64 = 1 << 18;
const SHARED_BLOCK_BYTES: u64 = 1 << 22;

/// Memory on the [`Device`] that allocated it. It lives until it is released, or as long as the device.
#[derive(Debug, PartialEq, Eq)]
pub struct Buffer {
    pub(crate) slot: usize,
    size: u64,
}

impl Buffer {
    /// Its size in bytes: that asked for, rounded up to a positive multiple of four.
    pub fn size(&self) -> u64 {
        self.size
    }
}

/// A Vulkan buffer with its memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    pub(crate) raw: vk::Buffer,
    /// Where the host reaches it, coherently.
    pub(crate) address: Option<usize>,
    /// The last batch that uses it.
    pub(crate) batch: u64,
    /// The last stretches between barriers that read it and that write it.
    pub(crate) read_in: u64,
    pub(crate) written_in: u64,
    capacity: u64,
    /// Its memory, unless it shares that.
    own: Block,
}

#[derive(Clone, Copy, Default)]
struct Block {
    raw: vk::DeviceMemory,
    address: Option<usize>,
    size: u64,
}

pub(crate) struct Memory {
    types: vk::PhysicalDeviceMemoryProperties,
    always_stage: bool,
    pub(crate) slots: Vec<Slot>,
    /// The slots that are free, by capacity.
    released: BTreeMap<u64, Vec<usize>>,
    /// The blocks of small buffers, and how much of the last is taken.
    shared: Vec<Block>,
    taken: u64,
    /// The size of all blocks but those for staging.
    allocated: u64,
}

impl Memory {
    pub(crate) fn new(types: vk::PhysicalDeviceMemoryProperties, always_stage: bool) -> Self {
        let (slots, released, shared) = Default::default();
        Memory { types, always_stage, slots, released, shared, taken: 0, allocated: 0 }
    }

    /// The size of the largest heap that is local to the device.
    pub(crate) fn heap_bytes(&self) -> u64 {
        let heaps = self.types.memory_heaps_as_slice().iter();
        heaps.filter(|it| it.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL)).map(|it| it.size).max().unwrap_or(0)
    }

    /// The best of the memory types in `allowed`, and whether to map it. Reading memory that the host does not cache is
    /// slower than staging.
    fn choose_type(&self, allowed: u32, is_staging: bool) -> Option<(u32, bool)> {
        let (coherent, types) = (Flags::HOST_VISIBLE | Flags::HOST_COHERENT, self.types.memory_types_as_slice());
        let cached = coherent | Flags::HOST_CACHED;
        let find = |wanted: Flags| {
            let is_large =
                |ty: &vk::MemoryType| self.types.memory_heaps[ty.heap_index as usize].size >= self.heap_bytes();
            let fits = |ty: &vk::MemoryType| ty.property_flags.contains(wanted) && (is_staging || is_large(ty));
            (0..).zip(types).find(|&(index, ty)| allowed >> index & 1 == 1 && fits(ty)).map(|(index, _)| index)
        };
        if is_staging {
            return find(cached).or_else(|| find(coherent)).map(|index| (index, true));
        }
        let mapped = find(Flags::DEVICE_LOCAL | cached).filter(|_| !self.always_stage);
        mapped.map(|index| (index, true)).or_else(|| find(Flags::DEVICE_LOCAL).map(|index| (index, false)))
    }

    /// # Safety
    /// No buffer must be in use, now or later.
    pub(crate) unsafe fn destroy(&mut self, device: &ash::Device) {
        // SAFETY: each handle is null or ours.
        unsafe {
            self.slots.iter().for_each(|slot| destroy(device, slot));
            self.shared.iter().for_each(|block| device.free_memory(block.raw, None));
        }
    }
}

/// # Safety
/// The slot must not be in use, now or later.
unsafe fn destroy(device: &ash::Device, slot: &Slot) {
    // SAFETY: each handle is null or the slot's own.
    unsafe {
        device.destroy_buffer(slot.raw, None);
        device.free_memory(slot.own.raw, None);
    }
}

impl Device {
    /// A buffer of at least `bytes`, with any contents.
    pub fn allocate(&mut self, bytes: u64) -> Result<Buffer, Error> {
        let most = self.limits.allocation_bytes & !3;
        within("the size of a buffer", bytes, most)?;
        let size = bytes.max(1).next_multiple_of(4);
        // Eight classes to each doubling waste an eighth at most.
        let capacity = size.next_multiple_of((1 << size.ilog2() >> 3).max(256)).min(most);
        if let Some(slot) = self.memory.released.get_mut(&capacity).and_then(Vec::pop) {
            return Ok(Buffer { slot, size });
        }
        let slot = match self.create_slot(capacity, false) {
            Err(Error::OutOfMemory(_)) => self.free_released().and_then(|()| self.create_slot(capacity, false)),
            other => other,
        };
        self.counters.allocations += 1;
        match slot {
            Err(Error::OutOfMemory(_)) => Err(Error::OutOfMemory(bytes)),
            _ => Ok(Buffer { slot: slot?, size }),
        }
    }

    /// Gives a buffer back. Commands that use it may still be pending.
    pub fn release(&mut self, buffer: Buffer) {
        self.memory.released.entry(self.memory.slots[buffer.slot].capacity).or_default().push(buffer.slot);
    }

    fn free_released(&mut self) -> Result<(), Error> {
        self.wait()?;
        for number in self.memory.released.split_off(&(SMALL_BYTES + 1)).into_values().flatten() {
            let slot = std::mem::take(&mut self.memory.slots[number]);
            self.memory.allocated -= slot.own.size;
            // SAFETY: the device is idle, and no `Buffer` names this slot.
            unsafe { destroy(&self.raw, &slot) };
        }
        Ok(())
    }

    /// A new buffer for kernels, or one for staging, which is always mapped.
    pub(crate) fn create_slot(&mut self, capacity: u64, is_staging: bool) -> Result<usize, Error> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // SAFETY: the size is positive.
        let raw = unsafe { self.raw.create_buffer(&vk::BufferCreateInfo::default().size(capacity).usage(usage), None) };
        let mut slot = Slot { raw: raw.map_err(exhausted("vkCreateBuffer", capacity))?, capacity, ..Slot::default() };
        if let Err(error) = self.bind_memory(&mut slot, is_staging) {
            // SAFETY: nothing has used it.
            unsafe { destroy(&self.raw, &slot) };
            return Err(error);
        }
        self.memory.slots.push(slot);
        Ok(self.memory.slots.len() - 1)
    }

    fn bind_memory(&mut self, slot: &mut Slot, is_staging: bool) -> Result<(), Error> {
        // SAFETY: the buffer was just created on this device.
        let needs = unsafe { self.raw.get_buffer_memory_requirements(slot.raw) };
        let (block, offset) = if slot.capacity > SMALL_BYTES {
            slot.own = self.create_block(needs, is_staging)?;
            (slot.own, 0)
        } else {
            // Buffers of one usage allow the same types of memory, so any shared block suits.
            let mut offset = self.memory.taken.next_multiple_of(needs.alignment);
            if self.memory.shared.last().is_none_or(|block| offset + needs.size > block.size) {
                let block = self.create_block(needs.size(needs.size.max(SHARED_BLOCK_BYTES)), false)?;
                self.memory.shared.push(block);
                offset = 0;
            }
            self.memory.taken = offset + needs.size;
            (self.memory.shared[self.memory.shared.len() - 1], offset)
        };
        slot.address = block.address.map(|address| address + offset as usize);
        // SAFETY: this part of the block meets the buffer's needs, and no other buffer has it.
        unsafe { self.raw.bind_buffer_memory(slot.raw, block.raw, offset) }
            .map_err(exhausted("vkBindBufferMemory", needs.size))
    }

    fn create_block(&mut self, needs: vk::MemoryRequirements, is_staging: bool) -> Result<Block, Error> {
        let (size, counted) = (needs.size, if is_staging { 0 } else { needs.size });
        let has_room = self.memory.allocated + counted <= self.limits.memory_bytes;
        let chosen = self.memory.choose_type(needs.memory_type_bits, is_staging).filter(|_| has_room);
        let (index, is_mapped) = chosen.ok_or(Error::OutOfMemory(size))?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(index);
        // SAFETY: the type exists, and the host can see it if it is to be mapped.
        let (raw, mapped) = unsafe {
            let raw = self.raw.allocate_memory(&info, None).map_err(exhausted("vkAllocateMemory", size))?;
            let mapped = is_mapped.then(|| self.raw.map_memory(raw, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()));
            (raw, mapped.transpose().inspect_err(|_| self.raw.free_memory(raw, None)))
        };
        let address = mapped.map_err(exhausted("vkMapMemory", size))?.map(|pointer| pointer.expose_provenance());
        self.memory.allocated += counted;
        Ok(Block { raw, address, size })
    }
}

/// Like [`failed`], for a call that needs `bytes` of memory.
fn exhausted(call: &'static str, bytes: u64) -> impl FnOnce(vk::Result) -> Error {
    move |code| match code {
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => Error::OutOfMemory(bytes),
        vk::Result::ERROR_TOO_MANY_OBJECTS => Error::OutOfMemory(bytes),
        _ => failed(call)(code),
    }
}
