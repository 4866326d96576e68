//! The keywords and attributes of functions, globals, parameters and calls.

use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, CallingConvention, Linkage, UnnamedAddress, Visibility};

use crate::Writer;
use crate::text::{optional, quoted, when};

/// What LLVM writes before a symbol, each keyword after a space.
pub(crate) fn linkage(linkage: Linkage, dso_local: bool, visibility: Visibility) -> String {
    let linkage = optional(" ", (linkage != Linkage::External).then(|| linkage.keyword()));
    let visibility = optional(" ", (visibility != Visibility::Default).then(|| visibility.keyword()));
    [&linkage, when(dso_local, " dso_local"), &visibility].concat()
}

pub(crate) fn unnamed_address(unnamed: Option<UnnamedAddress>) -> String {
    optional(" ", unnamed.filter(|&it| it != UnnamedAddress::None).map(Enumeration::keyword))
}

pub(crate) fn convention(convention: CallingConvention) -> String {
    match convention {
        CallingConvention::C => String::new(),
        CallingConvention::Fast => " fastcc".into(),
        other => format!(" cc {}", other.bits()),
    }
}

/// Each flag of an op, with the attribute that it is in LLVM.
const FUNCTION_FLAGS: [(&str, &str); 15] = [
    ("always_inline", "alwaysinline"),
    ("arm_streaming", "\"aarch64_pstate_sm_enabled\""),
    ("arm_locally_streaming", "\"aarch64_pstate_sm_body\""),
    ("arm_streaming_compatible", "\"aarch64_pstate_sm_compatible\""),
    ("arm_new_za", "\"aarch64_new_za\""),
    ("arm_in_za", "\"aarch64_in_za\""),
    ("arm_out_za", "\"aarch64_out_za\""),
    ("arm_inout_za", "\"aarch64_inout_za\""),
    ("arm_preserves_za", "\"aarch64_preserves_za\""),
    ("convergent", "convergent"),
    ("inline_hint", "inlinehint"),
    ("no_inline", "noinline"),
    ("no_unwind", "nounwind"),
    ("optimize_none", "optnone"),
    ("will_return", "willreturn"),
];

/// The attributes that follow the parameters of a function or the arguments of a call.
pub(crate) fn function_attributes(ir: &Ir, op: Op) -> String {
    let flags = FUNCTION_FLAGS.iter().filter(|(name, _)| op.attr(ir, name).is_some());
    let mut text: String = flags.map(|(_, keyword)| format!(" {keyword}")).collect();
    if let Some(it) = op.attr(ir, "memory_effects").and_then(|attr| attr.cast::<llvm::MemoryAccessAttr>(ir)) {
        let kinds = [
            ("", it.other(ir)),
            ("argmem: ", it.arguments(ir)),
            ("inaccessiblemem: ", it.inaccessible(ir)),
            ("errnomem: ", it.errno(ir)),
            ("target_mem0: ", it.target0(ir)),
            ("target_mem1: ", it.target1(ir)),
        ];
        let said = kinds.iter().filter(|&&(kind, access)| kind.is_empty() || access != it.other(ir));
        let said: Vec<String> = said.map(|(kind, access)| format!("{kind}{}", access.keyword())).collect();
        text += &format!(" memory({})", said.join(", "));
    }
    let Some(function) = op.cast::<llvm::FuncOp>(ir) else { return text };
    let tables = function.uwtable_kind(ir).filter(|&kind| kind != llvm::UnwindTable::None);
    text += &optional(" ", tables.map(|kind| format!("uwtable({})", kind.keyword())));
    let features = function.target_features(ir).and_then(|it| it.features(ir));
    let features = features.map(|names| names.iter().map(|name| name.bytes(ir)).collect::<Vec<_>>().join(&b','));
    let pairs = [
        ("target-cpu", function.target_cpu(ir).map(|name| name.bytes(ir))),
        ("tune-cpu", function.tune_cpu(ir).map(|name| name.bytes(ir))),
        ("target-features", features.as_deref()),
        ("frame-pointer", function.frame_pointer(ir).map(|kind| kind.keyword().as_bytes())),
        ("denormal-fp-math", function.denormal_fp_math(ir).map(|name| name.bytes(ir))),
        ("denormal-fp-math-f32", function.denormal_fp_math_f32(ir).map(|name| name.bytes(ir))),
        ("reciprocal-estimates", function.reciprocal_estimates(ir).map(|name| name.bytes(ir))),
        ("prefer-vector-width", function.prefer_vector_width(ir).map(|name| name.bytes(ir))),
        ("fp-contract", function.fp_contract(ir).map(|name| name.bytes(ir))),
        ("instrument-function-entry", function.instrument_function_entry(ir).map(|name| name.bytes(ir))),
        ("instrument-function-exit", function.instrument_function_exit(ir).map(|name| name.bytes(ir))),
    ];
    for (key, value) in pairs {
        text += &optional(&format!(" \"{key}\"="), value.map(quoted));
    }
    let switches = [
        ("no-infs-fp-math", function.no_infs_fp_math(ir)),
        ("no-nans-fp-math", function.no_nans_fp_math(ir)),
        ("no-signed-zeros-fp-math", function.no_signed_zeros_fp_math(ir)),
    ];
    text.extend(switches.into_iter().filter_map(|(key, is_on)| Some(format!(" \"{key}\"=\"{}\"", is_on?))));
    let scales = function.vscale_range(ir).and_then(|it| it.min(ir).as_i64(ir).zip(it.max(ir).as_i64(ir)));
    text.extend(scales.map(|(min, max)| format!(" vscale_range({min},{max})")));
    text + &passed_attributes(ir, function.passthrough(ir).unwrap_or_default())
}

/// The attributes in a `passthrough` list, each after a space.
pub(crate) fn passed_attributes(ir: &Ir, items: &[Attr]) -> String {
    let attribute = |item: &Attr| {
        let parts = item.cast::<Vec<Name>>(ir).unwrap_or_else(|| item.as_name(ir).into_iter().collect());
        match parts.iter().map(|part| part.as_str(ir)).collect::<Vec<_>>()[..] {
            [keyword] if PASSED_KEYWORDS.split(' ').any(|known| known == keyword) => format!(" {keyword}"),
            [keyword, number] if let Some(text) = number.parse().ok().and_then(|it| with_number(keyword, it)) => text,
            _ => optional(" ", Some(parts.iter().map(|it| quoted(it.bytes(ir))).collect::<Vec<_>>().join("="))),
        }
    };
    items.iter().map(attribute).collect()
}

/// An attribute whose arguments LLVM packs into one number.
fn with_number(keyword: &str, number: u64) -> Option<String> {
    Some(match keyword {
        "alignstack" => format!(" alignstack({number})"),
        "allocsize" => {
            format!(" allocsize({}{})", number >> 32, optional(",", Some(number as u32).filter(|&it| it != u32::MAX)))
        }
        "allockind" => {
            let kinds = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"].into_iter().enumerate();
            let kinds: Vec<&str> = kinds.filter(|(bit, _)| number >> bit & 1 == 1).map(|kind| kind.1).collect();
            format!(" allockind(\"{}\")", kinds.join(","))
        }
        _ => return None,
    })
}

/// The strings of `passthrough` that are keywords in LLVM. Any other stays a string.
const PASSED_KEYWORDS: &str = "alwaysinline builtin cold convergent coro_elide_safe coro_only_destroy_when_complete \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize \
    mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree \
    noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds \
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize \
    presplitcoroutine returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress \
    sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking \
    sanitize_thread sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq \
    sspstrong strictfp uwtable willreturn";

impl Writer<'_, '_> {
    /// The attributes of a parameter or result, each after a space. `list` is `arg_attrs` or `res_attrs`.
    pub(crate) fn parameter_attributes(&mut self, op: Op, list: &str, position: usize) -> Result<String> {
        let ir = self.ir;
        let dictionary = op.attr(ir, list).and_then(|list| list.as_array(ir)?.get(position)?.as_dictionary(ir));
        let mut text = String::new();
        for &(name, value) in dictionary.unwrap_or_default() {
            let Some(name) = name.as_str(ir).strip_prefix("llvm.") else { continue };
            text += &match (name, value.as_type(ir), value.as_i64(ir)) {
                ("byval" | "byref" | "sret" | "inalloca" | "preallocated" | "elementtype", Some(ty), _) => {
                    format!(" {name}({})", self.ty(ty)?)
                }
                ("align", _, Some(bytes)) => format!(" align {bytes}"),
                ("dereferenceable" | "dereferenceable_or_null" | "alignstack", _, Some(bytes)) => {
                    format!(" {name}({bytes})")
                }
                ("range", ..) if let Some(range) = value.cast::<llvm::ConstantRangeAttr>(ir) => {
                    let bounds = [range.lower(ir), range.upper(ir)];
                    // Equal bounds would stand for all numbers, or for none.
                    let Some(ty) = bounds[0].ty(ir).filter(|_| bounds[0] != bounds[1]) else { continue };
                    let bounds = bounds.iter().filter_map(|it| Some(it.as_int(ir)?.to_decimal(Signedness::Signed)));
                    format!(" range({} {})", self.ty(ty)?, bounds.collect::<Vec<_>>().join(", "))
                }
                ("nocapture", ..) => " captures(none)".into(),
                ("noalias" | "noundef" | "nonnull" | "nofree" | "nest" | "returned" | "inreg", ..)
                | ("allocalign" | "allocptr", ..)
                | ("signext" | "zeroext" | "readonly" | "readnone" | "writeonly", ..) => format!(" {name}"),
                _ => continue,
            };
        }
        Ok(text)
    }
}
