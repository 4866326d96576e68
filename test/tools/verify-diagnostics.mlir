// RUN: terrace opt %s --split-input-file='// =====' --verify-diagnostics

// Prose about an expected-error is no expectation.
linalg.index 0 : index // expected-error {{must be directly}}

// =====

// expected-error @below {{must be}}
// expected-error-re @below {{'linalg.{{[a-z]+}}' op must{{.*}}body}}
linalg.index 0 : index

// =====

linalg.index 0 : index
// expected-error @-1 {{directly}}
// expected-error @above {{structured}}
