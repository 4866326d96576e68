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
    /// The most bytes of one storage buffer.
    pub max_buffer_bytes: u64,
    /// The iterations of one thread after which the driver ends its loops in silence, if it does.
    pub max_iterations: Option<u32>,
    /// Whether kernels can compute with `i8`.
    pub int8: bool,
    /// Whether kernels can compute with `i16`.
    pub int16: bool,
    /// Whether kernels can compute with `i64`.
    pub int64: bool,
    /// Whether kernels can compute with `f16`.
    pub float16: bool,
    /// Whether kernels can compute with `f64`.
    pub float64: bool,
    /// Whether buffers can hold elements of 8 bits.
    pub storage8: bool,
    /// Whether buffers can hold elements of 16 bits.
    pub storage16: bool,
    /// The other optional SPIR-V capabilities that it has, such as `GroupNonUniformArithmetic`.
    pub capabilities: Vec<&'static str>,
}

impl Default for Device {
    fn default() -> Self {
        Self {
            max_workgroup_size: [128, 128, 64],
            max_workgroup_threads: 128,
            max_workgroup_count: [65535; 3],
            max_workgroup_memory: 16384,
            max_buffers: 4,
            max_buffer_bytes: 1 << 27,
            max_iterations: None,
            int8: false,
            int16: false,
            int64: false,
            float16: false,
            float64: false,
            storage8: false,
            storage16: false,
            capabilities: Vec::new(),
        }
    }
}
