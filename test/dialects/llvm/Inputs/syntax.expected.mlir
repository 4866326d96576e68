#alias_scope_domain = #llvm.alias_scope_domain<id = "domain">
#alias_scope = #llvm.alias_scope<id = "scope", domain = #alias_scope_domain>
module {
  llvm.mlir.global internal constant @text("a\00") {addr_space = 0 : i32}
  llvm.mlir.global external hidden thread_local local_unnamed_addr constant @number(1 : i32) {addr_space = 0 : i32, alignment = 4 : i64, dso_local, section = "x"} : i32
  llvm.mlir.global external @imported() {addr_space = 0 : i32} : f64
  llvm.mlir.global private @table(dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>) {addr_space = 0 : i32} : !llvm.array<2 x array<2 x i16>>
  llvm.mlir.global external unnamed_addr @"a pair"() {addr_space = 0 : i32} : !llvm.struct<"pair", packed (ptr, array<2 x i64>)> {
    %0 = llvm.mlir.zero : !llvm.struct<"pair", packed (ptr, array<2 x i64>)>
    %1 = llvm.mlir.addressof @table : !llvm.ptr
    %2 = llvm.getelementptr %1[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<2 x i16>>
    %3 = llvm.ptrtoint %1 : !llvm.ptr to i64
    %4 = llvm.insertvalue %2, %0[0] : !llvm.struct<"pair", packed (ptr, array<2 x i64>)> 
    %5 = llvm.insertvalue %3, %4[1, 1] : !llvm.struct<"pair", packed (ptr, array<2 x i64>)> 
    llvm.return %5 : !llvm.struct<"pair", packed (ptr, array<2 x i64>)>
  }
  llvm.func @types(!llvm.ptr<3>, !llvm.struct<()>, !llvm.array<0 x vector<[4]xf32>>, vector<2x!llvm.ptr>, bf16) -> (i8 {llvm.signext})
  llvm.func internal win64cc @variadic(%arg0: i32 {llvm.noundef}, ...) attributes {frame_pointer = #llvm.framePointerKind<"non-leaf">, memory_effects = #llvm.memory_effects<other = none, argMem = readwrite, inaccessibleMem = none, errnoMem = read, targetMem0 = none, targetMem1 = none>, no_inline, passthrough = ["nofree", ["key", "value"]], target_features = #llvm.target_features<["+avx2"]>} {
    %0 = llvm.mlir.constant(1 : index) : i64
    %1 = llvm.alloca %0 x !llvm.array<3 x ptr> : (i64) -> !llvm.ptr
    llvm.intr.vastart %1 : !llvm.ptr
    %2 = llvm.va_arg %1 : (!llvm.ptr) -> i32
    llvm.intr.vacopy %1 to %1 : !llvm.ptr, !llvm.ptr
    llvm.intr.vaend %1 : !llvm.ptr
    llvm.return
  }
  llvm.func @arithmetic(%arg0: i32, %arg1: f32, %arg2: vector<4xf32>) {
    %0 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
    %1 = llvm.sdiv exact %arg0, %arg0 : i32
    %2 = llvm.or disjoint %arg0, %arg0 : i32
    %3 = llvm.urem %arg0, %arg0 : i32
    %4 = llvm.icmp "slt" %arg0, %arg0 : i32
    %5 = llvm.fcmp "_true" %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nnan, ninf>} : vector<4xf32>
    %6 = llvm.fmul %arg1, %arg1 {fastmathFlags = #llvm.fastmath<fast>} : f32
    %7 = llvm.fneg %arg2 : vector<4xf32>
    %8 = llvm.select %5, %arg2, %7 : vector<4xi1>, vector<4xf32>
    %9 = llvm.trunc %arg0 overflow<nsw> : i32 to i8
    %10 = llvm.zext nneg %arg0 : i32 to i64
    %11 = llvm.fptrunc %arg1 : f32 to bf16
    %12 = llvm.bitcast %arg2 : vector<4xf32> to i128
    %13 = llvm.inttoptr %10 : i64 to !llvm.ptr
    %14 = llvm.freeze %arg0 : i32
    %15 = llvm.add %arg0, %arg0 {overflowFlags = #llvm.overflow<nsw>} : i32
    llvm.return
  }
  llvm.func @members(%arg0: i32, %arg1: f32, %arg2: !llvm.struct<(i32, array<2 x f32>)>) {
    %0 = llvm.mlir.constant(dense<[1.000000e+00, 2.000000e+00, 0x7FC00001, 4.000000e+00]> : vector<4xf32>) : vector<4xf32>
    %1 = llvm.mlir.poison : vector<4xf32>
    %2 = llvm.shufflevector %0, %1 [5, -1] : vector<4xf32> 
    %3 = llvm.insertelement %arg1, %0[%arg0 : i32] : vector<4xf32>
    %4 = llvm.extractelement %3[%arg0 : i32] : vector<4xf32>
    %5 = llvm.extractvalue %arg2[1, 0] : !llvm.struct<(i32, array<2 x f32>)> 
    %6 = llvm.insertvalue %arg0, %arg2[0] : !llvm.struct<(i32, array<2 x f32>)> 
    llvm.return
  }
  llvm.func @memory(%arg0: i32, %arg1: !llvm.ptr) {
    %0 = llvm.getelementptr inbounds|nuw %arg1[%arg0, 1, -2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, array<4 x f32>)>
    %1 = llvm.alloca %arg0 x f32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %2 = llvm.load volatile %arg1 atomic syncscope("singlethread") acquire invariant {alignment = 4 : i64} : !llvm.ptr -> i32
    llvm.store %2, %arg1 {nontemporal} : i32, !llvm.ptr
    %3 = llvm.atomicrmw _and %arg1, %arg0 monotonic : !llvm.ptr, i32
    %4 = llvm.cmpxchg weak %arg1, %arg0, %3 acq_rel monotonic : !llvm.ptr, i32
    llvm.fence seq_cst
    llvm.return
  }
  llvm.func @calls(%arg0: i32, %arg1: !llvm.ptr, %arg2: f32) {
    llvm.call win64cc tail @variadic(%arg0, %arg2) vararg(!llvm.func<void (i32, ...)>) : (i32 {llvm.noundef}, f32) -> ()
    %0 = llvm.call %arg1(%arg0) ["tag"(%arg0 : i32), "empty"()] {no_unwind} : !llvm.ptr, (i32) -> i32
    %1 = llvm.call_intrinsic "llvm.fabs.f32"(%arg2) {fastmathFlags = #llvm.fastmath<nsz>} : (f32) -> f32
    %2 = llvm.inline_asm has_side_effects asm_dialect = intel "mov $0, $1", "=r,r" %arg0 : (i32) -> i32
    llvm.return
  }
  llvm.func @intrinsics(%arg0: i32, %arg1: i1, %arg2: !llvm.ptr, %arg3: f32, %arg4: vector<4xf32>, %arg5: vector<4xi1>, %arg6: vector<4x!llvm.ptr>) {
    %0 = llvm.intr.fmuladd(%arg4, %arg4, %arg4) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %1 = llvm.intr.powi(%arg3, %arg0) : (f32, i32) -> f32
    %2 = "llvm.intr.ctlz"(%arg0) <{is_zero_poison = true}> : (i32) -> i32
    %3 = "llvm.intr.umul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %4 = "llvm.intr.is.fpclass"(%arg3) <{bit = 3 : i32}> : (f32) -> i1
    %5 = "llvm.intr.vector.reduce.fadd"(%arg3, %arg4) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
    %6 = llvm.intr.vector.reduce.fmax(%arg4) : (vector<4xf32>) -> f32
    %7 = llvm.intr.masked.load %arg2, %arg5 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
    llvm.intr.masked.store %arg4, %arg2, %arg5 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
    %8 = llvm.intr.masked.gather %arg6, %arg5, %arg4 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    llvm.intr.masked.scatter %arg4, %arg6, %arg5 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
    %9 = "llvm.intr.masked.expandload"(%arg2, %arg5, %arg4) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "llvm.intr.masked.compressstore"(%arg4, %arg2, %arg5) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
    "llvm.intr.memcpy"(%arg2, %arg2, %arg0) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
    "llvm.intr.prefetch"(%arg2) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
    %10 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %10 : !llvm.ptr
    %11 = llvm.intr.stepvector : vector<4xi32>
    %12 = llvm.mlir.constant(true) : i1
    llvm.intr.assume %12 ["align"(%arg2, %arg0 : !llvm.ptr, i32)] : i1
    llvm.intr.assume %arg1 : i1
    %13 = llvm.intr.vector.extract %arg4[2] : vector<2xf32> from vector<4xf32>
    %14 = llvm.intr.vector.insert %13, %arg4[0] : vector<2xf32> into vector<4xf32>
    %15 = "llvm.intr.is.constant"(%arg0) : (i32) -> i1
    %16 = llvm.mlir.addressof @number : !llvm.ptr
    %17 = "llvm.intr.threadlocal.address"(%16) : (!llvm.ptr) -> !llvm.ptr
    %18 = llvm.mlir.constant(-16 : i64) : i64
    %19 = llvm.intr.ptrmask %arg2, %18 : (!llvm.ptr, i64) -> !llvm.ptr
    llvm.intr.experimental.noalias.scope.decl #alias_scope
    llvm.intr.ubsantrap <{failureKind = 3 : i8}>
    llvm.intr.trap
    llvm.unreachable
  }
  llvm.func @branches(%arg0: i32, %arg1: i32, %arg2: i1) -> i32 {
    llvm.switch %arg0 : i32, ^bb1 [
      -1: ^bb3(%arg0 : i32),
      2: ^bb1,
      3: ^bb3(%arg1 : i32)
    ]
  ^bb1:  // 2 preds: ^bb0, ^bb0
    llvm.cond_br %arg2 weights([1, 2]), ^bb3(%arg0 : i32), ^bb2
  ^bb2:  // pred: ^bb1
    llvm.switch %arg0 : i32, ^bb3(%arg1 : i32) [
    ]
  ^bb3(%0: i32):  // 4 preds: ^bb0, ^bb0, ^bb1, ^bb2
    llvm.return %0 : i32
  }
}

