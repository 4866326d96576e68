//! The outside programs that make and check shaders, and a way to run a shader on words.

use std::process::Command;
use std::{env, fs};

use terrace_filetest::Failed;
use terrace_vulkan::{Device, Error, Kernel};

pub(crate) const GLSLANG: &str = "glslangValidator";
pub(crate) const SPIRV_OPT: &str = "spirv-opt";
pub(crate) const SPIRV_VAL: &str = "spirv-val";

/// Compiles a GLSL compute shader for a version of Vulkan, such as `vulkan1.1`.
pub(crate) fn compile(source: &str, target: &str) -> Result<Vec<u32>, Failed> {
    filter(GLSLANG, &["-S", "comp", "--target-env", target, "-o", "output"], source.as_bytes())
}

pub(crate) fn optimize(shader: &[u32], flags: &[&str]) -> Result<Vec<u32>, Failed> {
    filter(&newest(SPIRV_OPT), &[flags, &["--target-env=vulkan1.1", "-o", "output"]].concat(), &bytes(shader))
}

pub(crate) fn validate(shader: &[u32]) -> Result<(), Failed> {
    filter(&newest(SPIRV_VAL), &["--target-env", "vulkan1.1"], &bytes(shader)).map(drop)
}

/// Distributions ship an old SPIRV-Tools, so a copy in `~/.cache/terrace-tools/bin` comes before the one in `PATH`.
fn newest(program: &str) -> String {
    let cached = env::home_dir().map(|home| home.join(".cache/terrace-tools/bin").join(program));
    cached.filter(|path| path.is_file()).map_or(program.into(), |path| path.display().to_string())
}

/// Runs `program` on a file that holds `input`, and returns the words of the file `output`, if it writes one.
fn filter(program: &str, flags: &[&str], input: &[u8]) -> Result<Vec<u32>, Failed> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("input"), input)?;
    let run = Command::new(program).args(flags).arg("input").current_dir(&folder).output()?;
    if !run.status.success() {
        return Err(format!("{program} failed: {}", String::from_utf8_lossy(&[run.stdout, run.stderr].concat())).into());
    }
    Ok(words(&fs::read(folder.path().join("output")).unwrap_or_default()))
}

pub(crate) fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
}

/// One run of a shader.
#[derive(Clone, Copy)]
pub(crate) struct Dispatch<'a> {
    pub(crate) shader: &'a [u32],
    pub(crate) entry: &'a str,
    pub(crate) workgroups: [u64; 3],
    pub(crate) workgroup_size: Option<[u64; 3]>,
    pub(crate) push_constants: &'a [u8],
}

impl<'a> Dispatch<'a> {
    pub(crate) fn new(shader: &'a [u32], workgroups: [u64; 3]) -> Self {
        Dispatch { shader, entry: "main", workgroups, workgroup_size: None, push_constants: &[] }
    }

    #[allow(unsafe_code, reason = "the tests run shaders")]
    pub(crate) fn kernel(&self, device: &mut Device) -> Result<Kernel, Error> {
        // SAFETY: each shader comes from glslang, has passed spirv-val, or is refused before the driver sees it. None
        // touches memory other than its buffers and its own variables.
        unsafe { device.compile(self.shader, self.entry, self.workgroup_size) }
    }
}

/// Runs `dispatch` on copies of `contents`, and returns them.
pub(crate) fn run(device: &mut Device, dispatch: &Dispatch, contents: &[&[u32]]) -> Result<Vec<Vec<u32>>, Error> {
    let (kernel, mut buffers) = (dispatch.kernel(device)?, Vec::new());
    for words in contents {
        let buffer = buffers.push_mut(device.allocate(4 * words.len() as u64)?);
        device.upload(buffer, 0, &bytes(words))?;
    }
    let bindings: Vec<_> = buffers.iter().map(|buffer| Some(buffer.into())).collect();
    device.launch(kernel, dispatch.workgroups, &bindings, dispatch.push_constants)?;
    let mut results = Vec::new();
    for buffer in buffers {
        let mut data = vec![0; buffer.size() as usize];
        device.download(&buffer, 0, &mut data)?;
        device.release(buffer);
        results.push(words(&data));
    }
    device.wait().map(|()| results)
}
