//! Several dialects side by side, and interfaces of their types and attributes.

use terrace_ir::Store;
use terrace_ir::parse::{parse_attr, parse_type, read};
use terrace_ir::prelude::*;

macro_rules! twin {
    ($module:ident $name:literal $op:literal $unit:literal) => {
        mod $module {
            use terrace_ir::prelude::*;

            pub static DIALECT: Dialect = Dialect::new($name);

            #[derive(Attr)]
            #[attribute(name = $unit, dialect = DIALECT)]
            pub struct Unit {
                size: i64,
            }

            #[derive(Op)]
            #[op(name = $op, dialect = DIALECT, format = "$value attr-dict")]
            pub struct Mark {
                value: UnitAttr,
            }
        }
    };
}
twin!(left "left" "left.mark" "left.unit");
twin!(right "right" "right.mark" "right.unit");
twin!(impostor "left" "left.mark" "left.unit");

#[test]
fn two_dialects_may_use_the_same_names() {
    let store = Store::new(&[&left::DIALECT, &right::DIALECT]);
    let ir = read(&store.context(), "in", "left.mark <1>  right.mark <2>").unwrap();
    assert_eq!(ir.root().find_all::<left::MarkOp>(&ir)[0].value(&ir).size(&ir), 1);
    assert_eq!(ir.root().find_all::<right::MarkOp>(&ir)[0].value(&ir).size(&ir), 2);
}

#[test]
fn two_dialects_may_not_have_one_name() {
    let clash = Dialect::check_together(&[&left::DIALECT, &impostor::DIALECT], &[]).unwrap_err().to_string();
    assert!(
        clash.starts_with("two dialects are named `left`") && clash.matches("dialects.rs:").count() == 2,
        "{clash}"
    );
}

static DIALECT: Dialect = Dialect::new("bus");

#[interface(Type)]
pub trait Wired {
    fn wires(self, ctx: &Context) -> i64;
}

#[derive(Type)]
#[ty(name = "bus.lanes", dialect = DIALECT, interfaces(Wired))]
pub struct Lanes {
    count: i64,
    lane: TypeAttr<WiredType>,
}

impl Wired for LanesType {
    fn wires(self, ctx: &Context) -> i64 {
        self.count(ctx) * WiredType::cast(ctx, self.lane(ctx)).unwrap().wires(ctx)
    }
}

impl Wired for TypeOf<Or<AnyInteger, LanesType>> {
    fn wires(self, ctx: &Context) -> i64 {
        self.bit_width(ctx).unwrap().into()
    }
}

#[interface(Attr)]
pub trait Measured {
    fn measure(self, ctx: &Context) -> i64;
}

impl Measured for left::UnitAttr {
    fn measure(self, ctx: &Context) -> i64 {
        self.size(ctx)
    }
}

impl Measured for AttrOf<ArrayAttr> {
    fn measure(self, ctx: &Context) -> i64 {
        self.as_array(ctx).unwrap().len() as i64
    }
}

attach!(TypeOf<Or<AnyInteger, LanesType>>: Wired, left::UnitAttr: Measured, AttrOf<ArrayAttr>: Measured);

#[derive(Op)]
#[op(name = "bus.source", dialect = DIALECT, format = "$delay `->` type($signal) attr-dict")]
pub struct Source {
    delay: MeasuredAttr,
    signal: Output<WiredType>,
}

#[test]
fn types_and_attributes_have_interfaces() {
    let store = Store::new(&[&DIALECT, &left::DIALECT, &right::DIALECT]);
    let ctx = &store.context();
    let wires = |text| WiredType::cast(ctx, parse_type(ctx, text).unwrap()).map(|ty| ty.wires(ctx));
    assert_eq!(["i3", "!bus.lanes<2, !bus.lanes<4, i8>>", "f32"].map(wires), [Some(3), Some(64), None]);
    let measure = |text| MeasuredAttr::cast(ctx, parse_attr(ctx, text).unwrap()).map(|attr| attr.measure(ctx));
    assert_eq!(["#left.unit<5>", "[1, 2]", "#right.unit<5>"].map(measure), [Some(5), Some(2), None]);

    let ir = read(ctx, "in", "%0 = bus.source [1] -> i8").unwrap();
    assert_eq!(ir.root().find_all::<SourceOp>(&ir)[0].delay(&ir).measure(ctx), 1);
    for (text, name) in [("%0 = bus.source [1] -> f32", "`Wired`"), ("%0 = bus.source unit -> i8", "`Measured`")] {
        let error = read(ctx, "in", text).err().unwrap();
        assert!(error.message.contains(name), "{error}");
    }
}
