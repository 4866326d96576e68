//! The functions of the run-time library, and calls of them.

use terrace_arith as arith;
use terrace_func as func;
use terrace_ir::prelude::*;
use terrace_llvm::Layout;
use terrace_memref as memref;

/// A function of the run-time library. Each takes 64-bit integers and gives nothing. One that fails does not return,
/// but jumps to the [`GUARD`](crate::internal::GUARD).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Routine {
    /// `(address, bytes)`: `memref.alloc` has made a buffer.
    Heap,
    /// `(address, bytes)`: `gpu.alloc` has made one.
    Device,
    /// `(address, bytes)`: `memref.alloca` has made one. It is never released.
    Stack,
    /// `(address, bytes)`: a global is there. This may be said any number of times.
    Global,
    /// `(address, bytes)`: the same for a constant.
    Constant,
    /// `(address)`: the buffer is about to be freed.
    Release,
    /// `(address)`: the host reads the buffer, from now until the next launch or copy.
    Read,
    /// `(address)`: it also writes the buffer.
    Write,
    /// `(address)`: it has a raw pointer, and may from now on do either at any time.
    Escape,
    /// `(site)`: the next calls stem from this one of the program's [`sites`](crate::internal::Program::sites).
    At,
    /// `(to, from, bytes)`: copies between buffers.
    Copy,
    /// `(address, bytes)`: the next buffer of a launch.
    Buffer,
    /// `(bits, offset, bytes)`: a scalar of a launch, and its place among them.
    Scalar,
    /// `(value, offset)`: the same for an `index`, which must fit in 32 bits.
    Index,
    /// `(shader, grid x, y, z, block x, y, z)`: launches one of the [`shaders`](crate::internal::Program::shaders).
    Launch,
    /// `()`: waits for the device.
    Wait,
    /// `()`: calls the program's entry point.
    Run,
}

impl Routine {
    /// Its symbol.
    pub fn name(self) -> String {
        format!("terrace.gpu.{self:?}").to_lowercase()
    }

    /// Builds a call. Each of `arguments` is an `index` or an `i64`.
    pub(crate) fn call(self, b: &mut Builder, arguments: &[Value]) {
        let (text, types) = (self.name(), arguments.iter().map(|value| value.ty(b)).collect::<Types>());
        let (name, scope) = (Name::new(b, &text), b.block().parent(b).expect("the cursor is inside an op"));
        b.declare_symbol(scope, name, move |b| _ = func::declare(b, &text, &types, &[]));
        func::call(b, name, arguments, &[]);
    }
}

/// The address that the offset of `buffer` counts from.
pub(crate) fn base_address(b: &mut Builder, buffer: Value) -> Value {
    memref::extract_aligned_pointer_as_index(b, buffer)
}

/// The bytes that so many elements of `buffer` take. `user` gets the blame if they have no size.
pub(crate) fn bytes_of(b: &mut Builder, user: Op, buffer: Value, counts: &[IndexValue]) -> Result<Value> {
    let element = buffer.ty(b).element(b);
    let layout = terrace_to_llvm::convert_type(b, element).and_then(|ty| Layout::of(b, ty));
    let layout = layout.ok_or_else(|| user.error(b, format!("cannot put `{}` on a device", element.display(b))))?;
    let size = arith::const_index(b, layout.size as i64);
    Ok(counts.iter().fold(size, |bytes, &count| {
        let product = arith::muli(b, bytes, count);
        b.folded(product)
    }))
}

/// The bytes of all elements of the ranked `buffer`.
pub(crate) fn total_bytes(b: &mut Builder, user: Op, buffer: Value) -> Result<Value> {
    let sizes = memref::sizes_of(b, buffer);
    bytes_of(b, user, buffer, &sizes)
}
