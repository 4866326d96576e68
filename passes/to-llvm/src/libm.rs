//! `convert-math-to-libm`.

use terrace_arith as arith;
use terrace_func as func;
use terrace_ir::prelude::*;
use terrace_vector as vector;

use crate::elementwise::check_unrolled;

/// The `math` ops that the C library has under the same name.
const FUNCTIONS: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "fma",
    "log",
    "log10",
    "log1p",
    "log2",
    "round",
    "roundeven",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
];

/// Turns `math` ops into calls of the C library, lane by lane. Floats of 16 bits are computed as `f32`.
#[derive(Pass, Debug)]
#[pass(name = "convert-math-to-libm")]
#[non_exhaustive]
pub struct ConvertMathToLibm;

impl Run for ConvertMathToLibm {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let calls: Vec<_> = root.walk(ir).filter_map(|op| Some((op, Function::for_op(ir, op)?))).collect();
        for (op, function) in calls {
            function.replace(&mut Builder::before(ir, op), op);
        }
        Ok(())
    }
}

struct Function {
    name: Name,
    /// The type of the parameters and of the result.
    ty: Type,
}

impl Function {
    /// `None` also if the module has something else by that name.
    fn for_op(ir: &Ir, op: Op) -> Option<Self> {
        let stem = match op.name(ir).strip_prefix("math.")? {
            "absf" => "fabs",
            "powf" => "pow",
            name => FUNCTIONS.contains(&name).then_some(name)?,
        };
        let own = Some(op.result_at(ir, 0).ty(ir)).filter(|ty| !ty.is_tensor(ir) && ty.scalable_dims(ir).is_empty())?;
        check_unrolled(own.ranked_shape(ir).unwrap_or_default()).ok()?;
        let (suffix, ty) = match own.element(ir) {
            Type::F64 => ("", Type::F64),
            Type::F32 | Type::F16 | Type::BF16 => ("f", Type::F32),
            _ => return None,
        };
        let (name, parameters) = (Name::new(ir, &format!("{stem}{suffix}")), vec![ty; op.operands(ir).len()]);
        let is_it = |it: func::FuncOp| it.is_declaration(ir) && it.signature(ir) == (&parameters[..], &[ty][..]);
        op.symbol_table(ir)?;
        ir.lookup_symbol(op, name).is_none_or(|other| other.cast(ir).is_some_and(is_it)).then_some(Self { name, ty })
    }

    fn replace(&self, b: &mut Builder, op: Op) {
        let (&Self { name, ty }, operands, own) = (self, op.operands(b).to_vec(), op.result_at(b, 0).ty(b));
        let parameters = vec![ty; operands.len()];
        b.declare_symbol(op, name, move |b| {
            let declaration = func::declare(b, name.as_str(b), &parameters, &[ty]);
            b.set_attr(*declaration, "llvm.readnone", Some(Attr::UNIT));
        });
        let element = own.element(b);
        let call = |b: &mut Builder, scalars: &[Value]| {
            let widen = |&scalar: &Value| if element == ty { scalar } else { arith::extf(b, scalar, ty) };
            let arguments: Values = scalars.iter().map(widen).collect();
            let result = func::CallOp::build(b, name, &arguments, &[ty]).result_at(b, 0);
            if element == ty { result } else { arith::truncf(b, result, element) }
        };
        let result = if own.is_vector(b) {
            let zeros = arith::const_float(b, own, 0.0);
            vector::positions(own.shape(b)).fold(zeros, |results, lane| {
                let scalars: Values = operands.iter().map(|&operand| vector::extract(b, operand, &lane)).collect();
                let result = call(b, &scalars);
                vector::insert(b, result, results, &lane)
            })
        } else {
            call(b, &operands)
        };
        b.replace_op(op, &[result]);
    }
}
