//! The `dlti` dialect: attributes that describe a data layout or a target, as maps from strings and types to values.

use terrace_ir::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { verify_attr: Some(verify_attr), ..Dialect::new("dlti") };

/// One key, a string or a type, with its value.
#[derive(Attr)]
#[attribute(name = "dlti.dl_entry", dialect = DIALECT, verify)]
pub struct Entry {
    key: Attr,
    value: Attr,
}

impl VerifyParams for EntryAttr {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        let key = self.key(ctx);
        let is_key = key.as_type(ctx).is_some() || key.as_name(ctx).is_some_and(|name| !name.bytes(ctx).is_empty());
        is_key.then_some(()).ok_or_else(|| "a key must be a type, or a string that is not empty".into())
    }
}

macro_rules! maps {
    ($($(#[$doc:meta])* $schema:ident $attr:ident $name:literal $fits:expr, $rule:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Attr)]
        #[attribute(name = $name, dialect = DIALECT, format = "`<` custom<Entries>($entries) `>`", verify)]
        pub struct $schema {
            entries: Vec<EntryAttr>,
        }

        impl $attr {
            /// The value of `key`, a string or type attribute.
            pub fn lookup(self, ctx: &Context, key: Attr) -> Option<Attr> {
                self.entries(ctx).into_iter().find(|entry| entry.key(ctx) == key).map(|entry| entry.value(ctx))
            }
        }

        impl VerifyParams for $attr {
            fn verify(self, ctx: &Context) -> Result<(), String> {
                verify_entries(ctx, &self.entries(ctx), $fits, $rule)
            }
        }
    )*};
}

maps! {
    /// Any entries.
    Map MapAttr "dlti.map" |_, _| true, "";
    /// The sizes and alignments of types, and facts such as `"dlti.endianness"`.
    LayoutSpec LayoutSpecAttr "dlti.dl_spec" |_, _| true, "";
    /// The properties of one device.
    DeviceSpec DeviceSpecAttr "dlti.target_device_spec" has_name, "a device has only strings as keys";
    /// The devices of a system, by name.
    SystemSpec SystemSpecAttr "dlti.target_system_spec"
        |ctx, entry| has_name(ctx, entry) && entry.value(ctx).cast::<DeviceSpecAttr>(ctx).is_some(),
        "a system maps strings to `#dlti.target_device_spec`";
}

fn has_name(ctx: &Context, entry: EntryAttr) -> bool {
    entry.key(ctx).as_name(ctx).is_some()
}

fn verify_entries(
    ctx: &Context,
    entries: &[EntryAttr],
    fits: fn(&Context, EntryAttr) -> bool,
    rule: &str,
) -> Result<(), String> {
    let mut keys = std::collections::HashSet::new();
    for &entry in entries {
        entry.verify(ctx)?;
        if !keys.insert(entry.key(ctx)) {
            return Err(format!("the key {} is repeated", entry.key(ctx).display(ctx)));
        }
        fits(ctx, entry).then_some(()).ok_or(rule)?;
    }
    Ok(())
}

/// The alignment of pointers to functions, in bits.
#[derive(Attr)]
#[attribute(name = "dlti.function_pointer_alignment", dialect = DIALECT)]
#[attribute(format = "`<` $alignment `,` `function_dependent` `=` $function_dependent `>`")]
pub struct FunctionPointerAlignment {
    alignment: i64,
    /// Whether it is also a multiple of the function's own alignment.
    function_dependent: bool,
}

/// `"key" = 1, i32 = 2`. An entry may also be written as a `#dlti.dl_entry`.
struct Entries;

impl Directive for Entries {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let entry = |p: &mut Parser| {
            let key = p.attr()?;
            if let Some(entry) = key.cast::<EntryAttr>(p) {
                return Ok(entry);
            }
            let value = p.expect("=").and_then(|()| p.attr())?;
            Ok(EntryAttr::new(p, key, value))
        };
        let entries = if p.at(">") { Vec::new() } else { p.list(entry)? };
        args.set::<Vec<EntryAttr>>(p, 0, &entries);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        let (ctx, entries) = (p.ctx(), args.get::<Vec<EntryAttr>>(0).unwrap_or_default());
        p.list(entries, |p, entry| p.attr(entry.key(ctx)).text(" = ").attr(entry.value(ctx)));
    }
}

fn verify_attr(ir: &Ir, op: Op, name: Name, value: Attr) -> Result<()> {
    let name = name.as_str(ir);
    ensure!(ir, op, matches!(name, "dlti.map" | "dlti.dl_spec" | "dlti.target_system_spec"), "cannot have `{name}`");
    let fits = matches!(value.kind(ir), AttrKind::Dialect { def, .. } if def.name == name);
    ensure!(ir, op, fits, "needs a `#{name}` as its `{name}`");
    Ok(())
}
