//! The limits, and shapes that could overflow the stack or grow quadratically.

use crate::assemble::{BOUND_WORD, module};
use crate::bad_input::assert_refused;
use crate::read;

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn nested_ifs(depth: usize) -> String {
    let open = |n| {
        format!(
            "OpSelectionMerge %m{n} None\nOpBranchConditional %less %t{n} %m{n}\n%t{n} = OpLabel\n"
        )
    };
    let close = |n| format!("OpBranch %m{0}\n%m{0} = OpLabel\n", depth - 1 - n);
    repeat(depth, open) + &repeat(depth, close) + "OpReturn"
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let words = module(&nested_ifs(1023));
    let thread = std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(move || read(&words));
    let shader = thread.unwrap().join().unwrap().shader;
    let is_if = |&inst: &_| shader.op_name(inst) == "if";
    assert_eq!(shader.all_insts().filter(is_if).count(), 1023);
}

#[test]
fn each_limit_is_named() {
    assert_refused(
        &nested_ifs(1024),
        "limit of 1023 levels of control-flow nesting",
    );
    let cases = repeat(16_384, |n| format!(" {n} %end"));
    let switch =
        format!("OpSelectionMerge %end None\nOpSwitch %a %end{cases}\n%end = OpLabel\nOpReturn");
    assert_refused(&switch, "limit of 16383 cases");
    let members = " %uint".repeat(16_384);
    assert_refused(
        &format!("%wide = OpTypeStruct{members}\nOpReturn"),
        "limit of 16383 members",
    );
    let arrays = repeat(255, |n| format!("%t{} = OpTypeArray %t{n} %c1\n", n + 1));
    assert_refused(
        &format!("%t0 = OpTypeStruct %uint\n{arrays}OpReturn"),
        "limit of 255 levels",
    );
    let indices = " %c0".repeat(256);
    assert_refused(
        &format!("%p = OpAccessChain %word_ptr %buffer{indices}\nOpReturn"),
        "limit of 255 indices",
    );
}

#[test]
fn ids_may_be_sparse_up_to_the_largest_bound() {
    let mut words = module("%last = OpIAdd %uint %a %b\nOpStore %out %last\nOpReturn");
    let expected = read(&words).shader.to_string();
    const LARGEST_BOUND: u32 = 4_194_303;
    // Where `%last` is defined and used, counted back from the module's end.
    let definition = words.len() - 8;
    let usage = words.len() - 3;
    assert_eq!(words[definition], words[usage]);
    words[BOUND_WORD] = LARGEST_BOUND;
    words[definition] = LARGEST_BOUND - 1;
    words[usage] = LARGEST_BOUND - 1;
    assert_eq!(read(&words).shader.to_string(), expected);
    words[BOUND_WORD] += 1;
    let error = ir_spirv::read_words(&words).unwrap_err().to_string();
    assert!(error.contains("limit of 4194303"), "{error}");
}

#[test]
fn many_values_past_many_breaks_stay_linear() {
    let operands = |count| {
        let values = repeat(count, |n| format!("%v{n} = OpIAdd %uint %a %b\n"));
        let breaks = repeat(count, |n| {
            format!("OpBranchConditional %less %end %b{n}\n%b{n} = OpLabel\n")
        });
        let uses = repeat(count, |n| format!("OpStore %out %v{n}\n"));
        let shader = read(&module(&format!(
            "OpSelectionMerge %end None\nOpSwitch %a %body\n%body = OpLabel
            {values}{breaks}OpBranch %end\n%end = OpLabel\n{uses}OpReturn"
        )))
        .shader;
        shader
            .all_insts()
            .map(|inst| shader.srcs(inst).len())
            .sum::<usize>()
    };
    assert!(operands(2000) < 10 * operands(200));
}
