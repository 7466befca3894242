//! Debug information through the stored forms, and through each kind of edit.

use ir_core::{AluOp, Copier, Inst, Op, Scalar, Shader, Type, binary, text};
use pretty_assertions::assert_eq;

const TEXT: &str = include_str!("samples/version-2.sir");
const BYTES: &[u8] = include_bytes!("samples/version-2.sirb");

#[test]
fn version_2_opens_whole_in_both_forms() {
    let shader = text::parse(TEXT, &[]).unwrap();
    assert_eq!(shader.to_string(), TEXT);
    assert_eq!(binary::read(BYTES, &[]).unwrap().to_string(), TEXT);
    let written = binary::write(&shader);
    assert_eq!(binary::read(&written, &[]).unwrap().to_string(), TEXT);
}

#[test]
fn a_changed_byte_is_refused_or_gives_a_sound_shader() {
    for (at, flip) in (0..BYTES.len()).flat_map(|at| [(at, 1), (at, 6)]) {
        let mut bytes = BYTES.to_vec();
        bytes[at] ^= flip;
        if let Ok(shader) = binary::read(&bytes, &[]) {
            assert!(
                binary::read(&binary::write(&shader), &[]).is_ok(),
                "byte {at}"
            );
        }
    }
}

const BRANCH: &str = "
    debug !0 = local_variable (text \"x\")
    fn @main(c: bool, a: u32) {
      %c: bool = load_param index=0
      %a: u32 = load_param index=1
      %sum: u32 = iadd %a, 1
      debug assign !0 (%sum)
      %product: u32 = imul %a, 2
      if %c {
        debug assign !0 (7)
      }
    }";

fn find(shader: &Shader, wanted: impl Fn(Op) -> bool) -> Inst {
    let found = shader.all_insts().find(|&inst| wanted(shader.op(inst)));
    found.unwrap()
}

/// The values of the records, after `edit` is given the sum, the product and the if.
fn values_after(edit: impl FnOnce(&mut Shader, [Inst; 3])) -> Vec<String> {
    let mut shader = text::parse(BRANCH, &[]).unwrap();
    let insts = [
        find(&shader, |op| op == Op::Alu(AluOp::IAdd)),
        find(&shader, |op| op == Op::Alu(AluOp::IMul)),
        find(&shader, |op| matches!(op, Op::If(_))),
    ];
    edit(&mut shader, insts);
    shader.validate().unwrap();
    let printed = shader.to_string();
    let records = printed
        .lines()
        .filter_map(|line| line.trim().strip_prefix("debug assign !0 "));
    records.map(str::to_owned).collect()
}

#[test]
fn a_record_follows_a_replacement_and_outlives_its_neighbour() {
    let values = values_after(|shader, [sum, product, _]| {
        let five = shader.constant(Scalar::U32, 5);
        shader.replace(sum.value(), five);
        shader.remove(product);
    });
    assert_eq!(values, ["(5)", "(7)"]);
}

#[test]
fn a_value_that_is_removed_altered_or_moved_away_is_optimised_out() {
    let edits: [fn(&mut Shader, [Inst; 3]); 4] = [
        |shader, [sum, ..]| shader.remove(sum),
        |shader, [sum, ..]| shader.stop_describing(sum.value()),
        |shader, [sum, ..]| shader.set_type(sum, Type::I32),
        |shader, [sum, _, branch]| shader.move_range(sum, sum, shader.after(branch)),
    ];
    for edit in edits {
        assert_eq!(values_after(edit), ["(gone)", "(7)"]);
    }
}

#[test]
fn removed_code_optimises_its_variables_out_unless_it_never_runs() {
    let head = |shader: &Shader, branch| shader.op(branch).label().unwrap();
    let removed =
        values_after(|shader, [.., branch]| shader.remove_construct(head(shader, branch)));
    assert_eq!(removed, ["(%2)", "(gone)"]);

    let pruned = values_after(|shader, [.., branch]| {
        shader.reduce_to_block(shader.next_label(head(shader, branch)));
    });
    assert_eq!(pruned, ["(%2)"]);
}

#[test]
fn a_copy_describes_the_copied_values() {
    let values = values_after(|shader, [sum, product, branch]| {
        Copier::within().copy_range(shader, sum, product, branch);
    });
    assert_eq!(values, ["(%2)", "(%4)", "(7)"]);
}

#[test]
fn without_debug_information_version_1_is_written() {
    let mut shader = text::parse(BRANCH, &[]).unwrap();
    shader.remove_debug_info();
    assert!(shader.to_string().starts_with("slotwise-ir 1\n"));
    assert!(binary::write(&shader).starts_with(b"SWIR\x01"));
}
