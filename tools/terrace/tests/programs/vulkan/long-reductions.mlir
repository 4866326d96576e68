// lavapipe ends a thread's loops after 65,535 iterations, so each of these is wrong if one thread runs it in one launch.
// RUN: terrace run %s --backend vulkan --validate | FileCheck %s
// RUN: terrace run %s --backend vulkan --strict-fp | FileCheck %s

func.func @sum_and_argmax(%x: tensor<?xf32>) {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %lowest = arith.constant dense<0xFF800000> : tensor<f32>
  %nowhere = arith.constant dense<-1> : tensor<i32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<?xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  %max, %at = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%x : tensor<?xf32>) outs(%lowest, %nowhere : tensor<f32>, tensor<i32>) {
  ^bb0(%element: f32, %best: f32, %earlier: i32):
    %i = linalg.index 0 : index
    %here = arith.index_cast %i : index to i32
    %wins = arith.cmpf oge, %element, %best : f32
    %next = arith.select %wins, %element, %best : f32
    %position = arith.select %wins, %here, %earlier : i32
    linalg.yield %next, %position : f32, i32
  } -> (tensor<f32>, tensor<i32>)
  %s = tensor.extract %sum[] : tensor<f32>
  %p = tensor.extract %at[] : tensor<i32>
  vector.print %s : f32
  vector.print %p : i32
  return
}

func.func @residues(%n: index) -> tensor<?xf32> {
  %c3 = arith.constant 3 : index
  %x = tensor.generate %n {
  ^bb0(%i: index):
    %r = arith.remui %i, %c3 : index
    %int = arith.index_cast %r : index to i32
    %f = arith.sitofp %int : i32 to f32
    tensor.yield %f : f32
  } : tensor<?xf32>
  return %x : tensor<?xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %long = arith.constant 300001 : index
  // CHECK: 300000
  // CHECK-NEXT: 299999
  %many = call @residues(%long) : (index) -> tensor<?xf32>
  call @sum_and_argmax(%many) : (tensor<?xf32>) -> ()
  // CHECK-NEXT: 4
  // CHECK-NEXT: 2
  %few = call @residues(%c5) : (index) -> tensor<?xf32>
  call @sum_and_argmax(%few) : (tensor<?xf32>) -> ()
  // CHECK-NEXT: 0
  // CHECK-NEXT: -1
  %none = call @residues(%c0) : (index) -> tensor<?xf32>
  call @sum_and_argmax(%none) : (tensor<?xf32>) -> ()
  return
}
