//! The type of a signal, and the attribute of a constant one.

use terrace::prelude::*;

/// A number of samples: `!sig.wave<8>`.
#[derive(Type)]
#[ty(name = "sig.wave", verify)]
pub struct Wave {
    length: i64,
}

impl VerifyParams for WaveType {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        if self.length(ctx) > 0 { Ok(()) } else { Err("a wave needs a sample".into()) }
    }
}

/// Samples on a line: `#sig.ramp<start = 1, step = 2>` is 1, 3, 5 and so on.
#[derive(Attr)]
#[attribute(name = "sig.ramp", format = "`<` struct(params) `>`")]
pub struct Ramp {
    start: i32,
    step: i32,
}
