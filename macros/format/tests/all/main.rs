//! Formats that compile, their spacing, and the message for each kind of mistake.

use terrace_format::{
    Arity, AttributeField, Element, Field, Item, ListField, Parameter, ParameterElement, Schema, ValueField, compile,
    compile_parameters,
};

fn schema() -> Schema<'static> {
    let value = |name, arity, type_known| ValueField { name, arity, type_known };
    let attribute = |name| AttributeField { name, ..AttributeField::default() };
    Schema {
        name: "Load",
        operands: vec![value("base", Arity::Single, false), value("indices", Arity::Variadic, true)],
        results: vec![value("result", Arity::Single, true)],
        attributes: vec![
            AttributeField { unit: true, ..attribute("volatile") },
            AttributeField { optional: true, ends_in_type: true, ..attribute("hint") },
        ],
        ..Schema::default()
    }
}

/// Shows literals as they print, and everything else as `_`.
fn sketch(items: &[Item]) -> String {
    let mut text = String::new();
    for item in items {
        text.extend(item.space.then_some(' '));
        match &item.element {
            Element::Keyword(keyword) => text.push_str(keyword),
            Element::Punctuation(punctuation) => text.push_str(punctuation),
            Element::Space => text.push(' '),
            Element::Optional(group) => text.push_str(&sketch(&group.then)),
            Element::Oilist(clauses) => text.extend(clauses.iter().map(|c| sketch(&c.items))),
            Element::AttrDict { .. } | Element::SetUnit(_) => {}
            _ => text.push('_'),
        }
    }
    text
}

#[test]
fn spaces_follow_mlir() {
    for (format, expected) in [
        ("$base `[` $indices `]` attr-dict `:` type($base)", " _[_] : _"),
        ("$base `,` `(` $indices `)` attr-dict `->` type($base)", " _, (_) -> _"),
        ("$base ` ` `[` $indices `]` `at` `` type($base) attr-dict", " _ [_] at_"),
        ("(`volatile` $volatile^)? operands attr-dict `:` type(operands)", " volatile _ : _"),
        ("operands oilist(`v` $volatile | `h` `(` $hint `)`) attr-dict type($base)", " _ v h(_) _"),
    ] {
        assert_eq!(sketch(&compile(format, &schema()).unwrap().items), expected, "{format}");
    }
}

#[test]
fn a_unit_anchor_has_no_text() {
    let format = "(`a`) : (`b` $volatile^)? custom<Access>($base, $indices, type($base)) attr-dict";
    let format = compile(format, &schema()).unwrap();
    let Element::Optional(group) = &format.items[0].element else { panic!("expected a group") };
    assert!(group.inverted);
    assert_eq!(group.anchor, [Field::Attribute(0)]);
    assert_eq!(group.otherwise[1].element, Element::SetUnit(0));
    assert_eq!(&*format.customs[0].name, "Access");
    assert_eq!(format.elided_attributes, [true, false]);
}

#[test]
fn mistakes_are_located_and_explained() {
    for (format, culprit, message) in [
        ("$bsae", "$bsae", "its fields are `base`, `indices`, `volatile`, `hint` and `result`"),
        ("$base attr-dict", "$base attr-dict", "lacks `$indices`"),
        ("operands attr-dict", "operands attr-dict", "lacks `type($base)`"),
        ("operands type($base)", "operands type($base)", "lacks `attr-dict`"),
        ("operands $base", "$base", "written twice"),
        ("(`[` $indices `]`)?", "(`[` $indices `]`)?", "no anchor"),
        ("(`[` $base^ `]`)?", "$base", "able to be absent"),
        ("$base^", "$base", "only allowed directly in an optional group"),
        ("$result", "$result", "write `type($result)`"),
        ("`a b`", "`a b`", "not one token"),
        ("custom<X>(ref($base))", "ref($base)", "written earlier"),
        ("operands $hint attr-dict `:` type($base)", "`:`", "ambiguous"),
        ("$indices $base attr-dict type($base)", "$base", "ambiguous"),
        ("$base %", "%", "unexpected `%`"),
    ] {
        let error = compile(format, &schema()).unwrap_err();
        assert!(error.message.contains(message), "{format}: {error}");
        assert_eq!(&format[error.range], culprit, "{format}");
    }
}

#[test]
fn a_region_cannot_follow_attr_dict() {
    let regions = vec![ListField { name: "body", arity: Arity::Single }];
    let schema = Schema { regions, ..Schema::default() };
    assert!(compile("attr-dict $body", &schema).is_err());
    assert!(compile("attr-dict-with-keyword $body", &schema).is_ok());
}

#[test]
fn parameters() {
    let parameters = [
        Parameter { name: "width", ..Parameter::default() },
        Parameter { name: "space", optional: true, implied: false },
    ];
    let compile = |format| compile_parameters(format, "Pointer", &parameters);
    let format = compile("`<` struct(params) `>`").unwrap();
    assert!(matches!(&format.items[1].element, ParameterElement::Struct(all) if all.len() == 2));
    assert!(format.items.iter().all(|item| !item.space));
    assert!(compile("`<` $width (`,` $space^)? `>`").is_ok());
    assert!(compile("`<` $space `>`").unwrap_err().message.contains("lacks `$width`"));
    assert!(compile("(`<` $width^ `>`)?").unwrap_err().message.contains("is required"));
}
