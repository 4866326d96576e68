//! Seeded random cases over an alphabet so small that many of them pass.

use terrace_filetest::Failed;

use super::{Case, Verdict};

const CASES: u64 = 400;
const FLAGS: &[&str] =
    &["", "", "", "", "--match-full-lines", "--strict-whitespace", "--implicit-check-not=bb", "--enable-var-scope"];
const SUFFIXES: &[&str] =
    &["", "", "", "-NEXT", "-SAME", "-NOT", "-DAG", "-DAG", "-DAG", "-LABEL", "-COUNT-2", "-EMPTY"];
const WORDS: &[&str] = &["a", "a", "b", "b", "ab", "1", "2", " ", "  ", "\n", "\n"];
const PIECES: &[&str] = &[
    "a",
    "a",
    "b",
    "b",
    "1",
    "{{ }}",
    "{{.*}}",
    "{{a|ab}}",
    "{{[ab]+}}",
    "{{^}}",
    "{{$}}",
    "{{(a|b1)?}}",
    "{{[^a]}}",
    "[[X:[ab]+]]",
    "[[X:.]]",
    "[[X]]",
    "[[X]]",
    "[[#N:]]",
    "[[#N+1]]",
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn join(&mut self, choices: &[&str], most: usize) -> String {
        (0..=self.below(most)).map(|_| choices[self.below(choices.len())]).collect()
    }
}

pub(super) fn compare() -> Result<(), Failed> {
    let mut passes = 0;
    for seed in 0..CASES {
        let mut random = Random(seed);
        let flags = format!("-DX=a -D#N=1 {}", random.join(FLAGS, 1));
        let mut checks = String::new();
        for index in 0..=random.below(4) {
            let suffix = random.join(if index == 0 { &["", "-DAG", "-NOT"] } else { SUFFIXES }, 1);
            let pattern = if suffix == "-EMPTY" { String::new() } else { random.join(PIECES, 2) };
            // After a definition on the same line LLVM takes the value of `-D`, where we refuse the use.
            let pattern = pattern.replace("[[#N:]][[#N+1]]", "[[#N:]]");
            checks += &format!("CHECK{suffix}: {pattern}\n");
        }
        let case = Case { flags: &flags, checks: &checks, input: &random.join(WORDS, 40) };
        let verdict = case.ours();
        assert_eq!(verdict, case.llvm(), "seed {seed}: {case:?}");
        passes += u64::from(verdict == Verdict::Pass);
    }
    assert!((CASES / 5..CASES * 4 / 5).contains(&passes), "{passes} passes say little about one of the verdicts");
    Ok(())
}
