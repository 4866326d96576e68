//! The pipeline from any mix of dialects to GPU kernels and the host code that launches them.

use terrace_ir::pass::OptionValue;
use terrace_ir::prelude::*;

use crate::graph::graph_passes;
use crate::step::{ALWAYS, Stage, Step, pipeline, wanted_steps};
use crate::{Device, Options};

/// The passes that leave `gpu.module`s of kernels, and functions on memrefs that launch them and free their buffers.
pub fn kernel_steps(options: &Options, device: &Device) -> Vec<Step> {
    let (module, functions, kernels) = (None, Some("func.func"), Some("gpu.module"));
    let &Options { ref entry, optimize, strict_fp, .. } = options;
    let name = entry.text().unwrap_or_default();
    let outside = if entry.is_some() { format!(" entry={name}") } else { String::new() };
    let bufferize = format!("one-shot-bufferize{{bufferize-function-boundaries parallel-loops{outside}}}");
    let &Device { max_workgroup_count: [x, y, z], max_workgroup_threads, max_workgroup_memory, max_buffers, .. } =
        device;
    let grid =
        format!("max-threads={} max-workgroups={x},{y},{z}", max_workgroup_threads.min(device.max_workgroup_size[0]));
    let memory = format!("max-shared-bytes={max_workgroup_memory} max-buffers={max_buffers}");
    let structured = format!("convert-linalg-to-gpu{{{grid} {memory} strict-fp={strict_fp} plain={}}}", !optimize);
    let loop_limit = format!("gpu-check-loop-limit{{iterations={}}}", device.max_iterations.unwrap_or_default());
    // A kernel also needs a buffer for its result, and may need one for its scalars.
    let fusion = format!("linalg-fuse-elementwise-ops{{max-inputs={}}}", max_buffers.clamp(4, 26) - 2);
    // One thread may have to go through a whole row, and lavapipe ends its loops after 65,535 iterations.
    let graph = graph_passes(&fusion, "linalg-split-argmax{max-length=60000}");
    let stages: &[Stage] = &[
        (entry.is_some(), module, &[&format!("check-input-shapes{{entry={name}}}")]),
        (ALWAYS, functions, &["vector-fix-scale", "lower-affine", "normalize-memrefs"]),
        (ALWAYS, functions, &["linalg-decompose-softmax", "linalg-decompose-winograd"]),
        (optimize, functions, &graph),
        (optimize, functions, &["linalg-reuse-inputs"]),
        (!optimize, functions, &["convert-elementwise-to-linalg"]),
        (ALWAYS, functions, &["linalg-lower-pack", "linalg-decompose-pad", "lower-vector-mask"]),
        (optimize, functions, &["canonicalize", "eliminate-empty-tensors", "empty-tensor-to-alloc-tensor", "cse"]),
        (ALWAYS, module, &[&bufferize, "buffer-deallocation-pipeline"]),
        (ALWAYS, functions, &["memref-expand"]),
        (ALWAYS, module, &["convert-parallel-loops-to-gpu", "gpu-launch-inline-calls"]),
        (ALWAYS, functions, &["canonicalize", &format!("convert-scf-to-gpu{{{grid}}}")]),
        (device.max_iterations.is_some(), module, &[&loop_limit]),
        (ALWAYS, module, &[&structured]),
        (ALWAYS, functions, &["canonicalize", "cse", "gpu-launch-sink-constants"]),
        (ALWAYS, module, &["gpu-kernel-outlining"]),
        (ALWAYS, kernels, &["inline", "convert-linalg-to-loops"]),
        (ALWAYS, kernels, &["scf-forall-to-for", "scf-parallel-for-to-nested-fors"]),
        (ALWAYS, kernels, &["fold-memref-alias-ops", "lower-affine", "canonicalize", "gpu-lower-allocations"]),
        (ALWAYS, kernels, &[&format!("gpu-lower-all-reduce{{max-threads={max_workgroup_threads}}}")]),
        (ALWAYS, module, &["gpu-lower-asserts"]),
        (optimize, kernels, &["loop-invariant-code-motion", "canonicalize", "cse"]),
        (optimize, module, &["gpu-merge-kernels"]),
    ];
    wanted_steps(stages)
}

/// Runs the passes that make GPU kernels, for a device with the limits that every Vulkan device meets.
#[derive(Pass, Debug)]
#[pass(name = "gpu-kernel-pipeline", on = "builtin.module")]
#[non_exhaustive]
pub struct KernelPipeline {
    /// Keep the order and the rounding of each reduction of floats.
    pub strict_fp: bool,
    /// The most buffers of a kernel.
    #[pass(default = 4)]
    pub max_buffers: u32,
}

impl Run for KernelPipeline {
    fn run(&self, ir: &mut Ir, module: Op, cx: &mut PassContext) -> Result<()> {
        let options = Options { strict_fp: self.strict_fp, ..Options::default() };
        let steps = kernel_steps(&options, &Device { max_buffers: self.max_buffers, ..Device::default() });
        cx.run_pipeline(ir, module, &pipeline(&steps)?)
    }
}
