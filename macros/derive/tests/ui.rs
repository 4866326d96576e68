//! Mistakes in definitions, and the errors that they get. `TRYBUILD=overwrite` accepts changed messages.

#[test]
fn mistakes_are_errors_at_their_tokens() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
