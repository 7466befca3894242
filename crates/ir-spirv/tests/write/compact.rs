//! Nothing is written that need not be.

use pretty_assertions::assert_eq;
use spirv::Op;

use crate::written::{Written, compute};

/// The code for `body`, without the instructions that load `%x` and point at `%out`.
fn code(body: &str) -> String {
    let code = Written::new(&compute("", body)).code();
    code.strip_prefix("AccessChain Load AccessChain ")
        .unwrap()
        .to_owned()
}

#[test]
fn the_steps_of_a_deref_are_one_access_chain() {
    let written = Written::new(&compute(
        "var private @grid: array<array<u32x2, 3>, 3>",
        "%row: ptr<private, array<u32x2, 3>> = element @grid, %x
         %cell: ptr<private, u32x2> = element %row, 2
         %lane: ptr<private, u32> = element %cell, 1
         store %lane, %x",
    ));
    assert_eq!(written.code(), "AccessChain Load AccessChain Store Return");
    assert_eq!(written.all(Op::AccessChain)[1].len(), 6);
}

#[test]
fn nested_extracts_and_inserts_are_one_instruction_each() {
    let written = Written::new(&compute(
        "var private @grid: array<array<u32x2, 3>, 3>",
        "%grid: array<array<u32x2, 3>, 3> = load @grid
         %row: array<u32x2, 3> = extract %grid, 2
         %cell: u32x2 = extract %row, 0
         %old: u32 = extract %cell, 0
         %cell2: u32x2 = insert %cell, %old, 1
         %row2: array<u32x2, 3> = insert %row, %cell2, 0
         %grid2: array<array<u32x2, 3>, 3> = insert %grid, %row2, 2
         store @grid, %grid2",
    ));
    assert_eq!(written.only(Op::CompositeExtract)[3..], [2, 0, 0]);
    assert_eq!(written.only(Op::CompositeInsert)[4..], [2, 0, 1]);
}

#[test]
fn a_block_that_is_not_left_early_costs_nothing() {
    assert_eq!(
        code("%y: u32 = block {\n yield %x\n }\n store %out, %y"),
        "Store Return"
    );
}

#[test]
fn an_empty_region_has_no_block() {
    assert_eq!(
        code("%c: bool = ult %x, 9\n if %c {\n store %out, 1\n }"),
        "ULessThan SelectionMerge BranchConditional | Store Branch | Return"
    );
}

#[test]
fn the_side_of_an_if_that_goes_on_is_its_merge_block() {
    assert_eq!(
        code("%c: bool = ult %x, 9\n if %c {\n store %out, 1\n } else {\n return\n }"),
        "ULessThan SelectionMerge BranchConditional | Return | Store Return"
    );
}

#[test]
fn a_counted_loop_tests_in_its_header_and_has_one_phi() {
    let body = "
        loop ^l (%i: u32 = 0, %same: u32 = %x) {
          %done: bool = uge %i, %same
          if %done {
            break ^l
          }
          store %out, %i
        } continue {
          %next: u32 = iadd %i, 1
          yield %next, %same
        }";
    assert_eq!(
        code(body),
        "Branch | Phi UGreaterThanEqual LoopMerge BranchConditional | Store Branch | IAdd Branch | Return"
    );
}

#[test]
fn a_loop_that_tests_at_its_end_needs_no_selection() {
    let step = "%next: u32 = iadd %i, 1\n %done: bool = uge %next, %x\n if %done {\n break ^l\n }\n yield %next";
    let head = "loop ^l (%i: u32 = 0) {\n store %out, %i";
    assert_eq!(
        code(&format!("{head}\n }} continue {{\n {step}\n }}")),
        "Branch | Phi Store LoopMerge Branch | IAdd UGreaterThanEqual BranchConditional | Return"
    );
    assert_eq!(
        code(&format!(
            "{head}\n {step}\n }} continue (%n: u32) {{\n yield %n\n }}"
        )),
        "Branch | Phi Store IAdd UGreaterThanEqual LoopMerge BranchConditional | Branch | Return"
    );
}

#[test]
fn zeros_are_a_null_and_unused_constants_are_left_out() {
    let written = Written::new(&compute(
        "var private @v: f32x4\n const @unused: f64x2 = composite 1.0f64, 2.0f64",
        "store @v, f32x4(0.0, 0.0, 0.0, 0.0)",
    ));
    assert_eq!(written.count(Op::ConstantNull), 1);
    assert_eq!(written.count(Op::ConstantComposite), 0);
    assert_eq!(written.only(Op::TypeFloat)[1], 32);
    assert_eq!(written.count(Op::Constant), 1, "only the member's index");
}

#[test]
fn ids_have_no_gaps() {
    let written = Written::new(&compute(
        "",
        "%c: bool = ult %x, 9\n if %c {\n store %out, 1\n }",
    ));
    let module = rspirv::dr::load_words(&written.words).unwrap();
    let ids = module
        .all_inst_iter()
        .filter(|inst| inst.result_id.is_some())
        .count();
    assert_eq!(ids + 1, written.words[3] as usize);
}

#[test]
fn the_interface_follows_the_version() {
    let listed = |version| {
        let text = compute(&format!("origin version={version}"), "");
        Written::new(&text).only(Op::EntryPoint)[4..].len()
    };
    assert_eq!((listed("1.3"), listed("1.4")), (0, 1));
}
