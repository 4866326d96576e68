//! Runs a program on its inputs, through the command.

use std::process::Output;

use super::Program;
use crate::sandbox::Sandbox;

impl Program {
    /// A folder with the inputs, and with `source` as `program.mlir`.
    pub(crate) fn sandbox(&self, source: &str) -> Sandbox {
        let sandbox = Sandbox::with(&[("program.mlir", source.as_bytes())]);
        for (number, input) in self.inputs.iter().enumerate() {
            std::fs::write(sandbox.path(&format!("in{number:02}.npy")), input).unwrap();
        }
        sandbox
    }

    /// Runs what is in `sandbox`, and gives the results as `.npy` files, and what was printed.
    pub(crate) fn run(&self, sandbox: &Sandbox, flags: &str) -> Result<(Vec<Vec<u8>>, Output), String> {
        let inputs: String = (0..self.inputs.len()).map(|it| format!(" --input in{it:02}.npy")).collect();
        let outputs: String = (0..self.results.len()).map(|it| format!(" --output out{it}.npy")).collect();
        let output = sandbox.command(&format!("run program.mlir{inputs}{outputs} {flags}")).output().unwrap();
        if !output.status.success() {
            return Err(format!("{flags}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
        }
        Ok(((0..self.results.len()).map(|it| sandbox.read(&format!("out{it}.npy"))).collect(), output))
    }
}
