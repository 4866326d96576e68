// RUN: terrace run %s -O0 | FileCheck %s

func.func private @printI64(i64)
func.func private @printF64(f64)
func.func private @printNewline()

func.func @show(%x: i64) {
  call @printI64(%x) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @show_float(%x: f32) {
  %wide = arith.extf %x : f32 to f64
  call @printF64(%wide) : (f64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @divide(%a: i64, %b: i64) {
  %up = arith.ceildivsi %a, %b : i64
  %down = arith.floordivsi %a, %b : i64
  call @show(%up) : (i64) -> ()
  call @show(%down) : (i64) -> ()
  return
}

func.func @wide(%a: i64, %b: i64) {
  %low, %signed = arith.mulsi_extended %a, %b : i64
  %same, %unsigned = arith.mului_extended %a, %b : i64
  %sum, %carry = arith.addui_extended %a, %b : i64, i1
  %bit = arith.extui %carry : i1 to i64
  call @show(%signed) : (i64) -> ()
  call @show(%unsigned) : (i64) -> ()
  call @show(%bit) : (i64) -> ()
  return
}

func.func @power(%a: i64, %b: i64) {
  %power = math.ipowi %a, %b : i64
  call @show(%power) : (i64) -> ()
  return
}

func.func @indices(%a: i64, %b: i64) {
  %x = index.casts %a : i64 to index
  %y = index.castu %b : i64 to index
  %up = index.ceildivu %x, %y
  %less = index.cmp slt(%x, %y)
  %chosen = arith.select %less, %x, %up : index
  %result = arith.index_cast %chosen : index to i64
  call @show(%result) : (i64) -> ()
  return
}

func.func @floats(%x: f32, %n: i64) {
  %root = math.cbrt %x : f32
  %power = math.fpowi %x, %n : f32, i64
  %size = math.absf %x : f32
  %inverse = math.rsqrt %size : f32
  %normal = math.isnormal %x : f32
  %bit = arith.extui %normal : i1 to i64
  call @show_float(%root) : (f32) -> ()
  call @show_float(%power) : (f32) -> ()
  call @show_float(%inverse) : (f32) -> ()
  call @show(%bit) : (i64) -> ()
  return
}

func.func @rows(%x: vector<2x2xf32>, %c: i1) -> vector<2x2xf32> {
  %steps = arith.constant dense<[[0.0, 1.0], [2.0, 3.0]]> : vector<2x2xf32>
  %sum = arith.addf %x, %steps : vector<2x2xf32>
  %logs = math.log1p %sum : vector<2x2xf32>
  %chosen = arith.select %c, %logs, %x : vector<2x2xf32>
  return %chosen : vector<2x2xf32>
}

func.func @main() {
  %minus7 = arith.constant -7 : i64
  %minus1 = arith.constant -1 : i64
  %two = arith.constant 2 : i64
  %three = arith.constant 3 : i64
  %seven = arith.constant 7 : i64
  // CHECK: {{^}}-3
  // CHECK-NEXT: {{^}}-4
  // CHECK-NEXT: {{^}}4
  // CHECK-NEXT: {{^}}3
  // CHECK-NEXT: {{^}}7
  // CHECK-NEXT: {{^}}7
  call @divide(%minus7, %two) : (i64, i64) -> ()
  call @divide(%seven, %two) : (i64, i64) -> ()
  call @divide(%minus7, %minus1) : (i64, i64) -> ()
  // CHECK-NEXT: {{^}}-1
  // CHECK-NEXT: {{^}}2
  // CHECK-NEXT: {{^}}1
  call @wide(%minus1, %three) : (i64, i64) -> ()
  // CHECK-NEXT: {{^}}-343
  // CHECK-NEXT: {{^}}-1
  // CHECK-NEXT: {{^}}0
  call @power(%minus7, %three) : (i64, i64) -> ()
  call @power(%minus1, %minus7) : (i64, i64) -> ()
  call @power(%three, %minus1) : (i64, i64) -> ()
  // CHECK-NEXT: {{^}}3
  call @indices(%seven, %three) : (i64, i64) -> ()
  // CHECK-NEXT: {{^}}-4
  // CHECK-NEXT: {{^}}-262144
  // CHECK-NEXT: {{^}}0.125
  // CHECK-NEXT: {{^}}1
  %x = arith.constant -64.0 : f32
  call @floats(%x, %three) : (f32, i64) -> ()
  // CHECK-NEXT: ( ( 0, 0.693147 ), ( 1.09861, 1.38629 ) )
  %zeros = arith.constant dense<0.0> : vector<2x2xf32>
  %true = arith.constant true
  %rows = call @rows(%zeros, %true) : (vector<2x2xf32>, i1) -> vector<2x2xf32>
  vector.print %rows : vector<2x2xf32>
  return
}
