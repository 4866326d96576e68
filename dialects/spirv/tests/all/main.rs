//! What text cannot test: binaries that are damaged, or in the other byte order.

use terrace_ir::parse::{ParseOptions, Source, parse_module};
use terrace_ir::{Result, Store};
use terrace_spirv::spec::Op as Opcode;
use terrace_spirv::{DIALECT, ModuleOp, deserialize, serialize};

const SHADERS: [&str; 3] = [
    include_str!("../../../../test/dialects/spirv/exits.mlir"),
    include_str!("../../../../test/dialects/spirv/additions.mlir"),
    include_str!("../../../../test/dialects/spirv/control-flow/switch-with-block-arguments.mlir"),
];

fn binary(text: &str) -> Vec<u32> {
    let store = Store::new(&[&DIALECT]);
    let ir = parse_module(&store.context(), Source::new("shader", text), &ParseOptions::default()).unwrap();
    serialize(&ir, ir.root().find_all::<ModuleOp>(&ir)[0]).unwrap()
}

/// Reads and prints `words`, and writes them back if that can be done.
fn trip(words: &[u32]) -> Result<Option<Vec<u32>>> {
    let store = Store::new(&[&DIALECT]);
    let (ir, module) = deserialize(&store.context(), words)?;
    assert!(ir.root().display(&ir).to_string().contains("spirv.module"));
    Ok(serialize(&ir, module).ok())
}

fn find(words: &[u32], opcode: Opcode) -> usize {
    let mut starts = std::iter::successors(Some(5), |&start| Some(start + (words.get(start)? >> 16) as usize));
    starts.find(|&start| words[start] & 0xffff == opcode as u32).unwrap()
}

#[test]
fn either_byte_order_is_read() {
    let words = binary(SHADERS[2]);
    let swapped: Vec<u32> = words.iter().map(|word| word.swap_bytes()).collect();
    assert_eq!(trip(&swapped).unwrap(), Some(words));
}

#[test]
fn the_id_bound_is_limited() {
    let (words, mut huge) = (binary(SHADERS[2]), binary(SHADERS[2]));
    huge[3] = 4_194_303;
    assert_eq!(trip(&huge).unwrap(), Some(words));
    huge[3] += 1;
    assert_eq!(
        trip(&huge).unwrap_err().message,
        "at word 3: the id bound is limited to 4194303, and this one is 4194304"
    );
}

#[test]
fn a_computed_constant_needs_an_operation() {
    let mut words = binary(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
           spirv.func @f() -> i32 \"None\" {
             %one = spirv.Constant 1 : i32
             spirv.ReturnValue %one : i32
           }
         }",
    );
    let at = find(&words, Opcode::Constant);
    (words[at], words[at + 3]) = (4 << 16 | Opcode::SpecConstantOp as u32, Opcode::Undef as u32);
    let expected = format!("at word {at}: OpSpecConstantOp has no operation that computes a constant");
    assert_eq!(trip(&words).unwrap_err().message, expected);
}

#[test]
fn errors_give_the_word_and_the_instruction() {
    let mut words = binary(SHADERS[2]);
    let at = find(&words, Opcode::IMul);
    let message = |words: &[u32]| trip(words).unwrap_err().message.clone();
    assert_eq!(message(&words[..at + 2]), format!("at word {at}: OpIMul has a length of 5 words, and 2 are left"));
    words[at] += 1;
    assert!(message(&words).starts_with(&format!("at word {at}: OpFMul is invalid:")));
    words[at + 3] = 9999;
    assert_eq!(message(&words), format!("at word {at}: OpFMul uses %9999, which is not defined before it"));
}

#[test]
fn a_use_that_its_definition_does_not_dominate_is_an_error() {
    let mut words = binary(SHADERS[2]);
    let (product, store) = (find(&words, Opcode::IMul), find(&words, Opcode::Store));
    words[store + 2] = words[product + 2];
    assert!(trip(&words).unwrap_err().message.contains("does not dominate"));
}

#[test]
fn damage_is_an_error_and_no_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for words in SHADERS.map(binary) {
        let cut = (0..words.len()).map(|length| words[..length].to_vec());
        let changed = (0..500).map(|_| {
            let mut changed = words.clone();
            let at = random.usize(..words.len());
            changed[at] = match random.u8(..4) {
                0 => changed[at] ^ 1 << random.u32(..32),
                1 => words[random.usize(..words.len())],
                _ => random.u32(..words[3]),
            };
            changed
        });
        for error in cut.chain(changed).filter_map(|damaged| trip(&damaged).err()) {
            assert!(error.message.starts_with("at word "), "{error}");
        }
    }
}
