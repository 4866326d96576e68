//! The pipeline from any mix of dialects to SPIR-V kernels, and host code that launches them through a run-time library.

// The passes register themselves, provided that their crate is linked.
use terrace_gpu_host as _;
use terrace_to_spirv::internal::VULKAN_PASSES;

use crate::{Device, Options, Step, kernel_steps, steps};

/// The passes that give each outlined kernel a `spirv.module` for `device`.
pub fn spirv_steps(device: &Device) -> Vec<Step> {
    let capabilities = [&["Shader"], &device.capabilities[..]].concat().join(",");
    let target =
        format!("spirv-attach-target{{ver=v1.3 caps={capabilities} exts=SPV_KHR_8bit_storage,SPV_KHR_float_controls}}");
    let passes = [(None, target.as_str())].into_iter().chain(VULKAN_PASSES.iter().copied());
    passes.map(|(on, pass)| Step::new(on, pass)).collect()
}

/// The passes that leave a module of the `llvm` dialect with its kernels in attributes, and with an entry point.
///
/// The host's code runs on one thread. Nothing is checked or timed.
pub fn vulkan_steps(options: &Options, device: &Device) -> Vec<Step> {
    let entry = options.entry.clone().or(Some("main".into()));
    let options = Options { entry, threads: 1, checked: false, time_kernels: false, ..options.clone() };
    let mut all =
        vec![Step::new(Some("llvm.func"), "llvm-strip-debug-intrinsics"), Step::new(None, "gpu-expand-memory-ops")];
    all.extend(kernel_steps(&options, device).into_iter().chain(spirv_steps(device)));
    all.extend(["gpu-track-buffers", "gpu-to-runtime-calls"].map(|pass| Step::new(None, pass)));
    // From its entry point on, the CPU's pipeline takes functions on memrefs.
    all.extend(steps(&options).into_iter().skip_while(|step| !step.pass.starts_with("add-entry-point")));
    all
}
