// RUN: terrace opt %s --split-input-file --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @constant_condition(%arg0: i32) -> i32 {
// CHECK-NEXT:   %0 = "toy.make"() : () -> i32
// CHECK-NEXT:   return %0 : i32
// CHECK-NEXT: }
func.func @constant_condition(%x: i32) -> i32 {
  %false = arith.constant false
  scf.if %false {
    "toy.never"() : () -> ()
  }
  %0 = scf.if %false -> i32 {
    scf.yield %x : i32
  } else {
    %1 = "toy.make"() : () -> i32
    scf.yield %1 : i32
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @negated_condition(%arg0: i1) {
// CHECK-NEXT:   %true = arith.constant true
// CHECK-NEXT:   %false = arith.constant false
// CHECK-NEXT:   scf.if %arg0 {
// CHECK-NEXT:     "toy.b"(%true) : (i1) -> ()
// CHECK-NEXT:   } else {
// CHECK-NEXT:     "toy.a"(%false) : (i1) -> ()
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @negated_condition(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
    "toy.a"(%c) : (i1) -> ()
  } else {
    "toy.b"(%c) : (i1) -> ()
  }
  return
}

// -----

// CHECK-LABEL: func.func @outside_values_and_unused_results(%arg0: i1, %arg1: i32, %arg2: i32) -> (i32, i32) {
// CHECK-NEXT:   %0 = arith.select %arg0, %arg1, %arg2 : i32
// CHECK-NEXT:   scf.if %arg0 {
// CHECK-NEXT:     %1 = "toy.make"() : () -> i32
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0, %arg1 : i32, i32
// CHECK-NEXT: }
func.func @outside_values_and_unused_results(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %0:3 = scf.if %c -> (i32, i32, i32) {
    %1 = "toy.make"() : () -> i32
    scf.yield %x, %x, %1 : i32, i32, i32
  } else {
    scf.yield %y, %x, %y : i32, i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// -----

// CHECK-LABEL: func.func @neighbours_merge(%arg0: i1, %arg1: i32) -> i32 {
// CHECK-NEXT:   %0 = scf.if %arg0 -> (i32) {
// CHECK-NEXT:     %1 = "toy.make"() : () -> i32
// CHECK-NEXT:     scf.yield %1 : i32
// CHECK-NEXT:   } else {
// CHECK-NEXT:     "toy.use"(%arg1) : (i32) -> ()
// CHECK-NEXT:     scf.yield %arg1 : i32
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0 : i32
// CHECK-NEXT: }
func.func @neighbours_merge(%c: i1, %x: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %0 = scf.if %c -> i32 {
    %1 = "toy.make"() : () -> i32
    scf.yield %1 : i32
  } else {
    scf.yield %x : i32
  }
  scf.if %not {
    "toy.use"(%0) : (i32) -> ()
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @nested_merge(%arg0: i1, %arg1: i1, %arg2: i32, %arg3: i32) -> (i32, i32) {
// CHECK-NEXT:   %0 = arith.andi %arg0, %arg1 : i1
// CHECK-NEXT:   %1 = arith.select %arg0, %arg3, %arg2 : i32
// CHECK-NEXT:   %2 = scf.if %0 -> (i32) {
// CHECK-NEXT:     %3 = "toy.make"() : () -> i32
// CHECK-NEXT:     scf.yield %3 : i32
// CHECK-NEXT:   } else {
// CHECK-NEXT:     scf.yield %arg2 : i32
// CHECK-NEXT:   }
// CHECK-NEXT:   return %2, %1 : i32, i32
// CHECK-NEXT: }
func.func @nested_merge(%a: i1, %b: i1, %x: i32, %y: i32) -> (i32, i32) {
  %0:2 = scf.if %a -> (i32, i32) {
    %1 = scf.if %b -> i32 {
      %2 = "toy.make"() : () -> i32
      scf.yield %2 : i32
    } else {
      scf.yield %x : i32
    }
    scf.yield %1, %y : i32, i32
  } else {
    scf.yield %x, %x : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// -----

// CHECK-LABEL: func.func @nested_with_different_defaults_stay(%arg0: i1, %arg1: i1, %arg2: i32, %arg3: i32) -> i32 {
// CHECK-NEXT:   %0 = scf.if %arg0 -> (i32) {
// CHECK-NEXT:     %1 = scf.if %arg1 -> (i32) {
// CHECK-NEXT:       %2 = "toy.make"() : () -> i32
// CHECK-NEXT:       scf.yield %2 : i32
// CHECK-NEXT:     } else {
// CHECK-NEXT:       scf.yield %arg3 : i32
// CHECK-NEXT:     }
// CHECK-NEXT:     scf.yield %1 : i32
// CHECK-NEXT:   } else {
// CHECK-NEXT:     scf.yield %arg2 : i32
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0 : i32
// CHECK-NEXT: }
func.func @nested_with_different_defaults_stay(%a: i1, %b: i1, %x: i32, %y: i32) -> i32 {
  %0 = scf.if %a -> i32 {
    %1 = scf.if %b -> i32 {
      %2 = "toy.make"() : () -> i32
      scf.yield %2 : i32
    } else {
      scf.yield %y : i32
    }
    scf.yield %1 : i32
  } else {
    scf.yield %x : i32
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @constant_case() {
// CHECK-NEXT:   "toy.two"() : () -> ()
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @constant_case() {
  %two = arith.constant 2 : index
  scf.index_switch %two
  case 2 {
    "toy.two"() : () -> ()
    scf.yield
  }
  default {
    "toy.never"() : () -> ()
  }
  return
}

// -----

// CHECK-LABEL: func.func @execute_region(%arg0: i1, %arg1: i32) -> i32 {
// CHECK-NEXT:   scf.if %arg0 {
// CHECK-NEXT:     "toy.inlined"() : () -> ()
// CHECK-NEXT:     scf.execute_region no_inline {
// CHECK-NEXT:       "toy.kept"() : () -> ()
// CHECK-NEXT:       scf.yield
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   cf.cond_br %arg0, ^bb1, ^bb2(%arg1 : i32)
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT:   %0 = "toy.make"() : () -> i32
// CHECK-NEXT:   cf.br ^bb2(%0 : i32)
// CHECK-NEXT: ^bb2(%1: i32):  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:   return %1 : i32
// CHECK-NEXT: }
func.func @execute_region(%c: i1, %x: i32) -> i32 {
  scf.if %c {
    scf.execute_region {
      "toy.inlined"() : () -> ()
      scf.yield
    }
    scf.execute_region no_inline {
      "toy.kept"() : () -> ()
      scf.yield
    }
  }
  %0 = scf.execute_region -> i32 {
    cf.cond_br %c, ^make, ^keep
  ^make:
    %1 = "toy.make"() : () -> i32
    scf.yield %1 : i32
  ^keep:
    scf.yield %x : i32
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @three_merge_at_once(
// CHECK: %[[R:.*]] = scf.if %arg0 -> (i32) {
// CHECK-NEXT: %[[A:.*]] = "demo.a"()
// CHECK-NEXT: "demo.d"(%[[A]])
// CHECK-NEXT: %[[E:.*]] = "demo.e"(%[[A]])
// CHECK-NEXT: scf.yield %[[E]]
// CHECK-NEXT: } else {
// CHECK-NEXT: %[[B:.*]] = "demo.b"()
// CHECK-NEXT: %[[C:.*]] = "demo.c"(%[[B]])
// CHECK-NEXT: scf.yield %[[C]]
// CHECK-NEXT: }
// CHECK-NEXT: return %[[R]]
func.func @three_merge_at_once(%c: i1) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %x = scf.if %c -> i32 {
    %a = "demo.a"() : () -> i32
    scf.yield %a : i32
  } else {
    %b = "demo.b"() : () -> i32
    scf.yield %b : i32
  }
  %y = scf.if %not -> i32 {
    %v = "demo.c"(%x) : (i32) -> i32
    scf.yield %v : i32
  } else {
    "demo.d"(%x) : (i32) -> ()
    scf.yield %x : i32
  }
  %z = scf.if %c -> i32 {
    %e = "demo.e"(%y) : (i32) -> i32
    scf.yield %e : i32
  } else {
    scf.yield %y : i32
  }
  return %z : i32
}
