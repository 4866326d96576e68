//! `terrace translate`: between IR and the formats of other tools.

use std::ffi::OsString;

use terrace_ir::{Context, Store};

use super::Tool;
use super::failure::Failure;
use super::files::{self, Input};
use super::flags::{Arguments, Flag, Interface};
use super::session::{self, Session};

const SUMMARY: &str = "Translate IR to another format";

const TRANSLATIONS: &[Flag] = &[
    #[cfg(feature = "llvm-ir")]
    Flag::switch("mlir-to-llvmir", "Write a module of the llvm dialect as LLVM IR text"),
    #[cfg(feature = "spirv")]
    Flag::switch("serialize-spirv", "Write a spirv.module as a SPIR-V binary"),
    #[cfg(feature = "spirv")]
    Flag::switch("deserialize-spirv", "Read a SPIR-V binary, and print it as a spirv.module"),
];

const FLAGS: &[Flag] = &[
    Flag::value("o", "FILE", "Write to FILE, which is left as it was if anything fails"),
    #[cfg(feature = "spirv")]
    Flag::switch("mlir-print-debuginfo", "Print the locations that a binary's OpLine instructions give"),
    #[cfg(feature = "spirv")]
    Flag::switch("spirv-emit-debug-info", "Write locations as OpLine instructions"),
    #[cfg(feature = "spirv")]
    Flag::switch("debug", "Trace how the blocks of a binary become regions"),
];

pub(super) const INTERFACE: Interface = Interface {
    usage: "terrace translate [FILE] --TRANSLATION [-o FILE]",
    summary: SUMMARY,
    sections: &[("Translations", TRANSLATIONS), ("Flags", FLAGS), ("Reading", session::FLAGS)],
};

pub(super) fn main(words: Vec<OsString>, tool: &Tool) -> Result<(), Failure> {
    let Some(arguments) = INTERFACE.parse(words)? else { return files::print(&INTERFACE.help()) };
    let [translation] = TRANSLATIONS.iter().filter(|flag| arguments.is_on(flag.name)).collect::<Vec<_>>()[..] else {
        let names: Vec<String> = TRANSLATIONS.iter().map(|flag| format!("`--{}`", flag.name)).collect();
        return Err(Failure::new(format!("expected one translation: {}", names.join(", "))));
    };
    #[cfg(feature = "spirv")]
    if translation.name.ends_with("spirv") {
        let growth = if translation.name == "deserialize-spirv" { 20 } else { 5 };
        super::heap::expect(std::fs::metadata(&arguments.file).map_or(0, |file| growth * file.len() as usize));
    }
    let (input, store) = (Input::read(&arguments.file)?, Store::new(&tool.dialects));
    let (ctx, session) = (store.context(), Session::new(&input, &arguments));
    match translation.name {
        #[cfg(feature = "llvm-ir")]
        "mlir-to-llvmir" => to_llvm_ir(&ctx, &session, &arguments),
        #[cfg(feature = "spirv")]
        "serialize-spirv" => serialize_spirv(&ctx, &session, &arguments),
        #[cfg(feature = "spirv")]
        "deserialize-spirv" => deserialize_spirv(&ctx, &input, &arguments),
        other => unreachable!("`{other}` is no translation"),
    }
}

#[cfg(feature = "llvm-ir")]
fn to_llvm_ir(ctx: &Context, session: &Session, arguments: &Arguments) -> Result<(), Failure> {
    let ir = session.load(ctx)?;
    let text = session.check(&ir, terrace_llvm_ir::translate(&ir, ir.root()))?;
    files::write(&arguments.output(), text.as_bytes())
}

#[cfg(feature = "spirv")]
fn serialize_spirv(ctx: &Context, session: &Session, arguments: &Arguments) -> Result<(), Failure> {
    let ir = session.load(ctx)?;
    let options = terrace_spirv::WriteOptions::default().with_lines(arguments.is_on("spirv-emit-debug-info"));
    let (mut modules, mut walk) = (Vec::new(), ir.root().walk(&ir));
    while let Some(op) = walk.next() {
        if let Some(module) = op.cast::<terrace_spirv::ModuleOp>(&ir) {
            modules.push(module);
            walk.skip_nested();
        }
    }
    let words = match modules[..] {
        [module] => terrace_spirv::serialize_with(&ir, module, &options),
        [] => Err(ir.root().error(&ir, "holds no 'spirv.module'")),
        [_, second, ..] => Err(second.error(&ir, "is the second in the input, and a binary holds one")),
    };
    let words: Vec<[u8; 4]> = session.check(&ir, words)?.into_iter().map(u32::to_le_bytes).collect();
    files::write(&arguments.output(), words.as_flattened())
}

#[cfg(feature = "spirv")]
fn deserialize_spirv(ctx: &Context, input: &Input, arguments: &Arguments) -> Result<(), Failure> {
    use terrace_ir::print::{PrintOptions, write_op};

    let trace: fn(&str) = |line| super::failure::log(&format!("{line}\n"));
    let options = terrace_spirv::ReadOptions::default().with_trace(arguments.is_on("debug").then_some(trace));
    let read = terrace_spirv::words_of(&input.bytes).and_then(|it| terrace_spirv::deserialize_with(ctx, &it, &options));
    let (ir, _) = read.map_err(|error| Failure::in_file(input.name.as_ref(), &error.message))?;
    // It is never freed, since the process ends with the command.
    let ir = std::mem::ManuallyDrop::new(ir);

    let debug_info = arguments.is_on("mlir-print-debuginfo");
    let printing = PrintOptions::default().with_debug_info(debug_info).with_assume_verified(true);
    let path = arguments.output();
    let mut output = files::Output::new(&path);
    output.write(|out| write_op(&ir, ir.root(), &printing, out))?;
    output.commit()
}
