//! What a device allows.

use crate::error::Error;

/// The most that a kernel and its launch may ask of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The number of buffers of a kernel.
    pub buffers: u32,
    /// The bytes of one buffer that a kernel can reach.
    pub buffer_bytes: u32,
    /// What the offset of a [`Binding`](crate::Binding) must be a multiple of.
    pub binding_alignment: u64,
    /// The size of one buffer.
    pub allocation_bytes: u64,
    /// The size of all buffers together.
    pub memory_bytes: u64,
    /// The size of the push constants.
    pub push_constant_bytes: u32,
    /// The number of workgroups along each axis.
    pub workgroups: [u32; 3],
    /// The size of a workgroup along each axis.
    pub workgroup_size: [u32; 3],
    /// The number of invocations in a workgroup.
    pub workgroup_invocations: u32,
    /// The size of the memory that a workgroup shares.
    pub shared_bytes: u32,
    /// The major and minor version of SPIR-V.
    pub spirv_version: (u8, u8),
    /// The optional types and operations.
    pub features: Features,
}

/// The optional types and operations that a device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// Arithmetic on 8-bit integers.
    pub int8: bool,
    /// Arithmetic on 16-bit integers.
    pub int16: bool,
    /// 64-bit integers.
    pub int64: bool,
    /// Arithmetic on 16-bit floats.
    pub float16: bool,
    /// 64-bit floats.
    pub float64: bool,
    /// 8-bit elements in buffers.
    pub storage8: bool,
    /// 16-bit elements in buffers.
    pub storage16: bool,
    /// Atomic operations on 64-bit integers in buffers.
    pub atomics64: bool,
    /// The kinds of operation across a subgroup, as the bits of `VkSubgroupFeatureFlags`.
    pub subgroup_operations: u32,
    /// Whether a shader can ask to keep signed zeros, infinities and NaNs, in floats of 16, 32 and 64 bits.
    pub special_floats: [bool; 3],
}

impl Features {
    /// Checks a SPIR-V capability. Those that are not listed here are the caller's business.
    pub(crate) fn require(&self, capability: u32) -> Result<(), Error> {
        let (is_present, name) = match capability {
            9 => (self.float16, "16-bit floats (shaderFloat16)"),
            10 => (self.float64, "64-bit floats (shaderFloat64)"),
            11 => (self.int64, "64-bit integers (shaderInt64)"),
            12 => (self.atomics64, "64-bit atomics (shaderBufferInt64Atomics)"),
            22 => (self.int16, "16-bit integers (shaderInt16)"),
            39 => (self.int8, "8-bit integers (shaderInt8)"),
            // The capabilities and the bits come in the same order.
            61..=68 => (self.subgroup_operations >> (capability - 61) & 1 == 1, "a kind of subgroup operation"),
            4433 => (self.storage16, "16-bit elements in buffers (storageBuffer16BitAccess)"),
            4448 => (self.storage8, "8-bit elements in buffers (storageBuffer8BitAccess)"),
            4466 => (self.special_floats.contains(&true), "control over NaNs (shaderSignedZeroInfNanPreserve)"),
            5612 | 5613 | 6033 | 6034 => (false, "atomics on floats, which need an extension that is not turned on"),
            _ => return Ok(()),
        };
        if is_present { Ok(()) } else { Err(Error::MissingFeature(name)) }
    }
}
