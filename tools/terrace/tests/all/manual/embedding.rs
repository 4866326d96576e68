//! The code of `docs/embedding.md`, and what it does.

use terrace::prelude::*;
use terrace::{Store, arith, func, jit, memref, scf};

/// Compiles a function that adds `a * x` to `y`.
fn compile_axpy() -> Result<jit::Function> {
    let store = Store::new(terrace::DIALECTS);
    let (mut ir, module) = Ir::with_module(&store.context(), Loc::UNKNOWN);
    let (input, output) = (Type::tensor(&ir, &[DYNAMIC], Type::F32), Type::memref(&ir, &[DYNAMIC], Type::F32));
    let end = Point::End(module.block(&ir));
    let b = &mut Builder::new(&mut ir, end, Loc::UNKNOWN);
    func::func(b, "axpy", &[Type::F32, input, output], &[], |b, args| {
        let (a, x, y) = (args[0], args[1], args[2]);
        let length = nested!(arith::minui(b, terrace::tensor::dim(b, x, 0), memref::dim(b, y, 0)));
        scf::for_each(b, 0, length, 1, |b, i| {
            let product = nested!(arith::mulf(b, a, terrace::tensor::extract(b, x, &[i])));
            nested!(memref::store(b, arith::addf(b, product, memref::load(b, y, &[i])), y, &[i]));
        });
        []
    });
    ir.run_passes("canonicalize,cse")?;
    jit::compile(&mut ir, "axpy")
}

fn axpy(a: f32, x: &[f32], y: &mut [f32]) -> Result<()> {
    // SAFETY: the loop stays within both slices.
    unsafe { compile_axpy()?.call((a, x, y)) }
}

pub(super) fn test() {
    let mut y = [10.0, 20.0, 30.0];
    axpy(2.0, &[1.0, 2.0], &mut y).unwrap();
    assert_eq!(y, [12.0, 24.0, 30.0]);
}
