//! `terrace build --target spirv`: writes the kernels of a module for a Vulkan host of the user's own.

mod description;

use std::fs;
use std::path::Path;

use terrace_ir::pass::Pipeline;
use terrace_ir::{Diagnostic, Ir, Op, Result, Store};
use terrace_pipelines::{Device, Options, kernel_steps, spirv_steps};
use terrace_to_spirv::{Grouping, Kernel};

use self::description::Description;
use super::Tool;
use super::compile::{self, Stages};
use super::failure::Failure;
use super::files::{self, Input};
use super::flags::Arguments;
use super::observe::Observer;
use super::session::Session;
use crate::{gpu, spirv};

/// The flags of `build` that say nothing about a kernel.
const FOR_THE_CPU: [&str; 10] =
    ["emit", "threads", "e", "l", "L", "linker", "static", "checked", "backend", "target-cpu"];

/// A kernel, and the file that it is in.
struct Written {
    source: gpu::FuncOp,
    kernel: Kernel,
    file: String,
}

pub(super) fn main(arguments: &Arguments, tool: &Tool) -> Result<(), Failure> {
    if let Some((flag, _)) = arguments.in_order().find(|(name, _)| FOR_THE_CPU.contains(name)) {
        return Err(Failure::new(format!(
            "`{}{flag}` does not go with `--target spirv`",
            if flag.len() > 1 { "--" } else { "-" }
        )));
    }
    let (output, observer) = (arguments.output(), Observer::new(arguments)?);
    let is_folder = output.is_dir() || output.as_os_str().as_encoded_bytes().ends_with(b"/");
    let pipeline = pipeline(&compile::with_flags(arguments, Options::default()), is_folder)?;
    if arguments.is_on("print-pipeline") {
        return files::print(&format!("{}\n", tool.lowering()?.then(pipeline)));
    }
    if arguments.paths("o").is_empty() {
        return Err(Failure::new("expected `-o FILE.spv`, `-o FOLDER/`, or `-o -` for the standard output"));
    }

    let input = Input::read(&arguments.file)?;
    let (store, session) = (Store::new(&tool.dialects), Session::new(&input, arguments));
    let (ctx, stages) = (&store.context(), Stages { arguments, session: &session, observer: &observer });
    let mut ir = observer.timed("Parser", || session.load(ctx))?;
    session.check(ctx, stages.run(tool.lowering()?, &mut ir, true))?;
    let name = output.file_name().filter(|_| !is_folder).map(|name| name.to_string_lossy());
    let (binaries, description) = stages.compile(pipeline, &mut ir, |ir| products(ir, name.as_deref()))?;
    let [json, data] = if is_folder {
        fs::create_dir_all(&output).map_err(|error| Failure::io(&output, "create", &error))?;
        binaries.iter().try_for_each(|(name, bytes)| files::write(&output.join(name), bytes))?;
        ["kernels.json", "globals.bin"].map(|name| output.join(name))
    } else {
        files::write(&output, &binaries[0].1)?;
        if output == Path::new("-")
            || output.starts_with("/dev/fd")
            || output == Path::new("/dev/stdout")
            || !output.is_file()
        {
            return Ok(());
        }
        ["json", "bin"].map(|extension| output.with_added_extension(extension))
    };
    files::write(&json, description.json.as_bytes())?;
    if description.data.is_empty() { Ok(()) } else { files::write(&data, &description.data) }
}

/// The passes for a device with the least limits that Vulkan allows, and with each feature that the kernels turn out to need.
fn pipeline(options: &Options, is_one_per_kernel: bool) -> Result<Pipeline, Failure> {
    let mut device = Device::default();
    device.capabilities = vec![
        "Int8",
        "Int16",
        "Int64",
        "Float16",
        "Float64",
        "StorageBuffer8BitAccess",
        "StorageBuffer16BitAccess",
        "Int64Atomics",
        "GroupNonUniformArithmetic",
        "GroupNonUniformClustered",
        "GroupNonUniformShuffle",
        "SignedZeroInfNanPreserve",
        "RoundingModeRTE",
    ];
    let modules = if is_one_per_kernel { Grouping::PerKernel } else { Grouping::One };
    // With a target, every kernel would ask for its float controls.
    let steps = [kernel_steps(options, &device), spirv_steps(options.strict_fp.then_some(&device), modules)].concat();
    terrace_pipelines::pipeline(&steps).map_err(Failure::new)
}

/// The name and the bytes of a file.
type Binary = (String, Vec<u8>);

/// The modules, which are one if there is a `name` for it, and their description.
fn products(ir: &Ir, name: Option<&str>) -> Result<(Vec<Binary>, Description)> {
    let root: Op = ir.root();
    let (mut kernels, mut binaries) = (Vec::new(), Vec::<Binary>::new());
    for source in root.find_all::<gpu::FuncOp>(ir).into_iter().filter(|it| it.is_kernel(ir)) {
        let kernel = Kernel::of(ir, source)?;
        let plain = kernel.entry.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let file = name.map_or_else(|| format!("{}_{plain:.100}.spv", kernels.len()), str::to_owned);
        if name.is_none() || binaries.is_empty() {
            let words = spirv::serialize(ir, kernel.module)?;
            binaries.push((file.clone(), words.iter().flat_map(|word| word.to_le_bytes()).collect()));
        }
        kernels.push(Written { source, kernel, file });
    }
    if kernels.is_empty() {
        return Err(Diagnostic::error(
            root.loc(ir),
            "nothing here becomes a kernel: there is no linalg op, parallel loop or 'gpu.func'",
        ));
    }
    Ok((binaries, description::of(ir, root, &kernels)))
}
