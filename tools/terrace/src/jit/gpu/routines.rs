//! The run-time library that compiled host code calls.
//!
//! The routines find their [`Call`] through a pointer of the thread. One that fails stores its error there and jumps
//! back to the guard. The frames that it leaves are the program's, and Rust frames that hold nothing to drop.

#![allow(unsafe_code, reason = "this module is the boundary to machine code")]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::io::Write;
use std::ptr;
use std::time::Instant;

use terrace_gpu_host::internal::{Program, Routine};
use terrace_ir::Loc;
use terrace_native::Entry;
use terrace_to_spirv::MAX_PUSH_CONSTANT_BYTES;
use terrace_vulkan::internal::{Origin, Span};
use terrace_vulkan::{Access, Device, Error};

use super::State;

/// More words than any C library's `jmp_buf` has.
const JUMP_WORDS: usize = 128;

unsafe extern "C" {
    fn _longjmp(buffer: *mut c_void, value: c_int) -> !;
}

/// What the thread is running.
struct Frame<'a, 'b> {
    call: &'b mut Call<'a>,
    /// Taken when it starts, which is when the jump buffer is filled.
    program: Option<&'b mut dyn FnMut()>,
    jump: *mut *mut c_void,
    error: Option<Error>,
}

thread_local! {
    static FRAME: Cell<*mut Frame<'static, 'static>> = const { Cell::new(ptr::null_mut()) };
}

/// One call of a compiled function.
pub(super) struct Call<'a> {
    pub(super) device: &'a mut Device,
    pub(super) state: &'a mut State,
    program: &'a Program,
    /// The last site, and its location.
    site: usize,
    pub(super) loc: Loc,
    /// The arguments of the next launch.
    buffers: Vec<Span>,
    scalars: Vec<u8>,
}

impl<'a> Call<'a> {
    pub(super) fn new(device: &'a mut Device, state: &'a mut State, program: &'a Program, loc: Loc) -> Self {
        Call { device, state, program, site: 0, loc, buffers: Vec::new(), scalars: Vec::new() }
    }

    /// Runs `program` under its `guard`.
    ///
    /// # Safety
    /// `program` must hold nothing to drop, and pass the routines only addresses of live memory.
    pub(super) unsafe fn run(&mut self, guard: Entry, program: &mut dyn FnMut()) -> Result<(), Error> {
        let mut jump = [ptr::null_mut(); JUMP_WORDS];
        let mut frame = Frame { call: self, program: Some(program), jump: jump.as_mut_ptr(), error: None };
        let (jump, outer) = (frame.jump, FRAME.replace((&raw mut frame).cast()));
        // SAFETY: the guard takes a jump buffer, and the frame outlives the pointer to it.
        unsafe { guard.call(std::slice::from_raw_parts_mut(jump, 0)) };
        FRAME.set(outer);
        frame.error.map_or(Ok(()), Err)
    }

    fn announce(&mut self, address: usize, bytes: isize, origin: Origin) -> Result<(), Error> {
        let refuse = || Error::Invalid(format!("the host could not allocate a buffer of {bytes} bytes"));
        let bytes = usize::try_from(bytes).ok().filter(|&bytes| address != 0 || bytes == 0).ok_or_else(refuse)?;
        self.state.mirrors.announce(self.device, Span { address, bytes }, origin)
    }

    fn set_scalar(&mut self, offset: usize, bytes: &[u8]) {
        self.scalars.resize(offset, 0);
        self.scalars.extend_from_slice(bytes);
    }

    fn launch(&mut self, shader: usize, grid: [i64; 3], block: [i64; 3]) -> Result<(), Error> {
        let (mut buffers, mut scalars) = (std::mem::take(&mut self.buffers), std::mem::take(&mut self.scalars));
        if grid.contains(&0) {
            return Ok(());
        }
        if grid.iter().chain(&block).any(|&size| size < 0) {
            return Err(Error::Invalid(format!(
                "a launch has {grid:?} workgroups of {block:?}, and no size can be negative"
            )));
        }
        let kernel = self.state.kernel(self.device, self.program, (shader, block.map(|size| size as u64)))?;
        let mut pushed = &scalars[..];
        if scalars.len() > MAX_PUSH_CONSTANT_BYTES as usize {
            buffers.push(Span { address: scalars.as_mut_ptr().expose_provenance(), bytes: scalars.len() });
            pushed = &[];
        }
        let grid = grid.map(|size| size as u64);
        // SAFETY: the program has passed live memory.
        self.timed(|call| unsafe { call.state.mirrors.launch(call.device, kernel, grid, &buffers, pushed) })
    }

    /// Gives the device `work`. If sites are timed, it has the device to itself.
    fn timed(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        if self.state.times.is_none() {
            return work(self);
        }
        let start = Instant::now();
        work(self).and_then(|()| self.device.wait())?;
        if let Some([nanoseconds, runs]) = self.state.times.as_mut().and_then(|times| times.get_mut(self.site)) {
            (*nanoseconds, *runs) = (*nanoseconds + start.elapsed().as_nanos() as u64, *runs + 1);
        }
        Ok(())
    }
}

/// The body of a routine.
fn with_call(work: impl FnOnce(&mut Call) -> Result<(), Error>) {
    // SAFETY: `Call::run` keeps the frame alive while the pointer is set, and no other routine is using it.
    let Some(frame) = unsafe { FRAME.get().as_mut() }.filter(|frame| frame.program.is_none()) else {
        // There is no guard to return to.
        let problem = "the device's buffers are used by a constructor, a destructor or a thread of the program";
        let _ = writeln!(std::io::stderr(), "error: {problem}");
        std::process::exit(1);
    };
    frame.error = work(frame.call).err();
    if frame.error.is_some() {
        // SAFETY: the guard has filled the buffer and is still running, and no frame above it has anything to drop.
        unsafe { _longjmp(frame.jump.cast(), 1) }
    }
}

extern "C" fn run() {
    // SAFETY: as in `with_call`. The borrow of the frame ends before the program starts.
    if let Some(program) = unsafe { FRAME.get().as_mut() }.and_then(|frame| frame.program.take()) {
        program();
    }
}

/// Defines a function for each routine, and `all`, which gives their addresses.
macro_rules! routines {
    ($call:ident; $($routine:ident($($name:ident: $ty:ty),*) => $body:expr;)*) => {
        pub(super) fn all() -> [(Routine, usize); 1 + [$(Routine::$routine),*].len()] {
            [(Routine::Run, run as *const () as usize), $({
                extern "C" fn routine($($name: $ty),*) {
                    with_call(|$call| $body)
                }
                (Routine::$routine, routine as *const () as usize)
            }),*]
        }
    };
}

// SAFETY: whoever calls the program vouches that its addresses are those of live memory.
routines! {
    call;
    Heap(address: usize, bytes: isize) => call.announce(address, bytes, Origin::Heap);
    Device(address: usize, bytes: isize) => call.announce(address, bytes, Origin::Device);
    Stack(address: usize, bytes: isize) => call.announce(address, bytes, Origin::Stack);
    Global(address: usize, bytes: isize) => call.announce(address, bytes, Origin::Static);
    Constant(address: usize, bytes: isize) => call.announce(address, bytes, Origin::Constant);
    Release(address: usize) => {
        call.state.mirrors.release(call.device, address);
        Ok(())
    };
    Read(address: usize) => unsafe { call.state.mirrors.touch(call.device, address, Access::Read) };
    Write(address: usize) => unsafe { call.state.mirrors.touch(call.device, address, Access::Write) };
    Escape(address: usize) => unsafe { call.state.mirrors.evict(call.device, address) };
    At(site: usize) => {
        (call.site, call.loc) = (site, call.program.sites.get(site).copied().unwrap_or(call.loc));
        Ok(())
    };
    Copy(to: usize, address: usize, bytes: usize) => {
        call.timed(|call| unsafe { call.state.mirrors.copy(call.device, Span { address, bytes }, to) })
    };
    Buffer(address: usize, bytes: usize) => {
        call.buffers.push(Span { address, bytes });
        Ok(())
    };
    Scalar(bits: u64, offset: usize, bytes: usize) => {
        let (wide, narrow) = (bits.to_ne_bytes(), (bits as u32).to_ne_bytes());
        call.set_scalar(offset, if bytes == 8 { &wide } else { &narrow });
        Ok(())
    };
    Index(value: i64, offset: usize) => {
        let refuse = |_| Error::Invalid(format!("a kernel is passed the index {value}, and its indices have 32 bits"));
        i32::try_from(value).map(|value| call.set_scalar(offset, &value.to_ne_bytes())).map_err(refuse)
    };
    Launch(shader: usize, x: i64, y: i64, z: i64, u: i64, v: i64, w: i64) => call.launch(shader, [x, y, z], [u, v, w]);
    Wait() => call.device.wait();
}
