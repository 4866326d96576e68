//! Reference pages in Markdown, from the tables and doc comments of definitions.

use std::fmt::Write;

use terrace_ir::def::{
    Arity, AttrField, AttrSyntax, Dialect, Enumeration, OpDef, OpText, ParamDef, ParamText, Parametric, Trait,
    ValueField,
};
use terrace_ir::pass::{Anchor, PassDef};
use terrace_ir::{Context, Store};

/// The page of `dialect`: its types, attributes and ops.
pub fn dialect(dialect: &'static Dialect) -> String {
    let store = Store::new(&[dialect]);
    let ctx = &store.context();
    let mut page = heading(1, &format!("The `{}` dialect", dialect.name), dialect.doc);
    let mut section = |title: &str, entries: String| {
        if !entries.is_empty() {
            let _ = write!(page, "\n## {title}\n{entries}");
        }
    };
    section("Types", dialect.types().iter().map(|def| parametric(ctx, '!', def, &def.interface_names())).collect());
    section(
        "Attributes",
        dialect.attrs().iter().map(|def| parametric(ctx, '#', def, &def.interface_names())).collect(),
    );
    section("Ops", dialect.ops().iter().map(|def| format!("\n{}", op_in(ctx, def))).collect());
    page
}

/// The part of its dialect's page that describes one op.
pub fn op(def: &'static OpDef) -> String {
    op_in(&Store::new(&[def.dialect]).context(), def)
}

/// The description of one pass, with its options.
pub fn pass(def: &PassDef) -> String {
    let mut text = heading(3, &format!("`{}`", def.name), def.doc);
    if let Anchor::Named(name) = def.anchor {
        let _ = writeln!(text, "\nRuns on `{name}`.");
    }
    let defaults = (def.create)();
    let row = |(option, position): (&terrace_ir::pass::OptionDef, usize)| {
        [code(option.name), defaults.option(position).map_or(String::new(), |it| code(&it)), option.doc.into()]
    };
    text + &table(["Option", "Default", "Description"], def.options.iter().zip(0..).map(row).collect())
}

fn op_in(ctx: &Context, def: &'static OpDef) -> String {
    let mut text = heading(3, &format!("`{}`", def.name), def.doc);
    if let OpText::Format { text: format, .. } = def.text {
        text += &syntax(def.name, format);
    }
    let row = |name: &str, kind: String, what: String| [code(name), kind, what, field_doc(def.field_docs, name)];
    let value = |field: &ValueField, noun: &str| {
        let kind = match field.arity {
            Arity::Single => noun.into(),
            Arity::Optional => format!("optional {noun}"),
            Arity::Variadic => format!("{noun}s"),
            Arity::VariadicOfVariadic => format!("lists of {noun}s"),
        };
        row(field.name, kind, (field.constraint.describe)())
    };
    let child = |name: &str, noun: &str, many: bool, what: &str| {
        row(name, format!("{noun}{}", if many { "s" } else { "" }), what.into())
    };
    let blocks = |range| match range {
        (1, 1) => "one block",
        (0, 1) => "at most one block",
        _ => "any blocks",
    };
    let rows = (def.operands.iter().map(|field| value(field, "operand")))
        .chain(def.results.iter().map(|field| value(field, "result")))
        .chain(def.attrs.iter().map(|field| attribute(ctx, field, "attribute", def.field_docs)))
        .chain(def.regions.iter().map(|field| child(field.name, "region", field.variadic, blocks(field.blocks))))
        .chain(def.successors.iter().map(|field| child(field.name, "successor", field.variadic, "")));
    text += &table(FIELDS, rows.collect());

    let is_implied =
        |it: Trait| def.traits.has(Trait::Pure) && matches!(it, Trait::NoMemoryEffect | Trait::Speculatable);
    let traits = (0..u64::BITS.into()).filter_map(Trait::from_bits).filter(|&it| def.traits.has(it) && !is_implied(it));
    let mut patterns = terrace_ir::rewrite::PatternSet::new();
    def.canonicalize.inspect(|add| add(&mut patterns));
    let simplifications = def.fold.map(|_| "fold").into_iter().chain(patterns.names_for(def));
    let lists = [
        list("Traits", traits.map(|it| format!("{it:?}"))),
        list("Interfaces", def.interface_names()),
        list("Parents", def.parents),
        list("Simplified by", simplifications),
    ];
    text + &paragraph(&lists.concat())
}

const FIELDS: [&str; 4] = ["Field", "Kind", "Must be", "Description"];

fn parametric<H: Parametric>(ctx: &Context, sigil: char, def: &ParamDef<H>, interfaces: &[&str]) -> String {
    let name = format!("{sigil}{}", def.name);
    let mut text = format!("\n{}", heading(3, &code(&name), def.doc));
    if let ParamText::Format { text: format, .. } = def.text {
        text += &syntax(&name, format);
    }
    let rows = def.params.iter().map(|field| attribute(ctx, field, "parameter", def.field_docs));
    text + &table(FIELDS, rows.collect()) + &paragraph(&list("Interfaces", interfaces))
}

fn attribute(ctx: &Context, field: &AttrField, noun: &str, docs: &[(&str, &str)]) -> [String; 4] {
    let kind = match field.default.map(|make| make(ctx)) {
        Some(default) => {
            let text = match field.spec.syntax {
                AttrSyntax::Enum(def) if let Some(bits) = def.decode(ctx, default) => {
                    def.keywords(bits).collect::<Vec<_>>().join(def.separator.unwrap_or_default())
                }
                _ => default.display(ctx).to_string(),
            };
            format!("{noun}, by default {}", code(&text))
        }
        None if field.optional => format!("optional {noun}"),
        None => noun.into(),
    };
    [code(field.name), kind, (field.spec.describe)(), field_doc(docs, field.field)]
}

fn field_doc(docs: &[(&str, &str)], field: &str) -> String {
    docs.iter().find(|(name, _)| *name == field).map_or(String::new(), |(_, doc)| (*doc).into())
}

fn heading(level: usize, title: &str, doc: &str) -> String {
    // Links to Rust items lead nowhere outside rustdoc.
    let mut parts = doc.split("[`");
    let first = parts.next().unwrap_or_default().to_owned();
    let doc = parts.fold(first, |text, part| match part.split_once("`]") {
        Some((name, rest)) if !rest.starts_with("(http") => {
            let after_target = rest.strip_prefix('(').and_then(|target| Some(target.split_once(')')?.1));
            format!("{text}`{name}`{}", after_target.unwrap_or(rest))
        }
        _ => format!("{text}[`{part}"),
    });
    format!("{} {title}\n{}", "#".repeat(level), paragraph(&doc))
}

fn paragraph(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("\n{}\n", text.trim_end()) }
}

fn syntax(name: &str, format: &str) -> String {
    let words: Vec<_> = [name].into_iter().chain(format.split_whitespace()).collect();
    format!("\n```text\n{}\n```\n", words.join(" "))
}

fn table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> String {
    let line = |cells: &[String]| {
        let cells: Vec<_> = cells.iter().map(|cell| cell.replace('\n', " ").replace('|', "\\|")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let body: String = rows.iter().map(|row| line(row)).collect();
    if body.is_empty() { body } else { format!("\n{}|{}\n{body}", line(&header.map(String::from)), "---|".repeat(N)) }
}

fn list(title: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| code(item.as_ref())).collect();
    if items.is_empty() { String::new() } else { format!("- {title}: {}\n", items.join(", ")) }
}

fn code(text: &str) -> String {
    // A span ends at as many backticks as it starts with, and loses a space at each end.
    match text.split(|c| c != '`').map(str::len).max() {
        _ if text.is_empty() => String::new(),
        Some(longest @ 1..) => format!("{0} {text} {0}", "`".repeat(longest + 1)),
        _ => format!("`{text}`"),
    }
}
