//! Functions that are long enough for passes to take another way, which keeps their time linear.

use crate::Test;
use crate::sandbox::{Sandbox, printed};

pub(crate) const TESTS: &[Test] = &[
    ("long functions: slots that live across all blocks", long_lived_slots),
    ("long functions: slots that hold each other's addresses", chained_slots),
    ("long functions: extractions from a chain of inserts", chain_of_inserts),
];

const LENGTH: usize = 300;

fn lines(line: impl Fn(usize) -> String) -> String {
    (0..LENGTH).map(|index| line(index) + "\n").collect()
}

#[track_caller]
fn output(line: &str, text: &str) -> String {
    let sandbox = Sandbox::with(&[("in", text.as_bytes())]);
    printed(&mut sandbox.command(line))
}

fn long_lived_slots() {
    let declare = lines(|i| format!("%p{i} = memref.alloca() : memref<i32>\nmemref.store %x, %p{i}[] : memref<i32>"));
    let branch = lines(|i| {
        format!(
            "%k{i} = arith.constant {i} : i32
             %c{i} = arith.cmpi slt, %k{i}, %x : i32
             cf.cond_br %c{i}, ^then{i}, ^join{i}
             ^then{i}:
             memref.store %k{i}, %p{i}[] : memref<i32>
             cf.br ^join{i}
             ^join{i}:"
        )
    });
    let print = lines(|i| format!("%v{i} = memref.load %p{i}[] : memref<i32>\nvector.print %v{i} : i32"));
    let text = format!(
        "func.func @f(%x: i32) {{ {declare} {branch} {print} return }}
         func.func @main() {{ %x = arith.constant 100 : i32 call @f(%x) : (i32) -> () return }}"
    );
    let promoted = output("opt in --mem2reg", &text);
    assert!(!promoted.contains("memref"));
    assert_eq!(promoted.matches(": i32):").count(), LENGTH, "each join has one argument");
    let expected = lines(|i| i.min(100).to_string());
    assert_eq!(output("run in -O0", &promoted), expected);
    assert_eq!(output("run in", &text), expected);
}

fn chained_slots() {
    let slots = lines(|i| {
        format!(
            "%p{} = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr\nllvm.store %p{i}, %p{0} : !llvm.ptr, !llvm.ptr",
            i + 1
        )
    });
    let loads = lines(|i| format!("%q{} = llvm.load %q{i} : !llvm.ptr -> !llvm.ptr", i + 1));
    let text = format!(
        "llvm.func @f(%p0: !llvm.ptr) -> !llvm.ptr {{
           %one = llvm.mlir.constant(1 : i32) : i32 {slots} {} llvm.return %q{LENGTH} : !llvm.ptr
         }}",
        loads.replace("%q0 ", &format!("%p{LENGTH} "))
    );
    let promoted = output("opt in --mem2reg", &text);
    assert!(!promoted.contains("alloca") && promoted.contains("llvm.return %arg0"), "{promoted}");
}

/// Rows are inserted, then some lanes and rows again, and the last row never. Rows and lanes are read back.
fn chain_of_inserts() {
    let (ty, mut rng) = (format!("vector<{LENGTH}x2xi32>"), fastrand::Rng::with_seed(1));
    let (mut text, mut model) = (format!("%v0 = arith.constant dense<-1> : {ty}\n"), [[-1; 2]; LENGTH]);
    let count = 2 * LENGTH;
    for step in 0..count {
        let (row, number) = (if step < LENGTH - 1 { step } else { rng.usize(..LENGTH - 1) }, step as i32);
        text += &format!("%n{step} = call @opaque(%k{step}) : (i32) -> i32\n");
        text = format!("%k{step} = arith.constant {number} : i32\n{text}");
        let next = step + 1;
        if step >= LENGTH && rng.bool() {
            let lane = rng.usize(..2);
            model[row][lane] = number;
            text += &format!("%v{next} = vector.insert %n{step}, %v{step}[{row}, {lane}] : i32 into {ty}\n");
        } else {
            model[row] = [number; 2];
            text += &format!("%r{step} = vector.broadcast %n{step} : i32 to vector<2xi32>\n");
            text += &format!("%v{next} = vector.insert %r{step}, %v{step}[{row}] : vector<2xi32> into {ty}\n");
        }
    }
    text += &lines(|row| {
        format!(
            "%row{row} = vector.extract %v{count}[{row}] : vector<2xi32> from {ty}
             %lane{row} = vector.extract %v{count}[{row}, 1] : i32 from {ty}
             vector.print %row{row} : vector<2xi32>
             vector.print %lane{row} : i32"
        )
    });
    let text = format!("func.func @opaque(%n: i32) -> i32 {{ return %n : i32 }} func.func @main() {{ {text} return }}");
    let folded = output("opt in --canonicalize", &text);
    assert!(!folded.contains(": i32 from"), "each lane is found");
    assert_eq!(output("run in -O0", &folded), lines(|row| format!("( {}, {1} )\n{1}", model[row][0], model[row][1])));
}
