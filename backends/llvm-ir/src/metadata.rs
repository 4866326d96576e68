//! The metadata that guides LLVM's optimizer: aliasing, loop hints and branch weights.

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::Writer;
use crate::text::{list, quoted};

/// The attributes of accesses that list nodes, with the kind of metadata that each is.
const LISTS: [(&str, &str); 3] =
    [("alias_scopes", "alias.scope"), ("noalias_scopes", "noalias"), ("access_groups", "llvm.access.group")];

/// How a loop hint gives a truth value.
enum Truth {
    /// The hint is there, or not.
    Presence,
    Operand,
    Negated,
}

/// The name that LLVM has for a field of the hints of `group`, and how it gives a truth value.
fn hint(group: &str, field: &str, value: Option<bool>) -> (String, Truth) {
    let (name, truth) = match (group, field) {
        ("licm", "disable") => return ("llvm.licm.disable".into(), Truth::Presence),
        ("licm", _) => ("licm_versioning.disable".into(), Truth::Presence),
        ("annotation", "disableNonforced") => ("disable_nonforced".into(), Truth::Presence),
        ("annotation", "parallelAccesses") => ("parallel_accesses".into(), Truth::Presence),
        ("annotation", _) => {
            (field.to_lowercase(), if field == "isVectorized" { Truth::Operand } else { Truth::Presence })
        }
        ("vectorize" | "distribute", "disable") => (format!("{group}.enable"), Truth::Negated),
        ("unroll" | "unroll_and_jam", "disable") if value == Some(false) => {
            (format!("{group}.enable"), Truth::Presence)
        }
        _ => {
            let separator = if field.starts_with("followup") { '_' } else { '.' };
            let letters = field.chars().flat_map(|it| [it.is_uppercase().then_some(separator), Some(it)]).flatten();
            let truth = if matches!(group, "vectorize" | "pipeline") { Truth::Operand } else { Truth::Presence };
            (format!("{group}.{}", letters.collect::<String>().to_lowercase()), truth)
        }
    };
    (format!("llvm.loop.{name}"), truth)
}

fn string(ctx: &Context, name: Name) -> String {
    format!("!{}", quoted(name.bytes(ctx)))
}

impl Writer<'_, '_> {
    /// The reference to the node with these operands.
    pub(crate) fn node(&mut self, operands: &str) -> String {
        self.unique(format!("!{{{operands}}}"))
    }

    /// The reference to the one node with this text.
    pub(crate) fn unique(&mut self, text: String) -> String {
        let next = self.metadata.len();
        let number = *self.nodes.entry(text.clone()).or_insert(next);
        self.metadata.extend((number == next).then_some(text));
        format!("!{number}")
    }

    /// The reference to a new node that is like no other, and is its own first operand if it `refers_to_itself`.
    fn distinct(&mut self, refers_to_itself: bool, rest: Vec<String>) -> String {
        let own = format!("!{}", self.metadata.len());
        let operands: Vec<String> = refers_to_itself.then(|| own.clone()).into_iter().chain(rest).collect();
        self.metadata.push(format!("distinct !{{{}}}", operands.join(", ")));
        own
    }

    /// What follows the instruction for `op`, each item after a comma.
    pub(crate) fn attachments(&mut self, op: Op) -> Result<String> {
        let (ir, mut text) = (self.ir, String::new());
        let mut attach = |kind: &str, node: String| text += &format!(", !{kind} {node}");
        let items = |name: &str| op.attr(ir, name).and_then(|all| all.as_array(ir)).unwrap_or_default();
        // An access has room for one tag.
        if let &[tag] = items("tbaa") {
            attach("tbaa", self.describe(tag)?);
        }
        for (name, kind) in LISTS.into_iter().filter(|(name, _)| !items(name).is_empty()) {
            attach(kind, self.describe_all(items(name))?);
        }
        if let Some(hints) = op.attr(ir, "loop_annotation") {
            attach("llvm.loop", self.describe(hints)?);
        }
        let weights = op.attr(ir, "branch_weights").and_then(|it| it.as_dense_array::<i32>(ir)).unwrap_or_default();
        if !weights.is_empty() {
            let weights = list(weights, |weight| Ok(format!("i32 {weight}")))?;
            attach("prof", self.node(&format!("!\"branch_weights\", {weights}")));
        }
        for (name, kind) in [("invariant", "invariant.load"), ("invariantGroup", "invariant.group")] {
            op.attr(ir, name).into_iter().for_each(|_| attach(kind, self.node("")));
        }
        let load = op.cast::<llvm::LoadOp>(ir).filter(|load| load.result(ir).ty(ir).is::<llvm::PointerType>(ir));
        if let Some(readable) = load.and_then(|load| load.dereferenceable(ir)) {
            let kind = if readable.may_be_null(ir) { "dereferenceable_or_null" } else { "dereferenceable" };
            attach(kind, self.node(&format!("i64 {}", readable.bytes(ir))));
        }
        Ok(text + &self.location(op)?)
    }

    /// The attachments of `function` for its profile and for OpenCL, each after a space.
    pub(crate) fn function_attachments(&mut self, function: llvm::FuncOp) -> String {
        let ir = self.ir;
        let numbers = |all: &[i32]| all.iter().map(|it| format!("i32 {it}")).collect::<Vec<_>>().join(", ");
        let nodes = [
            ("prof", function.function_entry_count(ir).map(|it| format!("!\"function_entry_count\", i64 {it}"))),
            ("work_group_size_hint", function.work_group_size_hint(ir).map(numbers)),
            ("reqd_work_group_size", function.reqd_work_group_size(ir).map(numbers)),
            ("intel_reqd_sub_group_size", function.intel_reqd_sub_group_size(ir).map(|it| numbers(&[it]))),
        ];
        nodes.into_iter().filter_map(|(kind, operands)| Some(format!(" !{kind} {}", self.node(&operands?)))).collect()
    }

    /// The reference to a node that lists those of `attrs`.
    pub(crate) fn describe_all(&mut self, attrs: &[Attr]) -> Result<String> {
        let operands = list(attrs, |&attr| self.describe(attr))?;
        Ok(self.node(&operands))
    }

    /// The reference to the node for an attribute.
    pub(crate) fn describe(&mut self, attr: Attr) -> Result<String> {
        let owner = attr.cast::<llvm::LoopAnnotationAttr>(self.ir).and(self.subprogram.as_ref()).map(|it| it.0);
        if let Some(known) = self.described.get(&(attr, owner)) {
            return Ok(known.clone());
        }
        let node = self.new_node(attr)?;
        self.described.insert((attr, owner), node.clone());
        Ok(node)
    }

    fn new_node(&mut self, attr: Attr) -> Result<String> {
        let ir = self.ir;
        Ok(if let Some((kind, _)) = crate::debug::parts(ir, attr) {
            self.debug_node(kind, attr)?
        } else if let Some(tag) = attr.cast::<llvm::TbaaTagAttr>(ir) {
            let types = list([tag.base_type(ir), tag.access_type(ir)], |ty| self.describe(ty.into()))?;
            self.node(&format!("{types}, i64 {}{}", tag.offset(ir), if tag.constant(ir) { ", i64 1" } else { "" }))
        } else if let Some(ty) = attr.cast::<llvm::TbaaTypeAttr>(ir) {
            let mut operands = string(ir, ty.id(ir));
            for member in ty.members(ir) {
                operands += &format!(", {}, i64 {}", self.describe(member.node(ir))?, member.offset(ir));
            }
            self.node(&operands)
        } else if let Some(root) = attr.cast::<llvm::TbaaRootAttr>(ir) {
            self.identified(root.id(ir), Vec::new())
        } else if let Some(scope) = attr.cast::<llvm::AliasScopeAttr>(ir) {
            let (domain, description) = (self.describe(scope.domain(ir).into())?, scope.description(ir));
            let rest = [domain].into_iter().chain(description.map(|text| string(ir, text)));
            self.identified(scope.id(ir).as_name(ir), rest.collect())
        } else if let Some(domain) = attr.cast::<llvm::AliasScopeDomainAttr>(ir) {
            let description = domain.description(ir).map(|text| string(ir, text));
            self.identified(domain.id(ir).as_name(ir), description.into_iter().collect())
        } else if attr.cast::<llvm::AccessGroupAttr>(ir).is_some() {
            self.distinct(false, Vec::new())
        } else if attr.cast::<llvm::LoopAnnotationAttr>(ir).is_some() {
            let mut hints = Vec::new();
            self.add_hints(attr, &mut hints)?;
            self.distinct(true, hints)
        } else {
            return Err(self.error(format!("has `{}` in place of metadata", attr.display(ir))));
        })
    }

    /// A node that is known by its `name`, or without one by itself.
    fn identified(&mut self, name: Option<Name>, mut rest: Vec<String>) -> String {
        let Some(name) = name else { return self.distinct(true, rest) };
        rest.insert(0, string(self.ir, name));
        self.node(&rest.join(", "))
    }

    /// Adds a node for each field of a loop annotation, or of one of its groups of hints.
    fn add_hints(&mut self, attr: Attr, hints: &mut Vec<String>) -> Result<()> {
        let ir = self.ir;
        let AttrKind::Dialect { def, params } = attr.kind(ir) else { return Ok(()) };
        let (group, mut has_start) = (def.name.trim_start_matches("llvm.loop_"), false);
        for (field, value) in def.params.iter().zip(params).filter_map(|(field, &value)| Some((field.name, value?))) {
            if let Some(loc) = value.as_loc(ir) {
                // They come first, in the order of start and end.
                let place = self.place(loc)?.map(|place| place.node);
                let position = usize::from(field == "endLoc" && has_start);
                has_start = place.is_some();
                hints.splice(position..position, place);
                continue;
            }
            let (name, truth) = hint(group, field, value.as_bool());
            let operands = match (value.as_bool(), truth) {
                (Some(false), Truth::Presence) if field != "disable" || !name.ends_with("enable") => continue,
                (Some(_), Truth::Presence) => String::new(),
                (Some(on), _) if field == "isVectorized" => format!(", i32 {}", u8::from(on)),
                (Some(on), Truth::Operand) => format!(", i1 {on}"),
                (Some(on), Truth::Negated) => format!(", i1 {}", !on),
                _ if let Some(count) = value.as_i64(ir) => format!(", i32 {}", count as i32),
                _ if field.starts_with("followup") => format!(", {}", self.describe(value)?),
                _ if let Some(groups @ [_, ..]) = value.as_array(ir) => {
                    format!(", {}", list(groups, |&group| self.describe(group))?)
                }
                _ => {
                    self.add_hints(value, hints)?;
                    continue;
                }
            };
            hints.push(self.node(&format!("!\"{name}\"{operands}")));
        }
        Ok(())
    }

    /// The line for the flags of a module. Those that are neither numbers nor strings hold profiles, and are left out.
    pub(crate) fn module_flags(&mut self, op: llvm::ModuleFlagsOp) -> Result<String> {
        let ir = self.ir;
        let flags = op.flags(ir).into_iter().filter_map(|flag| {
            let number = flag.value(ir).as_i64(ir).map(|number| format!("i32 {}", number as i32));
            let value = number.or_else(|| Some(string(ir, flag.value(ir).as_name(ir)?)))?;
            Some(format!("i32 {}, {}, {value}", flag.behavior(ir).bits(), string(ir, flag.key(ir))))
        });
        Ok(format!("!llvm.module.flags = !{{{}}}\n", list(flags, |flag| Ok(self.node(&flag)))?))
    }
}
