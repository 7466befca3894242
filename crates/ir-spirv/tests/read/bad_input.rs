//! What is not a whole, valid module gets an error that says so, and never a panic.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::assemble::{BOUND_WORD, VERSION_WORD, bytes, first_word, module};
use crate::{Case, cases};

fn error_of(bytes: &[u8]) -> String {
    ir_spirv::read(bytes)
        .expect_err("the input is bad")
        .to_string()
}

#[track_caller]
pub(crate) fn assert_refused(snippet: &str, expected: &str) {
    let error = error_of(&bytes(&module(snippet)));
    assert!(error.contains(expected), "{error}");
}

#[test]
fn other_kinds_of_file_are_told_apart() {
    for (file, expected) in [
        (&b""[..], "empty"),
        (b"#version 450\nvoid main() {}\n", "GLSL source text"),
        (
            b"\xef\xbb\xbf// blur\r\n#version 450\r\n",
            "GLSL source text",
        ),
        (
            b"; SPIR-V\n; Version: 1.0\nOpCapability Shader\n",
            "assembly text",
        ),
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n",
            "Git LFS pointer",
        ),
        (b"<html></html>", "this is text"),
        (b"DXBC\x01\x00\x00\x00", "magic number"),
        (b"\x03\x02\x23", "truncated"),
    ] {
        assert!(error_of(file).contains(expected), "{}", error_of(file));
    }
}

#[test]
fn a_module_cut_anywhere_is_said_to_be_truncated() {
    for Case { name, text } in cases() {
        let whole = bytes(&module(&text));
        let at_each_word = (4..whole.len()).step_by(4);
        let inside_last_word = whole.len() - 3..whole.len();
        for length in at_each_word.chain(inside_last_word) {
            let error = error_of(&whole[..length]);
            assert!(error.contains("truncated"), "{name} at {length}: {error}");
        }
    }
}

#[test]
fn an_access_chain_leads_from_a_pointer_to_a_pointer() {
    assert_refused(
        "%p = OpAccessChain %uint %buffer %c0\nOpReturn",
        "not a pointer",
    );
    assert_refused(
        "%p = OpAccessChain %word_ptr %a %c0\nOpReturn",
        "not a pointer",
    );
}

#[test]
fn an_array_with_a_stride_by_id_has_its_length_checked_too() {
    let array = "OpDecorateId %list 6 %c1\n%list = OpTypeArray %uint %c0\nOpReturn";
    assert_refused(array, "length is not a positive");
}

#[test]
fn a_layout_by_id_is_no_variable_and_no_function() {
    // `ArrayStrideIdEXT` and `OffsetIdEXT`.
    for decoration in [
        "OpDecorateId %words 5124",
        "OpMemberDecorateIdEXT %block 0 5125",
    ] {
        for operand in ["%buffer", "%main"] {
            assert_refused(
                &format!("{decoration} {operand}\nOpReturn"),
                "cannot take a variable",
            );
        }
        ir_spirv::read_words(&module(&format!("{decoration} %c2\nOpReturn"))).unwrap();
    }
}

#[test]
fn a_local_of_void_is_named_as_the_cause() {
    let local = "%nothing = OpTypePointer Function %void\n%v = OpVariable %nothing Function";
    assert_refused(&format!("{local}\nOpReturn"), "a local that holds `void`");
}

#[test]
fn only_a_group_is_applied_as_one() {
    assert_refused(
        "OpGroupDecorate %uint %a\nOpReturn",
        "not a decoration group",
    );
}

#[test]
fn only_some_decorations_take_an_id() {
    for decoration in ["RelaxedPrecision", "Flat"] {
        assert_refused(
            &format!("OpDecorateId %word_ptr {decoration}\nOpReturn"),
            "takes no id",
        );
    }
}

#[test]
fn graphs_come_last_and_hold_only_their_own_instructions() {
    use spirv::Op::*;
    for (ending, expected) in [
        (
            &[GraphARM, Return][..],
            "(OpReturn): it cannot stand inside a graph",
        ),
        (
            &[GraphARM, GraphARM],
            "(OpGraphARM): it cannot stand inside a graph",
        ),
        (
            &[GraphARM, GraphEndARM, Undef],
            "(OpUndef): it has to come before the first graph",
        ),
        (
            &[GraphEndARM],
            "(OpGraphEndARM): it cannot stand outside a graph",
        ),
        (&[GraphARM], "its last graph has no end"),
    ] {
        let mut words = module("OpReturn");
        let type_bool = first_word(TypeBool, 2);
        let declaration = words.iter().position(|&word| word == type_bool).unwrap();
        let ty = words[declaration + 1];
        for &op in ending {
            let id = words[BOUND_WORD];
            words[BOUND_WORD] += 1;
            match op {
                GraphARM | Undef => words.extend([first_word(op, 3), ty, id]),
                _ => words.push(first_word(op, 1)),
            }
        }
        let error = ir_spirv::read_words(&words).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_error_names_the_word_the_opcode_and_the_cause() {
    let words = module("%sum = OpFAdd %float %a %b\nOpReturn");
    let error = ir_spirv::read_words(&words).unwrap_err();
    // The addition has five words, and `OpReturn` and `OpFunctionEnd` one each.
    let offset = words.len() - 7;
    assert_eq!(error.word_offset(), Some(offset));
    assert!(
        error
            .to_string()
            .starts_with(&format!("word {offset} (OpFAdd): `fadd(u32, u32): f32`")),
        "{error}"
    );
}

#[test]
fn an_unknown_opcode_is_reported_as_such_only_in_a_whole_module() {
    const UNASSIGNED_OPCODE: u32 = 60_000;
    let mut words = module("OpNop\nOpReturn");
    let nop = words.len() - 3;
    words[nop] |= UNASSIGNED_OPCODE;
    let whole = ir_spirv::read_words(&words).unwrap_err();
    let cut = ir_spirv::read_words(&words[..=nop]).unwrap_err();
    assert!(whole.is_unknown_opcode());
    assert!(!cut.is_unknown_opcode());
}

#[test]
fn a_later_version_is_refused() {
    let mut words = module("OpReturn");
    words[VERSION_WORD] = 0x1_0700;
    assert!(error_of(&bytes(&words)).contains("SPIR-V 1.7"));
}

#[test]
fn broken_rules_are_named() {
    assert_refused("%a = OpIAdd %uint %b %b\nOpReturn", "defined twice");
    assert_refused("OpStore %out %nothing\nOpReturn", "not defined");
    assert_refused("OpStore %out %uint\nOpReturn", "is not a value");
    assert_refused(
        "%call = OpFunctionCall %void %main\nOpReturn",
        "recursively",
    );
    assert_refused("OpCapability Kernel\nOpReturn", "OpenCL");
    assert_refused(
        "OpBranch %next\n%next = OpLabel\nOpBranch %next",
        "not a loop header",
    );
    assert_refused(
        "OpSelectionMerge %end None
        OpBranchConditional %less %then %else
        %then = OpLabel
        %sum = OpIAdd %uint %a %b
        OpBranch %end
        %else = OpLabel
        OpBranch %end
        %end = OpLabel
        OpStore %out %sum
        OpReturn",
        "does not dominate",
    );
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn modules() -> Vec<Vec<u32>> {
    cases().iter().map(|case| module(&case.text)).collect()
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn a_mutated_module_is_refused_in_one_line_or_valid(
        mut words in proptest::sample::select(modules()),
        edits in proptest::collection::vec(any::<(Index, Index, u8, u32)>(), 1..4),
    ) {
        for (at, other, how, noise) in edits {
            let at = at.index(words.len());
            let other = other.index(words.len());
            words[at] = match how % 4 {
                // Another word of the module, a flipped bit, a likely id, or another core opcode.
                0 => words[other],
                1 => words[at] ^ 1 << (noise % 32),
                2 => noise % 64,
                _ => words[at] & !0xffff | (noise % 420),
            };
        }
        match ir_spirv::read_words(&words) {
            Ok(module) => prop_assert!(module.shader.validate().is_ok()),
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
    }
}
