//! Input that is too large to keep in a file, or that an editor would mend.

use super::{read, refused};

fn nest(before: &str, core: &str, after: &str, depth: usize) -> String {
    [before.repeat(depth), core.into(), after.repeat(depth)].concat()
}

fn holder(attr: &str) -> String {
    format!("module attributes {{a.b = {attr}}} {{}}")
}

fn chain(first: &str, link: impl Fn(usize, usize) -> String, length: usize) -> String {
    std::iter::once(first.into()).chain((0..length).map(|i| link(i, i + 1))).collect::<Vec<_>>().join("\n")
}

/// Frames are large without optimization, and a test's own stack is small.
fn on_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting_stops_at_one_thousand() {
    on_large_stack(|| {
        let families: [fn(usize) -> String; 9] = [
            |depth| nest("module {\n", "", "}\n", depth),
            |depth| holder(&nest("tuple<", "i1", ">", depth)),
            |depth| holder(&nest("(", "i1", ") -> i1", depth)),
            |depth| holder(&nest("[", "1", "]", depth)),
            |depth| holder(&nest("{a = ", "1", "}", depth)),
            |depth| format!("module {{}} loc({})", nest("callsite(unknown at ", "unknown", ")", depth)),
            |depth| holder(&format!("affine_map<(d)[s] -> (d{})>", " floordiv s".repeat(depth))),
            |depth| holder(&format!("affine_map<(d) -> ({})>", nest("(", "d", ")", depth - 1))),
            |depth| chain("#a0 = 1", |i, j| format!("#a{j} = [#a{i}]"), depth) + &holder(&format!("#a{depth}")),
        ];
        for family in families {
            read(family(1000)).unwrap();
            refused(family(1001), "is limited to 1000 levels");
            refused(family(20_000), "is limited to 1000 levels");
        }
        refused(holder(&format!("dense<{}> : tensor<1xi8>", nest("[", "1", "]", 20_000))), "limited to 1000 levels");
    });
}

#[test]
fn aliases_count_as_what_they_stand_for() {
    refused(chain("#a0 = 1", |i, j| format!("#a{j} = [#a{i}, #a{i}]"), 64), "in:25:15: error: a type or attribute is");
    refused(chain("!t0 = i1", |i, j| format!("!t{j} = tuple<!t{i}, !t{i}>"), 64), "limited to 16777216 nodes");
}

#[test]
fn long_numbers_take_linear_time() {
    let digits = "9".repeat(1_000_000);
    refused(holder(&format!("{digits} : i65536")), "integer constant out of range");
    assert!(read(holder(&format!("{digits}.0"))).unwrap().contains("0x7FF0000000000000"));
}

#[test]
fn files_read_however_they_were_saved() {
    let clean = "module {\n  // a comment\n  \"a.b\"() : () -> ()\n}\n";
    for variant in
        [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), clean.replace("  ", "\t"), clean.trim().into()]
    {
        assert_eq!(read(variant), read(clean));
    }
    assert_eq!(read(b"// caf\xE9\n\"a.b\"() {s = \"\xE9\"} : () -> ()"), read(r#""a.b"() {s = "\E9"} : () -> ()"#));
    refused(b"\xE9", "found the byte 0xE9");
    refused(b"\xFF\xFEm\0", "in:1:1: error: the input is UTF-16");
    refused(b"\x03\x02\x23\x07", "SPIR-V");
}

#[test]
fn the_caret_is_under_the_fault() {
    let error = read("\u{feff}module {\r\n\t\"é.b\"(%x) : (i1) -> ()\r\n}").unwrap_err();
    assert_eq!(error, "in:2:9: error: use of undeclared SSA value name '%x'\n\t\"é.b\"(%x) : (i1) -> ()\n\t      ^\n");
    let error = read(holder(&format!("[{}?]", "1, ".repeat(100_000)))).unwrap_err();
    assert!(error.len() < 1000 && error.contains("\n..."), "a long line is cut");
}

#[test]
fn short_floats_read_like_long_ones() {
    let mut state = 1u64;
    let mut random = |below: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) % below
    };
    let store = terrace_ir::Store::new(&[]);
    for _ in 0..5000 {
        let (whole, decimals) = (random(1000), random(16) as usize + 1);
        let text = format!("{whole}.{:0decimals$}e{}", random(10u64.pow(decimals as u32)), random(60) as i64 - 30);
        let attr = terrace_ir::parse::parse_attr(&store.context(), &text).unwrap();
        assert_eq!(attr.as_f64(&store.context()), text.parse().ok(), "{text}");
    }
}
