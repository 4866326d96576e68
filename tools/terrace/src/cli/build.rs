//! `terrace build`: compiles a module to an object file, a shared library, an executable or a listing.

use std::ffi::OsString;
use std::path::Path;

use terrace_native::{Linker, Product, System, Triple};

use super::Tool;
use super::compile::{self, Stages};
use super::failure::Failure;
use super::files::{self, Input, Output};
use super::flags::{Arguments, Flag, Interface};
use super::observe::{self, Observer};
use super::session::{self, Session};

const SUMMARY: &str = "Compile a module to an object file, a shared library or an executable";

const FLAGS: &[Flag] = &[
    Flag::value("o", "FILE", "What to write: NAME.o, NAME.so, NAME.s, or else an executable"),
    Flag::value("emit", "obj|shared|exe|asm", "What to write, whatever the name"),
    Flag::value(
        "target",
        "TRIPLE",
        "The machine and the system, such as aarch64-linux-gnu (default: this one), or spirv",
    ),
    Flag::value("threads", "N", "The most threads that the code may use (default: 1)"),
];

const LINKING_FLAGS: &[Flag] = &[
    Flag::value("e", "NAME", "The function that the program starts with (default: main)"),
    Flag::value("l", "NAME", "Link with this library"),
    Flag::value("L", "FOLDER", "Look for libraries in this folder"),
    Flag::value("linker", "PROGRAM", "The C compiler that links (default: cc, or TRIPLE-gcc)"),
    Flag::switch("static", "Link an executable statically (default: for another machine, unless -l is given)"),
];

pub(super) const INTERFACE: Interface = Interface {
    usage: "terrace build [FILE] -o OUT.o|OUT.so|OUT [FLAGS]",
    summary: SUMMARY,
    sections: &[
        ("Flags", FLAGS),
        ("Compiling", compile::FLAGS),
        ("Linking", LINKING_FLAGS),
        ("Reading", session::FLAGS),
        ("Watching passes", observe::PASS_FLAGS),
        ("Printing IR", observe::PRINTING_FLAGS),
    ],
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Listing,
    Object,
    Linked(Product),
}

pub(super) fn main(words: Vec<OsString>, tool: &Tool) -> Result<(), Failure> {
    let Some(arguments) = INTERFACE.parse(words)? else { return files::print(&INTERFACE.help()) };
    if files::is_same_file(&arguments.file, &arguments.output()) {
        return Err(Failure::in_file(&arguments.file, "the output would replace the input"));
    }
    if arguments.text("target").as_deref() == Some("spirv") {
        return super::build_spirv::main(&arguments, tool);
    }
    let triple = arguments.text("target").map(|name| name.parse()).transpose().map_err(Failure::new)?;
    if arguments.text("backend").as_deref() == Some("vulkan") {
        return Err(Failure::new("`--backend vulkan` is for `terrace run`; `--target spirv` writes the kernels"));
    }
    let (compiler, observer) = (compile::compiler(&arguments, triple, Some(1))?, Observer::new(&arguments)?);
    let triple = compiler.target.triple();
    let (output, kind) = (arguments.output(), kind(&arguments, triple)?);
    if triple.system == System::Bare && (compiler.options.threads > 1 || kind == Kind::Linked(Product::SharedLibrary)) {
        return Err(Failure::new(format!("`{triple}` has no threads and no shared libraries")));
    }
    let ctx = &compile::context(&arguments, tool, &compiler);
    let is_program = matches!(kind, Kind::Linked(product) if product != Product::SharedLibrary);
    let mut options = compiler.options.clone();
    options.main = arguments.text("e").or(is_program.then(|| "main".into()));
    options.may_be_program = kind != Kind::Linked(Product::SharedLibrary);
    let pipeline = terrace_pipelines::pipeline(&terrace_pipelines::steps(&options)).map_err(Failure::new)?;
    if arguments.is_on("print-pipeline") {
        return files::print(&format!("{}\n", tool.lowering()?.then(pipeline)));
    }

    let input = Input::read(&arguments.file)?;
    let session = Session::new(&input, &arguments);
    let stages = Stages { arguments: &arguments, session: &session, observer: &observer };
    let mut ir = observer.timed("Parser", || session.load(ctx))?;
    session.check(ctx, stages.run(tool.lowering()?, &mut ir, true))?;
    if kind == Kind::Listing {
        return files::write(&output, stages.compile(pipeline, &mut ir, |ir| compiler.listing(ir))?.as_bytes());
    }
    let image = stages.compile(pipeline, &mut ir, |ir| compiler.machine_code(ir))?;
    let directory = std::env::current_dir().unwrap_or_default();
    let object = session.check(ctx, image.object_file(ctx, &directory.to_string_lossy()))?;
    let bytes = match kind {
        Kind::Linked(product) => linker(&arguments, triple).link(&object, product).map_err(Failure::new)?,
        _ => object,
    };
    let mut file = Output::product(&output, kind != Kind::Object);
    file.write(|out| out.write_all(&bytes))?;
    file.commit()
}

fn kind(arguments: &Arguments, triple: Triple) -> Result<Kind, Failure> {
    let output = arguments.output();
    let emit = match arguments.text("emit") {
        Some(emit) => emit,
        None if arguments.is_on("print-pipeline") && output == Path::new("-") => "obj".into(),
        None if output == Path::new("-") => {
            return Err(Failure::new("expected `-o FILE`, or `--emit` to use the standard output"));
        }
        None => {
            // A shared library may have a version after its extension.
            let name = output.file_name().unwrap_or_default().to_string_lossy();
            let is_version = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
            let extensions: Vec<&str> = name.split('.').skip(1).collect();
            let by_name = match (extensions.last(), extensions.iter().rfind(|part| !is_version(part))) {
                (Some(&"o"), _) => "obj",
                (Some(&"s"), _) => "asm",
                (_, Some(&"so")) => "shared",
                _ => "exe",
            };
            by_name.into()
        }
    };
    // A static executable runs on any distribution, and under `qemu-user`, as it is.
    let suits_static = triple.system == System::Bare || !triple.is_native() && arguments.paths("l").is_empty();
    match emit.as_str() {
        "asm" => Ok(Kind::Listing),
        "obj" => Ok(Kind::Object),
        "shared" => Ok(Kind::Linked(Product::SharedLibrary)),
        "exe" if arguments.switch("static").unwrap_or(suits_static) => Ok(Kind::Linked(Product::StaticExecutable)),
        "exe" => Ok(Kind::Linked(Product::Executable)),
        other => Err(Failure::new(format!("`--emit` expects obj, shared, exe or asm, found `{other}`"))),
    }
}

fn linker(arguments: &Arguments, triple: Triple) -> Linker {
    let mut linker = Linker::new(triple);
    linker.program = arguments.paths("linker").pop().map_or(linker.program, Into::into);
    linker.libraries = arguments.paths("l").into_iter().map(Into::into).collect();
    linker.folders = arguments.paths("L");
    linker
}
