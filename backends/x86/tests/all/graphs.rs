//! Random control flow, irreducible too, with weights and switches: the code must take the path that a walk does.

use std::fmt::Write;

use fastrand::Rng;
use terrace_x86::Target;

use crate::{compile, run};

const STEPS: u64 = 200;
const FACTOR: u64 = 6364136223846793005;
/// A switch looks at this many of the state's top bits.
const BITS: u32 = 5;

/// A block, which steps the state and goes to the target of the first case that the top bits equal, else to `default`.
struct Node {
    cases: Vec<(u64, usize)>,
    default: usize,
}

fn random_graph(rng: &mut Rng) -> Vec<Node> {
    let count = rng.usize(2..20);
    let node = |at: usize| {
        let mut labels: Vec<u64> = (0..1 << BITS).collect();
        rng.shuffle(&mut labels);
        labels.truncate([0, 1, 1, 1, 3, 7, 20][rng.usize(..7)]);
        // Mostly near targets give nests of loops.
        let mut target =
            || if rng.u8(..4) == 0 { rng.usize(..count) } else { (at + rng.usize(..5)).saturating_sub(2) % count };
        Node { default: target(), cases: labels.into_iter().map(|label| (label, target())).collect() }
    };
    (0..count).map(node).collect()
}

fn program(graph: &[Node], rng: &mut Rng) -> String {
    let mut text =
        String::from("llvm.func @main(%slots: !llvm.ptr) {\n%at = llvm.load %slots : !llvm.ptr -> !llvm.ptr\n");
    for (name, value) in
        [("zero", 0), ("one", 1), ("steps", STEPS), ("factor", FACTOR), ("shift", 64 - u64::from(BITS))]
    {
        writeln!(text, "%{name} = llvm.mlir.constant({value} : i64) : i64").unwrap();
    }
    text += "%seed = llvm.load %at : !llvm.ptr -> i64\nllvm.br ^n0(%seed, %steps : i64, i64)\n";
    for (n, node) in graph.iter().enumerate() {
        let edge = |target: usize| format!("^n{target}(%next{n}, %rest{n} : i64, i64)");
        let mut weights = |count: usize| {
            let all: Vec<String> = (0..count).map(|_| [0, 1, 7, 5000][rng.usize(..4)].to_string()).collect();
            rng.bool().then(|| all.join(", "))
        };
        let exit = weights(2).map_or(String::new(), |weights| format!("weights([{weights}])"));
        let cases: Vec<String> = node.cases.iter().map(|&(label, to)| format!("{label}: {}", edge(to))).collect();
        let switch =
            weights(cases.len() + 1).map_or(String::new(), |it| format!("{{branch_weights = array<i32: {it}>}}"));
        writeln!(
            text,
            "^n{n}(%state{n}: i64, %fuel{n}: i64):
               %empty{n} = llvm.icmp \"eq\" %fuel{n}, %zero : i64
               llvm.cond_br %empty{n} {exit}, ^done(%state{n} : i64), ^step{n}
             ^step{n}:
               %id{n} = llvm.mlir.constant({} : i64) : i64
               %product{n} = llvm.mul %state{n}, %factor : i64
               %next{n} = llvm.add %product{n}, %id{n} : i64
               %rest{n} = llvm.sub %fuel{n}, %one : i64
               %top{n} = llvm.lshr %next{n}, %shift : i64
               llvm.switch %top{n} : i64, {} [{}] {switch}",
            2 * n + 1,
            edge(node.default),
            cases.join(", "),
        )
        .unwrap();
    }
    text + "^done(%last: i64):\nllvm.store %last, %at : i64, !llvm.ptr\nllvm.return\n}"
}

fn walk(graph: &[Node], mut state: u64) -> u64 {
    let mut at = 0;
    for _ in 0..STEPS {
        state = state.wrapping_mul(FACTOR).wrapping_add(2 * at as u64 + 1);
        let case = graph[at].cases.iter().find(|case| case.0 == state >> (64 - BITS));
        at = case.map_or(graph[at].default, |case| case.1);
    }
    state
}

#[test]
fn placed_blocks_keep_their_edges() {
    let Ok(target) = Target::host() else { return };
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let graph = random_graph(&mut rng);
        let code = compile(&program(&graph, &mut rng), target).unwrap();
        for start in (0..8).map(|_| rng.u64(..)) {
            let mut state = start.to_le_bytes();
            run(&code, &mut [&mut state]);
            assert_eq!(u64::from_le_bytes(state), walk(&graph, start), "seed {seed}");
        }
    }
}
