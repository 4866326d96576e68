//! Finding and opening a device.
//!
//! Invariant: a `Device` owns its logical device, its instance and the loader, and releases them in that order.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use ash::vk;

use crate::error::{Error, failed};

/// The most that one dispatch may ask of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The number of buffers.
    pub buffers: u32,
    /// The size of one buffer.
    pub buffer_bytes: u32,
    /// The size of the push constants.
    pub push_constant_bytes: u32,
    /// The number of workgroups along each axis.
    pub workgroups: [u32; 3],
    /// The size of a workgroup along each axis.
    pub workgroup_size: [u32; 3],
    /// The number of invocations in a workgroup.
    pub workgroup_invocations: u32,
    /// The major and minor version of SPIR-V.
    pub spirv_version: (u8, u8),
}

/// An open Vulkan device with a compute queue, and with every core feature that it supports turned on.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) queue: vk::Queue,
    pub(crate) queue_family: u32,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    name: String,
    limits: Limits,
    _instance: Instance,
}

impl Device {
    /// Opens the most capable device: a discrete GPU before an integrated one, and that before a CPU.
    pub fn open() -> Result<Self, Error> {
        Self::open_named("")
    }

    /// Opens the most capable device that has `part` in its name. Mesa's lavapipe goes by `llvmpipe`.
    pub fn open_named(part: &str) -> Result<Self, Error> {
        let instance = Instance::load()?;
        let candidates = instance.candidates()?;
        let Some(chosen) = candidates.iter().filter(|it| it.name.contains(part)).min_by_key(|it| it.rank()) else {
            let names: Vec<&str> = candidates.iter().map(|it| it.name.as_str()).collect();
            return Err(Error::Unavailable(if names.is_empty() {
                "no device has Vulkan 1.1 and a compute queue".into()
            } else {
                format!("no device has `{part}` in its name; there is `{}`", names.join("`, `"))
            }));
        };
        let raw = instance.create_device(chosen)?;
        // SAFETY: the device was created with one queue of this family, and `chosen` came from this instance.
        let (queue, memory) = unsafe {
            let memory = instance.raw.get_physical_device_memory_properties(chosen.handle);
            (raw.get_device_queue(chosen.queue_family, 0), memory)
        };
        let (name, limits) = (chosen.name.clone(), chosen.limits());
        Ok(Device { raw, queue, queue_family: chosen.queue_family, memory, name, limits, _instance: instance })
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the device allows.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object made from the device belongs to a `Job`, which borrows it and so is gone.
        unsafe { self.raw.destroy_device(None) }
    }
}

/// A physical device that can run compute shaders.
struct Candidate {
    handle: vk::PhysicalDevice,
    name: String,
    properties: vk::PhysicalDeviceProperties,
    queue_family: u32,
}

impl Candidate {
    /// Lower is better.
    fn rank(&self) -> u8 {
        match self.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
            vk::PhysicalDeviceType::VIRTUAL_GPU => 2,
            _ => 3,
        }
    }

    fn limits(&self) -> Limits {
        let limits = &self.properties.limits;
        Limits {
            buffers: limits
                .max_per_stage_descriptor_storage_buffers
                .min(limits.max_descriptor_set_storage_buffers)
                .min(limits.max_per_stage_resources),
            buffer_bytes: limits.max_storage_buffer_range,
            push_constant_bytes: limits.max_push_constants_size,
            workgroups: limits.max_compute_work_group_count,
            workgroup_size: limits.max_compute_work_group_size,
            workgroup_invocations: limits.max_compute_work_group_invocations,
            spirv_version: match self.properties.api_version {
                vk::API_VERSION_1_3.. => (1, 6),
                vk::API_VERSION_1_2.. => (1, 5),
                _ => (1, 3),
            },
        }
    }
}

/// A Vulkan instance, with the loader that its functions live in.
struct Instance {
    raw: ash::Instance,
    _loader: ash::Entry,
}

impl Instance {
    fn load() -> Result<Self, Error> {
        // SAFETY: this runs the initializers of the system's Vulkan loader, which ask nothing of the caller. The
        // library stays loaded for as long as the instance lives.
        let loader = unsafe { ash::Entry::load() }
            .map_err(|error| Error::Unavailable(format!("the Vulkan loader did not load ({error})")))?;
        let application = vk::ApplicationInfo::default().engine_name(c"terrace").api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` asks for no layer or extension.
        match unsafe { loader.create_instance(&info, None) } {
            Ok(raw) => Ok(Instance { raw, _loader: loader }),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(Error::Unavailable("no driver is installed".into())),
            Err(code) => Err(failed("vkCreateInstance")(code)),
        }
    }

    fn candidates(&self) -> Result<Vec<Candidate>, Error> {
        // SAFETY: the instance is live.
        let handles = match unsafe { self.raw.enumerate_physical_devices() } {
            // The loader answers so when drivers are installed, but none finds its hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            result => result.map_err(failed("vkEnumeratePhysicalDevices"))?,
        };
        Ok(handles.into_iter().filter_map(|handle| self.candidate(handle)).collect())
    }

    fn candidate(&self, handle: vk::PhysicalDevice) -> Option<Candidate> {
        // SAFETY: `handle` came from this instance.
        let (properties, families) = unsafe {
            let families = self.raw.get_physical_device_queue_family_properties(handle);
            (self.raw.get_physical_device_properties(handle), families)
        };
        let queue_family = families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE))? as u32;
        let name = properties.device_name_as_c_str().ok()?.to_string_lossy().into_owned();
        (properties.api_version >= vk::API_VERSION_1_1).then_some(Candidate { handle, name, properties, queue_family })
    }

    fn create_device(&self, candidate: &Candidate) -> Result<ash::Device, Error> {
        let mut features_1_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut features_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features_1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default();
        // The structure for the features of 1.1 was only added in 1.2.
        if candidate.properties.api_version >= vk::API_VERSION_1_2 {
            features = features.push_next(&mut features_1_1).push_next(&mut features_1_2);
        }
        if candidate.properties.api_version >= vk::API_VERSION_1_3 {
            features = features.push_next(&mut features_1_3);
        }
        // SAFETY: the device has Vulkan 1.1, and the chain holds only structures that its version knows.
        unsafe { self.raw.get_physical_device_features2(candidate.handle, &mut features) };
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(candidate.queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        // SAFETY: the queue family and the features are those that the device reported.
        unsafe { self.raw.create_device(candidate.handle, &info, None) }.map_err(failed("vkCreateDevice"))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the one device made from the instance owns it, and destroys itself first.
        unsafe { self.raw.destroy_instance(None) }
    }
}
