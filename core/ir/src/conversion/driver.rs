//! Applying the patterns of a conversion until all ops are legal.
//!
//! Ops are taken in the order of the text, and the ops that a pattern creates are taken right after it. An op that no
//! pattern converts is tried again once the others are done, since what declined it may have changed.

use super::converter::Session;
use super::target::Legality;
use super::{ConversionSet, Converter, Target, TypeConverter, casts, reconcile_casts};
use crate::def::Types;
use crate::rewrite::fold_op;
use crate::{Builder, Change, Diagnostic, Ir, Op, Result, SideTable, Values};

/// How many patterns in a row may each work on the outcome of the last.
const MAX_DEPTH: u32 = 10_000;

/// Converts the ops nested in `scope`. It is an error if one that `target` calls illegal is left; the IR is then only
/// good for printing.
pub fn convert_partially(
    ir: &mut Ir,
    scope: Op,
    target: &Target,
    types: &TypeConverter,
    patterns: &ConversionSet,
) -> Result<()> {
    Driver::new(target, types, patterns, false).run(ir, scope)
}

/// Like [`convert_partially`], but any op that `target` does not call legal must go. Casts may stay.
pub fn convert_fully(
    ir: &mut Ir,
    scope: Op,
    target: &Target,
    types: &TypeConverter,
    patterns: &ConversionSet,
) -> Result<()> {
    Driver::new(target, types, patterns, true).run(ir, scope)
}

struct Driver<'a> {
    target: &'a Target<'a>,
    patterns: &'a ConversionSet,
    session: Session<'a>,
    full: bool,
    /// The ops still to take, the next one last, each with the number of patterns that have led to it.
    stack: Vec<(Op, u32)>,
    seen: SideTable<Op, bool>,
    changes: Vec<Change>,
}

/// What became of one op.
enum Attempt {
    /// It may stay.
    Kept,
    /// The pattern with this name has rewritten it.
    Converted(&'static str),
    Failed(Failure),
}

enum Failure {
    Type(crate::Type),
    Declined(Vec<(&'static str, crate::rewrite::Declined)>),
}

impl<'a> Driver<'a> {
    fn new(target: &'a Target, types: &'a TypeConverter, patterns: &'a ConversionSet, full: bool) -> Self {
        let session = Session::new(types);
        Self { target, patterns, session, full, stack: Vec::new(), seen: SideTable::default(), changes: Vec::new() }
    }

    fn run(mut self, ir: &mut Ir, scope: Op) -> Result<()> {
        let mut walk = scope.walk(ir);
        walk.next();
        while let Some(op) = walk.next() {
            self.seen.set(op, true);
            self.stack.push((op, 0));
            if !op.regions(ir).is_empty() && self.target.legality(ir, op) == Legality::Opaque {
                walk.skip_nested();
            }
        }
        let was_recording = ir.record_changes(false);
        ir.record_changes(true);
        let result = self.legalize_all(ir);
        ir.record_changes(false);
        ir.record_changes(was_recording);
        result.map(|()| self.settle_casts(ir))
    }

    fn legalize_all(&mut self, ir: &mut Ir) -> Result<()> {
        loop {
            let (mut failed, mut progress) = (Vec::new(), false);
            self.stack.reverse();
            while let Some((op, depth)) = self.stack.pop() {
                if op.is_erased(ir) || op.parent_block(ir).is_none() {
                    continue;
                }
                let (loc, name) = (op.loc(ir), op.name(ir));
                match self.legalize(ir, op)? {
                    Attempt::Kept => {}
                    Attempt::Failed(failure) => failed.push((op, depth, failure)),
                    Attempt::Converted(pattern) if depth >= MAX_DEPTH => {
                        let message = format!("the conversion does not converge: {pattern} goes on rewriting '{name}'");
                        return Err(Diagnostic::error(loc, message));
                    }
                    Attempt::Converted(_) => {
                        progress = true;
                        self.follow_changes(ir, op, depth + 1);
                    }
                }
            }
            match failed.first() {
                None => return Ok(()),
                Some((op, _, failure)) if !progress => return Err(self.explain(ir, *op, failure)),
                Some(_) => self.stack.extend(failed.iter().map(|&(op, depth, _)| (op, depth))),
            }
        }
    }

    fn legalize(&mut self, ir: &mut Ir, op: Op) -> Result<Attempt> {
        let must_go = match self.target.legality(ir, op) {
            Legality::Legal | Legality::Opaque => return Ok(Attempt::Kept),
            _ if casts::is_cast(ir, op) => return Ok(Attempt::Kept),
            legality => self.full || legality == Legality::Illegal,
        };
        let mut patterns = self.patterns.0.for_op(op.def(ir)).peekable();
        let mut types = op.operand_types(ir).chain(op.result_types(ir));
        let unconvertible = patterns.peek().and_then(|_| types.find(|&ty| self.session.parts(ir, ty).is_none()));
        drop(types);
        let mut reasons = Vec::new();
        let watcher = ir.watcher().inspect(|watcher| watcher.converting(ir, op));
        for pattern in patterns.filter(|_| unconvertible.is_none()) {
            match (pattern.rule)(&mut Converter::before(ir, op, &mut self.session), op) {
                Ok(applied) => {
                    watcher.inspect(|watcher| watcher.converted(pattern.name));
                    return applied.map(|()| Attempt::Converted(pattern.name));
                }
                Err(reason) => {
                    watcher.inspect(|watcher| watcher.declined(ir, op, pattern.name, reason));
                    reasons.push((pattern.name, reason));
                }
            }
        }
        Ok(if !must_go {
            Attempt::Kept
        } else if fold_op(ir, op) {
            Attempt::Converted("folding")
        } else {
            Attempt::Failed(unconvertible.map_or(Failure::Declined(reasons), Failure::Type))
        })
    }

    /// Queues the ops that the conversion of `root` has created, and `root` itself in case it is still there.
    fn follow_changes(&mut self, ir: &mut Ir, root: Op, depth: u32) {
        ir.take_changes(&mut self.changes);
        self.stack.push((root, depth));
        for change in self.changes.drain(..).rev() {
            if let Change::Inserted(op) = change
                && !std::mem::replace(self.seen.get_mut(op), true)
            {
                self.stack.push((op, depth));
            }
        }
    }

    #[cold]
    fn explain(&self, ir: &Ir, op: Op, failure: &Failure) -> Diagnostic {
        let marked = self.target.legality(ir, op) == Legality::Illegal;
        let how = if marked { " that was explicitly marked illegal" } else { "" };
        let why = match failure {
            Failure::Type(ty) => format!("the type '{}' cannot be converted", ty.display(ir)),
            Failure::Declined(reasons) if reasons.is_empty() => "no pattern converts it".into(),
            Failure::Declined(reasons) => {
                reasons.iter().map(|(name, why)| format!("{name} declined it: {why}")).collect::<Vec<_>>().join("; ")
            }
        };
        Diagnostic::error(op.loc(ir), format!("failed to legalize operation '{}'{how}: {why}", op.name(ir)))
    }

    fn settle_casts(&mut self, ir: &mut Ir) {
        let made = || self.session.casts.iter().copied().filter(|cast| !cast.is_erased(ir));
        let users = made().flat_map(|cast| cast.results(ir)).flat_map(|result| result.users(ir));
        let mut touched = std::mem::take(&mut self.session.bypassed);
        touched.extend(made().chain(users.filter(|&user| casts::is_cast(ir, user))));
        reconcile_casts(ir, &touched);
        for &cast in &self.session.casts {
            if !cast.is_erased(ir) {
                let (inputs, types): (Values, Types) = (cast.operands(ir).into(), cast.result_types(ir).collect());
                if let Some(values) = self.session.types.materialize(&mut Builder::before(ir, cast), &inputs, &types) {
                    ir.replace_op(cast, &values);
                }
            }
        }
    }
}
