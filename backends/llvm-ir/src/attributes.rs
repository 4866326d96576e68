//! The keywords and attributes of functions, globals, parameters and calls.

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
const FUNCTION_FLAGS: [(&str, &str); 7] = [
    ("always_inline", "alwaysinline"),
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
    ];
    for (key, value) in pairs {
        text += &optional(&format!(" \"{key}\"="), value.map(quoted));
    }
    for &item in function.passthrough(ir).unwrap_or_default() {
        let parts = item.cast::<Vec<Name>>(ir).unwrap_or_else(|| item.as_name(ir).into_iter().collect());
        text += &match parts.iter().map(|part| part.as_str(ir)).collect::<Vec<_>>()[..] {
            [keyword] if PASSED_KEYWORDS.split(' ').any(|known| known == keyword) => format!(" {keyword}"),
            ["alignstack", bytes] if let Ok(bytes) = bytes.parse::<u32>() => format!(" alignstack({bytes})"),
            _ => optional(" ", Some(parts.iter().map(|it| quoted(it.bytes(ir))).collect::<Vec<_>>().join("="))),
        };
    }
    text
}

/// The strings of `passthrough` that are keywords in LLVM. Any other stays a string.
const PASSED_KEYWORDS: &str = "alwaysinline builtin cold convergent hot inlinehint minsize mustprogress naked \
    nobuiltin nocallback noduplicate nofree noimplicitfloat noinline nomerge nonlazybind norecurse noredzone noreturn \
    nosync nounwind null_pointer_is_valid optnone optsize returns_twice safestack speculatable ssp sspreq sspstrong \
    strictfp willreturn";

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
                ("nocapture", ..) => " captures(none)".into(),
                ("noalias" | "noundef" | "nonnull" | "nofree" | "nest" | "returned" | "inreg", ..)
                | ("signext" | "zeroext" | "readonly" | "readnone" | "writeonly", ..) => format!(" {name}"),
                _ => continue,
            };
        }
        Ok(text)
    }
}
