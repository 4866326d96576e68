//! Loads Vulkan, and lists the devices that can run compute shaders.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use std::ffi::CStr;

use ash::vk;

use crate::error::{Error, failed};
use crate::limits::{Features, Limits};
use crate::queue::DESCRIPTORS;
use crate::validation::{self, Listener};

/// A Vulkan instance, with the loader that its functions live in.
pub(crate) struct Instance {
    pub(crate) raw: ash::Instance,
    listener: Option<Listener>,
    loader: ash::Entry,
}

/// A physical device that can run compute shaders.
pub(crate) struct Candidate {
    pub(crate) handle: vk::PhysicalDevice,
    pub(crate) name: String,
    pub(crate) queue_family: u32,
    properties: vk::PhysicalDeviceProperties,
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
}

impl Instance {
    pub(crate) fn load(validate: bool) -> Result<Self, Error> {
        // SAFETY: this runs the initializers of the system's Vulkan loader, which ask nothing of the caller. The
        // library stays loaded for as long as the instance lives.
        let loader = unsafe { ash::Entry::load() }
            .map_err(|error| Error::Unavailable(format!("the Vulkan loader did not load ({error})")))?;
        let application = vk::ApplicationInfo::default().engine_name(c"terrace").api_version(vk::API_VERSION_1_3);
        let (layers, extensions) = ([validation::LAYER.as_ptr()], validation::EXTENSIONS.map(CStr::as_ptr));
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validate {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions).push_next(&mut checks);
        }
        // SAFETY: all that `info` points at is alive.
        let raw = unsafe { loader.create_instance(&info, None) }.map_err(|code| match code {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Error::Unavailable("no driver is installed".into()),
            vk::Result::ERROR_LAYER_NOT_PRESENT if validate => {
                Error::Unavailable("Khronos's validation layer is asked for, and is not installed".into())
            }
            _ => failed("vkCreateInstance")(code),
        })?;
        let mut instance = Instance { raw, listener: None, loader };
        instance.listener = validate.then(|| Listener::new(&instance.loader, &instance.raw)).transpose()?;
        Ok(instance)
    }

    /// Fails if the validation layer has reported something since the last check.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.listener.as_ref().map_or(Ok(()), Listener::check)
    }

    /// The device that [`Options::name`](crate::Options::name) stands for.
    pub(crate) fn choose(&self, wanted: &str) -> Result<Candidate, Error> {
        // SAFETY: the instance is live.
        let handles = match unsafe { self.raw.enumerate_physical_devices() } {
            // The loader answers so when drivers are installed, but none finds its hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            result => result.map_err(failed("vkEnumeratePhysicalDevices"))?,
        };
        let mut all: Vec<_> = handles.into_iter().filter_map(|handle| self.candidate(handle)).collect();
        all.sort_by_key(Candidate::rank);
        let by_number = wanted.parse().ok().filter(|_| wanted.len() == 1);
        let by_name = || all.iter().position(|it| it.name.to_lowercase().contains(&wanted.to_lowercase()));
        match by_number.or_else(by_name) {
            Some(position) if position < all.len() => Ok(all.swap_remove(position)),
            _ if all.is_empty() => Err(Error::Unavailable("no device has Vulkan 1.1 and a compute queue".into())),
            _ => {
                let names: Vec<_> =
                    all.iter().zip(0..).map(|(it, number)| format!("{number}: `{}`", it.name)).collect();
                Err(Error::Unavailable(format!("no device goes by `{wanted}`; there is {}", names.join(", "))))
            }
        }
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

    /// Opens `candidate` with every core feature that it has. `memory_bytes` is the size of the heap for buffers.
    pub(crate) fn open(&self, candidate: &Candidate, memory_bytes: u64) -> Result<(ash::Device, Limits), Error> {
        let version = candidate.properties.api_version;
        let mut storage16 = vk::PhysicalDevice16BitStorageFeatures::default();
        let mut features_1_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut features_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features_1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut features = vk::PhysicalDeviceFeatures2::default();
        let mut properties =
            vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups).push_next(&mut allocations);
        // The structure for the features of 1.1 was only added in 1.2.
        if version >= vk::API_VERSION_1_2 {
            features = features.push_next(&mut features_1_1).push_next(&mut features_1_2);
            properties = properties.push_next(&mut floats);
        } else {
            features = features.push_next(&mut storage16);
        }
        if version >= vk::API_VERSION_1_3 {
            features = features.push_next(&mut features_1_3);
        }
        // SAFETY: the device has Vulkan 1.1, and the chains hold only structures that its version knows.
        unsafe {
            self.raw.get_physical_device_features2(candidate.handle, &mut features);
            self.raw.get_physical_device_properties2(candidate.handle, &mut properties);
        }
        let (core, limits) = (features.features, &candidate.properties.limits);
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(candidate.queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        // SAFETY: the queue family and the features are those that the device reported.
        let raw = unsafe { self.raw.create_device(candidate.handle, &info, None) }.map_err(failed("vkCreateDevice"))?;

        let widths = [features_1_2.shader_float16, vk::TRUE, core.shader_float64];
        let for_all_floats = |flags: [vk::Bool32; 3]| flags.iter().zip(widths).all(|(&flag, exists)| flag >= exists);
        let features = Features {
            int8: features_1_2.shader_int8 != 0,
            int16: core.shader_int16 != 0,
            int64: core.shader_int64 != 0,
            float16: features_1_2.shader_float16 != 0,
            float64: core.shader_float64 != 0,
            storage8: features_1_2.storage_buffer8_bit_access != 0,
            storage16: features_1_1.storage_buffer16_bit_access | storage16.storage_buffer16_bit_access != 0,
            atomics64: features_1_2.shader_buffer_int64_atomics != 0,
            subgroup_operations: subgroups.supported_operations.as_raw(),
            special_floats: for_all_floats([
                floats.shader_signed_zero_inf_nan_preserve_float16,
                floats.shader_signed_zero_inf_nan_preserve_float32,
                floats.shader_signed_zero_inf_nan_preserve_float64,
            ]),
            subnormals: for_all_floats([
                floats.shader_denorm_preserve_float16,
                floats.shader_denorm_preserve_float32,
                floats.shader_denorm_preserve_float64,
            ]),
            round_to_even: for_all_floats([
                floats.shader_rounding_mode_rte_float16,
                floats.shader_rounding_mode_rte_float32,
                floats.shader_rounding_mode_rte_float64,
            ]),
        };
        let per_stage = limits.max_per_stage_descriptor_storage_buffers.min(limits.max_per_stage_resources);
        let limits = Limits {
            buffers: per_stage.min(limits.max_descriptor_set_storage_buffers).min(DESCRIPTORS),
            buffer_bytes: limits.max_storage_buffer_range,
            binding_alignment: limits.min_storage_buffer_offset_alignment.max(4),
            allocation_bytes: allocations.max_memory_allocation_size,
            memory_bytes,
            push_constant_bytes: limits.max_push_constants_size,
            workgroups: limits.max_compute_work_group_count,
            workgroup_size: limits.max_compute_work_group_size,
            workgroup_invocations: limits.max_compute_work_group_invocations,
            shared_bytes: limits.max_compute_shared_memory_size,
            iterations: candidate.name.starts_with("llvmpipe").then_some(65535),
            spirv_version: match version {
                vk::API_VERSION_1_3.. => (1, 6),
                vk::API_VERSION_1_2.. => (1, 5),
                _ => (1, 3),
            },
            features,
        };
        Ok((raw, limits))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.listener = None;
        // SAFETY: the one device made from the instance owns it, and destroys itself first.
        unsafe { self.raw.destroy_instance(None) }
    }
}
