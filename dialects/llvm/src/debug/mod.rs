//! What a front end tells a debugger about the source program. It is read, checked and printed, and means nothing to
//! the program itself.

mod expression;
mod fields;
mod ops;
mod scopes;
mod types;
mod variables;

pub use self::expression::*;
pub use self::fields::*;
pub use self::ops::*;
pub use self::scopes::*;
pub use self::types::*;
pub use self::variables::*;
