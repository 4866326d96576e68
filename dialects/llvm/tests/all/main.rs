//! Data layouts, which no text shows.

use terrace_ir::{Store, parse};
use terrace_llvm::{DataLayout, GlobalOp};

/// The size, the alignment and the preferred alignment of `ty` under `entries`, and whether those are the usual ones.
fn measure(entries: &str, ty: &str) -> ([u64; 3], bool) {
    let store = Store::new(&[&terrace_llvm::DIALECT, &terrace_llvm::dlti::DIALECT]);
    let text =
        format!("module attributes {{dlti.dl_spec = #dlti.dl_spec<{entries}>}} {{ llvm.mlir.global @g() : {ty} }}");
    let ir = &parse::read(&store.context(), "test.mlir", &text).unwrap();
    let global = ir.root().region_at(ir, 0).ops(ir).find_map(|op| op.cast::<GlobalOp>(ir)).unwrap();
    let (rules, ty) = (DataLayout::at(ir, global.into()), global.ty(ir));
    let layout = rules.layout(ir, ty).unwrap();
    ([layout.size, layout.align, rules.preferred_align(ir, ty).unwrap()], rules.is_usual())
}

#[test]
fn entries_replace_the_rules_of_x86_64() {
    let narrow = "i64 = dense<[32, 64]> : vector<2xi64>";
    let records = "!llvm.struct<()> = dense<[32, 128]> : vector<2xi64>";
    let pointers = "!llvm.ptr = dense<32> : vector<4xi64>";
    let cases = [
        ("", "!llvm.struct<(i8, i64, i8)>", [24, 8, 8], true),
        ("", "!llvm.struct<packed (i8, i64, i8)>", [10, 1, 8], true),
        ("", "!llvm.struct<()>", [0, 1, 8], true),
        ("", "!llvm.array<3 x i24>", [12, 4, 4], true),
        ("", "vector<3xf32>", [16, 16, 16], true),
        ("", "f80", [16, 16, 16], true),
        ("", "i200", [32, 16, 16], true),
        ("i8 = dense<[8, 32]> : vector<2xi64>", "i8", [1, 1, 4], true),
        (narrow, "!llvm.struct<(i8, i64, i8)>", [16, 4, 8], false),
        (narrow, "i40", [8, 4, 8], false),
        (narrow, "i128", [16, 4, 8], false),
        (narrow, "i16", [2, 2, 2], false),
        (records, "!llvm.struct<(i8)>", [4, 4, 16], false),
        (records, "!llvm.struct<packed (i8, i16)>", [3, 1, 16], false),
        (pointers, "!llvm.struct<(i8, ptr<3>)>", [8, 4, 8], false),
        ("\"dlti.endianness\" = \"big\"", "i32", [4, 4, 4], true),
    ];
    for (entries, ty, numbers, is_usual) in cases {
        assert_eq!(measure(entries, ty), (numbers, is_usual), "{ty} with {entries}");
    }
}
