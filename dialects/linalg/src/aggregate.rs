//! Ops that stand for several loop nests: softmax, and the three steps of a Winograd convolution.

use std::ops::Range;

use terrace_ir::prelude::*;
use terrace_ir::{dynamic_mul, shapes_compatible};

use crate::WinogradFmr;
use crate::permute::shape_error;

/// Normalizes the exponentials of its input so that they sum to one along `dimension`.
#[derive(Op)]
#[op(name = "linalg.softmax", interfaces(DestinationStyle, MemoryEffects), verify)]
#[op(format = "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` \
               `outs` `(` $output `:` type($output) `)` (`->` type($result)^)?")]
pub struct Softmax {
    input: Operand<AnyShaped>,
    output: Operand<AnyShaped>,
    result: Vec<Output<AnyRankedTensor>>,
    dimension: i64,
}

impl Verify for SoftmaxOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(shape) = self.input(ir).ty(ir).ranked_shape(ir) else {
            return Err(self.error(ir, "needs a ranked input"));
        };
        let (dim, rank) = (self.dimension(ir), shape.len());
        ensure!(ir, self, (0..rank as i64).contains(&dim), "works along dimension {dim} of an input of rank {rank}");
        require_output(ir, self.op(), shape)
    }
}

impl MemoryEffects for SoftmaxOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        let is_buffer = |operand: &Value| operand.ty(ir).is_memref(ir);
        effects.extend(self.operands(ir).iter().copied().filter(is_buffer).map(Effect::read));
        effects.extend(Some(self.output(ir)).filter(is_buffer).map(Effect::write));
    }
}

type TensorOfRank<const N: usize> = And<AnyRankedTensor, Rank<N>>;

/// Takes a filter `[F, H, W, C]` to the Winograd domain, `[H', W', C, F]`.
#[derive(Op)]
#[op(name = "linalg.winograd_filter_transform", interfaces(DestinationStyle), verify)]
#[op(format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $filter `:` type($filter) `)` \
               `outs` `(` $output `:` type($output) `)` `->` type($result)")]
pub struct WinogradFilterTransform {
    filter: Operand<TensorOfRank<4>>,
    output: Operand<TensorOfRank<4>>,
    result: Output<TensorOfRank<4>>,
    fmr: WinogradFmr,
}

impl Verify for WinogradFilterTransformOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (filter, (m, r)) = (self.filter(ir).ty(ir).shape(ir), self.fmr(ir).sizes());
        let window = [filter[1], filter[2]];
        let valid = window.contains(&r) && window.iter().all(|&size| size == r || size == 1);
        ensure!(ir, self, valid, "needs a filter of {r}x{r}, {r}x1 or 1x{r}");
        let [height, width] = window.map(|size| if size == r { m + r - 1 } else { 1 });
        require_output(ir, self.op(), &[height, width, filter[3], filter[0]])
    }
}

/// Cuts an image `[N, H, W, C]` into tiles in the Winograd domain, `[H', W', rows, columns, N, C]`.
#[derive(Op)]
#[op(name = "linalg.winograd_input_transform", interfaces(DestinationStyle), verify)]
#[op(format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)` \
               `outs` `(` $output `:` type($output) `)` `->` type($result)")]
pub struct WinogradInputTransform {
    input: Operand<TensorOfRank<4>>,
    output: Operand<TensorOfRank<6>>,
    result: Output<TensorOfRank<6>>,
    fmr: WinogradFmr,
}

impl Verify for WinogradInputTransformOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (input, output) = (self.input(ir).ty(ir).shape(ir), self.output(ir).ty(ir).shape(ir));
        let (m, r) = self.fmr(ir).sizes();
        let [(height, rows), (width, columns)] = [0, 1].map(|axis| match (input[axis + 1], output[axis]) {
            (DYNAMIC, _) => (m + r - 1, DYNAMIC),
            (size, 1) => (1, size),
            (size, _) => (m + r - 1, (size - (r - 1)) / m),
        });
        require_output(ir, self.op(), &[height, width, rows, columns, input[0], input[3]])
    }
}

/// Takes tiles `[H', W', rows, columns, N, F]` from the Winograd domain to an image, `[N, H, W, F]`.
#[derive(Op)]
#[op(name = "linalg.winograd_output_transform", interfaces(DestinationStyle), verify)]
#[op(format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $value `:` type($value) `)` \
               `outs` `(` $output `:` type($output) `)` `->` type($result)")]
pub struct WinogradOutputTransform {
    value: Operand<TensorOfRank<6>>,
    output: Operand<TensorOfRank<4>>,
    result: Output<TensorOfRank<4>>,
    fmr: WinogradFmr,
}

impl Verify for WinogradOutputTransformOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (value, (m, r)) = (self.value(ir).ty(ir).shape(ir), self.fmr(ir).sizes());
        let extent = |axis: usize| match (value[axis], value[axis + 2]) {
            (DYNAMIC, _) | (_, DYNAMIC) => Ok(DYNAMIC),
            (1, tiles) => Ok(tiles),
            (size, tiles) if size == m + r - 1 => Ok(dynamic_mul(m, tiles)),
            (size, _) => Err(self.error(ir, format!("has tiles of size {size}, expected {} or 1", m + r - 1))),
        };
        require_output(ir, self.op(), &[value[4], extent(0)?, extent(1)?, value[5]])
    }
}

impl WinogradFmr {
    fn sizes(self) -> (i64, i64) {
        match self {
            Self::F23 => (2, 3),
            Self::F43 => (4, 3),
            Self::F25 => (2, 5),
        }
    }
}

/// The second operand must have the first one's element type, and a shape that is compatible with `shape`.
pub(crate) fn require_output(ir: &Ir, op: Op, shape: &[i64]) -> Result<()> {
    let (input, output) = (op.operand(ir, 0).ty(ir), op.operand(ir, 1).ty(ir));
    ensure!(ir, op, input.element(ir) == output.element(ir), "needs one element type in its input and output");
    let fits = output.ranked_shape(ir).is_none_or(|found| shapes_compatible(found, shape));
    if fits { Ok(()) } else { Err(shape_error(ir, op, "output", output, shape)) }
}

macro_rules! second_operand_is_init {
    ($($wrapper:ty),*) => {$(
        impl DestinationStyle for $wrapper {
            fn init_operands(self, _: &Ir) -> Range<usize> {
                1..2
            }
        }
    )*};
}

second_operand_is_init!(SoftmaxOp, WinogradFilterTransformOp, WinogradInputTransformOp, WinogradOutputTransformOp);
second_operand_is_init!(crate::PackOp, crate::UnpackOp);
