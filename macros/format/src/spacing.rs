//! Where the printer puts spaces.
//!
//! As in MLIR, the choice follows the order of the elements in the format, whichever optional
//! groups are printed. That is what lets it be made ahead of time.

use crate::syntax::Literal;

/// What the previous element allows.
pub(crate) struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

impl Spacing {
    /// The state after an op's name or a mnemonic.
    pub(crate) fn new() -> Self {
        Spacing { wants_space: true, after_punctuation: false }
    }

    /// Steps over a literal, and says whether a space precedes it.
    pub(crate) fn literal(&mut self, literal: Literal<'_>) -> bool {
        let (text, is_punctuation) = match literal {
            Literal::Keyword(text) => (text, false),
            Literal::Punctuation(text) => (text, true),
            Literal::Newline => return false,
            Literal::Space | Literal::NoSpace => {
                self.wants_space = false;
                self.after_punctuation = literal == Literal::NoSpace;
                return false;
            }
        };
        let opens = matches!(text, "<" | "(" | "{" | "[");
        let closes = matches!(text, ">" | ")" | "}" | "]" | ",");
        let space = self.wants_space && !closes && (!opens || self.after_punctuation);
        self.wants_space = !opens;
        self.after_punctuation = is_punctuation;
        space
    }

    /// Steps over a variable or directive, and says whether a space precedes it.
    pub(crate) fn value(&mut self) -> bool {
        let space = self.wants_space || !self.after_punctuation;
        *self = Spacing::new();
        space
    }

    /// Steps over a dictionary, which prints its own space.
    pub(crate) fn dictionary(&mut self) {
        self.after_punctuation = false;
    }
}
