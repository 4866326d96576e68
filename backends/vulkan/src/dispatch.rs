//! The description of a dispatch, and the checks that it passes before the driver sees it.

use crate::device::Limits;
use crate::error::Error;
use crate::interface::{Interface, Resource};

/// One run of a compute shader.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch<'a> {
    /// The SPIR-V module, in native byte order.
    pub shader: &'a [u32],
    /// The name of a `GLCompute` entry point in it.
    pub entry: &'a str,
    /// The number of workgroups along each axis.
    pub workgroups: [u32; 3],
    /// The start of the shader's push constants. The rest read as zero.
    pub push_constants: &'a [u8],
}

impl<'a> Dispatch<'a> {
    /// Runs the entry point `main`, with no push constants.
    pub fn new(shader: &'a [u32], workgroups: [u32; 3]) -> Self {
        Dispatch { shader, entry: "main", workgroups, push_constants: &[] }
    }

    /// Checks that the shader, the arguments and the device fit together.
    pub(crate) fn check(&self, buffers: &[&mut [u8]], limits: &Limits) -> Result<(), Error> {
        let interface = Interface::read(self.shader, self.entry)?;
        if interface.version > limits.spirv_version {
            let ((major, minor), (max_major, max_minor)) = (interface.version, limits.spirv_version);
            return Err(Error::Invalid(format!(
                "the shader is SPIR-V {major}.{minor}, and the device takes up to {max_major}.{max_minor}"
            )));
        }
        if interface.has_push_constants && self.push_constants.is_empty() {
            return Err(Error::Invalid("the shader has push constants, and none were given".into()));
        }
        within("the size of the push constants", self.push_constants.len() as u64, limits.push_constant_bytes)?;
        within_axes("the number of workgroups", self.workgroups, limits.workgroups)?;
        if let Some(size) = interface.workgroup_size {
            within_axes("the workgroup size", size, limits.workgroup_size)?;
            let invocations = size.iter().fold(1u64, |product, &extent| product.saturating_mul(extent.into()));
            within("the number of invocations in a workgroup", invocations, limits.workgroup_invocations)?;
        }
        within("the number of buffers", buffers.len() as u64, limits.buffers)?;
        for (index, buffer) in buffers.iter().enumerate() {
            if buffer.is_empty() {
                return Err(Error::Invalid(format!("buffer {index} is empty, which Vulkan does not allow")));
            }
            within(&format!("the size of buffer {index}"), buffer.len() as u64, limits.buffer_bytes)?;
        }
        interface.resources.iter().try_for_each(|resource| check_bound(resource, buffers.len()))
    }
}

fn check_bound(resource: &Resource, buffers: usize) -> Result<(), Error> {
    let Resource { set, binding, is_storage_buffer } = *resource;
    let problem = if !is_storage_buffer {
        "is not a single storage buffer, and nothing else can be bound".into()
    } else if set != 0 {
        "cannot be bound: buffers go in set 0".into()
    } else if binding as usize >= buffers {
        format!("has no buffer: {buffers} given")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!("the shader's binding {binding} in set {set} {problem}")))
}

fn within(what: &str, found: u64, limit: u32) -> Result<(), Error> {
    let limit = limit.into();
    if found <= limit { Ok(()) } else { Err(Error::OverLimit { what: what.into(), found, limit }) }
}

fn within_axes(what: &str, found: [u32; 3], limits: [u32; 3]) -> Result<(), Error> {
    (0..3).try_for_each(|i| within(&format!("{what} along {}", ["x", "y", "z"][i]), found[i].into(), limits[i]))
}
