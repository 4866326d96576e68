//! Opening and closing a device.
//!
//! Invariant: each Vulkan object is stored in the `Device` as soon as it exists, and dropping the device destroys them
//! all, so an early return leaks nothing. Handles not yet created are null, which Vulkan's destructors accept.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use std::fmt;

use crate::commands::Counters;
use crate::error::Error;
use crate::instance::Instance;
use crate::kernel::Pipeline;
use crate::limits::Limits;
use crate::memory::Memory;
use crate::queue::Queue;

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// A part of its name, or one digit for its place among the devices. Those are in order of preference: discrete
    /// GPUs, integrated ones, then CPUs. The first that fits is taken. Mesa's lavapipe goes by `llvmpipe`.
    pub name: String,
    /// Whether to transfer through staging buffers, as on a discrete GPU, even if the host can reach all memory.
    pub staging: bool,
    /// Whether to run under Khronos's validation layer, with its checks of synchronization. What it reports is an error.
    pub validate: bool,
}

/// An open Vulkan device with a compute queue, and with every core feature that it supports turned on.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) queue: Queue,
    pub(crate) memory: Memory,
    pub(crate) pipelines: Vec<Pipeline>,
    pub(crate) counters: Counters,
    pub(crate) limits: Limits,
    name: String,
    pub(crate) instance: Instance,
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device").field("name", &self.name).field("limits", &self.limits).finish_non_exhaustive()
    }
}

impl Options {
    /// The default options, for the device with this [`name`](Self::name).
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The same, but with this `name`.
    #[must_use]
    pub fn with_name(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// The same, but with this `staging`.
    #[must_use]
    pub fn with_staging(self, staging: bool) -> Self {
        Self { staging, ..self }
    }

    /// The same, but with this `validate`.
    #[must_use]
    pub fn with_validate(self, validate: bool) -> Self {
        Self { validate, ..self }
    }
}

impl Device {
    /// Opens a device.
    pub fn open(options: &Options) -> Result<Self, Error> {
        let instance = Instance::load(options.validate)?;
        let chosen = instance.choose(&options.name)?;
        // SAFETY: `chosen` came from this instance.
        let types = unsafe { instance.raw.get_physical_device_memory_properties(chosen.handle) };
        let memory = Memory::new(types, options.staging);
        let (raw, limits) = instance.open(&chosen, memory.heap_bytes())?;
        // SAFETY: the device was created with one queue of this family.
        let queue = Queue::new(unsafe { raw.get_device_queue(chosen.queue_family, 0) }, chosen.queue_family);
        let (pipelines, counters) = Default::default();
        Ok(Device { raw, queue, memory, pipelines, counters, limits, name: chosen.name, instance })
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the device allows.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Has the device behave as a lesser one, to see whether a program would run there.
    ///
    /// # Safety
    /// `change` may only lower limits, turn features off, and multiply the alignment.
    pub unsafe fn restrict(&mut self, change: impl FnOnce(&mut Limits)) {
        change(&mut self.limits);
    }

    /// What the device has done since this was last asked.
    pub fn take_counters(&mut self) -> Counters {
        std::mem::take(&mut self.counters)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: nothing is in use once the device is idle or lost, and nothing is used after this.
        unsafe {
            let _ = self.raw.device_wait_idle();
            self.queue.destroy(&self.raw);
            self.pipelines.iter().for_each(|pipeline| pipeline.destroy(&self.raw));
            self.memory.destroy(&self.raw);
            self.raw.destroy_device(None);
        }
    }
}
