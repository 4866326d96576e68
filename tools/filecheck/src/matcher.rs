//! Walks the input along the directives.
//!
//! Labels are found first and cut the input into sections. A section stops at its first failure, and the next one
//! is still checked, so one run reports every broken function of a test.

use std::ops::Range;

use crate::Options;
use crate::directive::{Directive, Kind, Step};
use crate::report::{Failure, Problem};
use crate::variables::Variables;

pub(crate) fn run<'s>(
    steps: &'s [Step],
    text: &str,
    variables: Variables,
    options: &Options,
) -> Result<(), Vec<Failure<'s>>> {
    let mut matcher = Matcher { text, variables };
    let (mut failures, mut start) = (Vec::new(), 0);
    for (index, section) in steps.split_inclusive(|step| label(step).is_some()).enumerate() {
        let end = match section.last().and_then(label).map(|label| matcher.require(label, start..text.len())) {
            None => text.len(),
            Some(Ok(found)) => found.end,
            Some(Err(failure)) => {
                failures.push(failure);
                break;
            }
        };
        if index > 0 && options.enable_var_scope {
            matcher.variables.forget_locals();
        }
        failures.extend(section.iter().try_fold(start, |at, step| matcher.step(step, at..end)).err());
        start = end;
    }
    if failures.is_empty() { Ok(()) } else { Err(failures) }
}

fn label(step: &Step) -> Option<&Directive> {
    step.ordered.as_ref().filter(|directive| directive.kind == Kind::Label)
}

struct Matcher<'a> {
    text: &'a str,
    variables: Variables,
}

impl Matcher<'_> {
    /// Matches one step within `range`, and returns where the next one starts.
    fn step<'s>(&mut self, step: &'s Step, range: Range<usize>) -> Result<usize, Failure<'s>> {
        let (mut start, mut forbidden): (_, &[Directive]) = (range.start, &[]);
        for group in step.unordered.chunk_by(|a, b| a.kind == b.kind) {
            if group[0].kind == Kind::Not {
                forbidden = group;
                continue;
            }
            let covered = self.dag_group(group, start..range.end)?;
            self.forbid(std::mem::take(&mut forbidden), start..covered.start)?;
            start = covered.end;
        }
        let Some(directive) = &step.ordered else {
            return self.forbid(forbidden, start..range.end).map(|()| range.end);
        };
        let mut found = self.require(directive, start..range.end)?;
        match directive.kind {
            Kind::Plain(count) => {
                for done in 1..count {
                    let next = self.require(directive, found.end..range.end);
                    found.end = next.map_err(|failure| Failure { problem: Problem::TooFew(done), ..failure })?.end;
                }
            }
            // The pattern includes the newline that ends the line before.
            Kind::Empty => found.start += 1,
            _ => {}
        }
        let lines = self.text.as_bytes()[start..found.start].iter().filter(|&&byte| byte == b'\n').count();
        match directive.kind {
            Kind::Next | Kind::Empty if lines != 1 => {}
            Kind::Same if lines != 0 => {}
            _ => return self.forbid(forbidden, start..found.start).map(|()| found.end),
        }
        Err(self.failure(directive, Problem::WrongLine(lines), start..found.start))
    }

    /// Matches each directive where no other of the group did, and returns the range that the matches span.
    fn dag_group<'s>(&mut self, group: &'s [Directive], range: Range<usize>) -> Result<Range<usize>, Failure<'s>> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let (mut from, mut index) = (range.start, 0);
            loop {
                let found = self.require(directive, from..range.end)?;
                index += taken[index..].iter().take_while(|earlier| earlier.end <= found.start).count();
                match taken.get(index).filter(|earlier| earlier.start < found.end) {
                    Some(overlapped) => (from, index) = (overlapped.end, index + 1),
                    None => break taken.insert(index, found),
                }
            }
        }
        Ok(taken[0].start..taken[taken.len() - 1].end)
    }

    fn forbid<'s>(&mut self, directives: &'s [Directive], range: Range<usize>) -> Result<(), Failure<'s>> {
        for directive in directives {
            if let Some(found) = self.find(directive, range.clone())? {
                return Err(self.failure(directive, Problem::Forbidden, range.start..found.start));
            }
        }
        Ok(())
    }

    fn require<'s>(&mut self, directive: &'s Directive, range: Range<usize>) -> Result<Range<usize>, Failure<'s>> {
        self.find(directive, range.clone())?.ok_or_else(|| self.failure(directive, Problem::Missing, range))
    }

    fn find<'s>(&mut self, directive: &'s Directive, range: Range<usize>) -> Result<Option<Range<usize>>, Failure<'s>> {
        let found = directive.pattern.find(self.text, range.clone(), &mut self.variables);
        found.map_err(|reason| self.failure(directive, Problem::Unusable(reason), range))
    }

    fn failure<'s>(&self, directive: &'s Directive, problem: Problem, searched: Range<usize>) -> Failure<'s> {
        let (values, sketch) = directive.pattern.describe(&self.variables);
        Failure { directive, problem, searched, values, sketch }
    }
}
