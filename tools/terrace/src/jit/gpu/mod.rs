//! Runs the kernels of a program on a Vulkan device.

mod routines;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use terrace_gpu_host::internal::{GUARD, Program};
use terrace_ir::{Diagnostic, Ir, Loc, Result};
use terrace_native::{Entry, Executable, Image};
use terrace_pipelines::{Options, Step};
use terrace_vulkan::internal::{Mirrors, Origin, Span};
use terrace_vulkan::{Counters, Device, Error, Kernel, Limits};

/// An open device, for [`Compiler::gpu`](super::Compiler::gpu). Its clones share it, and calls on it take turns.
#[derive(Clone)]
pub struct Gpu(Arc<Mutex<Device>>);

impl From<Device> for Gpu {
    fn from(device: Device) -> Self {
        Gpu(Arc::new(Mutex::new(device)))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.name()).finish()
    }
}

impl Gpu {
    /// Opens a device.
    pub fn open(options: &terrace_vulkan::Options) -> Result<Gpu> {
        Device::open(options).map(Gpu::from).map_err(at(Loc::UNKNOWN))
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> String {
        lock(&self.0).name().into()
    }

    /// The passes that lower a program for this device and its host.
    pub(super) fn steps(&self, options: &Options) -> Result<Vec<Step>> {
        if options.checked {
            return Err(Diagnostic::error(Loc::UNKNOWN, "kernels cannot be checked; check the program on the CPU"));
        }
        Ok(terrace_pipelines::vulkan_steps(options, &describe(lock(&self.0).limits())))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locates an error, for `map_err`.
fn at(loc: Loc) -> impl Fn(Error) -> Diagnostic {
    move |error| Diagnostic::error(loc, error.to_string())
}

fn describe(limits: &Limits) -> terrace_pipelines::Device {
    let mut device = terrace_pipelines::Device::default();
    device.max_workgroup_size = limits.workgroup_size;
    device.max_workgroup_threads = limits.workgroup_invocations;
    device.max_workgroup_count = limits.workgroups;
    device.max_workgroup_memory = limits.shared_bytes;
    device.max_buffers = limits.buffers;
    device.max_iterations = limits.iterations;
    device.capabilities = limits.features.capabilities();
    device
}

/// What a compiled function keeps on its device.
pub(super) struct Runtime {
    gpu: Gpu,
    program: Program,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    mirrors: Mirrors,
    /// By shader and size of a workgroup.
    kernels: BTreeMap<(usize, [u64; 3]), Kernel>,
    /// The nanoseconds and the runs of each site, if they are taken.
    times: Option<Vec<[u64; 2]>>,
    /// Those of the last call.
    counters: Counters,
}

impl State {
    fn kernel(&mut self, device: &mut Device, program: &Program, key: (usize, [u64; 3])) -> Result<Kernel, Error> {
        if let Some(&kernel) = self.kernels.get(&key) {
            return Ok(kernel);
        }
        let shader = program.shaders.get(key.0).ok_or_else(|| Error::Invalid("there is no such kernel".into()))?;
        // SAFETY: the pipeline makes valid shaders, and whoever calls the function vouches for their accesses.
        #[allow(unsafe_code, reason = "drivers trust shaders")]
        let kernel = unsafe { device.compile(&shader.words, &shader.entry, Some(key.1)) }?;
        Ok(*self.kernels.entry(key).or_insert(kernel))
    }
}

impl Runtime {
    /// Makes the pipelines of the `lowered` module, and loads `image`, its host code.
    pub(super) fn load(gpu: &Gpu, lowered: &Ir, image: &Image, is_timed: bool) -> Result<(Runtime, Executable)> {
        let program = Program::of(lowered, lowered.root()).expect("the pipeline attaches it");
        let mut state = State { times: is_timed.then(|| vec![[0; 2]; program.sites.len()]), ..State::default() };
        for (number, shader) in program.shaders.iter().enumerate() {
            if let Some(size) = shader.workgroup_size {
                state.kernel(&mut lock(&gpu.0), &program, (number, size.map(u64::from))).map_err(at(shader.loc))?;
            }
        }
        let routines = routines::all().map(|(routine, address)| (routine.name(), address));
        let executable = image.load_with(&routines.each_ref().map(|(name, address)| (name.as_str(), *address)))?;
        Ok((Runtime { gpu: gpu.clone(), program, state: Mutex::new(state) }, executable))
    }

    /// Calls `entry`, and then brings to the host what `outputs` gives the addresses of.
    ///
    /// # Safety
    /// As for [`Entry::call`]. `inputs` is the memory of the arguments, and `outputs` gives live memory.
    #[allow(unsafe_code, reason = "it runs the program")]
    pub(super) unsafe fn call(
        &self,
        (executable, entry, loc): (&Executable, Entry, Loc),
        slots: &mut [*mut c_void],
        inputs: &[&[u8]],
        outputs: impl FnOnce() -> Vec<usize>,
    ) -> Result<()> {
        let (device, state) = (&mut *lock(&self.gpu.0), &mut *lock(&self.state));
        let guard = executable.function(GUARD).expect("the pipeline adds it");
        device.take_counters();
        let mut call = routines::Call::new(device, state, &self.program, loc);
        let announce = |input: &&[u8]| {
            let span = Span { address: input.as_ptr().expose_provenance(), bytes: input.len() };
            call.state.mirrors.announce(call.device, span, Origin::Borrowed)
        };
        // SAFETY: the caller vouches for the program and for the addresses.
        let outcome = inputs.iter().try_for_each(announce).and_then(|()| unsafe {
            call.run(guard, &mut || entry.call(slots))?;
            outputs().into_iter().try_for_each(|address| call.state.mirrors.evict(call.device, address))
        });
        let outcome = outcome.and(call.device.wait()).map_err(at(call.loc));
        state.mirrors.release_all(device, &[Origin::Stack, Origin::Borrowed]);
        if outcome.is_err() {
            // The program has stopped halfway, and frees nothing.
            state.mirrors.release_all(device, &[Origin::Heap, Origin::Device]);
        }
        state.counters = device.take_counters();
        outcome
    }

    pub(super) fn activity(&self) -> (&Gpu, Counters) {
        (&self.gpu, lock(&self.state).counters)
    }

    pub(super) fn sites(&self) -> &[Loc] {
        &self.program.sites
    }

    /// The nanoseconds and the runs of each site since this was last asked.
    pub(super) fn take_times(&self) -> Vec<[u64; 2]> {
        lock(&self.state).times.iter_mut().flatten().map(std::mem::take).collect()
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        let device = &mut *lock(&self.gpu.0);
        lock(&self.state).mirrors.clear(device);
    }
}
