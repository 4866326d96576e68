//! Small shaders with known results, and each refusal.

use std::env;
use std::process::Command;

use terrace_filetest::{Failed, Trial};
use terrace_vulkan::{Device, Dispatch};

use crate::Lavapipe;
use crate::tools::{GLSLANG, bytes, compile, run, run_in_place};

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
    assert_refused(device, Dispatch { push_constants: &[], ..good }, two, "has push constants, and none were given");
    assert_refused(device, good, &two[..1], "binding 1 in set 0 has no buffer: 1 given");
    assert_refused(device, good, &[&[0], &[]], "buffer 1 is empty");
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
    let workgroups = [1, limits.workgroups[1] + 1, 1];
    assert_refused(device, Dispatch { workgroups, ..good }, &[], "the number of workgroups along y is");
    let push_constants = &vec![0; limits.push_constant_bytes as usize + 1];
    assert_refused(device, Dispatch { push_constants, ..good }, &[], "the size of the push constants is");
    assert_refused(device, good, &vec![&[0][..]; limits.buffers as usize + 1], "the number of buffers is");

    // The pages of this buffer are never touched, so it costs no memory.
    let (limit, size) = (limits.buffer_bytes, limits.buffer_bytes as usize + 1);
    let error = run_in_place(device, &good, &mut [&mut vec![0; size]]).unwrap_err();
    assert_eq!(error.to_string(), format!("the size of buffer 0 is {size}, over the device's limit of {limit}"));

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
    let message = Device::open_named("abacus").err().ok_or("an abacus was opened")?.to_string();
    assert!(message.contains("no device has `abacus` in its name") && message.contains(device.name()), "{message}");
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
