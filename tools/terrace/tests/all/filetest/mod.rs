//! Tests of the test tools: the matcher's verdicts, held against LLVM's FileCheck, and the runner.

mod cases;
mod random;
mod runner;

use std::fs::{self, File};
use std::process::{Command, Stdio};

use terrace_filecheck::{Error, Options, Source};
use terrace_filetest::{Failed, Trial, trial_requiring};

const LLVM_FILECHECK: &str = "FileCheck-22";

/// FileCheck's exit statuses.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Pass,
    Mismatch,
    Invalid,
}

#[derive(Debug)]
struct Case<'a> {
    flags: &'a str,
    checks: &'a str,
    input: &'a str,
}

impl Case<'_> {
    fn report(&self) -> Result<(), Error> {
        let arguments: Vec<_> = self.flags.split_whitespace().chain(["checks"]).collect();
        let (options, _) = Options::from_arguments(&arguments)?;
        let checks = Source { name: "checks", text: self.checks };
        terrace_filecheck::check(checks, Source { name: "input", text: self.input }, &options)
    }

    fn ours(&self) -> Verdict {
        match self.report() {
            Ok(()) => Verdict::Pass,
            Err(Error::Mismatch(_)) => Verdict::Mismatch,
            Err(_) => Verdict::Invalid,
        }
    }

    fn llvm(&self) -> Verdict {
        let folder = tempfile::tempdir().unwrap();
        let (checks, input) = (folder.path().join("checks"), folder.path().join("input"));
        // LLVM misreads a directive with no pattern unless its line is ended.
        fs::write(&checks, format!("{}\n", self.checks)).unwrap();
        fs::write(&input, self.input).unwrap();
        let mut command = Command::new(LLVM_FILECHECK);
        command.arg(checks).args(self.flags.split_whitespace()).stdin(File::open(input).unwrap()).stderr(Stdio::null());
        match command.status().unwrap().code() {
            Some(0) => Verdict::Pass,
            Some(1) => Verdict::Mismatch,
            Some(2) => Verdict::Invalid,
            other => panic!("{LLVM_FILECHECK} ended with {other:?} on {self:?}"),
        }
    }
}

fn judge_table(judge: fn(&Case<'_>) -> Verdict) -> Result<(), Failed> {
    let wrong = cases::TABLE.iter().filter_map(|&(expected, flags, checks, input)| {
        let case = Case { flags, checks, input };
        let found = judge(&case);
        (found != expected).then(|| format!("{found:?}, expected {expected:?}: {case:?}\n"))
    });
    let wrong: String = wrong.collect();
    if wrong.is_empty() { Ok(()) } else { Err(wrong.into()) }
}

fn refuses_what_it_lacks() -> Result<(), Failed> {
    let lacking = [("--ignore-case", "CHECK: a"), ("", r"CHECK: {{(a)\1}}"), ("", "CHECK: {{[[:<:]]a}}")];
    for (flags, checks) in lacking {
        assert_eq!(Case { flags, checks, input: "aa" }.ours(), Verdict::Invalid, "{flags} {checks}");
    }
    Ok(())
}

fn explains_a_mismatch() -> Result<(), Failed> {
    let case =
        Case { flags: "", checks: "CHECK: [[X:%.]] = load\nCHECK: return [[X]]", input: "%0 = load\nnop\nreturn %1" };
    let expected = "\
checks:2: error: CHECK is not found
  CHECK: return [[X]]
  where X is `%0`
in input:
     1 | %0 = load
       ^ the search starts here
     2 | nop
     3 | return %1
       ^ the closest line
";
    assert_eq!(case.report().unwrap_err().to_string(), expected);
    Ok(())
}

pub(crate) fn trials() -> Vec<Trial> {
    vec![
        Trial::test("filetest: filecheck gives the table's verdicts", || judge_table(|case| case.ours())),
        Trial::test("filetest: filecheck refuses what it lacks", refuses_what_it_lacks),
        Trial::test("filetest: filecheck explains a mismatch", explains_a_mismatch),
        trial_requiring("filetest: LLVM gives the table's verdicts", &[LLVM_FILECHECK], || {
            judge_table(|case| case.llvm())
        }),
        trial_requiring("filetest: LLVM agrees on random cases", &[LLVM_FILECHECK], random::compare),
        Trial::test("filetest: the runner rejects broken scripts", runner::rejects_broken_scripts),
        trial_requiring("filetest: the runner connects commands", &["sh"], runner::connects_commands),
    ]
}
