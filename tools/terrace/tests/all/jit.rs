//! Calling compiled functions from Rust.

#![allow(unsafe_code, reason = "the programs here stay within their arrays")]

use terrace::jit::{self, Array, Function, Input};
use terrace::{Result, Store};

use crate::Test;

pub(crate) const TESTS: &[Test] = &[
    ("jit: passes slices, and outlives its store", passes_slices),
    ("jit: writes memrefs in place", writes_memrefs),
    ("jit: refuses calls that do not fit", refuses_unfit_calls),
];

const PRODUCT: &str = "func.func @f(%a: tensor<?x?xf32>, %v: tensor<?xf32>) -> (tensor<2xf32>, i32) {
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %product = linalg.matvec ins(%a, %v : tensor<?x?xf32>, tensor<?xf32>) outs(%zeros : tensor<2xf32>) -> tensor<2xf32>
  %status = arith.constant -7 : i32
  return %product, %status : tensor<2xf32>, i32
}";

const SET: &str = "func.func @f(%m: memref<?x2xi1>, %row: index, %bit: i1) {
  %c1 = arith.constant 1 : index
  memref.store %bit, %m[%row, %c1] : memref<?x2xi1>
  return
}";

const A: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

fn compile(text: &str) -> Function {
    let store = Store::new(terrace::DIALECTS);
    jit::compile(&mut terrace::parse::read(&store.context(), "a.mlir", text).unwrap(), "f").unwrap()
}

fn passes_slices() {
    let (f, v) = (compile(PRODUCT), vec![1.0_f32, 10.0, 100.0]);
    let call = || unsafe { f.call::<(Vec<f32>, i32)>((Input::shaped(&A, &[2, 3]), &v)) };
    assert_eq!(std::thread::scope(|scope| scope.spawn(call).join().unwrap()), Ok((vec![321.0, 654.0], -7)));
    let all: Vec<Array> = unsafe { f.call(vec![Input::shaped(&A, &[2, 3]), v[..].into()]) }.unwrap();
    assert_eq!(all.iter().map(Array::to_string).collect::<Vec<_>>(), ["[321.0, 654.0]", "-7"]);
}

fn writes_memrefs() {
    let mut bits = [false; 6];
    unsafe { compile(SET).call::<()>((&mut bits, 1_usize, true)) }.unwrap();
    assert_eq!(bits, [false, false, false, true, false, false]);
}

fn refuses_unfit_calls() {
    fn refused<T>(outcome: Result<T>, part: &str) {
        let message = outcome.err().map(|error| error.to_string()).unwrap_or_default();
        assert!(message.contains(part), "`{message}` lacks `{part}`");
    }
    let (product, set, a) = (compile(PRODUCT), compile(SET), || Input::shaped(&A, &[2, 3]));
    unsafe {
        refused(product.call::<Vec<Array>>(a()), "takes 2 arguments, but is given 1");
        refused(product.call::<Vec<Array>>((&A, &A[..3])), "input #0 needs a shape");
        refused(product.call::<Vec<Array>>((a(), &[1.0_f64; 3])), "another element type: float64 of shape (3,)");
        refused(product.call::<Vec<Array>>((a(), &A[..4])), "which has size 3, and over dimension 0 of operand #1");
        refused(product.call::<Vec<Array>>((Input::shaped(&A, &[2, 4]), &A[..4])), "another number of elements");
        refused(product.call::<Vec<Array>>((Input::shaped(&A, &[usize::MAX, 2]), &A)), "is too large");
        refused(product.call::<Vec<f32>>((a(), &A[..3])), "gives 2 results, but the caller expects 1");
        refused(product.call::<(f32, i32)>((a(), &A[..3])), "is `tensor<2xf32>`, but the caller expects one float32");
        refused(set.call::<()>((&[false; 2], 0_usize, true)), "is not borrowed mutably");
        refused(set.call::<()>((&mut [false; 3], 0_usize, true)), "another number of elements");
        refused(set.call::<()>((&mut [false; 2], 0_i32, true)), "argument #1 is `index`");
    }
}
