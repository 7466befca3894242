//! Only so much code moves back, however much could.

use std::fmt::Write;

use ir_core::{AluOp, Op, Shader};
use ir_exec::{Pipeline, Verdict, compare};
use linker::{LinkOptions, link};

const VERTEX: &str = "
shader vertex
var input @p: u32 [location=0]
var output @a: u32 [location=0, flat]
fn @main() {
  %p: u32 = load @p
  store @a, %p
}";

/// A fragment shader that squares its flat input and adds to it, `rounds` times.
fn chain(rounds: usize) -> Shader {
    let mut text = String::from(
        "shader fragment
        var input @a: u32 [location=0, flat]
        var output @color: u32 [location=0]
        fn @main() {
        %v0: u32 = load @a\n",
    );
    for round in 0..rounds {
        writeln!(text, "%s{round}: u32 = imul %v{round}, %v{round}").unwrap();
        writeln!(text, "%v{}: u32 = iadd %s{round}, 7", round + 1).unwrap();
    }
    writeln!(text, "store @color, %v{rounds}\n}}").unwrap();
    ir_core::text::parse(&text, &[]).unwrap()
}

/// The products in each stage, once a chain is linked.
fn products_after_linking(rounds: usize) -> [usize; 2] {
    let original = [ir_core::text::parse(VERTEX, &[]).unwrap(), chain(rounds)];
    let mut linked = original.clone();
    link(&mut linked, &LinkOptions::default(), &mut ()).unwrap();
    let mut settings = ir_exec::Options::default();
    settings.seeds = 1;
    let verdict = compare(
        &Pipeline::new(&original),
        &Pipeline::new(&linked),
        &settings,
    );
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict:?}");
    linked.map(|stage| {
        stage
            .all_insts()
            .filter(|&inst| stage.op(inst) == Op::Alu(AluOp::IMul))
            .count()
    })
}

#[test]
fn a_short_chain_moves_and_a_long_one_stays() {
    assert_eq!(products_after_linking(20), [20, 0]);
    assert_eq!(products_after_linking(1000), [0, 1000]);
}
