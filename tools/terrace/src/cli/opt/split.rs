//! `--split-input-file`: one file as several modules.

pub(super) const DEFAULT_MARKER: &str = "// -----";

/// The text between two markers.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) text: &'a [u8],
    /// The number, in the whole file, of the part's first line.
    pub(super) first_line: u32,
}

/// Cuts `text` at each line that holds only `marker`. Also returns the numbers of the lines that nearly do.
pub(super) fn split<'a>(text: &'a [u8], marker: &str) -> (Vec<Part<'a>>, Vec<u32>) {
    let (mut parts, mut near_misses) = (Vec::new(), Vec::new());
    let (mut start, mut first_line, mut at) = (0, 1, 0);
    for (number, end) in (1..).zip(memchr::memchr_iter(b'\n', text).map(|newline| newline + 1).chain([text.len()])) {
        let line = text[at..end].trim_ascii();
        if line == marker.as_bytes() {
            parts.push(Part { text: &text[start..at], first_line });
            (start, first_line) = (end, number + 1);
        } else if nearly(line, marker.as_bytes()) {
            near_misses.push(number);
        }
        at = end;
    }
    parts.push(Part { text: &text[start..], first_line });
    (parts, near_misses)
}

/// Whether `line` is the marker with other spacing, or with up to two characters too few or too many at its end.
fn nearly(line: &[u8], marker: &[u8]) -> bool {
    const SLACK: usize = 2;
    if line.len().abs_diff(marker.len()) > SLACK + 1 || line.first() != marker.first() {
        return false;
    }
    let [line, marker] = [line, marker].map(|text| text.iter().filter(|byte| **byte != b' ').collect::<Vec<_>>());
    line.len().abs_diff(marker.len()) <= SLACK && (line.starts_with(&marker) || marker.starts_with(&line))
}
