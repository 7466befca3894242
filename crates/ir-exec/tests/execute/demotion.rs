//! What a helper does after its fragment is dropped.

use ir_exec::{Options, Pipeline, Verdict, compare};

#[test]
fn a_demoted_fragment_stays_discarded_when_it_then_branches_on_an_undefined_value() {
    let dropping_odd_columns = |how: &str| {
        let text = format!(
            "var input @at: f32x4 [builtin=frag_coord]
             var output @color: f32x4 [location=0]
             shader fragment
             fn @main() {{
               %at: f32x4 = load @at
               %x: f32 = extract %at, 0
               %column: u32 = f2u %x
               %bit: u32 = iand %column, 1
               %odd: bool = ine %bit, 0
               if %odd {{
                 {how}
               }}
               store @color, %at
             }}"
        );
        ir_core::text::parse(&text, &[]).unwrap()
    };
    let kills = dropping_odd_columns("discard kind=kill\nunreachable");
    let demotes = dropping_odd_columns("demote\nif undef(bool) {\nnop\n}");
    let verdict = compare(
        &Pipeline::of(&kills),
        &Pipeline::of(&demotes),
        &Options::default(),
    );
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict:?}");
}
