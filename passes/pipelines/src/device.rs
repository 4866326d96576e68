//! What the GPU pipeline knows of a device.

/// The limits and the features of a GPU, as plain data. The default is what every Vulkan device has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// The most threads of a workgroup in each dimension.
    pub max_workgroup_size: [u32; 3],
    /// The most threads of a workgroup in all.
    pub max_workgroup_threads: u32,
    /// The most workgroups of a launch in each dimension.
    pub max_workgroup_count: [u32; 3],
    /// The bytes of memory that the threads of a workgroup can share.
    pub max_workgroup_memory: u32,
    /// The most storage buffers that one kernel can use.
    pub max_buffers: u32,
    /// The iterations of one thread after which the driver ends its loops in silence, if it does.
    pub max_iterations: Option<u32>,
    /// The optional SPIR-V capabilities that it has, such as `Float64` or `GroupNonUniformArithmetic`.
    pub capabilities: Vec<&'static str>,
}

impl Device {
    terrace_ir::__setters! {
        owned:
        with_max_workgroup_size(max_workgroup_size: [u32; 3]),
        with_max_workgroup_threads(max_workgroup_threads: u32),
        with_max_workgroup_count(max_workgroup_count: [u32; 3]),
        with_max_workgroup_memory(max_workgroup_memory: u32),
        with_max_buffers(max_buffers: u32),
        with_max_iterations(max_iterations: Option<u32>),
        with_capabilities(capabilities: Vec<&'static str>),
    }
}

impl Default for Device {
    fn default() -> Self {
        Self {
            max_workgroup_size: [128, 128, 64],
            max_workgroup_threads: 128,
            max_workgroup_count: [65535; 3],
            max_workgroup_memory: 16384,
            max_buffers: 4,
            max_iterations: None,
            capabilities: Vec::new(),
        }
    }
}
