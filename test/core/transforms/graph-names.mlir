// Names and strings stay text in the labels of a graph.
// RUN: terrace opt %s --allow-unregistered-dialect --view-op-graph=max-label-len=99 -o %t 2>&1 | FileCheck %s

// CHECK: [label = "t.a\"]; x -> y [label=\"&amp;lt;\\N\\01\lkey\\\l: \"\\22 &amp;amp; \\\\G\"\l", shape
"t.a\"]; x -> y [label=\"&lt;\\N\01"() {"key\\\n" = "\" &amp; \\G"} : () -> ()
