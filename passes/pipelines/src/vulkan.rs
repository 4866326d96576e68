//! The pipeline from any mix of dialects to SPIR-V kernels, and host code that launches them through a run-time library.

// The passes register themselves, provided that their crate is linked.
use terrace_gpu_host as _;
use terrace_to_spirv::internal::VULKAN_PASSES;

use crate::{Device, Options, Step, kernel_steps, steps};

/// The passes that give each outlined kernel a `spirv.module` for `device`.
pub fn spirv_steps(device: &Device) -> Vec<Step> {
    let types = [
        (device.int8, "Int8"),
        (device.int16, "Int16"),
        (device.int64, "Int64"),
        (device.float16, "Float16"),
        (device.float64, "Float64"),
        (device.storage8, "StorageBuffer8BitAccess"),
        (device.storage16, "StorageBuffer16BitAccess"),
    ];
    let mut capabilities = vec!["Shader"];
    capabilities.extend(types.iter().filter(|(has, _)| *has).map(|(_, name)| name));
    capabilities.extend(device.capabilities.iter().filter(|&name| types.iter().all(|(_, known)| known != name)));
    let capabilities = capabilities.join(",");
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
