//! The part of the selector that is the same for every GPU, on small shaders and a small table.

use pretty_assertions::assert_eq;
use selector::api::ir_core::text;
use selector::{Table, select};

const TABLE: &str = "
    iadd          b32  ADD
    ult           b32  SETP.LT   # A comment.
    load_shared   -    LDS
    store_shared  -    STS
    shared_atomic -    ATOMS
";

fn selected(body: &str) -> Result<String, String> {
    let shader = text::parse(&format!("shader compute\nfn @main() {{\n{body}\n}}"), &[]).unwrap();
    select(&shader, &Table::parse(TABLE).unwrap()).map_err(|error| error.to_string())
}

#[test]
fn vectors_are_lists_of_registers_and_cost_no_instruction() {
    let body = "
        %pair: u32x2 = load_shared 8, align=8 [uniform]
        %second: u32 = extract %pair, 1
        %float: f32 = bitcast %second
        %vector: f32x3 = construct %float, 1.0, undef(f32)
        store_shared %vector, 16, align=4
        %wide: u64 = bitcast %pair
        %old: u64 = shared_atomic 0, data=%wide, op=exchange, scope=workgroup";
    let expected = "\
compute:
b0:
  {ur0 ur1} = LDS.u32 0x8, align=8
  STS {ur1 0x3f800000 _}, 0x10, align=4
  r2 = JOIN.u64.u32 {ur0 ur1}
  r3 = ATOMS.u64 0x0, data=r2, op=exchange, scope=workgroup
  EXIT
";
    assert_eq!(selected(body).unwrap(), expected);
}

#[test]
fn values_that_change_places_in_a_loop_go_through_a_spare_register() {
    let body = "
        %last: u32 = loop ^0 (%a: u32 = 1, %b: u32 = 2) {
          %done: bool = ult %a, %b
          if %done {
            break ^0, %a
          }
        } continue {
          yield %b, %a
        }
        store_shared %last, 0, align=4";
    let assembly = selected(body).unwrap();
    let swap = "  r4 = MOV r0\n  r0 = MOV r1\n  r1 = MOV r4\n  JUMP b1\n";
    assert!(assembly.contains(swap), "{assembly}");
    assert!(assembly.contains("  r2 = MOV r0\n"), "{assembly}");
    assert!(assembly.contains("  STS r2, 0x0"), "{assembly}");
}

#[test]
fn what_the_table_lacks_is_an_error() {
    let lacking = [
        ("%x: u32 = imul 2, 3", "`imul` of `u32`"),
        ("%x: u64 = iadd 2u64, 3u64", "`iadd` of `u64`"),
        (
            "%x: u32x2 = iadd u32x2(1, 2), u32x2(3, 4)",
            "`iadd` of `u32x2`",
        ),
        ("%x: u32 = load_scratch 0, align=4", "`load_scratch`"),
        ("%x: ptr<function, u32> = local \"x\"", "`local`"),
    ];
    for (body, construct) in lacking {
        let error = selected(body).unwrap_err();
        assert!(
            error.starts_with(&format!("there is no instruction for {construct}")),
            "{error}"
        );
    }
}

#[test]
fn a_table_has_one_line_for_an_operation_at_a_width() {
    let error = Table::parse("iadd b16|b32 ADD\niadd b32 ADD32").unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 2 of the table: `iadd` has a line for that already"
    );
}
