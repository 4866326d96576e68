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
    /// The iterations of one invocation, in all its loops, after which the driver ends them in silence. Only lavapipe does.
    pub iterations: Option<u32>,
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
    /// Keeping signed zeros, infinities and NaNs on request, in each float type that the device has.
    pub special_floats: bool,
    /// Likewise, keeping subnormal numbers.
    pub subnormals: bool,
    /// Likewise, rounding to the nearest even number.
    pub round_to_even: bool,
}

impl Features {
    /// The optional SPIR-V capabilities: the number and the name of each, whether the device has it, and what it is.
    fn table(&self) -> [(u32, &'static str, bool, &'static str); 19] {
        let subgroup =
            |bit: u32, name| (61 + bit, name, self.subgroup_operations >> bit & 1 == 1, "a kind of subgroup operation");
        [
            (9, "Float16", self.float16, "16-bit floats (shaderFloat16)"),
            (10, "Float64", self.float64, "64-bit floats (shaderFloat64)"),
            (11, "Int64", self.int64, "64-bit integers (shaderInt64)"),
            (12, "Int64Atomics", self.atomics64 && self.int64, "64-bit atomics (shaderBufferInt64Atomics)"),
            (22, "Int16", self.int16, "16-bit integers (shaderInt16)"),
            (39, "Int8", self.int8, "8-bit integers (shaderInt8)"),
            subgroup(0, "GroupNonUniform"),
            subgroup(1, "GroupNonUniformVote"),
            subgroup(2, "GroupNonUniformArithmetic"),
            subgroup(3, "GroupNonUniformBallot"),
            subgroup(4, "GroupNonUniformShuffle"),
            subgroup(5, "GroupNonUniformShuffleRelative"),
            subgroup(6, "GroupNonUniformClustered"),
            subgroup(7, "GroupNonUniformQuad"),
            (4433, "StorageBuffer16BitAccess", self.storage16, "16-bit elements in buffers (storageBuffer16BitAccess)"),
            (4448, "StorageBuffer8BitAccess", self.storage8, "8-bit elements in buffers (storageBuffer8BitAccess)"),
            (4464, "DenormPreserve", self.subnormals, "control over subnormal numbers"),
            (4466, "SignedZeroInfNanPreserve", self.special_floats, "control over signed zeros and NaNs"),
            (4467, "RoundingModeRTE", self.round_to_even, "control over rounding"),
        ]
    }

    /// The names of the optional SPIR-V capabilities that these features allow.
    pub fn capabilities(&self) -> Vec<&'static str> {
        self.table().into_iter().filter(|row| row.2).map(|row| row.1).collect()
    }

    /// Checks a SPIR-V capability. Those that no feature here stands for are the caller's business.
    pub(crate) fn require(&self, capability: u32) -> Result<(), Error> {
        let missing = self.table().into_iter().find(|row| row.0 == capability && !row.2);
        missing.map_or(Ok(()), |row| Err(Error::MissingFeature(row.3)))
    }
}
