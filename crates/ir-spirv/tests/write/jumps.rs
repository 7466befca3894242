//! Jumps that SPIR-V does not have. Each shader is read back, and has to behave as before.

use ir_exec::{Binding, Options, Pipeline, Verdict, compare};
use spirv::Op;

use crate::written::{Written, compute, parse};

/// `%a`, `%b` and `%c` are bits of the input, and `%n` is from 0 to 3.
const PRELUDE: &str = "
    %n: u32 = iand %x, 3
    %bit_a: u32 = iand %x, 4
    %bit_b: u32 = iand %x, 8
    %bit_c: u32 = iand %x, 16
    %a: bool = ine %bit_a, 0
    %b: bool = ine %bit_b, 0
    %c: bool = ine %bit_c, 0";

/// Writes a shader with this `body`, reads it back, and runs both on each value of the input's
/// low five bits.
#[track_caller]
pub(crate) fn round_trip(declarations: &str, body: &str) -> Written {
    let text = compute(declarations, &format!("{PRELUDE}\n{body}"));
    let written = Written::new(&text);
    let mut compared = 0;
    let before = parse(&text);
    let after = ir_spirv::read_words(&written.words).unwrap().shader;
    for x in 0..32u32 {
        let mut options = Options::default();
        options.seeds = 1;
        options.inputs.set_buffer(
            Binding::new(0, 0),
            [x, u32::MAX].map(u32::to_le_bytes).concat(),
        );
        let verdict = compare(&Pipeline::of(&before), &Pipeline::of(&after), &options);
        // Some inputs make a shader write nothing, and then there is nothing to compare.
        assert!(
            !matches!(verdict, Verdict::Differs(_)),
            "x = {x}: {verdict:?}"
        );
        compared += u32::from(matches!(verdict, Verdict::Same { .. }));
    }
    assert!(compared >= 16, "only {compared} inputs were compared");
    written
}

/// Whether a jump is relayed by a flag, which is the only use of `true` in these shaders.
fn has_flag(written: &Written) -> bool {
    written.count(Op::ConstantTrue) != 0
}

#[test]
fn a_block_that_is_left_early_is_a_switch_of_one_case() {
    let written = round_trip(
        "",
        "
        %r: u32 = block ^b {
          if %a {
            break ^b, 1
          }
          yield 2
        }
        store %out, %r",
    );
    assert_eq!(written.only(Op::Switch).len(), 2);
    assert!(!has_flag(&written));
}

#[test]
fn leaving_two_ifs_needs_no_flag() {
    let written = round_trip(
        "",
        "
        %r: u32 = if ^outer %a {
          if %b {
            store %in, 5
            break ^outer, 1
          }
          yield 2
        } else {
          yield 3
        }
        store %out, %r",
    );
    assert_eq!(written.count(Op::Switch), 1);
    assert!(!has_flag(&written));
}

#[test]
fn leaving_a_loop_from_a_switch_stops_at_the_end_of_the_switch() {
    let written = round_trip(
        "",
        "
        %r: u32 = loop ^l (%i: u32 = 0) {
          %k: u32 = iadd %i, %n
          switch %k {
          case 4:
            break ^l, %i
          case default:
          }
        } continue {
          %next: u32 = iadd %i, 1
          yield %next
        }
        store %out, %r",
    );
    assert!(has_flag(&written));
}

/// A loop whose body is `construct`, which may continue it.
fn continued_from(construct: &str) -> Written {
    let body = format!(
        "loop ^l (%i: u32 = 0) {{
           %done: bool = ugt %i, %n
           if %done {{
             break ^l
           }}
           {construct}
           store %out, %i
         }} continue {{
           %next: u32 = iadd %i, 1
           yield %next
         }}"
    );
    round_trip("", &format!("store %in, 7\n{body}"))
}

#[test]
fn continuing_from_a_switch_needs_no_flag_but_from_a_block_does() {
    assert!(!has_flag(&continued_from(
        "switch %i {\n case 1:\n continue ^l\n case default:\n }"
    )));
    let block = "block ^b {\n if %a {\n break ^b\n }\n if %b {\n continue ^l\n }\n }";
    assert!(has_flag(&continued_from(block)));
}

#[test]
fn no_conditional_branch_goes_straight_to_a_continue_part() {
    let written = continued_from("if %a {\n continue ^l\n }");
    let target = written.only(Op::LoopMerge)[1];
    let branches = written.all(Op::BranchConditional);
    assert_eq!(branches.len(), 2);
    assert!(branches.iter().all(|branch| !branch[1..].contains(&target)));
}

#[test]
fn a_conditional_exit_from_a_case_has_a_merge_block() {
    let written = round_trip(
        "",
        "store %in, 7
         switch ^s %n {
         case 1:
           if %a {
             break ^s
           }
           store %out, 1
         case default:
         }",
    );
    assert_eq!(written.count(Op::SelectionMerge), 2);
}

#[test]
fn the_end_of_a_switch_is_not_reached_from_one_case_alone() {
    let written = round_trip(
        "",
        "%r: u32 = switch ^s %n {
         case 1:
           store %out, 9
           return
         case default:
           if %a {
             break ^s, 1
           }
           yield 2
         }
         store %out, %r",
    );
    let pairs = (written.only(Op::Phi).len() - 2) / 2;
    assert_eq!(pairs, 3);
    assert_eq!(written.count(Op::ConstantFalse), 1);
}

#[test]
fn a_half_that_is_only_for_storage_leaves_a_loop_at_full_width() {
    let written = round_trip(
        "origin capabilities=(1, 4433), storage_only=(f16)",
        "block ^b {
           store %in, 7
           %h: f16 = loop ^l {
             %wide: f32 = u2f %n
             %half: f16 = f2f %wide
             if %a {
               break ^b
             }
             break ^l, %half
           }
           %back: f32 = f2f %h
           %bits: u32 = bitcast %back
           store %out, %bits
         }",
    );
    let floats = written.all(Op::TypeFloat);
    let half = floats.iter().find(|float| float[1] == 16).unwrap()[0];
    assert_eq!(written.count(Op::Phi), 2);
    assert!(
        written
            .all(Op::Phi)
            .iter()
            .chain(&written.all(Op::Undef))
            .all(|operands| operands[0] != half)
    );
}

#[test]
fn jumps_out_of_an_inner_loop_to_three_places_take_flags() {
    let written = round_trip(
        "",
        "
        %r: u32 = block ^b {
          %s: u32 = loop ^outer (%i: u32 = 0) {
            %done: bool = ugt %i, %n
            if %done {
              break ^outer, %i
            }
            loop ^inner {
              if %a {
                continue ^outer, 2
              }
              if %b {
                break ^outer, 20
              }
              if %c {
                break ^b, 30
              }
              break ^inner
            }
            yield 1
          } continue (%step: u32) {
            %next: u32 = iadd %i, %step
            yield %next
          }
          %t: u32 = imul %s, 7
          yield %t
        }
        store %out, %r",
    );
    assert!(has_flag(&written));
}

#[test]
fn a_loop_that_is_left_for_one_place_only_needs_no_flag() {
    let written = round_trip(
        "",
        "
        %r: u32 = block ^b {
          loop (%i: u32 = 0) {
            %done: bool = uge %i, %n
            if %done {
              break ^b, %i
            }
          } continue {
            %next: u32 = iadd %i, 1
            yield %next
          }
          unreachable
        }
        store %out, %r",
    );
    assert!(!has_flag(&written));
}

#[test]
fn a_continue_part_that_returns_and_breaks_moves_into_the_body() {
    let written = round_trip(
        "",
        "
        loop ^l (%i: u32 = 0) {
          if %a {
            continue ^l, 2
          }
          yield 1
        } continue (%step: u32) {
          %next: u32 = iadd %i, %step
          %done: bool = ugt %next, %n
          if %done {
            break ^l
          }
          store %out, %next
          if %b {
            return
          }
          yield %next
        }
        store %in, 9",
    );
    assert!(
        written
            .code()
            .ends_with("| Return | Branch | Branch | Store Return"),
        "{}",
        written.code()
    );
}

#[test]
fn a_fallthrough_from_inside_an_if_keeps_the_order_of_cases() {
    let written = round_trip(
        "",
        "
        %r: u32 = switch ^s %n {
        case 2:
          if %a {
            fallthrough ^s, 10
          }
          yield 1
        case default (%p: u32 = 20):
          fallthrough ^s, %p
        case 1 (%q: u32 = 30):
          yield %q
        }
        store %out, %r",
    );
    let cases = written.all(Op::Switch)[0];
    assert_eq!((cases[2], cases[4]), (2, 1));
}

#[test]
fn a_pointer_that_leaves_a_loop_beside_a_flag_is_made_again() {
    let written = round_trip(
        "var private @table: array<u32, 4>",
        "
        block ^b {
          %p: ptr<private, u32> = loop ^l {
            %at: ptr<private, u32> = element @table, %n
            store %at, %x
            if %a {
              break ^b
            }
            break ^l, %at
          }
          %v: u32 = load %p
          store %out, %v
        }",
    );
    assert!(
        written
            .code()
            .contains("| Phi Phi AccessChain SelectionMerge BranchConditional"),
        "{}",
        written.code()
    );
}

#[test]
fn a_choice_of_textures_is_a_choice_of_indices() {
    let written = round_trip(
        "var uniform @images: array<image<2d, f32>, 4> [set=0, binding=1]
         var uniform @sampler: sampler [set=0, binding=2]",
        "%s: sampler = load @sampler
         %first: ptr<uniform, image<2d, f32>> = element @images, %n
         %second: ptr<uniform, image<2d, f32>> = element @images, 2i32
         %i1: image<2d, f32> = load %first
         %i2: image<2d, f32> = load %second
         %i3: image<2d, f32> = select %b, %i2, %i1
         %p1: sampled_image<2d, f32> = combine_sampler %i1, %s
         %p3: sampled_image<2d, f32> = combine_sampler %i3, %s
         %pair: sampled_image<2d, f32> = if %a {
           yield %p1
         } else {
           yield %p3
         }
         %texel: f32x4 = tex_sample_lod %pair, f32x2(0.5, 0.5), lod=0.0
         %red: f32 = extract %texel, 0
         %bits: u32 = bitcast %red
         store %out, %bits",
    );
    assert!(
        written
            .code()
            .contains("| Phi AccessChain Load Load SampledImage ImageSampleExplicitLod"),
        "{}",
        written.code()
    );
}
