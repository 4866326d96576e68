//! The pipeline from any mix of dialects to SPIR-V kernels, and host code that launches them through a run-time library.

use terrace_ir::prelude::*;
use terrace_to_spirv::Grouping;

use crate::cpu::lowering_steps;
use crate::step::{ALWAYS, wanted_steps};
use crate::{Device, Options, Step, kernel_steps};

/// The passes that put the outlined kernels into `spirv.module`s, which are ready to be serialized.
///
/// A kernel asks for the float controls that its target has. Without a `target`, it has that of the input, or none.
#[doc(hidden)]
pub fn spirv_steps(target: Option<&Device>, modules: Grouping) -> Vec<Step> {
    let capabilities = [&["Shader"][..], target.map_or(&[], |device| &device.capabilities)].concat().join(",");
    let attach =
        format!("spirv-attach-target{{ver=v1.3 caps={capabilities} exts=SPV_KHR_8bit_storage,SPV_KHR_float_controls}}");
    let convert = format!("convert-gpu-to-spirv{{push-constants accurate-math modules={}}}", modules.keyword());
    wanted_steps(&[
        (target.is_some(), None, &[&attach]),
        (ALWAYS, None, &["gpu-flatten-kernel-args", &convert]),
        (ALWAYS, Some("spirv.module"), &["canonicalize", "cse", "spirv-lower-abi-attrs", "spirv-update-vce"]),
    ])
}

/// The passes that leave a module of the `llvm` dialect with its kernels in attributes, and with an entry point.
///
/// The host's code runs on one thread. Nothing is checked or timed.
#[doc(hidden)]
pub fn vulkan_steps(options: &Options, device: &Device) -> Vec<Step> {
    let entry = options.entry.clone().or(Some("main".into()));
    let options = Options { entry, threads: 1, checked: false, time_kernels: false, ..options.clone() };
    [
        vec![Step::new(Some("llvm.func"), "llvm-strip-debug-intrinsics"), Step::new(None, "gpu-expand-memory-ops")],
        kernel_steps(&options, device),
        spirv_steps(Some(device), Grouping::PerKernel),
        vec![Step::new(None, "gpu-track-buffers"), Step::new(None, "gpu-to-runtime-calls")],
        lowering_steps(&options),
    ]
    .concat()
}
