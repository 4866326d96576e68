//! Where a kernel finds its arguments. The kernel and its host both take that from here.

use terrace_ir::prelude::*;

/// The bytes of push constants that every Vulkan device has.
pub const MAX_PUSH_CONSTANT_BYTES: u32 = 128;

/// Where one argument lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A memref is a storage buffer in descriptor set 0.
    Buffer {
        /// The number of memrefs before it.
        binding: u32,
    },
    /// A number lies among the other scalars. One of less than 32 bits is in the low bits, and the others are ignored.
    Scalar {
        /// Its distance in bytes from the first scalar, a multiple of `size`.
        offset: u32,
        /// 4 or 8 bytes. An `index` has 4.
        size: u32,
    },
}

/// Where all arguments of a kernel lie, once `gpu-flatten-kernel-args` has run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArgumentLayout {
    /// One for each argument.
    pub places: Vec<Place>,
    /// The number of memrefs.
    pub buffers: u32,
    /// The bytes that the scalars take together.
    pub scalar_bytes: u32,
}

impl ArgumentLayout {
    /// The layout for arguments of `types`, or the first of them that cannot be passed.
    pub(crate) fn of(ctx: &Context, types: &[Type]) -> Result<Self, Type> {
        let mut layout = Self { places: Vec::new(), buffers: 0, scalar_bytes: 0 };
        for &ty in types {
            let size = match ty.kind(ctx) {
                TypeKind::MemRef { .. } => {
                    layout.places.push(Place::Buffer { binding: layout.buffers });
                    layout.buffers += 1;
                    continue;
                }
                TypeKind::Index => 4,
                _ => match ty.bit_width(ctx) {
                    Some(1..=32) => 4,
                    Some(64) => 8,
                    _ => return Err(ty),
                },
            };
            layout.scalar_bytes = layout.scalar_bytes.next_multiple_of(size);
            layout.places.push(Place::Scalar { offset: layout.scalar_bytes, size });
            layout.scalar_bytes += size;
        }
        Ok(layout)
    }

    /// The binding of the storage buffer that holds the scalars, if they are too many to be push constants.
    pub fn scalar_binding(&self) -> Option<u32> {
        (self.scalar_bytes > MAX_PUSH_CONSTANT_BYTES).then_some(self.buffers)
    }
}
