//! Where a program runs: in this process, or as an executable under qemu.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use terrace_ir::Store;
use terrace_native::{Architecture, Linker, Product, System, Triple};

/// A back end and its target.
#[derive(Debug)]
pub(super) enum Machine {
    X86(terrace_x86::Target),
    Cranelift(terrace_cranelift::Target),
}

/// A `@main` that gives `@run` these buffers, and then writes the second to the standard output.
fn driver(buffers: &[&mut [u8]; 2]) -> String {
    let [input, output] =
        buffers.each_ref().map(|bytes| bytes.iter().map(|it| format!("\\{it:02X}")).collect::<String>());
    let size = buffers[1].len();
    format!(
        r#"llvm.mlir.global internal @input("{input}")
llvm.mlir.global internal @output("{output}")
llvm.func @write(i32, !llvm.ptr, i64) -> i64
llvm.func @main() -> i32 {{
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant({size} : i64) : i64
  %in = llvm.mlir.addressof @input : !llvm.ptr
  %out = llvm.mlir.addressof @output : !llvm.ptr
  %slots = llvm.alloca %one x !llvm.array<2 x ptr> : (i32) -> !llvm.ptr
  %second = llvm.getelementptr %slots[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.store %in, %slots : !llvm.ptr, !llvm.ptr
  llvm.store %out, %second : !llvm.ptr, !llvm.ptr
  llvm.call @run(%slots) : (!llvm.ptr) -> ()
  %written = llvm.call @write(%one, %out, %size) : (i32, !llvm.ptr, i64) -> i64
  llvm.return %zero : i32
}}
"#
    )
}

impl Machine {
    pub(super) fn triple(&self) -> Triple {
        match self {
            Machine::X86(_) => Triple::new(Architecture::X86_64, System::Gnu),
            Machine::Cranelift(target) => target.triple(),
        }
    }

    fn emulator(&self) -> String {
        format!("qemu-{}", self.triple().architecture.name())
    }

    pub(super) fn can_run(&self) -> Result<(), String> {
        match self {
            Machine::X86(target) => target.runs_on_host().map_err(|error| error.to_string()),
            Machine::Cranelift(target) if target.triple().is_native() => {
                target.runs_on_host().map_err(|error| error.to_string())
            }
            _ => [self.emulator(), self.triple().c_compiler()].iter().try_for_each(|tool| {
                let is_found = Command::new(tool).arg("--version").output().is_ok();
                assert!(is_found || std::env::var_os("CI").is_none(), "`{tool}` is missing");
                is_found.then_some(()).ok_or(format!("`{tool}` is missing"))
            }),
        }
    }

    /// Compiles the functions of `text`, and if it `runs` calls `@run` with a slot for the input and the output.
    pub(super) fn try_out(&self, text: &str, runs: bool, mut buffers: [&mut [u8]; 2]) -> Result<(), String> {
        let (triple, store) = (self.triple(), Store::new(&[&terrace_llvm::DIALECT, &terrace_llvm::dlti::DIALECT]));
        let order = if triple.architecture.is_big_endian() { "big" } else { "little" };
        let driver = if triple.is_native() { String::new() } else { driver(&buffers) };
        // On one line, so that an error's line is one of `text`.
        let module = format!(
            "module attributes {{dlti.dl_spec = #dlti.dl_spec<\"dlti.endianness\" = \"{order}\">}} {{ {text}{driver}}}"
        );
        let ir = crate::parse(&store, &module).map_err(|error| error.to_string())?;
        let image = match self {
            Machine::X86(target) => terrace_x86::compile(&ir, ir.root(), target).map(|code| code.into_image()),
            Machine::Cranelift(target) => terrace_cranelift::compile(&ir, ir.root(), target),
        };
        let image = image.map_err(|error| error.to_string())?;
        if runs && triple.is_native() {
            crate::call(&image.load().unwrap(), "run", &mut buffers);
        } else if runs {
            let object = image.object_file(&ir, ".").unwrap();
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("program");
            std::fs::write(&path, Linker::new(triple).link(&object, Product::StaticExecutable).unwrap()).unwrap();
            std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).unwrap();
            let outcome = Command::new(self.emulator()).arg(&path).current_dir(&folder).output().unwrap();
            if !outcome.status.success() {
                return Err(outcome.status.to_string());
            }
            buffers[1].copy_from_slice(&outcome.stdout);
        }
        Ok(())
    }
}
