//! `terrace build`: compiles a module to an object file, a shared library, an executable or a listing.

use std::ffi::OsString;
use std::path::Path;

use terrace_ir::Store;
use terrace_ir::pass::Pipeline;
use terrace_native::{Linker, Product};
use terrace_pipelines::Options;

use super::Tool;
use super::compile::{self, Stages};
use super::failure::Failure;
use super::files::{self, Input, Output};
use super::flags::{Arguments, Flag, Interface};
use super::observe::{self, Observer};
use super::session::{self, Session};

pub(super) const SUMMARY: &str = "Compile a module to an object file, a shared library or an executable";

const FLAGS: &[Flag] = &[
    Flag::value("o", "FILE", "What to write: NAME.o, NAME.so, NAME.s, or else an executable"),
    Flag::value("emit", "KIND", "obj, shared, exe or asm, whatever the name"),
    Flag::value("target", "TRIPLE", "The machine and the system: x86_64-linux-gnu"),
    Flag::value("threads", "N", "The most threads that the code may use (default: 1)"),
];

const LINKING_FLAGS: &[Flag] = &[
    Flag::value("e", "NAME", "The function that an executable calls (default: main)"),
    Flag::value("l", "NAME", "Link with this library"),
    Flag::value("L", "FOLDER", "Look for libraries in this folder"),
    Flag::value("linker", "PROGRAM", "The C compiler that links (default: cc)"),
];

const INTERFACE: Interface = Interface {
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
    check_target(&arguments)?;
    let (compiler, observer) = (compile::compiler(&arguments, Some(1))?, Observer::new(&arguments)?);
    let (output, kind) = (arguments.output(), kind(&arguments)?);
    let main =
        (kind == Kind::Linked(Product::Executable)).then(|| arguments.text("e").unwrap_or_else(|| "main".into()));
    let options = Options { main, ..compiler.options.clone() };
    let pipeline = Pipeline::parse(&terrace_pipelines::to_llvm(&options)).map_err(Failure::new)?;
    if arguments.is_on("print-pipeline") {
        return files::print(&format!("{}\n", tool.lowering()?.then(pipeline)));
    }

    let input = Input::read(&arguments.file)?;
    let (store, session) = (Store::new(&tool.dialects), Session::new(&input, &arguments));
    let (ctx, stages) = (&store.context(), Stages { arguments: &arguments, session: &session, observer: &observer });
    let mut ir = observer.timed("Parser", || session.load(ctx))?;
    session.check(ctx, stages.run(tool.lowering()?, &mut ir, true))?;
    let code = stages.machine_code(&compiler, pipeline, &mut ir)?;
    let directory = std::env::current_dir().unwrap_or_default();
    let object = || session.check(ctx, code.image().object_file(ctx, &directory.to_string_lossy()));
    match kind {
        Kind::Listing => files::write(&output, code.listing().as_bytes()),
        Kind::Object => files::write(&output, &object()?),
        Kind::Linked(product) => {
            let linked = linker(&arguments).link(&object()?, product).map_err(Failure::new)?;
            let mut file = Output::executable(&output);
            file.write(|out| out.write_all(&linked))?;
            file.commit()
        }
    }
}

fn check_target(arguments: &Arguments) -> Result<(), Failure> {
    let Some(triple) = arguments.text("target") else { return Ok(()) };
    match triple.split('-').collect::<Vec<_>>()[..] {
        ["x86_64"] | ["x86_64", "linux"] | ["x86_64", "linux", "gnu" | "musl"] => Ok(()),
        ["x86_64", _, "linux"] | ["x86_64", _, "linux", "gnu" | "musl"] => Ok(()),
        _ => Err(Failure::new(format!("there is no back end for `{triple}`; the only target is `x86_64-linux-gnu`"))),
    }
}

fn kind(arguments: &Arguments) -> Result<Kind, Failure> {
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
    match emit.as_str() {
        "asm" => Ok(Kind::Listing),
        "obj" => Ok(Kind::Object),
        "shared" => Ok(Kind::Linked(Product::SharedLibrary)),
        "exe" => Ok(Kind::Linked(Product::Executable)),
        other => Err(Failure::new(format!("`--emit` expects obj, shared, exe or asm, found `{other}`"))),
    }
}

fn linker(arguments: &Arguments) -> Linker {
    Linker {
        program: arguments.paths("linker").pop().map_or("cc".into(), Into::into),
        libraries: arguments.paths("l").into_iter().map(Into::into).collect(),
        folders: arguments.paths("L"),
    }
}
