//! The nodes of debug information.
//!
//! A node has the fields of its attribute, most under the same names. An attribute cannot hold itself, so a recursive one
//! has an identity, and may be spelt out several times, to different depths. Each identity gets one node.

use std::collections::HashMap;

use terrace_ir::prelude::*;
use terrace_llvm::debug::{DiExpressionAttr, DiGlobalVariableExpressionAttr};

use crate::Writer;
use crate::text::{list, quoted, when};

/// The names of fields, each with the value that says nothing.
type Defaults = &'static [(&'static str, &'static str)];

/// Each kind of attribute with its name in LLVM, and the fields that LLVM does not let be left out.
const KINDS: [(&str, &str, Defaults); 20] = [
    ("basic_type", "DIBasicType", &[]),
    ("common_block", "DICommonBlock", &[]),
    ("compile_unit", "DICompileUnit", &[]),
    ("composite_type", "DICompositeType", &[("tag", "DW_TAG_structure_type")]),
    ("derived_type", "DIDerivedType", &[("tag", "DW_TAG_typedef"), ("baseType", "null")]),
    ("file", "DIFile", &[]),
    ("generic_subrange", "DIGenericSubrange", &[]),
    ("global_variable", "DIGlobalVariable", &[("isDefinition", "false")]),
    ("global_variable_expression", "DIGlobalVariableExpression", &[("expr", "!DIExpression()")]),
    ("imported_entity", "DIImportedEntity", &[("tag", "DW_TAG_imported_declaration")]),
    ("label", "DILabel", &[("name", "\"\""), ("file", "null"), ("line", "0")]),
    ("lexical_block", "DILexicalBlock", &[]),
    ("lexical_block_file", "DILexicalBlockFile", &[]),
    ("local_variable", "DILocalVariable", &[]),
    ("module", "DIModule", &[("scope", "null"), ("name", "\"\"")]),
    ("namespace", "DINamespace", &[("scope", "null")]),
    ("string_type", "DIStringType", &[]),
    ("subprogram", "DISubprogram", &[("spFlags", "0")]),
    ("subrange", "DISubrange", &[]),
    ("subroutine_type", "DISubroutineType", &[("types", "!{}")]),
];

/// What lasts of debug information through the writing of one module.
#[derive(Default)]
pub(crate) struct Debug {
    /// The number of the node for each identity. Its text is empty until its attribute has been spelt out.
    identified: HashMap<Attr, usize>,
    /// For each identity of a subprogram's recursion, its own identity.
    recursions: HashMap<Attr, Attr>,
    /// The number of each compile unit, with its global variables.
    units: Vec<(usize, Vec<String>)>,
    /// The global variables that were met before any unit.
    homeless: Vec<String>,
}

/// The name of the definition of `attr` after `llvm.di_`, and the fields that it has.
pub(crate) fn parts<'c>(
    ctx: &Context<'c>,
    attr: Attr,
) -> Option<(&'static str, impl Iterator<Item = (&'static str, Attr)> + use<'c>)> {
    let AttrKind::Dialect { def, params } = attr.kind(ctx) else { return None };
    let fields = def.params.iter().zip(params).filter_map(|(field, &value)| Some((field.name, value?)));
    Some((def.name.strip_prefix("llvm.di_")?, fields))
}

/// The field `name` of a node.
pub(crate) fn field(ctx: &Context, attr: Attr, name: &str) -> Option<Attr> {
    parts(ctx, attr)?.1.find(|field| field.0 == name).map(|field| field.1)
}

/// Whether `subprogram` describes a body.
pub(crate) fn is_definition(ctx: &Context, subprogram: Attr) -> bool {
    field(ctx, subprogram, "subprogramFlags").and_then(|it| it.as_str(ctx)).is_some_and(|it| it.contains("Definition"))
}

fn field_name<'n>(kind: &str, name: &'n str) -> &'n str {
    match (kind, name) {
        ("file", "name") => "filename",
        (_, "callingConvention") => "cc",
        (_, "compileUnit") => "unit",
        (_, "decl") => "declaration",
        (_, "isDefined") => "isDefinition",
        (_, "isLocalToUnit") => "isLocal",
        (_, "sourceLanguage") => "language",
        (_, "stringLengthExp") => "stringLengthExpression",
        (_, "stringLocationExp") => "stringLocationExpression",
        (_, "subprogramFlags") => "spFlags",
        _ => name.trim_end_matches("InBits"),
    }
}

fn flags(prefix: &str, text: &str) -> String {
    let name = |flag| match flag {
        "Bit0" => "Private",
        "Bit1" => "Protected",
        other => other,
    };
    text.split('|').map(|flag| format!("{prefix}{}", name(flag.trim()))).collect::<Vec<_>>().join(" | ")
}

/// An expression, which is written in place.
pub(crate) fn expression(ctx: &Context, expression: DiExpressionAttr) -> String {
    let word = |argument: &Attr| match argument.as_i64(ctx) {
        Some(number) => (number as u64).to_string(),
        None => argument.as_str(ctx).unwrap_or_default().into(),
    };
    let words = expression.operations(ctx).into_iter().flat_map(|operation| {
        [operation.opcode(ctx).as_str(ctx).to_owned()].into_iter().chain(operation.arguments(ctx).iter().map(word))
    });
    format!("!DIExpression({})", words.collect::<Vec<_>>().join(", "))
}

impl Writer<'_, '_> {
    /// The reference to a new node for `attr`, which is debug information of `kind`.
    pub(crate) fn debug_node(&mut self, kind: &str, attr: Attr) -> Result<String> {
        let ir = self.ir;
        match kind {
            "null_type" => return Ok("null".into()),
            "annotation" => {
                let strings = ["name", "value"].map(|name| field(ir, attr, name).and_then(|it| it.as_name(ir)));
                let strings = list(strings.into_iter().flatten(), |it| Ok(format!("!{}", quoted(it.bytes(ir)))))?;
                return Ok(self.node(&strings));
            }
            _ if let Some(it) = attr.cast::<DiExpressionAttr>(ir) => return Ok(expression(ir, it)),
            _ => {}
        }
        let (own, recursion) = (field(ir, attr, "id"), field(ir, attr, "recId"));
        let is_reference = field(ir, attr, "isRecSelf") == Some(Attr::TRUE);
        self.debug.recursions.extend(recursion.zip(own));
        let Some(identity) = own.or(recursion.map(|it| self.debug.recursions.get(&it).copied().unwrap_or(it))) else {
            let text = self.node_text(kind, attr, kind == "lexical_block")?;
            return Ok(self.unique(text));
        };
        if let Some(number) = self.debug.identified.get(&identity) {
            return Ok(format!("!{number}"));
        }
        if is_reference {
            return Err(self.error("has debug information with `isRecSelf` outside the node that it stands for"));
        }
        let number = self.metadata.len();
        self.metadata.push(String::new());
        self.debug.identified.insert(identity, number);
        self.debug.units.extend((kind == "compile_unit").then_some((number, Vec::new())));
        self.metadata[number] = self.node_text(kind, attr, kind != "subprogram")?;
        Ok(format!("!{number}"))
    }

    fn node_text(&mut self, kind: &str, attr: Attr, is_distinct: bool) -> Result<String> {
        let ir = self.ir;
        let known = KINDS.iter().find(|it| it.0 == kind);
        let &(_, node, required) =
            known.ok_or_else(|| self.error(format!("has `{}` in place of a node", attr.display(ir))))?;
        let mut fields: Vec<(&str, String)> = Vec::new();
        for (name, value) in parts(ir, attr).into_iter().flat_map(|parts| parts.1) {
            // A declaration belongs to no unit, and a bound or an address space of 0 says something.
            let is_idle = match name {
                "id" | "recId" | "isRecSelf" => true,
                "compileUnit" => !is_definition(ir, attr),
                "discriminator" | "dwarfAddressSpace" => false,
                _ => value.as_i64(ir) == Some(0) && value.as_bool().is_none() && !kind.ends_with("subrange"),
            };
            if !is_idle {
                fields.push((field_name(kind, name), self.field_value(name, value)?));
            }
        }
        // The dialect has no room for the flag that LLVM wants on a static member.
        if kind == "derived_type" && fields.iter().any(|field| field.1 == "DW_TAG_variable") {
            fields.push(("flags", "DIFlagStaticMember".into()));
        }
        for &(name, default) in required {
            if fields.iter().all(|field| field.0 != name) {
                fields.push((name, default.into()));
            }
        }
        let fields = list(fields, |(name, value)| Ok(format!("{name}: {value}")))?;
        Ok(format!("{}!{node}({fields})", when(is_distinct || is_definition(ir, attr), "distinct ")))
    }

    fn field_value(&mut self, name: &str, value: Attr) -> Result<String> {
        let ir = self.ir;
        Ok(match (name, value.as_name(ir)) {
            (
                "tag" | "encoding" | "sourceLanguage" | "callingConvention" | "emissionKind" | "nameTableKind",
                Some(word),
            ) => match word.as_str(ir) {
                "None" if name == "emissionKind" => "NoDebug".into(),
                "Full" => "FullDebug".into(),
                other => other.into(),
            },
            ("flags", Some(text)) => flags("DIFlag", text.as_str(ir)),
            ("subprogramFlags", Some(text)) => flags("DISPFlag", text.as_str(ir)),
            (_, Some(text)) => quoted(text.bytes(ir)),
            _ if let Some(truth) = value.as_bool() => truth.to_string(),
            _ if let Some(number) = value.as_i64(ir) => match name.ends_with("InBits") {
                true => (number as u64).to_string(),
                false => number.to_string(),
            },
            _ if let Some(items) = value.as_array(ir) => self.describe_all(items)?,
            _ => self.describe(value)?,
        })
    }

    /// The attachments of a global for its `dbg_exprs`, each after a comma. Its compile unit learns of them.
    pub(crate) fn global_variables(&mut self, expressions: &[Attr]) -> Result<String> {
        let (ir, mut text) = (self.ir, String::new());
        for &attr in expressions {
            let variable = attr.cast::<DiGlobalVariableExpressionAttr>(ir).map(|it| Attr::from(it.var(ir)));
            let variable = variable.ok_or_else(|| self.error("needs only variable expressions in `dbg_exprs`"))?;
            let node = self.describe(attr)?;
            text += &format!(", !dbg {node}");
            let outer = |&scope: &Attr| field(ir, scope, "compileUnit").or_else(|| field(ir, scope, "scope"));
            let outermost = std::iter::successors(Some(variable), outer).last().and_then(|it| field(ir, it, "id"));
            let number = outermost.and_then(|identity| self.debug.identified.get(&identity));
            // A namespace does not lead to a unit.
            let position = self.debug.units.iter().position(|unit| Some(&unit.0) == number);
            match self.debug.units.get_mut(position.unwrap_or(0)) {
                Some(unit) => unit.1.push(node),
                None => self.debug.homeless.push(node),
            }
        }
        Ok(text)
    }

    /// Completes the compile units, and gives the lines that list them. `has_version` says that the module has its flag.
    pub(crate) fn finish_debug(&mut self, has_version: bool) -> String {
        let mut units = std::mem::take(&mut self.debug.units);
        let Some(first) = units.first_mut() else { return String::new() };
        first.1.append(&mut self.debug.homeless);
        for (number, globals) in units.iter().filter(|unit| !unit.1.is_empty()) {
            let globals = self.node(&globals.join(", "));
            self.metadata[*number].pop();
            self.metadata[*number] += &format!(", globals: {globals})");
        }
        let units: Vec<String> = units.iter().map(|unit| format!("!{}", unit.0)).collect();
        let mut text = format!("!llvm.dbg.cu = !{{{}}}\n", units.join(", "));
        if !has_version {
            text += &format!("!llvm.module.flags = !{{{}}}\n", self.node("i32 2, !\"Debug Info Version\", i32 3"));
        }
        text
    }
}
