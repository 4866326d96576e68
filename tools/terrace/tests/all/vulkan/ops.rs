//! Each op of `arith`, `math` and `index` gives in a kernel what it gives on the CPU, for each pair of edge values.
//!
//! One program for each type applies all the ops twice, in a loop and in a launch, and returns the bits of the results.

use std::fmt::Write;

use terrace::numeric::{Float, FloatFormat};
use terrace_filetest::{Trial, trial_requiring};

use crate::sandbox::Sandbox;

/// Ops, each with its operands and types, and the error that they may have in units of the last place.
///
/// `T` is the type, `B` its `i1`, and `<i8>` its `i8`. The operands are `%x` and `%y`, and for integers also the safe
/// divisor `%d` and the safe distance `%s`. For floats, `%n` is `%x` if that fits an `i8`.
type Table = &'static [(&'static str, &'static str, u64)];

const INTEGERS: Table = &[
    ("arith.addi arith.subi arith.muli arith.andi arith.ori arith.xori", "%x, %y : T", 0),
    ("arith.maxsi arith.maxui arith.minsi arith.minui", "%x, %y : T", 0),
    ("arith.divsi arith.divui arith.remsi arith.remui", "%x, %d : T", 0),
    ("arith.ceildivsi arith.ceildivui arith.floordivsi", "%x, %d : T", 0),
    ("arith.shli arith.shrsi arith.shrui", "%x, %s : T", 0),
    ("arith.mulsi_extended arith.mului_extended", "%x, %y : T", 0),
    ("arith.addui_extended", "%x, %y : T, B", 0),
    ("math.absi math.ctlz math.cttz math.ctpop", "%x : T", 0),
    ("math.ipowi", "%d, %y : T", 0),
    ("arith.sitofp arith.uitofp", "%x : T to <f32>", 0),
    ("arith.sitofp arith.uitofp", "%x : T to <f64>", 0),
    ("arith.extsi arith.extui", "%x : T to <i64>", 0),
    ("arith.extsi arith.extui", "%x : T to <i16>", 0),
    ("arith.trunci", "%x : T to <i8>", 0),
    ("arith.trunci", "%x : T to <i1>", 0),
];

const FLOATS: Table = &[
    ("arith.addf arith.subf arith.mulf arith.remf math.copysign", "%x, %y : T", 0),
    ("arith.maximumf arith.minimumf", "%x, %y : T", 0),
    ("arith.maximumf arith.minimumf", "%x, %zero : T", 0),
    ("arith.maximumf arith.minimumf", "%x, %negative_zero : T", 0),
    ("arith.maxnumf arith.minnumf", "%x, %y : T", 0),
    ("arith.divf", "%x, %y : T", 3),
    ("arith.negf math.absf math.ceil math.floor math.round math.roundeven math.trunc", "%x : T", 0),
    ("math.isnan math.isinf math.isfinite math.isnormal", "%x : T", 0),
    ("math.clampf", "%x to [%zero, %limit] : T", 0),
    ("math.sqrt math.rsqrt math.cbrt", "%x : T", 3),
    ("math.exp math.exp2 math.expm1 math.log math.log2 math.log10 math.log1p math.erf", "%x : T", 3),
    ("math.sin math.cos math.sincos math.sinh math.cosh math.tanh math.atan", "%x : T", 4),
    ("math.tan math.asin math.acos math.asinh math.acosh math.atanh math.erfc", "%x : T", 6),
    ("math.atan2 math.powf", "%x, %y : T", 6),
    ("math.fpowi", "%y, %whole : T, <i32>", 6),
    ("arith.fptosi", "%n : T to <i8>", 0),
    ("arith.fptosi", "%n : T to <i64>", 0),
    ("arith.extf", "%x : T to <f64>", 0),
    ("arith.truncf", "%x : T to <f32>", 0),
    ("arith.truncf", "%x : T to <f16>", 0),
    ("arith.truncf", "%x : T to <bf16>", 0),
    ("arith.truncf", "%x downward : T to <f16>", 0),
    ("arith.truncf", "%x upward : T to <bf16>", 0),
    ("arith.truncf", "%x toward_zero : T to <f32>", 0),
    ("arith.truncf", "%x to_nearest_away : T to <f16>", 0),
];

/// `index` has 32 bits in a kernel, so these get only operands for which the width makes no difference.
const INDICES: Table = &[
    ("index.add index.sub index.and index.or index.xor index.maxs index.maxu index.mins index.minu", "%x, %y", 0),
    ("index.divs index.rems index.ceildivs index.floordivs index.mul", "%x, %d", 0),
    ("arith.index_cast index.casts", "%x : T to <i64>", 0),
    ("arith.index_castui index.castu", "%x : T to <i8>", 0),
];

pub(crate) fn trials() -> Vec<Trial> {
    let scalars = ["i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64"].map(|ty| (ty, ""));
    let trial = |(ty, shape): (&'static str, &'static str)| {
        trial_requiring(&format!("vulkan ops: {shape}{ty}"), &["spirv-val"], move || {
            check(ty, shape);
            Ok(())
        })
    };
    scalars.into_iter().chain([("i1", "3x"), ("i32", "2x4x"), ("f32", "2x")]).map(trial).collect()
}

fn format_of(ty: &str) -> Option<FloatFormat> {
    [FloatFormat::F16, FloatFormat::BF16, FloatFormat::F32, FloatFormat::F64].into_iter().find(|it| it.name() == ty)
}

fn width_of(ty: &str) -> u32 {
    ty.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64)
}

fn edge_values(ty: &str) -> Vec<u64> {
    let width = width_of(ty);
    let Some(format) = format_of(ty) else {
        let small = [0_i64, 1, -1, 2, -2, 3, 7, -7, 10, 100, -100, 12345];
        let (least, mixed) = (-1_i64 << (width - 1), 0x5A3C_96E1_8765_4321);
        let large = [least, least + 1, !least, !least - 1, mixed, !mixed].into_iter().filter(|_| ty != "index");
        return small.into_iter().chain(large).map(|it| it as u64).collect();
    };
    let (least, most) = (Float::smallest_normal(format).to_f64(), Float::largest(format, false).to_f64());
    let tie = 1.0 + 0.5_f64.powi(11);
    let small = [0.0, least, 1e-9, 0.001, 0.3, 0.499_999_97, 0.5, 0.999, 1.0, tie, tie + 1e-12, 1.5, 2.0, 2.5, 3.0];
    let large = [std::f64::consts::PI, 4.4, 9.7, 26.0, 88.5, 700.0, 5000.0, 8_388_609.0, 3e10, 1e22, most];
    let magnitudes = small.into_iter().chain(large).chain([f64::INFINITY]);
    magnitudes.flat_map(|it| [it, -it]).chain([f64::NAN]).map(|it| Float::from_f64(format, it).bits() as u64).collect()
}

/// One result of one op.
struct Row {
    text: String,
    ty: String,
    tolerance: u64,
}

/// The ops that compute each [`Row`] from `%x` and `%y`, and store it in `%out`.
fn body(ty: &str) -> (String, Vec<Row>) {
    let (width, is_float) = (width_of(ty), format_of(ty).is_some());
    let (table, predicates, mut text) = match ty {
        _ if is_float => (
            FLOATS,
            "arith.cmpf false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
            FLOAT_OPERANDS.to_owned(),
        ),
        _ => {
            let operands = INTEGER_OPERANDS
                .replace("LEAST", &(-1_i64 << (width.min(if ty == "index" { 32 } else { 64 }) - 1)).to_string());
            let operands = operands.replace("LAST", &(width - 1).to_string());
            (
                if ty == "index" { INDICES } else { INTEGERS },
                "arith.cmpi eq ne slt sle sgt sge ult ule ugt uge",
                operands,
            )
        }
    };
    let (compare, predicates) = predicates.split_once(' ').unwrap();
    let comparisons = predicates.split(' ').map(|predicate| (compare, format!("{predicate}, %x, %y : T"), 0));
    let listed =
        table.iter().flat_map(|&(names, rest, tolerance)| names.split(' ').map(move |it| (it, rest.into(), tolerance)));
    let mut rows = Vec::new();
    for (name, rest, tolerance) in listed.chain(comparisons) {
        let target = rest.split_once("T to <").map(|it| it.1.trim_end_matches('>'));
        let results = match name {
            _ if name.contains(".ext") && target.is_some_and(|it| width_of(it) <= width) => continue,
            _ if name.contains(".trunc") && target.is_some_and(|it| width_of(it) >= width) => continue,
            // In one bit, each signed quotient overflows.
            _ if width == 1 && ["divsi", "remsi", "ipowi"].iter().any(|it| name.ends_with(it)) => continue,
            _ if name == compare || name.starts_with("math.is") => vec!["i1"],
            "arith.addui_extended" => vec![ty, "i1"],
            "arith.mulsi_extended" | "arith.mului_extended" | "math.sincos" => vec![ty, ty],
            _ => vec![target.unwrap_or(ty)],
        };
        let op = rows.len();
        writeln!(text, "%r{op}:{} = {name} {rest}", results.len()).unwrap();
        for (position, result) in results.into_iter().enumerate() {
            let (row, bits) = (rows.len(), format!("i{}", width_of(result)));
            let cast = if result == "index" { "index_cast" } else { "bitcast" };
            writeln!(text, "%b{row} = arith.{cast} %r{op}#{position} : <{result}> to <{bits}>").unwrap();
            let widen = if bits == "i64" { "bitcast" } else { "extui" };
            writeln!(text, "%w{row} = arith.{widen} %b{row} : <{bits}> to <i64>\n%e{row} = LANE(%w{row})").unwrap();
            writeln!(text, "%c{row} = arith.constant {row} : index\nmemref.store %e{row}, %out[%c{row}, %i, %j] : OUT")
                .unwrap();
            rows.push(Row { text: format!("{name} {rest} #{position}"), ty: result.into(), tolerance });
        }
    }
    (text, rows)
}

const INTEGER_OPERANDS: &str = "
    %zero = arith.constant SPLAT(0) : T
    %one = arith.constant SPLAT(1) : T
    %ones = arith.constant SPLAT(-1) : T
    %least = arith.constant SPLAT(LEAST) : T
    %last = arith.constant SPLAT(LAST) : T
    %is_zero = arith.cmpi eq, %y, %zero : T
    %is_least = arith.cmpi eq, %x, %least : T
    %is_ones = arith.cmpi eq, %y, %ones : T
    %overflows = arith.andi %is_least, %is_ones : B
    %is_unfit = arith.ori %is_zero, %overflows : B
    %d = arith.select %is_unfit, %one, %y : B, T
    %s = arith.andi %y, %last : T
";

const FLOAT_OPERANDS: &str = "
    %zero = arith.constant SPLAT(0.0) : T
    %negative_zero = arith.constant SPLAT(-0.0) : T
    %limit = arith.constant SPLAT(120.0) : T
    %size = math.absf %x : T
    %fits = arith.cmpf olt, %size, %limit : T
    %n = arith.select %fits, %x, %zero : B, T
    %whole = arith.fptosi %n : T to <i32>
";

/// `text` with each `name(argument)` replaced.
fn expand(text: &str, name: &str, with: impl Fn(&str) -> String) -> String {
    let mut parts = text.split(name);
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |all, part| {
        let (argument, rest) = part[1..].split_once(')').unwrap();
        all + &with(argument) + rest
    })
}

fn program(ty: &str, shape: &str, values: &[u64]) -> (String, Vec<Row>) {
    let ((body, rows), count, bits) = (body(ty), values.len(), format!("i{}", width_of(ty)));
    let narrow = if bits == "i64" { "bitcast" } else { "trunci" };
    let cast = if ty == "index" { "index_cast" } else { "bitcast" };
    let operand = |(name, index): (&str, &str)| {
        let spread = if shape.is_empty() {
            format!("arith.bitcast %{name}0 : i64 to i64")
        } else {
            format!("vector.broadcast %{name}0 : i64 to <i64>")
        };
        format!(
            "%{name}0 = memref.load %values[%{index}] : LIST\n%{name}1 = {spread}
            %{name}2 = arith.{narrow} %{name}1 : <i64> to <{bits}>\n%{name} = arith.{cast} %{name}2 : <{bits}> to T\n"
        )
    };
    let mut body = [("x", "i"), ("y", "j")].map(operand).concat() + &body;
    body = body
        .replace(" T\n", &format!(" <{ty}>\n"))
        .replace(" T ", &format!(" <{ty}> "))
        .replace(" T,", &format!(" <{ty}>,"));
    body = body.replace(" B", " <i1>");
    body = match shape {
        "" => expand(&expand(&body.replace(['<', '>'], ""), "SPLAT", str::to_owned), "LANE", |it| {
            format!("arith.bitcast {it} : i64 to i64")
        }),
        _ => {
            let last = vec!["1"; shape.matches('x').count()].join(", ");
            let body = expand(&body, "LANE", |it| format!("vector.extract {it}[{last}] : i64 from <i64>"));
            expand(&body.replace(" <", &format!(" vector<{shape}")), "SPLAT", |it| format!("dense<{it}>"))
        }
    };
    let values: Vec<i64> = values.iter().map(|&it| it as i64).collect();
    let text = format!(
        "memref.global constant @values : LIST = dense<{values:?}>
        func.func @main() -> (OUT, OUT) {{
          %values = memref.get_global @values : LIST
          %first = arith.constant 0 : index
          %step = arith.constant 1 : index
          %count = arith.constant {count} : index
          %on_cpu = memref.alloc() : OUT
          %on_gpu = memref.alloc() : OUT
          scf.for %i = %first to %count step %step {{ scf.for %j = %first to %count step %step {{ {} }} }}
          gpu.launch blocks(%i, %by, %bz) in (%gx = %count, %gy = %step, %gz = %step)
                     threads(%j, %ty, %tz) in (%sx = %count, %sy = %step, %sz = %step) {{ {} gpu.terminator }}
          return %on_cpu, %on_gpu : OUT, OUT
        }}",
        body.replace("%out", "%on_cpu"),
        body.replace("%out", "%on_gpu"),
    );
    let text = text.replace("LIST", &format!("memref<{count}xi64>"));
    (text.replace("OUT", &format!("memref<{}x{count}x{count}xi64>", rows.len())), rows)
}

fn agree(row: &Row, expected: u64, found: u64) -> bool {
    let Some(format) = format_of(&row.ty) else { return expected == found };
    let [cpu, gpu] = [expected, found].map(|bits| Float::from_bits(format, bits.into()));
    // A device may flush subnormal numbers to zero, and `maxnumf` and `minnumf` may give either zero.
    let is_tiny = |it: Float| it.is_finite() && !it.is_normal();
    let may_differ = !cpu.is_zero() || row.tolerance > 0 && !gpu.is_zero() || row.text.contains("numf");
    cpu.is_nan() && gpu.is_nan()
        || is_tiny(cpu) && is_tiny(gpu) && may_differ
        || !cpu.is_nan() && !gpu.is_nan() && expected.abs_diff(found) <= row.tolerance
}

fn check(ty: &str, shape: &str) {
    let values = edge_values(ty);
    let (text, rows) = program(ty, shape, &values);
    let sandbox = Sandbox::with(&[("ops.mlir", text.as_bytes())]);
    let mut validate = std::process::Command::new("spirv-val");
    validate.args(["--target-env", "vulkan1.1"]).arg(sandbox.path("ops.spv"));
    let run = sandbox.command("run ops.mlir -O0 --backend vulkan --device llvmpipe --output cpu.npy --output gpu.npy");
    for mut command in [sandbox.command("build ops.mlir --target spirv -o ops.spv"), validate, run] {
        let output = command.output().unwrap();
        if !output.status.success() {
            panic!("in {}: {}", sandbox.keep().display(), String::from_utf8_lossy(&output.stderr));
        }
    }
    let pairs = values.len() * values.len();
    let [cpu, gpu] = ["cpu.npy", "gpu.npy"].map(|name| {
        let bytes = sandbox.read(name);
        let words = bytes[bytes.len() - 8 * pairs * rows.len()..].as_chunks().0;
        words.iter().map(|&word| u64::from_le_bytes(word)).collect::<Vec<_>>()
    });
    let show = |ty, bits: u64| {
        format_of(ty).map_or(format!("{bits:#x}"), |it| format!("{:?}", Float::from_bits(it, bits.into()).to_f64()))
    };
    let mut report = String::new();
    for (row, (cpu, gpu)) in rows.iter().zip(cpu.chunks(pairs).zip(gpu.chunks(pairs))) {
        let wrong: Vec<usize> = (0..pairs).filter(|&at| !agree(row, cpu[at], gpu[at])).collect();
        if let Some(&at) = wrong.first() {
            let [x, y] = [at / values.len(), at % values.len()].map(|it| show(ty, values[it]));
            let [expected, found] = [cpu[at], gpu[at]].map(|bits| show(&row.ty, bits));
            writeln!(report, "{}: {} wrong, such as {found} for {expected} at {x}, {y}", row.text, wrong.len())
                .unwrap();
        }
    }
    assert!(report.is_empty(), "{report}");
}
