//! Writing JSON.

/// `text` as a string of JSON, with its quotes.
pub(super) fn json_string(text: &str) -> String {
    let escape = |it: char| match it {
        '"' | '\\' => format!("\\{it}"),
        ..' ' => format!("\\u{:04x}", it as u32),
        _ => it.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
