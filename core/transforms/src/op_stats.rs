//! `print-op-stats`.

use std::collections::BTreeMap;

use terrace_ir::prelude::*;

/// Reports how many ops of each kind there are.
#[derive(Debug, Pass)]
#[pass(name = "print-op-stats")]
#[non_exhaustive]
pub struct PrintOpStats {
    /// Writes JSON rather than a table.
    pub json: bool,
}

impl Run for PrintOpStats {
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        let mut counts = BTreeMap::new();
        op.walk(ir).for_each(|op| *counts.entry(op.name(ir)).or_default() += 1);
        cx.report(&if self.json { json(&counts) } else { table(&counts) });
        Ok(())
    }
}

fn json(counts: &BTreeMap<&str, usize>) -> String {
    let escape = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.into() };
    let entry = |(name, count): (&&str, _)| format!("  \"{}\" : {count}", name.chars().map(escape).collect::<String>());
    format!("{{\n{}\n}}\n", counts.iter().map(entry).collect::<Vec<_>>().join(",\n"))
}

/// A line per kind, lined up at the dot after the dialect.
fn table(counts: &BTreeMap<&str, usize>) -> String {
    let rows = || counts.iter().map(|(name, count)| (name.split_at(name.find('.').map_or(0, |dot| dot + 1)), count));
    let left = rows().map(|((dialect, _), _)| dialect.len().max(1) + 2).max().unwrap_or(0);
    let right = rows().map(|((_, name), _)| name.len()).max().unwrap_or(0);
    let pad = |text: &str, width: usize| " ".repeat(width - text.len());
    let line =
        |((dialect, name), count)| format!("{}{dialect}{name}{} , {count}\n", pad(dialect, left), pad(name, right));
    "Operations encountered:\n-----------------------\n".to_owned() + &rows().map(line).collect::<String>()
}
