//! Modules with several entry points, each of which is compared in a module of its own.

use ir_exec::Options;

use crate::{assert_differs, assert_same, given, verdict};

const DECLARATIONS: &str = "
    struct $Params [block] {
      scale: u32 [offset=0]
    }
    var ubo @params: $Params [set=0, binding=1]
    spec @bias = 2 [spec_id=7]
    fn @scaled(x: u32): u32 {
      %x: u32 = load_param index=0
      %at: ptr<ubo, u32> = member @params, 0
      %scale: u32 = load %at
      %r: u32 = imul %x, %scale
      return %r
    }";

/// A module with an entry point for each number and way to make `%r` from `%x`.
fn module<'t>(entries: impl IntoIterator<Item = (usize, &'t str)>) -> String {
    let mut text = DECLARATIONS.to_owned();
    for (number, result) in entries {
        text += &format!(
            "\nentry compute \"m{number}\" @m{number}()
            fn @m{number}() {{
              %x: u32 = load_ssbo 0, 0
              %r: u32 = {result}
              store_ssbo %r, 0, 4
            }}"
        );
    }
    text
}

const RESULTS: [&str; 5] = [
    "iadd %x, 1",
    "call @scaled, %x",
    "iadd %x, @bias",
    "ixor %x, 9",
    "call @scaled, 3",
];

fn original() -> String {
    module(RESULTS.into_iter().enumerate())
}

fn changed(number: usize, result: &'static str) -> String {
    let mut results = RESULTS;
    results[number] = result;
    module(results.into_iter().enumerate())
}

#[test]
fn entry_points_are_paired_by_name() {
    let reversed = module(RESULTS.into_iter().enumerate().rev());
    assert_same(&verdict(&[&original()], &[&reversed], &Options::default()));

    let fewer = module(RESULTS.into_iter().enumerate().skip(1));
    assert_differs(
        &verdict(&[&original()], &[&fewer], &Options::default()),
        "match `m0`",
    );
}

#[test]
fn a_change_to_any_entry_point_is_found_and_named() {
    for number in 0..RESULTS.len() {
        let found = verdict(
            &[&original()],
            &[&changed(number, "iadd %x, 77")],
            &Options::default(),
        );
        assert_differs(&found, &format!("in the compute entry point `m{number}`"));
    }
}

#[test]
fn a_constant_still_varies_where_the_second_has_stopped_using_it() {
    let found = verdict(
        &[&original()],
        &[&changed(2, "iadd %x, 2")],
        &Options::default(),
    );
    assert_differs(&found, "7 bias");
}

#[test]
fn inputs_may_name_what_only_some_entry_points_use() {
    let options = given(r#"{ "spec": { "bias": 5 }, "variables": { "params": { "scale": 11 } } }"#);
    for second in [changed(2, "iadd %x, 5"), changed(4, "imul 3, 11")] {
        assert_same(&verdict(&[&original()], &[&second], &options));
    }
}
