//! Small shaders with known results, and each refusal.

#![allow(unsafe_code, reason = "the tests only lower the device's limits")]

use std::env;
use std::process::Command;

use terrace_filetest::{Failed, Trial};
use terrace_vulkan::{Device, Error, Options};

use crate::Lavapipe;
use crate::tools::{Dispatch, GLSLANG, bytes, compile, run};

const SCALE: &str = "#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
layout(push_constant) uniform P { uint factor; uint offset; };
void main() { uint i = gl_GlobalInvocationID.x; b[i] += a[i] * factor + offset; }";

pub(crate) fn trials(lavapipe: &Lavapipe) -> Vec<Trial> {
    vec![
        lavapipe.trial("dispatch::buffers_and_push_constants", &[GLSLANG], buffers_and_push_constants),
        lavapipe.trial("dispatch::three_axes_and_wide_integers", &[GLSLANG], three_axes_and_wide_integers),
        lavapipe.trial("dispatch::specializes_the_workgroup_size", &[GLSLANG], specializes_the_workgroup_size),
        lavapipe.trial("dispatch::reuses_and_frees_memory", &[], reuses_and_frees_memory),
        lavapipe.trial("dispatch::stages_large_transfers", &[], stages_large_transfers),
        lavapipe.trial("dispatch::the_validation_layer_listens", &[GLSLANG], the_validation_layer_listens),
        lavapipe.trial("dispatch::nothing_to_do", &[GLSLANG], nothing_to_do),
        lavapipe.trial("dispatch::refuses_bad_arguments", &[GLSLANG], refuses_bad_arguments),
        lavapipe.trial("dispatch::refuses_what_is_over_a_limit", &[GLSLANG], refuses_what_is_over_a_limit),
        lavapipe.trial("dispatch::refuses_other_resources", &[GLSLANG], refuses_other_resources),
        lavapipe.trial("dispatch::reports_a_missing_device", &[], reports_a_missing_device),
        lavapipe.trial("dispatch::reports_a_missing_driver", &[], reports_a_missing_driver),
    ]
}

#[track_caller]
fn assert_refused(device: &mut Device, dispatch: Dispatch, buffers: &[&[u32]], expected: &str) {
    let message = run(device, &dispatch, buffers).expect_err(expected).to_string();
    assert!(message.contains(expected), "expected `{expected}` in `{message}`");
}

fn buffers_and_push_constants(device: &mut Device) -> Result<(), Failed> {
    // These differ in how they declare storage buffers and the workgroup size.
    for target in ["vulkan1.0", "vulkan1.2", "vulkan1.3"] {
        let shader = compile(SCALE, target)?;
        for (constants, expected) in [(&[10, 5][..], [16, 26, 36, 46, 1]), (&[10], [11, 21, 31, 41, 1])] {
            let dispatch = Dispatch { push_constants: &bytes(constants), ..Dispatch::new(&shader, [2, 1, 1]) };
            assert_eq!(run(device, &dispatch, &[&[1, 2, 3, 4, 5], &[1; 5]])?, [[1, 2, 3, 4, 5], expected]);
        }
    }
    Ok(())
}

fn three_axes_and_wide_integers(device: &mut Device) -> Result<(), Failed> {
    let source = "#version 450
        #extension GL_ARB_gpu_shader_int64 : require
        layout(binding = 0) buffer A { uint64_t a[]; };
        void main() { uvec3 id = gl_WorkGroupID; a[id.x + 2 * id.y + 6 * id.z] += 1; }";
    let shader = compile(source, "vulkan1.1")?;
    assert_eq!(run(device, &Dispatch::new(&shader, [2, 3, 4]), &[&[u32::MAX; 48]])?, [[0; 48]]);
    unsafe { device.restrict(|limits| limits.features.int64 = false) };
    assert_refused(device, Dispatch::new(&shader, [1; 3]), &[], "the device lacks 64-bit integers (shaderInt64)");
    Ok(())
}

fn specializes_the_workgroup_size(device: &mut Device) -> Result<(), Failed> {
    let source = "#version 450
        layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
        layout(binding = 0) buffer A { uint a[]; };
        void main() { atomicAdd(a[0], 1); }";
    let shader = compile(source, "vulkan1.1")?;
    let dispatch = Dispatch { workgroup_size: Some([2, 3, 5]), ..Dispatch::new(&shader, [7, 1, 1]) };
    assert_eq!(run(device, &dispatch, &[&[0]])?, [[210]]);
    Ok(())
}

fn reuses_and_frees_memory(device: &mut Device) -> Result<(), Failed> {
    const MIB: u64 = 1 << 20;
    unsafe { device.restrict(|limits| limits.memory_bytes = 10 * MIB) };
    for bytes in [6 * MIB, 6 * MIB - 100, 8 * MIB] {
        let buffer = device.allocate(bytes)?;
        device.release(buffer);
    }
    assert_eq!(device.take_counters().allocations, 2);
    let _kept = device.allocate(8 * MIB)?;
    assert_eq!(device.allocate(3 * MIB), Err(Error::OutOfMemory(3 * MIB)));
    assert!(matches!(device.allocate(u64::MAX), Err(Error::OverLimit { .. })));
    Ok(())
}

fn stages_large_transfers(_: &mut Device) -> Result<(), Failed> {
    let device = &mut crate::open(true)?;
    let data = (0..=250).collect::<Vec<u8>>().repeat(80_000);
    let (buffer, mut found) = (device.allocate(data.len() as u64 + 3)?, vec![0; data.len()]);
    device.upload(&buffer, 3, &data)?;
    device.download(&buffer, 3, &mut found)?;
    assert!(found == data && device.take_counters().batches > 4);
    Ok(())
}

/// The other tests' silence means something only if a fault is heard.
fn the_validation_layer_listens(device: &mut Device) -> Result<(), Failed> {
    let mut shader = compile("#version 450\nvoid main() {}", "vulkan1.1")?;
    // The first instruction declares the capability Shader. Kernel, which is OpenCL's, goes beside it.
    shader.splice(5..5, [shader[5], 6]);
    assert_refused(device, Dispatch::new(&shader, [1; 3]), &[], "the validation layer reports: ");
    Ok(())
}

fn nothing_to_do(device: &mut Device) -> Result<(), Failed> {
    let empty = compile("#version 450\nvoid main() {}", "vulkan1.1")?;
    run(device, &Dispatch::new(&empty, [1; 3]), &[])?;
    let shader = compile(SCALE, "vulkan1.1")?;
    let no_workgroups = Dispatch { push_constants: &[1], ..Dispatch::new(&shader, [0, 1, 1]) };
    assert_eq!(run(device, &no_workgroups, &[&[1], &[2]])?, [[1], [2]]);
    Ok(())
}

fn refuses_bad_arguments(device: &mut Device) -> Result<(), Failed> {
    let shader = compile(SCALE, "vulkan1.2")?;
    let good = Dispatch { push_constants: &[1], ..Dispatch::new(&shader, [1; 3]) };
    let two: &[&[u32]] = &[&[0; 2], &[0; 2]];
    assert_refused(device, Dispatch { entry: "scale", ..good }, two, "no compute entry point `scale`; it has `main`");
    assert_refused(device, Dispatch { workgroup_size: Some([3, 1, 1]), ..good }, two, "it is made for [2, 1, 1]");
    assert_refused(device, good, &two[..1], "binding 1 has no buffer");
    assert_refused(device, Dispatch { shader: &shader[1..], ..good }, two, "does not start with a SPIR-V header");
    assert_refused(device, Dispatch { shader: &shader[..6], ..good }, two, "instruction at word 5 is cut short");
    let future = [&[shader[0], 0x0002_0000], &shader[2..]].concat();
    assert_refused(device, Dispatch { shader: &future, ..good }, two, "the shader is SPIR-V 2.0");
    run(device, &good, two)?;
    Ok(())
}

fn refuses_what_is_over_a_limit(device: &mut Device) -> Result<(), Failed> {
    let limits = *device.limits();
    let empty = compile("#version 450\nvoid main() {}", "vulkan1.1")?;
    let good = Dispatch::new(&empty, [1; 3]);
    let workgroups = [1, u64::from(limits.workgroups[1]) + 1, 1];
    assert_refused(device, Dispatch { workgroups, ..good }, &[], "the number of workgroups along y is");
    let push_constants = &vec![0; limits.push_constant_bytes as usize + 1];
    assert_refused(device, Dispatch { push_constants, ..good }, &[], "the size of the push constants is");
    let source = "#version 450\nshared uvec2 a[3][100000]; void main() { a[1][2].x = 1; }";
    let shared = compile(source, "vulkan1.1")?;
    assert_refused(device, Dispatch::new(&shared, [1; 3]), &[], "the size of the workgroup memory is 2400000");

    let scale = compile(SCALE, "vulkan1.1")?;
    unsafe { device.restrict(|limits| limits.buffer_bytes = 8) };
    let expected = "the size of buffer 1 is 12, over the device's limit of 8";
    assert_refused(device, Dispatch::new(&scale, [1; 3]), &[&[0; 2], &[0; 3]], expected);
    unsafe { device.restrict(|limits| limits.buffers = 1) };
    assert_refused(device, Dispatch::new(&scale, [1; 3]), &[], "the number of buffers is 2");

    for target in ["vulkan1.0", "vulkan1.3"] {
        let wide = compile("#version 450\nlayout(local_size_x = 1024, local_size_y = 64) in; void main() {}", target)?;
        assert_refused(device, Dispatch::new(&wide, [1; 3]), &[], "invocations in a workgroup is 65536");
    }
    Ok(())
}

fn refuses_other_resources(device: &mut Device) -> Result<(), Failed> {
    for (declaration, expected) in [
        ("layout(binding = 0) uniform U { uint u; };", "is not a single storage buffer"),
        ("layout(binding = 0) uniform sampler2D image;", "is not a single storage buffer"),
        ("layout(binding = 0) buffer B { uint b; } several[2];", "is not a single storage buffer"),
        ("layout(set = 1, binding = 0) buffer B { uint b; };", "in set 1 cannot be bound"),
    ] {
        let shader = compile(&format!("#version 450\n{declaration} void main() {{}}"), "vulkan1.0")?;
        assert_refused(device, Dispatch::new(&shader, [1; 3]), &[&[0]], expected);
    }
    Ok(())
}

fn reports_a_missing_device(device: &mut Device) -> Result<(), Failed> {
    let message = Device::open(&Options::named("abacus")).err().ok_or("an abacus was opened")?.to_string();
    assert!(message.contains("no device goes by `abacus`") && message.contains(device.name()), "{message}");
    Ok(())
}

/// Runs the tests again in a process whose loader finds no driver. They must skip and say why, or fail under `CI`.
fn reports_a_missing_driver(_: &mut Device) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let absent = folder.path().join("absent.json");
    for (ci, passes) in [("", true), ("true", false)] {
        let mut command = Command::new(env::current_exe()?);
        command.env("VK_DRIVER_FILES", &absent).env("VK_ICD_FILENAMES", &absent).env("CI", ci);
        let output = command.arg("no Vulkan device is available").output()?;
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("no driver is installed") && output.status.success() == passes, "{report}");
    }
    Ok(())
}
