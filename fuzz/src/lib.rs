//! What the targets share. Each target in `bin/` panics if its input shows a fault.

mod mutate;

use terrace::parse::{ParseOptions, Source, SourceMap, parse_module};
use terrace::print::PrintOptions;
use terrace::{Context, Ir, Store};

pub use crate::mutate::mutate;

/// Reads and verifies `text`, or gives the error as a user would see it.
pub fn read<'c>(ctx: &Context<'c>, text: &[u8]) -> Result<Ir<'c>, String> {
    let lenient = ParseOptions::default().with_allow_unregistered(true);
    let ir = parse_module(ctx, Source::new("in", text), &lenient);
    ir.and_then(|ir| terrace::verify(&ir, ir.root()).map(|()| ir)).map_err(|error| {
        let mut sources = SourceMap::default();
        sources.add("in", text);
        sources.render(ctx, &error)
    })
}

/// Checks that the verified `ir` prints, in the custom and the generic form, as text that is valid too.
pub fn assert_reads_back(ir: &Ir) {
    for generic in [true, false] {
        let options = PrintOptions::default().with_generic(generic).with_assume_verified(true);
        let text = ir.root().display_with(ir, &options).to_string();
        if let Err(error) = read(&Store::new(terrace::DIALECTS).context(), text.as_bytes()) {
            // Printing may add a level to what was at the limit.
            assert!(error.contains("is limited to 1000 levels"), "the printed text does not read back: {error}");
        }
    }
}
