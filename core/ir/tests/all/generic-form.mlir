// Every rule of the reference grammar, in parts small enough to be read again after each damage.
// -----
%a:2, %b = "t.source"() <{p = 1}> : () -> (i1, f32, index)
"t.sink"(%a#1, %b) {flag, "two words" = unit} : (f32, index) -> ()
// -----
"t.body"() ({
  "t.br"()[^one, ^2] : () -> ()
^one(%x: i8 loc("x"), %y: ui4):
  "t.use"(%x) : (i8) -> ()
^2:
}, {}) : () -> ()
// -----
!pair = tuple<si8, complex<bf16>>
!call = () -> (!pair, () -> none)
"t.types"() : !call
// -----
!a = vector<2x[4]xf8E4M3FN>
!b = tensor<?x0x!t.e<"x>", (a) -> [b]>, "code">
!c = memref<4x?xi32, strided<[?, -1], offset: 3>, 1>
!d = memref<*xf16, #t<space 1>>
// -----
#a = [1, -2 : i8, 0x7C00 : f16, 1.5e-3, "text\n" : i32, true, @a::@"b c", {k = f32}]
#b = [#a, #t.a<1> : i8, distinct[0]<1>, distinct[1]<>]
// -----
#a = dense<[[1, -2], [3, 4]]> : tensor<2x2xi8>
#b = dense<(1.0, 2.)> : tensor<2xcomplex<f32>>
#c = dense<"0x0102"> : vector<2xi8>
// -----
#a = sparse<[[0, 1]], [2.5]> : tensor<2x2xf32>
#b = [array<i1: true, false>, array<i64>, dense<> : tensor<0xi1>]
// -----
#a = affine_map<(i, j)[n] -> (-i + j * 2, (i - n) floordiv 4 mod 3, j ceildiv n)>
#b = affine_set<(i)[n] : (i >= 0, i <= n, i mod 2 == 0)>
// -----
"t.a"() : () -> () loc(callsite("f"("a.py":1:2) at fused<"why">["b.py":3, unknown]))
"t.b"() : () -> () loc(#later)
#later = loc("c.py":1:2 to 3:4)
// -----
"t.a"() {w = dense_resource<blob> : tensor<1xi8>} : () -> ()
{-# dialect_resources: {builtin: {blob: "0x0100000007"}}, external_resources: {tool: {on: true, "a b": "c"}} #-}
