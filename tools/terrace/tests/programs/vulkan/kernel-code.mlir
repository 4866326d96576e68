// REQUIRES: spirv-val, mlir-opt-22
// RUN: terrace run %s --backend vulkan --validate | FileCheck %s
// RUN: terrace build %s --target spirv -o all.spv && spirv-val --target-env vulkan1.1 all.spv
// RUN: terrace translate all.spv --deserialize-spirv | terrace translate --serialize-spirv -o again.spv
// RUN: spirv-val --target-env vulkan1.1 again.spv
// RUN: terrace opt %s --gpu-flatten-kernel-args --convert-gpu-to-spirv=push-constants --spirv-lower-abi-attrs \
// RUN:   --spirv-update-vce | mlir-opt-22 -o /dev/null

// Kernels that use views, vectors, branches, atomics and subgroups. Each has four threads, and writes to %out.

!out = memref<8xi32>
!shared = memref<4xi32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @m {
    memref.global constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

    // CHECK: ( 1, 5, 9, 4, 7, 4, 1, 0 )
    gpu.func @views(%out: !out) kernel {
      %t = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %first = arith.cmpi eq, %t, %c0 : index
      scf.if %first {
        %table = memref.get_global @table : memref<3x4xi32>
        %turned = memref.transpose %table (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
        %row = memref.subview %turned[1, 0] [1, 3] [1, 1]
            : memref<4x3xi32, strided<[1, 4]>> to memref<3xi32, strided<[4], offset: 1>>
        %head = memref.subview %out[0] [3] [1] : !out to memref<3xi32, strided<[1]>>
        memref.copy %row, %head : memref<3xi32, strided<[4], offset: 1>> to memref<3xi32, strided<[1]>>
        %size = memref.dim %turned, %t : memref<4x3xi32, strided<[1, 4]>>
        %word = arith.index_cast %size : index to i32
        %pairs = memref.expand_shape %out [[0, 1]] output_shape [4, 2] : !out into memref<4x2xi32>
        memref.store %word, %pairs[%c1, %c1] : memref<4x2xi32>
        %flat = memref.collapse_shape %table [[0, 1]] : memref<3x4xi32> into memref<12xi32>
        %back = memref.reinterpret_cast %flat to offset: [7], sizes: [3], strides: [-3]
            : memref<12xi32> to memref<3xi32, strided<[-3], offset: 7>>
        %tail = memref.subview %out[4] [3] [1] : !out to memref<3xi32, strided<[1], offset: 4>>
        memref.copy %back, %tail : memref<3xi32, strided<[-3], offset: 7>> to memref<3xi32, strided<[1], offset: 4>>
      }
      gpu.return
    }

    // Three times, each thread takes its neighbour's number, between two buffers that swap.
    // CHECK-NEXT: ( 3, 0, 1, 2, 0, 0, 0, 0 )
    gpu.func @double_buffers(%out: !out) workgroup(%a: !shared, %b: !shared) kernel {
      %t = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %word = arith.index_cast %t : index to i32
      memref.store %word, %a[%t] : !shared
      %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %a, %to = %b) -> (!shared, !shared) {
        gpu.barrier
        %next = affine.apply affine_map<(t) -> ((t + 1) mod 4)>(%t)
        %x = memref.load %from[%next] : !shared
        memref.store %x, %to[%t] : !shared
        scf.yield %to, %from : !shared, !shared
      }
      %x = memref.load %last#0[%t] : !shared
      memref.store %x, %out[%t] : !out
      gpu.return
    }

    // CHECK-NEXT: ( 258, 259, 260, 261, 2, 3, 4, 5 )
    gpu.func @dynamic_memory(%out: !out) kernel {
      %t = gpu.thread_id x
      %c4 = arith.constant 4 : index
      %base = arith.constant 258 : i32
      %bytes = gpu.dynamic_shared_memory : !bytes
      %words = memref.view %bytes[%c4][] : !bytes to !shared
      %word = arith.index_cast %t : index to i32
      %sum = arith.addi %word, %base : i32
      memref.store %sum, %words[%t] : !shared
      gpu.barrier
      %x = memref.load %words[%t] : !shared
      memref.store %x, %out[%t] : !out
      %at = affine.apply affine_map<(t) -> (t * 4 + 4)>(%t)
      %byte = memref.load %bytes[%at] : !bytes
      %low = arith.extui %byte : i8 to i32
      %later = arith.addi %t, %c4 : index
      memref.store %low, %out[%later] : !out
      gpu.return
    }

    // A row of the table, padded, times the table; a gather; and lanes that are chosen at run time.
    // CHECK-NEXT: ( 8, 0, -8, 11, -1, 7, 7, 9 )
    gpu.func @vectors(%out: !out) kernel {
      %t = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %pad = arith.constant -4 : i32
      %first = arith.cmpi eq, %t, %c0 : index
      scf.if %first {
        %table = memref.get_global @table : memref<3x4xi32>
        %matrix = vector.transfer_read %table[%c0, %c0], %pad : memref<3x4xi32>, vector<3x5xi32>
        %row = vector.transfer_read %table[%t, %c1], %pad : memref<3x4xi32>, vector<5xi32>
        %signs = arith.constant dense<[1, -1, 1, 1, 1]> : vector<5xi32>
        %signed = arith.muli %row, %signs : vector<5xi32>
        %zeros = arith.constant dense<0> : vector<3xi32>
        %product = vector.contract {
          indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
          iterator_types = ["parallel", "reduction"]
        } %matrix, %signed, %zeros : vector<3x5xi32>, vector<5xi32> into vector<3xi32>
        vector.store %product, %out[%c0] : !out, vector<3xi32>
        %places = arith.constant dense<[11, 1000, 7]> : vector<3xi32>
        %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
        %others = arith.constant dense<-1> : vector<3xi32>
        %gathered = vector.gather %table[%c0, %c0] [%places], %mask, %others
            : memref<3x4xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
        vector.store %gathered, %out[%c3] : !out, vector<3xi32>
        %one = arith.addi %t, %c1 : index
        %three = arith.addi %t, %c3 : index
        %picked = vector.extract %matrix[%one, %three] : i32 from vector<3x5xi32>
        %single = vector.broadcast %picked : i32 to vector<i32>
        %c6 = arith.constant 6 : index
        vector.transfer_write %single, %out[%c6] : vector<i32>, !out
        %changed = vector.insert %picked, %row[%three] : i32 into vector<5xi32>
        %sum = vector.reduction <add>, %changed : vector<5xi32> into i32
        %c7 = arith.constant 7 : index
        memref.store %sum, %out[%c7] : !out
      }
      gpu.return
    }

    // The steps that take a number to 1, by halving it or by tripling it and adding 1.
    func.func private @steps(%n: i32) -> i32 {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      cf.br ^head(%n, %c0 : i32, i32)
    ^head(%m: i32, %count: i32):
      %more = arith.addi %count, %c1 : i32
      %odd = arith.trunci %m : i32 to i1
      cf.switch %m : i32, [default: ^step, 1: ^done]
    ^step:
      %half = arith.shrui %m, %c1 : i32
      cf.cond_br %odd, ^triple, ^head(%half, %more : i32, i32)
    ^triple:
      %thrice = arith.muli %m, %c3 : i32
      %next = arith.addi %thrice, %c1 : i32
      cf.br ^head(%next, %more : i32, i32)
    ^done:
      return %count : i32
    }

    // CHECK-NEXT: ( 0, 1, 7, 0, 0, 0, 0, 0 )
    gpu.func @branches(%out: !out) kernel {
      %t = gpu.thread_id x
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %idle = arith.cmpi eq, %t, %c3 : index
      cf.cond_br %idle, ^leave, ^work
    ^leave:
      gpu.return
    ^work:
      %n = arith.addi %t, %c1 : index
      %word = arith.index_cast %n : index to i32
      %steps = func.call @steps(%word) : (i32) -> i32
      memref.store %steps, %out[%t] : !out
      gpu.return
    }

    // CHECK-NEXT: ( 10, 4, 24, 10, 0, 0, 0, 0 )
    gpu.func @atomics(%out: !out) workgroup(%sum: memref<f32, #gpu.address_space<workgroup>>) kernel {
      %t = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %one = arith.constant 1 : i32
      %zero = arith.constant 0.0 : f32
      %n = arith.addi %t, %c1 : index
      %word = arith.index_cast %n : index to i32
      %float = arith.sitofp %word : i32 to f32
      memref.store %zero, %sum[] : memref<f32, #gpu.address_space<workgroup>>
      memref.store %one, %out[%c2] : !out
      gpu.barrier
      %0 = memref.atomic_rmw addi %word, %out[%c0] : (i32, !out) -> i32
      %1 = memref.atomic_rmw maxu %word, %out[%c1] : (i32, !out) -> i32
      %2 = memref.generic_atomic_rmw %out[%c2] : !out {
      ^bb0(%old: i32):
        %new = arith.muli %old, %word : i32
        memref.atomic_yield %new : i32
      }
      %3 = memref.atomic_rmw addf %float, %sum[] : (f32, memref<f32, #gpu.address_space<workgroup>>) -> f32
      gpu.barrier
      %total = memref.load %sum[] : memref<f32, #gpu.address_space<workgroup>>
      %whole = arith.fptosi %total : f32 to i32
      memref.store %whole, %out[%c3] : !out
      gpu.return
    }

    // Each result is a digit. The threads are one subgroup on any device whose subgroups have four or more.
    // CHECK-NEXT: ( 1291, 1301, 5211, 5321, 6, 6, 6, 6 )
    gpu.func @subgroups(%out: !out) kernel {
      %t = gpu.lane_id
      %one = arith.constant 1 : i32
      %four = arith.constant 4 : i32
      %word = arith.index_cast %t : index to i32
      %pair = gpu.subgroup_reduce add %word cluster(size = 2) : (i32) -> i32
      %far = gpu.subgroup_reduce maxsi %word cluster(size = 2, stride = 2) : (i32) -> i32
      %below, %has_below = gpu.shuffle up %word, %one, %four : i32
      %nine = arith.constant 9 : i32
      %lower = arith.select %has_below, %below, %nine : i32
      %turned, %valid = gpu.rotate %word, 1, 4 : i32
      %leader = gpu.subgroup_broadcast %turned, first_active_lane : i32
      %digits = vector.from_elements %pair, %far, %lower, %leader : vector<4xi32>
      %weights = arith.constant dense<[1000, 100, 10, 1]> : vector<4xi32>
      %terms = arith.muli %digits, %weights : vector<4xi32>
      %number = vector.reduction <add>, %terms : vector<4xi32> into i32
      memref.store %number, %out[%t] : !out
      %all = gpu.all_reduce add %turned {} : (i32) -> i32
      %later = affine.apply affine_map<(t) -> (t + 4)>(%t)
      memref.store %all, %out[%later] : !out
      gpu.return
    }

    // CHECK-NEXT: ( -3, 1, 2, -2, 5, 6, 0, 0 )
    gpu.func @narrow_arguments(%out: !out, %byte: i8, %flag: i1, %half: f16, %brain: bf16, %pair: vector<2xi32>) kernel {
      %0 = arith.extsi %byte : i8 to i32
      %1 = arith.extui %flag : i1 to i32
      %2 = arith.fptosi %half : f16 to i32
      %3 = arith.fptosi %brain : bf16 to i32
      %4:2 = vector.to_elements %pair : vector<2xi32>
      %all = vector.from_elements %0, %1, %2, %3, %4#0, %4#1 : vector<6xi32>
      %c0 = arith.constant 0 : index
      vector.store %all, %out[%c0] : !out, vector<6xi32>
      gpu.return
    }
  }

  func.func @show_and_clear(%out: !out) {
    %c0 = arith.constant 0 : index
    %zeros = arith.constant dense<0> : vector<8xi32>
    %all = vector.load %out[%c0] : !out, vector<8xi32>
    vector.print %all : vector<8xi32>
    vector.store %zeros, %out[%c0] : !out, vector<8xi32>
    return
  }

  memref.global @out : !out = dense<0>

  func.func @main() {
    %1 = arith.constant 1 : index
    %4 = arith.constant 4 : index
    %bytes = arith.constant 20 : i32
    %out = memref.get_global @out : !out
    gpu.launch_func @m::@views blocks in (%1, %1, %1) threads in (%4, %1, %1) args(%out : !out)
    call @show_and_clear(%out) : (!out) -> ()
    gpu.launch_func @m::@double_buffers blocks in (%1, %1, %1) threads in (%4, %1, %1) args(%out : !out)
    call @show_and_clear(%out) : (!out) -> ()
    gpu.launch_func @m::@dynamic_memory blocks in (%1, %1, %1) threads in (%4, %1, %1)
        dynamic_shared_memory_size %bytes args(%out : !out)
    call @show_and_clear(%out) : (!out) -> ()
    gpu.launch_func @m::@vectors blocks in (%1, %1, %1) threads in (%4, %1, %1) args(%out : !out)
    call @show_and_clear(%out) : (!out) -> ()
    gpu.launch_func @m::@branches blocks in (%1, %1, %1) threads in (%4, %1, %1) args(%out : !out)
    call @show_and_clear(%out) : (!out) -> ()
    gpu.launch_func @m::@atomics blocks in (%1, %1, %1) threads in (%4, %1, %1) args(%out : !out)
    call @show_and_clear(%out) : (!out) -> ()
    gpu.launch_func @m::@subgroups blocks in (%1, %1, %1) threads in (%4, %1, %1) args(%out : !out)
    call @show_and_clear(%out) : (!out) -> ()
    %byte = arith.constant -3 : i8
    %flag = arith.constant true
    %half = arith.constant 2.5 : f16
    %brain = arith.constant -2.5 : bf16
    %pair = arith.constant dense<[5, 6]> : vector<2xi32>
    gpu.launch_func @m::@narrow_arguments blocks in (%1, %1, %1) threads in (%1, %1, %1)
        args(%out : !out, %byte : i8, %flag : i1, %half : f16, %brain : bf16, %pair : vector<2xi32>)
    call @show_and_clear(%out) : (!out) -> ()
    return
  }
}
