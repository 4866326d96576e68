//! The text of each run-time function.
//!
//! What it calls needs no declaration, and the address of `@".str.TEXT"` is that of the C string `TEXT`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The functions that are written out.
const LIBRARIES: [&str; 2] = [include_str!("library.mlir"), include_str!("threads.mlir")];

/// The name of the thread pool's state, and its size in words; see `threads.mlir`.
pub(super) const POOL: (&str, i64) = ("terrace.pool", 64 + 16 * crate::dispatch::MOST_THREADS as i64);

/// A type of the elements that memrefs are printed with.
struct Element {
    /// What ends the names of its functions.
    suffix: &'static str,
    size: u32,
    /// The type of the element, or of each part of a complex one.
    ty: &'static str,
    /// The op that widens it for `printf`, or nothing, and the type that this gives.
    promotion: (&'static str, &'static str),
    format: &'static str,
}

const ELEMENTS: [Element; 11] = [
    Element { suffix: "I8", size: 1, ty: "i8", promotion: ("sext", "i32"), format: "%c" },
    Element { suffix: "I16", size: 2, ty: "i16", promotion: ("sext", "i32"), format: "%d" },
    Element { suffix: "I32", size: 4, ty: "i32", promotion: ("", "i32"), format: "%d" },
    Element { suffix: "I64", size: 8, ty: "i64", promotion: ("", "i64"), format: "%lld" },
    Element { suffix: "Ind", size: 8, ty: "i64", promotion: ("", "i64"), format: "%llu" },
    Element { suffix: "F16", size: 2, ty: "f16", promotion: ("fpext", "f64"), format: "%g" },
    Element { suffix: "BF16", size: 2, ty: "bf16", promotion: ("fpext", "f64"), format: "%g" },
    Element { suffix: "F32", size: 4, ty: "f32", promotion: ("fpext", "f64"), format: "%g" },
    Element { suffix: "F64", size: 8, ty: "f64", promotion: ("", "f64"), format: "%g" },
    Element { suffix: "C32", size: 8, ty: "f32", promotion: ("fpext", "f64"), format: "(%g,%g)" },
    Element { suffix: "C64", size: 16, ty: "f64", promotion: ("", "f64"), format: "(%g,%g)" },
];

/// The text of each function in the [`LIBRARIES`], by name.
static WRITTEN: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let mut functions = BTreeMap::new();
    for library in LIBRARIES {
        let starts: Vec<usize> = memchr::memmem::find_iter(library.as_bytes(), "\nllvm.func ").collect();
        for (&start, &end) in starts.iter().zip(starts[1..].iter().chain([&library.len()])) {
            let text = &library[start..end];
            let name = text.split_once('@').and_then(|(_, rest)| rest.split_once('(')).expect("a function's head").0;
            functions.insert(name, text);
        }
    }
    functions
});

/// The definition of the function `name`, if it is part of the run-time support.
pub(super) fn definition(name: &str) -> Option<String> {
    let generated = || {
        let rest = simple_printer(name).or_else(|| memref_printer(name))?;
        Some(format!("llvm.func @{name}({rest}\nllvm.return\n}}"))
    };
    WRITTEN.get(name).map(|&text| text.to_owned()).or_else(generated)
}

/// The parameters and the body of a function that prints a number or some punctuation.
fn simple_printer(name: &str) -> Option<String> {
    let fixed = |text| format!(") {{\n{}", printf(text, &[], ""));
    let plain = |ty, format| format!("%x: {ty}) {{\n{}", printf(format, &["%x"], ty));
    let widened = |held, ty| {
        let cast = format!("%bits: {held}) {{\n%x = llvm.bitcast %bits : {held} to {ty}\n");
        cast + &format!("%wide = llvm.fpext %x : {ty} to f64\n") + &printf("%g", &["%wide"], "f64")
    };
    Some(match name {
        "printOpen" => fixed("( "),
        "printClose" => fixed(" )"),
        "printComma" => fixed(", "),
        "printNewline" => fixed("\\n"),
        "printI64" => plain("i64", "%lld"),
        "printU64" => plain("i64", "%llu"),
        "printF64" => plain("f64", "%g"),
        "printString" => plain("!llvm.ptr", "%s"),
        "printF32" => widened("f32", "f32"),
        "printF16" => widened("i16", "f16"),
        "printBF16" => widened("i16", "bf16"),
        _ => return None,
    })
}

/// The parameters and the body of a function that prints a memref, its shape, or one of its elements.
fn memref_printer(name: &str) -> Option<String> {
    let element = |suffix: &str| ELEMENTS.iter().find(|element| element.suffix == suffix);
    if let Some(suffix) = name.strip_prefix("terrace.print_element.") {
        return Some(element_printer(element(suffix)?));
    }
    let (title, start, kind) = if let Some(kind) = name.strip_prefix("printMemref") {
        ("Unranked Memref", "%rank: i64, %descriptor: !llvm.ptr) {".to_owned(), kind)
    } else {
        let kind = name.strip_prefix("_mlir_ciface_printMemref")?;
        match kind.split_once('d').and_then(|(rank, kind)| Some((rank.parse::<u8>().ok()?, kind))) {
            Some((rank, kind)) => {
                ("Memref", format!("%descriptor: !llvm.ptr) {{\n%rank = llvm.mlir.constant({rank}) : i64"), kind)
            }
            None => ("Unranked Memref", UNRANKED_BY_POINTER.to_owned(), kind),
        }
    };
    let shape_only = kind.strip_prefix("Shape");
    let Element { suffix, size, .. } = element(shape_only.unwrap_or(kind))?;
    let end = if shape_only.is_some() {
        "llvm.call @printNewline() : () -> ()".to_owned()
    } else {
        format!(
            "%size = llvm.mlir.constant({size}) : i64
            %print = llvm.mlir.addressof @terrace.print_element.{suffix} : !llvm.ptr
            llvm.call @terrace.print_data(%rank, %descriptor, %size, %print) : (i64, !llvm.ptr, i64, !llvm.ptr) -> ()"
        )
    };
    Some(format!(
        "{start}
        %title = llvm.mlir.addressof @\".str.{title}\" : !llvm.ptr
        llvm.call @terrace.print_shape(%title, %rank, %descriptor) : (!llvm.ptr, i64, !llvm.ptr) -> ()
        {end}"
    ))
}

const UNRANKED_BY_POINTER: &str = "%memref: !llvm.ptr) {
    %rank = llvm.load %memref : !llvm.ptr -> i64
    %field = llvm.getelementptr %memref[1] : (!llvm.ptr) -> !llvm.ptr, i64
    %descriptor = llvm.load %field : !llvm.ptr -> !llvm.ptr";

fn element_printer(&Element { suffix, ty, promotion: (widen, wide), format, .. }: &Element) -> String {
    let parts = &["%first", "%second"][..if suffix.starts_with('C') { 2 } else { 1 }];
    let mut text = "%element: !llvm.ptr) {\n".to_owned();
    for (position, part) in parts.iter().enumerate() {
        text += &format!("{part}_at = llvm.getelementptr %element[{position}] : (!llvm.ptr) -> !llvm.ptr, {ty}\n");
        let load = format!("llvm.load {part}_at : !llvm.ptr -> {ty}");
        text += &match widen {
            "" => format!("{part} = {load}\n"),
            _ => format!("{part}_narrow = {load}\n{part} = llvm.{widen} {part}_narrow : {ty} to {wide}\n"),
        };
    }
    text + &printf(format, parts, wide)
}

/// A call of `printf` with `values`, which are all of type `ty`.
fn printf(format: &str, values: &[&str], ty: &str) -> String {
    let (values, types): (String, String) = values.iter().map(|it| (format!(", {it}"), format!(", {ty}"))).unzip();
    format!(
        "%format = llvm.mlir.addressof @\".str.{format}\" : !llvm.ptr
        llvm.call @printf(%format{values}) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr{types}) -> i32"
    )
}
