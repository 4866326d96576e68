// RUN: terrace opt %s --split-input-file --verify-diagnostics

llvm.func @f() {
  // expected-error @below {{cannot hold a constant of type `f64` as `i32`}}
  %0 = llvm.mlir.constant(1.0) : i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{cannot hold a string of 2 bytes}}
  %0 = llvm.mlir.constant("ab") : !llvm.array<3 x i8>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{cannot hold a constant of type `vector<2xi32>`}}
  %0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<4xi32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{`@missing` is no `llvm.mlir.global` or `llvm.func`}}
  %0 = llvm.mlir.addressof @missing : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{"less" is no predicate}}
  %0 = llvm.icmp "less" %a, %a : i32
  llvm.return
}

// -----

llvm.func @f(%f: f32, %m: vector<4xi1>) {
  // expected-error @below {{cannot choose the lanes of `f32`}}
  %0 = llvm.select %m, %f, %f : vector<4xi1>, f32
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{`i16` is not wider than `i32`}}
  %0 = llvm.sext %a : i32 to i16
  llvm.return
}

// -----

llvm.func @f(%f: f32) {
  // expected-error @below {{`f64` is not narrower than `f32`}}
  %0 = llvm.fptrunc %f : f32 to f64
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xf32>) {
  // expected-error @below {{differ in their lanes}}
  %0 = llvm.fptosi %v : vector<4xf32> to i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{can only cast a pointer to a pointer}}
  %0 = llvm.bitcast %p : !llvm.ptr to i64
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{differ in size}}
  %0 = llvm.bitcast %a : i32 to f64
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.struct<(i32, f32)>) {
  // expected-error @below {{has no member at [2]}}
  %0 = llvm.extractvalue %s[2] : !llvm.struct<(i32, f32)>
  llvm.return
}

// -----

llvm.func @f(%a: i32, %s: !llvm.struct<(i32, f32)>) {
  // expected-error @below {{has no member at [0, 0]}}
  %0 = llvm.insertvalue %a, %s[0, 0] : !llvm.struct<(i32, f32)>
  llvm.return
}

// -----

llvm.func @f(%a: i32, %s: !llvm.struct<(i32, f32)>) {
  // expected-error @below {{inserts `i32` in place of `f32`}}
  %0 = "llvm.insertvalue"(%s, %a) <{position = array<i64: 1>}> : (!llvm.struct<(i32, f32)>, i32) -> !llvm.struct<(i32, f32)>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xf32>) {
  // expected-error @below {{picks lane 8 of two vectors of 4}}
  %0 = llvm.shufflevector %v, %v [8] : vector<4xf32>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xf32>) {
  // expected-error @below {{needs a mask that is not empty}}
  %0 = llvm.shufflevector %v, %v [] : vector<4xf32>
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @below {{index 1 selects no member}}
  %0 = llvm.getelementptr %p[0, %a] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f32)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{more than 29 bits}}
  %0 = llvm.getelementptr %p[268435456] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @below {{expects 0 dynamic indices, found 1}}
  %0 = "llvm.getelementptr"(%p, %a) <{elem_type = i8, rawConstantIndices = array<i32: 0>}> : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{`inbounds_flag` without `nusw`}}
  %0 = llvm.getelementptr inbounds_flag %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{has a `syncscope` but is not atomic}}
  %0 = llvm.load %p {syncscope = "agent"} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{cannot access `i1` atomically}}
  %0 = llvm.load %p atomic monotonic {alignment = 1} : !llvm.ptr -> i1
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @below {{cannot be `acquire`}}
  llvm.store %a, %p atomic acquire {alignment = 4} : i32, !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{needs an `alignment` to be atomic}}
  %0 = llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @below {{cannot apply `fadd` to `i32`}}
  %0 = llvm.atomicrmw fadd %p, %a monotonic : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @below {{must be at least `monotonic`}}
  %0 = llvm.atomicrmw add %p, %a unordered : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @below {{must be at least `monotonic`}}
  %0 = llvm.cmpxchg %p, %a, %a unordered monotonic : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @below {{cannot be `release` when it fails}}
  %0 = llvm.cmpxchg %p, %a, %a seq_cst release : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{cannot be `monotonic`}}
  llvm.fence monotonic
  llvm.return
}

// -----

llvm.func @f(%f: f32, %p: !llvm.ptr) {
  // expected-error @below {{is no call of a variadic}}
  llvm.call %p(%f) vararg(!llvm.func<void (i32, ...)>) : !llvm.ptr, (f32) -> ()
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{needs a callee}}
  llvm.call %a() : i32, () -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected one result that is not void}}
  %0 = llvm.call %p() : !llvm.ptr, () -> !llvm.void
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{needs a name that starts with `llvm.`}}
  llvm.call_intrinsic "trap"() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{has 0 tags for 1 operand bundles}}
  "llvm.call_intrinsic"(%a) <{intrin = "llvm.trap", op_bundle_sizes = array<i32: 1>, operandSegmentSizes = array<i32: 0, 1>}> : (i32) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %v: vector<4xf32>, %m: vector<4xi1>) {
  // expected-error @below {{needs a pass-through of type}}
  %0 = llvm.intr.masked.load %p, %m, %v {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xi32>
  llvm.return
}

// -----

// expected-error @below {{an array cannot hold `!llvm.void`}}
llvm.func @f(!llvm.array<2 x void>)

// -----

// expected-error @below {{expected one size}}
llvm.func @f(!llvm.array<2 x 2 x i8>)

// -----

// expected-error @below {{a struct cannot hold `!llvm.label`}}
llvm.func @f(!llvm.struct<(label)>)

// -----

// expected-error @below {{a function cannot take `!llvm.void`}}
llvm.func @f(!llvm.void)

// -----

// expected-error @below {{a function cannot return `!llvm.label`}}
llvm.func @f() -> !llvm.label

// -----

// expected-error @below {{`index` is no LLVM type}}
llvm.func @f(index)

// -----

// expected-error @below {{expected at most one result}}
llvm.func @f() -> (i32, i32)

// -----

// expected-error @below {{cannot have `common` linkage}}
llvm.func common @f()

// -----

// expected-error @below {{needs a body to have `internal` linkage}}
llvm.func internal @f()

// -----

// expected-error @below {{is both `no_inline` and `always_inline`}}
llvm.func @f() attributes {no_inline, always_inline}

// -----

// expected-error @below {{needs `no_inline` to be `optimize_none`}}
llvm.func @f() attributes {optimize_none}

// -----

// expected-error @below {{must start with `+` or `-`}}
llvm.func @f() attributes {target_features = #llvm.target_features<["avx"]>}

// -----

// expected-error @below {{has a comdat that is no `llvm.comdat_selector`}}
llvm.func @f() comdat(@f)

// -----

// expected-error @below {{cannot hold `index`}}
llvm.mlir.global @g() : index

// -----

// expected-error @below {{needs an i8 array as long as its string}}
llvm.mlir.global @g("ab") : !llvm.array<3 x i8>

// -----

// expected-error @below {{must be zero to have `common` linkage}}
llvm.mlir.global common @g(1) : i64

// -----

// expected-error @below {{must be an array to have `appending` linkage}}
llvm.mlir.global appending @g(1) : i64

// -----

// expected-error @below {{a power of two}}
llvm.mlir.global @g(1) {alignment = 3} : i64

// -----

// expected-error @below {{has both a value and an initializer}}
llvm.mlir.global @g(1) : i64 {
  %0 = llvm.mlir.zero : i64
  llvm.return %0 : i64
}

// -----

// expected-error @below {{needs an initializer that returns `i32`}}
llvm.mlir.global @g() : i32 {
  %0 = llvm.mlir.zero : i64
  llvm.return %0 : i64
}

// -----

// expected-error @below {{needs a priority and an item of data}}
llvm.mlir.global_ctors ctors = [@f], priorities = [], data = []

// -----

// expected-error @below {{`@f` is no `llvm.func`}}
llvm.mlir.global_dtors dtors = [@f], priorities = [1 : i32], data = [#llvm.zero]

// -----

// expected-error @below {{the key "a" is repeated}}
module attributes {dlti.map = #dlti.map<"a" = 1, "a" = 2>} {}

// -----

// expected-error @below {{a key must be a type, or a string}}
module attributes {dlti.map = #dlti.map<1 = 1>} {}

// -----

// expected-error @below {{a device has only strings as keys}}
module attributes {test.device = #dlti.target_device_spec<i32 = 1>} {}

// -----

// expected-error @below {{a system maps strings to}}
module attributes {test.system = #dlti.target_system_spec<"CPU" = 1>} {}

// -----

// expected-error @below {{needs a `#dlti.dl_spec`}}
module attributes {dlti.dl_spec = 1} {}

// -----

// expected-error @below {{cannot have `dlti.other`}}
module attributes {dlti.other = 1} {}

// -----

llvm.mlir.global @g() : i64 {
  %0 = llvm.mlir.zero : !llvm.ptr
  // expected-error @below {{has effects}}
  %1 = llvm.load %0 : !llvm.ptr -> i64
  llvm.return %1 : i64
}

// -----

llvm.func @f() {
  // expected-error @below {{must be directly in a module}}
  llvm.linker_options ["-lm"]
  llvm.return
}

// -----

llvm.comdat @comdats {
  // expected-error @below {{holds only selectors}}
  llvm.func @f()
}

// -----

llvm.mlir.global @g(1) {addr_space = 3 : i32} : i64
llvm.func @f() {
  // expected-error @below {{address space of `@g`}}
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return
}

// -----

// expected-note @below {{declared here}}
llvm.func @f() -> i32 {
  // expected-error @below {{returns nothing, expected `i32`}}
  llvm.return
}

// -----

llvm.func @g(...)
llvm.func @f() {
  // expected-error @below {{needs `vararg(...)`}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

func.func private @g()
llvm.func @f() {
  // expected-error @below {{`@g` is no `llvm.func`}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%v: vector<[4]xf32>) {
  // expected-error @below {{can only splat a scalable vector}}
  %0 = llvm.shufflevector %v, %v [0, 1] : vector<[4]xf32>
  llvm.return
}

// -----

llvm.func @f(%c: i1) {
  // expected-error @below {{has 1 weights for 2 successors}}
  llvm.cond_br %c weights([1]), ^end, ^end
^end:
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{has 2 case values for 1 case blocks}}
  "llvm.switch"(%a)[^end, ^end] <{case_values = dense<[1, 2]> : vector<2xi32>, case_operand_segments = array<i32: 0>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{has 2 argument lists for 1 case blocks}}
  "llvm.switch"(%a)[^end, ^end] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: 0, 0>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{needs cases of type `i32`}}
  "llvm.switch"(%a)[^end, ^end] <{case_values = dense<1> : vector<1xi8>, case_operand_segments = array<i32: 0>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  llvm.return
}

// -----

// expected-error @below {{which is no LLVM type}}
"llvm.func"() <{function_type = !llvm.func<void (tensor<f32>)>, sym_name = "f"}> ({
^entry(%x: tensor<f32>):
  llvm.return
}) : () -> ()

// -----

func.func @f(%p: !llvm.ptr, %x: i1) {
  // expected-error @below {{cannot access `i1` atomically}}
  %0 = llvm.cmpxchg %p, %x, %x monotonic monotonic : !llvm.ptr, i1
  return
}

// -----

llvm.func @f()
llvm.func @unwinds_to_a_plain_block() attributes {personality = @f} {
  // expected-error @+1 {{must unwind to a block that starts with a `llvm.landingpad`}}
  llvm.invoke @f() to ^next unwind ^next : () -> ()
^next:
  llvm.return
}

// -----

llvm.func @no_personality() {
  // expected-error @+1 {{needs a function with a `personality`}}
  %0 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.return
}

// -----

// expected-error @+1 {{needs an initializer that returns a pointer}}
llvm.mlir.alias external @number : i32 {
  %0 = llvm.mlir.constant(1 : i32) : i32
  llvm.return %0 : i32
}
