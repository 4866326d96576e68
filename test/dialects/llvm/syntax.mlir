// Each op and attribute reads back, and is written as mlir-opt writes it, which made the expected text.
// RUN: terrace opt %s | diff %S/Inputs/syntax.expected.mlir -
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | diff %S/Inputs/syntax.expected.mlir -

llvm.mlir.global internal constant @text("a\00")
llvm.mlir.global external hidden thread_local local_unnamed_addr constant @number(1 : i32) {alignment = 4 : i64, dso_local, section = "x"} : i32
llvm.mlir.global @imported() : f64
llvm.mlir.global private @table(dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>
llvm.mlir.global unnamed_addr @"a pair"() : !llvm.struct<"pair", packed (ptr, array<2 x i64>)> {
  %0 = llvm.mlir.zero : !llvm.struct<"pair", packed (ptr, array<2 x i64>)>
  %1 = llvm.mlir.addressof @table : !llvm.ptr
  %2 = llvm.getelementptr %1[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<2 x i16>>
  %3 = llvm.ptrtoint %1 : !llvm.ptr to i64
  %4 = llvm.insertvalue %2, %0[0] : !llvm.struct<"pair", packed (ptr, array<2 x i64>)>
  %5 = llvm.insertvalue %3, %4[1, 1] : !llvm.struct<"pair", packed (ptr, array<2 x i64>)>
  llvm.return %5 : !llvm.struct<"pair", packed (ptr, array<2 x i64>)>
}
llvm.func @types(!llvm.ptr<3>, !llvm.struct<()>, !llvm.array<0 x vector<[4]xf32>>, vector<2x!llvm.ptr>, bf16) -> (i8 {llvm.signext})
llvm.func internal win64cc @variadic(%a: i32 {llvm.noundef}, ...) attributes {no_inline, frame_pointer = #llvm.framePointerKind<"non-leaf">, target_features = #llvm.target_features<["+avx2"]>, passthrough = ["nofree", ["key", "value"]], memory_effects = #llvm.memory_effects<other = none, argMem = readwrite, inaccessibleMem = none, errnoMem = read, targetMem0 = none, targetMem1 = none>} {
  %one = llvm.mlir.constant(1 : index) : i64
  %list = llvm.alloca %one x !llvm.array<3 x ptr> : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %next = llvm.va_arg %list : (!llvm.ptr) -> i32
  llvm.intr.vacopy %list to %list : !llvm.ptr, !llvm.ptr
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return
}
llvm.func @arithmetic(%a: i32, %f: f32, %v: vector<4xf32>) {
  %0 = llvm.add %a, %a overflow<nsw, nuw> : i32
  %1 = llvm.sdiv exact %a, %a : i32
  %2 = llvm.or disjoint %a, %a : i32
  %3 = llvm.urem %a, %a : i32
  %4 = llvm.icmp "slt" %a, %a : i32
  %5 = llvm.fcmp "_true" %v, %v {fastmathFlags = #llvm.fastmath<nnan, ninf>} : vector<4xf32>
  %6 = llvm.fmul %f, %f {fastmathFlags = #llvm.fastmath<fast>} : f32
  %7 = llvm.fneg %v : vector<4xf32>
  %8 = llvm.select %5, %v, %7 : vector<4xi1>, vector<4xf32>
  %9 = llvm.trunc %a overflow<nsw> : i32 to i8
  %10 = llvm.zext nneg %a : i32 to i64
  %11 = llvm.fptrunc %f : f32 to bf16
  %12 = llvm.bitcast %v : vector<4xf32> to i128
  %13 = llvm.inttoptr %10 : i64 to !llvm.ptr
  %14 = llvm.freeze %a : i32
  %15 = llvm.add %a, %a {overflowFlags = #llvm.overflow<nsw>} : i32
  llvm.return
}
llvm.func @members(%a: i32, %f: f32, %s: !llvm.struct<(i32, array<2 x f32>)>) {
  %0 = llvm.mlir.constant(dense<[1.0, 2.0, 0x7FC00001, 4.0]> : vector<4xf32>) : vector<4xf32>
  %1 = llvm.mlir.poison : vector<4xf32>
  %2 = llvm.shufflevector %0, %1 [5, -1] : vector<4xf32>
  %3 = llvm.insertelement %f, %0[%a : i32] : vector<4xf32>
  %4 = llvm.extractelement %3[%a : i32] : vector<4xf32>
  %5 = llvm.extractvalue %s[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
  %6 = llvm.insertvalue %a, %s[0] : !llvm.struct<(i32, array<2 x f32>)>
  llvm.return
}
llvm.func @memory(%a: i32, %p: !llvm.ptr) {
  %0 = llvm.getelementptr inbounds|nuw %p[%a, 1, -2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, array<4 x f32>)>
  %1 = llvm.alloca %a x f32 {alignment = 8} : (i32) -> !llvm.ptr
  %2 = llvm.load volatile %p atomic syncscope("singlethread") acquire invariant {alignment = 4} : !llvm.ptr -> i32
  llvm.store %2, %p {nontemporal} : i32, !llvm.ptr
  %3 = llvm.atomicrmw _and %p, %a monotonic : !llvm.ptr, i32
  %4 = llvm.cmpxchg weak %p, %a, %3 acq_rel monotonic : !llvm.ptr, i32
  llvm.fence seq_cst
  llvm.return
}
llvm.func @calls(%a: i32, %p: !llvm.ptr, %f: f32) {
  llvm.call win64cc tail @variadic(%a, %f) vararg(!llvm.func<void (i32, ...)>) : (i32 {llvm.noundef}, f32) -> ()
  %0 = llvm.call %p(%a) ["tag"(%a : i32), "empty"()] {no_unwind} : !llvm.ptr, (i32) -> i32
  %1 = llvm.call_intrinsic "llvm.fabs.f32"(%f) {fastmathFlags = #llvm.fastmath<nsz>} : (f32) -> f32
  %2 = llvm.inline_asm has_side_effects asm_dialect = intel "mov $0, $1", "=r,r" %a : (i32) -> i32
  llvm.return
}
llvm.func @intrinsics(%a: i32, %c: i1, %p: !llvm.ptr, %f: f32, %v: vector<4xf32>, %m: vector<4xi1>, %ps: vector<4x!llvm.ptr>) {
  %0 = llvm.intr.fmuladd(%v, %v, %v) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %1 = llvm.intr.powi(%f, %a) : (f32, i32) -> f32
  %2 = "llvm.intr.ctlz"(%a) <{is_zero_poison = true}> : (i32) -> i32
  %3 = "llvm.intr.umul.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %4 = "llvm.intr.is.fpclass"(%f) <{bit = 3 : i32}> : (f32) -> i1
  %5 = "llvm.intr.vector.reduce.fadd"(%f, %v) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
  %6 = llvm.intr.vector.reduce.fmax(%v) : (vector<4xf32>) -> f32
  %7 = llvm.intr.masked.load %p, %m {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  llvm.intr.masked.store %v, %p, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  %8 = llvm.intr.masked.gather %ps, %m, %v {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  llvm.intr.masked.scatter %v, %ps, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
  %9 = "llvm.intr.masked.expandload"(%p, %m, %v) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.masked.compressstore"(%v, %p, %m) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  "llvm.intr.memcpy"(%p, %p, %a) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.prefetch"(%p) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  %10 = llvm.intr.stacksave : !llvm.ptr
  llvm.intr.stackrestore %10 : !llvm.ptr
  %11 = llvm.intr.stepvector : vector<4xi32>
  %true = llvm.mlir.constant(true) : i1
  llvm.intr.assume %true ["align"(%p, %a : !llvm.ptr, i32)] : i1
  llvm.intr.assume %c : i1
  %12 = llvm.intr.vector.extract %v[2] : vector<2xf32> from vector<4xf32>
  %13 = llvm.intr.vector.insert %12, %v[0] : vector<2xf32> into vector<4xf32>
  %14 = "llvm.intr.is.constant"(%a) : (i32) -> i1
  %15 = llvm.mlir.addressof @number : !llvm.ptr
  %16 = "llvm.intr.threadlocal.address"(%15) : (!llvm.ptr) -> !llvm.ptr
  %17 = llvm.mlir.constant(-16) : i64
  %18 = llvm.intr.ptrmask %p, %17 : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.intr.experimental.noalias.scope.decl <id = "scope", domain = <id = "domain">>
  llvm.intr.ubsantrap <{failureKind = 3 : i8}>
  llvm.intr.trap
  llvm.unreachable
}
llvm.func @branches(%a: i32, %b: i32, %c: i1) -> i32 {
  llvm.switch %a : i32, ^choose [-1: ^end(%a : i32), 2: ^choose, 3: ^end(%b : i32)]
^choose:
  llvm.cond_br %c weights([1, 2]), ^end(%a : i32), ^empty
^empty:
  llvm.switch %a : i32, ^end(%b : i32) []
^end(%r: i32):
  llvm.return %r : i32
}
