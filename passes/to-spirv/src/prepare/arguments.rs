//! `gpu-flatten-kernel-args`.

use terrace_arith::{self as arith, IntPredicate};
use terrace_gpu::{self as gpu, LaunchFuncOp};
use terrace_ir::prelude::*;
use terrace_memref::{self as memref, ExtractStridedMetadataOp};
use terrace_vector as vector;

use super::{dense_strides, flat_type, flat_view, product, sum};

/// The most lanes of a vector that is passed to a kernel.
const MAX_LANES: i64 = 1 << 10;

/// Leaves kernels only numbers and `memref<?xT>` as parameters, and changes their launches to match.
///
/// A memref becomes its buffer, from the start up to the last element that it reaches, and an `index` for each dynamic
/// offset, size and stride. A vector becomes its lanes.
#[derive(Pass, Debug)]
#[pass(name = "gpu-flatten-kernel-args", on = "builtin.module")]
#[non_exhaustive]
pub struct FlattenKernelArgs;

impl Run for FlattenKernelArgs {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for kernel in root.find_all::<gpu::FuncOp>(ir) {
            if kernel.is_kernel(ir) {
                flatten_parameters(ir, kernel)?;
            }
        }
        for launch in root.find_all::<LaunchFuncOp>(ir) {
            let kernel = ir.resolve_symbol(*launch, launch.kernel(ir));
            ensure!(ir, launch, kernel.is_some_and(|it| it.is::<gpu::FuncOp>(ir)), "must launch a 'gpu.func'");
            let (arguments, b) = (launch.arguments(ir).to_vec(), &mut Builder::before(ir, *launch));
            let flat: Vec<Value> = arguments.into_iter().flat_map(|argument| take_apart(b, argument)).collect();
            b.set_operand_group(*launch, LaunchFuncOp::ARGUMENTS, &flat);
        }
        Ok(())
    }
}

/// The offset, the sizes and the strides in a strided memref type. Those that are passed are [`DYNAMIC`].
///
/// Without a layout the strides follow from the sizes, and are left out.
fn numbers_of(ctx: &Context, ty: Type) -> Option<Vec<i64>> {
    let (shape, layout) = (ty.ranked_shape(ctx)?, ty.strides(ctx)?);
    Some([&[layout.offset][..], shape, if ty.layout(ctx).is_some() { &layout.strides[..] } else { &[] }].concat())
}

fn flat_types(ctx: &Context, ty: Type) -> Option<Types> {
    match ty.kind(ctx) {
        TypeKind::MemRef { .. } => {
            let passed = numbers_of(ctx, ty)?.into_iter().filter(|&number| number == DYNAMIC).map(|_| Type::INDEX);
            Some([flat_type(ctx, ty, DYNAMIC)].into_iter().chain(passed).collect())
        }
        TypeKind::Vector { element, .. } if ty.scalable_dims(ctx).is_empty() => {
            Some(Types::from_elem(element, ty.element_count(ctx).filter(|&count| count <= MAX_LANES)? as usize))
        }
        TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_) => Some(Types::from_elem(ty, 1)),
        _ => None,
    }
}

fn flatten_parameters(ir: &mut Ir, kernel: gpu::FuncOp) -> Result<()> {
    let (block, (parameters, _)) = (kernel.body(ir).entry(ir).expect("a kernel has a body"), kernel.signature(ir));
    let (old_attrs, start) = (kernel.arg_attrs(ir), Point::start(ir, block));
    let (mut signature, mut attrs) = (Types::new(), Vec::new());
    for (position, &ty) in parameters.iter().enumerate() {
        let Some(types) = flat_types(ir, ty) else {
            return Err(kernel.error(ir, format!("cannot be given a '{}' by its host", ty.display(ir))));
        };
        attrs.extend(old_attrs.as_ref().map(|attrs| attrs[position]));
        attrs.resize(signature.len() + types.len(), Attr::EMPTY_DICTIONARY);
        if ty.is_shaped(ir) {
            let (old, first) = (block.arg(ir, signature.len()), signature.len());
            let loc = old.loc(ir);
            let parts: Values = (first..).zip(&types).map(|(at, &ty)| ir.insert_arg(block, at, ty, loc)).collect();
            let whole = put_together(&mut Builder::new(ir, start, loc), ty, &parts);
            ir.replace_all_uses(old, whole);
            ir.erase_args(block, |at| at == first + types.len());
        }
        signature.extend(types);
    }
    kernel.set_signature(ir, &signature, &[]);
    let attrs = old_attrs.map(|_| Attr::array(ir, &attrs));
    ir.set_attr(*kernel, "arg_attrs", attrs);
    Ok(())
}

fn put_together(b: &mut Builder, ty: Type, parts: &[Value]) -> Value {
    let Some(numbers) = numbers_of(b, ty).filter(|_| ty.is_memref(b)) else {
        return vector::from_elements(b, parts, ty);
    };
    let (numbers, rank) = (IndexValue::merge(&numbers, &parts[1..]), ty.rank(b));
    let (sizes, mut strides) = (numbers[1..=rank].to_vec(), numbers[rank + 1..].to_vec());
    if ty.layout(b).is_none() {
        let (known, sizes, one) =
            (ty.strides(b).expect("it is dense").strides, arith::index_values(b, &sizes), arith::const_index(b, 1));
        let fitted = |(value, known): (Value, i64)| if known == DYNAMIC { value.into() } else { known.into() };
        strides = dense_strides(b, &sizes, one).into_iter().zip(known).map(fitted).collect();
    }
    memref::reinterpret_cast(b, parts[0], &Slice { offsets: vec![numbers[0]], sizes, strides }, ty)
}

fn take_apart(b: &mut Builder, argument: Value) -> Vec<Value> {
    let ty = argument.ty(b);
    if ty.is_vector(b) {
        return vector::positions(ty.shape(b)).map(|position| vector::extract(b, argument, &position)).collect();
    }
    if !ty.is_memref(b) {
        return vec![argument];
    }
    let (query, layout) = (ExtractStridedMetadataOp::build(b, argument), ty.strides(b).expect("the kernel takes it"));
    let (asked, rank) = (query.results(b).to_vec(), ty.rank(b));
    let known = [&[layout.offset], ty.shape(b), &layout.strides].concat();
    let value =
        |(&number, &asked): (&i64, &Value)| if number == DYNAMIC { asked } else { arith::const_index(b, number) };
    let values: Vec<Value> = known.iter().zip(&asked[1..]).map(value).collect();

    let [zero, one, minus_one] = [0, 1, -1].map(|number| arith::const_index(b, number));
    let (mut end, mut least) = (sum(b, values[0], one), one);
    for (&size, &stride) in values[1..=rank].iter().zip(&values[rank + 1..]) {
        let last = sum(b, size, minus_one);
        let reach = product(b, last, stride);
        let [forward, smaller] = [arith::maxsi(b, reach, zero), arith::minsi(b, least, size)].map(|it| b.folded(it));
        (end, least) = (sum(b, end, forward), smaller);
    }
    let is_empty = arith::cmpi(b, IntPredicate::Eq, least, zero);
    let is_empty = b.folded(is_empty);
    let length = arith::select(b, is_empty, zero, end);
    let length = b.folded(length);
    let passed = numbers_of(b, ty).into_iter().flatten().zip(values).filter(|it| it.0 == DYNAMIC).map(|it| it.1);
    let passed: Vec<Value> = passed.collect();
    [vec![flat_view(b, asked[0], length.into())], passed].concat()
}
