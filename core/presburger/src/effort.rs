//! The bound on the work of one operation. It counts steps rather than time, so answers are the same on any machine.

/// How many coefficients and constraints one operation may handle.
const STEPS: usize = 1 << 21;

/// The steps that are left.
pub(crate) struct Effort(usize);

impl Effort {
    pub(crate) fn new() -> Self {
        Self(STEPS)
    }

    /// Takes `steps`; `None` if there are not that many.
    pub(crate) fn spend(&mut self, steps: usize) -> Option<()> {
        let left = self.0.checked_sub(steps);
        self.0 = left.unwrap_or(0);
        left.map(drop)
    }
}
