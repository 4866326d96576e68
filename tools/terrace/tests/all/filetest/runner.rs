//! The runner on small scripts.

use terrace_filetest::{Failed, Suite};

fn run(script: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a test.mlir");
    std::fs::write(&file, script).unwrap();
    Suite::new(folder.path()).run_file(&file).map_err(|failed| failed.message().unwrap_or_default().to_owned())
}

fn assert_fails(script: &str, reason: &str) {
    let report = run(script).expect_err(script);
    assert!(report.contains(reason), "{script}\ngave: {report}");
}

pub(super) fn rejects_broken_scripts() -> Result<(), Failed> {
    assert_fails("// CHECK: a", "no RUN line");
    assert_fails("// RUN: diff %s %s \\", "ends in a backslash");
    assert_fails("// RUN: diff %s %s || diff %s %s", "not supported");
    assert_fails("// RUN: diff %s %s |", "a command is empty");
    assert_fails("// RUN: diff '%s %s", "not closed");
    assert_fails("// RUN: diff %s %s\n// XFAIL: *", "not supported");
    assert_fails("// RUN: not diff %s %s", "exit status 1");
    assert_fails("// RUN: not no-such-program", "no-such-program");
    assert_fails("// RUN: not FileCheck %s --check-prefix=UNUSED < %s", "has no `UNUSED:` directive");
    Ok(())
}

pub(super) fn connects_commands() -> Result<(), Failed> {
    let both = "sh -c 'echo one; echo two >&2'";
    run(&format!("// RUN: {both} 2>&1 \\\n// RUN: | FileCheck %s\n// CHECK: one\n// CHECK-NEXT: two"))?;
    run(&format!("// RUN: {both} | not FileCheck %s\n// CHECK: two"))?;
    run(&format!("// RUN: {both} 2>&1 > %t | FileCheck %s --implicit-check-not=one\n// CHECK: two"))?;
    run(&format!("// RUN: {both} > %t && {both} >> %t\n// RUN: FileCheck %s < %t\n// CHECK-COUNT-2: one"))?;
    run("// RUN: diff \"%S/a test.mlir\" - < %s")?;
    assert_fails("// RUN: sh -c 'echo a; exit 3' | FileCheck %s\n// CHECK: a", "exit status 3");
    assert_fails("// RUN: not sh -c 'exit 101'", "crashed");
    assert_fails("// RUN: sh -c 'echo a' | diff %s -", "line 1 differs");
    Ok(())
}
