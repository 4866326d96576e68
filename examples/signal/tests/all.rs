//! The file tests, and the compiler as a library.

use signal::{RampAttr, WaveType};
use terrace::prelude::*;
use terrace::{Store, func, jit};

#[test]
fn files() {
    terrace::filetest::Suite::new("test").with_program("signal", env!("CARGO_BIN_EXE_signal")).assert_passes();
}

#[test]
fn a_function_built_in_rust_runs_natively() -> Result<()> {
    let store = Store::new(&[terrace::DIALECTS, &[&signal::DIALECT]].concat());
    let (mut ir, module) = Ir::with_module(&store.context(), Loc::UNKNOWN);
    let (wave, ramp) = (*WaveType::new(&ir, 4), RampAttr::new(&ir, 100, 100));
    let end = Point::End(module.block(&ir));
    func::func(&mut Builder::new(&mut ir, end, Loc::UNKNOWN), "lift", &[wave], &[wave], |b, args| {
        [nested!(signal::mix(b, signal::damp(b, args[0], 1), signal::constant(b, ramp, wave)))]
    });
    ir.run_passes("lower-sig")?;
    let lift = jit::compile(&mut ir, "lift")?;

    // SAFETY: the program stays within its waves.
    let lifted: Vec<i32> = unsafe { lift.call(&[2, 4, 6, -7]) }?;
    assert_eq!(lifted, [101, 202, 303, 396]);
    // SAFETY: as above.
    assert!(unsafe { lift.call::<Vec<i32>>(&[1, 2, 3]) }.is_err());
    Ok(())
}
