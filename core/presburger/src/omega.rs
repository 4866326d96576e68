//! Whether linear constraints have an integer solution, by Pugh's Omega test.
//!
//! Equalities are solved by Euclid's algorithm on the columns. Inequalities lose one variable at a time, by combining each
//! of its lower bounds with each upper one. Over the integers that is exact if all coefficients on one side are 1.
//! Otherwise a solution either has room for a whole integer between all bounds (the *dark shadow*), or lies close to one
//! of the lower bounds, and each such distance is a case of its own.
//!
//! Throughout, `None` means that a number overflowed or the effort is spent.

use std::collections::BTreeMap;

use crate::effort::Effort;

/// A constant, and then a coefficient for each variable.
pub(crate) type Row = Vec<i128>;

/// Rows of one length that are `== 0` and `>= 0`.
#[derive(Clone, Default)]
pub(crate) struct System {
    pub(crate) equalities: Vec<Row>,
    pub(crate) inequalities: Vec<Row>,
}

enum Progress {
    Solvable(bool),
    /// Only inequalities are left, and no variable can be eliminated exactly. This column is the cheapest.
    Stuck(usize),
}

/// A row that is between 0 and the number in some case.
type Split = (Row, i128);

impl System {
    pub(crate) fn has_solution(self, effort: &mut Effort) -> Option<bool> {
        let mut cases = vec![self];
        while let Some(mut case) = cases.pop() {
            match case.reduce(effort)? {
                Progress::Solvable(true) => return Some(true),
                Progress::Stuck(column) if case.clone().may_have_solution(effort)? => {
                    case.split(column, &mut cases, effort)?;
                }
                _ => {}
            }
        }
        Some(false)
    }

    /// Eliminates as if each step were exact, which can only add solutions.
    fn may_have_solution(mut self, effort: &mut Effort) -> Option<bool> {
        loop {
            match self.reduce(effort)? {
                Progress::Solvable(answer) => return Some(answer),
                // Splitting is cheaper than going on with a system that grows.
                Progress::Stuck(column) if self.combinations(column) > 4 * self.inequalities.len() => {
                    return Some(true);
                }
                Progress::Stuck(column) => self.eliminate(column, false, effort)?,
            }
        }
    }

    fn size(&self) -> usize {
        self.equalities.iter().chain(&self.inequalities).map(Vec::len).sum::<usize>() + 1
    }

    /// Takes all steps that neither add nor lose solutions.
    fn reduce(&mut self, effort: &mut Effort) -> Option<Progress> {
        loop {
            while let Some(equality) = self.equalities.pop() {
                if !self.solve(equality, effort)? {
                    return Some(Progress::Solvable(false));
                }
            }
            effort.spend(self.size())?;
            if !self.tighten()? {
                return Some(Progress::Solvable(false));
            }
            if !self.equalities.is_empty() {
                continue;
            }
            let Some(width) = self.inequalities.first().map(Vec::len) else { return Some(Progress::Solvable(true)) };
            let used = (1..width).filter(|&column| self.inequalities.iter().any(|row| row[column] != 0));
            let column = used.min_by_key(|&column| (!self.is_exact(column), self.combinations(column)))?;
            if !self.is_exact(column) {
                return Some(Progress::Stuck(column));
            }
            self.eliminate(column, false, effort)?;
        }
    }

    /// The lower bounds of a variable for `sign` 1, and the upper ones for -1.
    fn bounds(&self, column: usize, sign: i128) -> impl Iterator<Item = &Row> {
        self.inequalities.iter().filter(move |row| row[column].signum() == sign)
    }

    fn is_exact(&self, column: usize) -> bool {
        [1, -1].into_iter().any(|sign| self.bounds(column, sign).all(|row| row[column] == sign))
    }

    fn combinations(&self, column: usize) -> usize {
        self.bounds(column, 1).count().saturating_mul(self.bounds(column, -1).count())
    }

    /// Removes a variable by means of `equality`. Tells whether that can hold at all.
    fn solve(&mut self, mut equality: Row, effort: &mut Effort) -> Option<bool> {
        loop {
            effort.spend(self.size() + equality.len())?;
            let used: Vec<usize> = (1..equality.len()).filter(|&column| equality[column] != 0).collect();
            let Some(&pivot) = used.iter().min_by_key(|&&column| equality[column].unsigned_abs()) else {
                return Some(equality[0] == 0);
            };
            // The pivot's variable is replaced by one that differs from it by multiples of the others and of 1.
            for column in used.iter().copied().filter(|&column| column != pivot).chain([0]) {
                let quotient = equality[column].checked_div(equality[pivot])?;
                for row in self.equalities.iter_mut().chain(&mut self.inequalities).chain([&mut equality]) {
                    row[column] = row[column].checked_sub(quotient.checked_mul(row[pivot])?)?;
                }
            }
            if used.iter().all(|&column| column == pivot || equality[column] == 0) {
                self.equalities.iter_mut().chain(&mut self.inequalities).for_each(|row| row[pivot] = 0);
                return Some(equality[0] == 0);
            }
        }
    }

    /// Rounds each inequality, keeps the strongest of those that are parallel, and finds the opposite ones that leave one
    /// value. Tells whether they all leave any.
    fn tighten(&mut self) -> Option<bool> {
        let mut strongest: BTreeMap<Row, i128> = BTreeMap::new();
        for mut row in std::mem::take(&mut self.inequalities) {
            let divisor = i128::try_from(row[1..].iter().fold(0, |all, it| gcd(all, it.unsigned_abs()))).ok()?;
            if divisor == 0 && row[0] < 0 {
                return Some(false);
            }
            if divisor > 1 {
                row.iter_mut().for_each(|it| *it = it.div_euclid(divisor));
            }
            if divisor > 0 {
                let constant = std::mem::take(&mut row[0]);
                strongest.entry(row).and_modify(|known| *known = constant.min(*known)).or_insert(constant);
            }
        }
        for (direction, &constant) in &strongest {
            let (opposite, mut row) = (negated(direction)?, direction.clone());
            row[0] = constant;
            match strongest.get(&opposite).map(|other| other.saturating_add(constant)) {
                Some(..0) => return Some(false),
                Some(0) => self.equalities.extend((*direction < opposite).then_some(row)),
                _ => self.inequalities.push(row),
            }
        }
        Some(true)
    }

    /// Replaces the bounds of a variable by their combinations. With `dark`, these leave room for an integer.
    fn eliminate(&mut self, column: usize, dark: bool, effort: &mut Effort) -> Option<()> {
        effort.spend(self.combinations(column).checked_mul(self.inequalities[0].len())?)?;
        let mut rows: Vec<Row> = self.bounds(column, 0).cloned().collect();
        for lower in self.bounds(column, 1) {
            for upper in self.bounds(column, -1) {
                let (a, b) = (lower[column], upper[column].checked_neg()?);
                let sum = |(low, high): (&i128, &i128)| low.checked_mul(b)?.checked_add(high.checked_mul(a)?);
                let mut row: Row = lower.iter().zip(upper).map(sum).collect::<Option<_>>()?;
                row[0] = row[0].checked_sub(if dark { (a - 1).checked_mul(b - 1)? } else { 0 })?;
                rows.push(row);
            }
        }
        self.inequalities = rows;
        Some(())
    }

    /// Appends cases that together have a solution if this system has one.
    fn split(mut self, column: usize, cases: &mut Vec<System>, effort: &mut Effort) -> Option<()> {
        let count =
            |splits: &[Split]| splits.iter().fold(0, |sum: i128, it| sum.saturating_add(it.1).saturating_add(1));
        let (below, above) = (self.splinters(column, 1)?, self.splinters(column, -1)?);
        let splinters = if count(&below) <= count(&above) { below } else { above };
        effort.spend(self.size())?;
        let band = self.narrowest_band().filter(|band| band.1 <= count(&splinters).saturating_mul(4));
        let needs_shadow = band.is_none();
        for (row, last) in band.map_or(splinters, |band| vec![band]) {
            for value in 0..=last {
                effort.spend(self.size())?;
                let mut equality = row.clone();
                equality[0] = equality[0].checked_sub(value)?;
                cases.push(System { equalities: vec![equality], inequalities: self.inequalities.clone() });
            }
        }
        if needs_shadow {
            self.eliminate(column, true, effort)?;
            cases.push(self);
        }
        Some(())
    }

    /// For each bound on the side of `sign`, how far from it the solutions outside the dark shadow may be.
    fn splinters(&self, column: usize, sign: i128) -> Option<Vec<Split>> {
        let largest = i128::try_from(self.bounds(column, -sign).map(|row| row[column].unsigned_abs()).max()?).ok()?;
        let splinter = |row: &Row| {
            let own = row[column].checked_abs()?;
            Some((row.clone(), ((own - 1).checked_mul(largest - 1)? - 1).div_euclid(largest)))
        };
        self.bounds(column, sign).map(splinter).collect()
    }

    /// The row that an opposite one leaves the fewest values.
    fn narrowest_band(&self) -> Option<Split> {
        let constants: BTreeMap<&[i128], i128> = self.inequalities.iter().map(|row| (&row[1..], row[0])).collect();
        let width = |row: &Row| constants.get(&negated(&row[1..])?[..])?.checked_add(row[0]);
        let (width, row) = self.inequalities.iter().filter_map(|row| Some((width(row)?, row))).min()?;
        Some((row.clone(), width))
    }
}

pub(crate) fn negated(row: &[i128]) -> Option<Row> {
    row.iter().map(|it| it.checked_neg()).collect()
}

fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
