//! A notation for indexing maps, close to that of `einsum`.

use terrace_ir::prelude::*;

/// The loops and maps of a named op, such as `"mnk: mk kn mn"`.
///
/// Before the colon is a letter per loop, outermost first. After it is a word per operand, the output last, with a
/// letter per dimension. A scalar is `.`. The dimension `(hH)` is `h * stride + H * dilation`; the first such
/// dimension has the op's first stride and dilation, and so on. Loops that the output lacks are reductions.
pub(super) struct Formula {
    loops: usize,
    operands: Vec<Vec<Dimension>>,
}

enum Dimension {
    Loop(usize),
    Window { output: usize, filter: usize },
}

impl Formula {
    /// # Panics
    /// If `text`, which comes from the table of named ops, is malformed.
    pub(super) fn parse(text: &str) -> Formula {
        let (loops, operands) = text.split_once(':').expect("a formula lists its loops first");
        let position = |letter: Option<char>| letter.and_then(|it| loops.find(it)).expect("each letter names a loop");
        let operand = |word: &str| {
            let mut letters = word.chars().filter(|letter| !matches!(letter, '.' | ')'));
            let dimensions = std::iter::from_fn(|| match letters.next()? {
                '(' => Some(Dimension::Window { output: position(letters.next()), filter: position(letters.next()) }),
                letter => Some(Dimension::Loop(position(Some(letter)))),
            });
            dimensions.collect()
        };
        Formula { loops: loops.len(), operands: operands.split_whitespace().map(operand).collect() }
    }

    /// How many strides and dilations the op has.
    pub(super) fn window_count(&self) -> usize {
        self.operands[0].iter().filter(|dimension| matches!(dimension, Dimension::Window { .. })).count()
    }

    /// `step` gives the stride and the dilation of each window.
    pub(super) fn maps(&self, ctx: &Context, step: impl Fn(usize) -> (i64, i64)) -> Vec<AffineMap> {
        let (dim, mut windows) = (|position| AffineExpr::dim(ctx, position), 0);
        let mut index = |dimension: &Dimension| match *dimension {
            Dimension::Loop(position) => dim(position),
            Dimension::Window { output, filter } => {
                let (stride, dilation) = step(windows);
                windows += 1;
                dim(output).mul(ctx, stride).add(ctx, dim(filter).mul(ctx, dilation))
            }
        };
        let map =
            |operand: &Vec<_>| AffineMap::new(ctx, self.loops, 0, &operand.iter().map(&mut index).collect::<Vec<_>>());
        self.operands.iter().map(map).collect()
    }
}
