//! Calls from Rust, on a device that is made to have less than it has.

#![allow(unsafe_code, reason = "the programs stay within their arrays, and the limits are only lowered")]

use terrace::backends::vulkan::Limits;
use terrace::jit::{Compiler, Function};
use terrace::{Result, Store};

pub(super) const TESTS: &[crate::Test] = &[
    ("vulkan: writes a caller's memref, and survives an error", survives_an_error),
    ("vulkan: refuses what the device lacks", refuses_what_it_lacks),
];

const SQUARE: &str = "func.func @f(%x: tensor<?xf64>, %y: memref<?xf64>) {
  %m = bufferization.to_buffer %x read_only : tensor<?xf64> to memref<?xf64>
  linalg.mul ins(%m, %m : memref<?xf64>, memref<?xf64>) outs(%y : memref<?xf64>)
  return
}";

const SHARED: &str = "func.func @f(%y: memref<1xi32>, %x: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1) threads(%g, %h, %j) in (%k = %c1, %l = %c1, %m = %c1)
      workgroup(%shared: memref<64xi32, #gpu.address_space<workgroup>>) {
    memref.store %x, %shared[%g] : memref<64xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %z = memref.load %shared[%i] : memref<64xi32, #gpu.address_space<workgroup>>
    memref.store %z, %y[%c0] : memref<1xi32>
    gpu.terminator
  }
  return
}";

fn compile(text: &str, change: impl FnOnce(&mut Limits)) -> Result<Function> {
    let (store, mut device) = (Store::new(terrace::DIALECTS), super::open().unwrap());
    unsafe { device.restrict(change) };
    let compiler = Compiler::for_host()?.with_gpu(device.into());
    compiler.compile(&mut terrace::parse::read(&store.context(), "a.mlir", text)?, "f")
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, part: &str) {
    let message = outcome.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(part), "`{message}` lacks `{part}`");
}

fn survives_an_error() {
    let lower = |limits: &mut Limits| (limits.memory_bytes, limits.workgroups) = (6 << 20, [4, 4, 16]);
    let square = compile(SQUARE, lower).unwrap();
    let call = |count: usize| {
        let mut squares = vec![0.0; count];
        unsafe { square.call::<()>((&vec![3.0; count], &mut squares)) }.map(|()| squares)
    };
    assert_refused(call(500_000), "the device is out of memory for a buffer of 4000000 bytes");
    assert!(call(5001).unwrap() == [9.0; 5001]);
    let (_, counters) = square.activity().unwrap();
    assert_eq!((counters.launches, counters.downloads), (1, 1));
}

fn refuses_what_it_lacks() {
    assert_refused(compile(SQUARE, |limits| limits.features.float64 = false), "shaderFloat64");
    assert_refused(compile(SHARED, |limits| limits.shared_bytes = 128), "workgroup memory is 256, over the device's");
}
