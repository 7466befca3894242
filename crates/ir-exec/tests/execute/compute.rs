//! Control flow, memory and subgroups.

use ir_core::Scalar;
use ir_exec::{Binding, Stop};
use pretty_assertions::assert_eq;

use crate::{given, try_run};

/// Runs `body` in eight invocations, in two subgroups. It gets `%i`, and makes `%r`.
fn lanes_with(declarations: &str, body: &str) -> Result<Vec<Option<u32>>, Stop> {
    let text = format!(
        r#"{declarations}
        entry compute "main" @main() [local_size(8, 1, 1)]
        fn @main() {{
          %i: u32 = load_system_value which=local_invocation_index
          {body}
          %out: u32 = vulkan_resource_index 0, kind=storage
          %at: u32 = imul %i, 4
          store_ssbo %r, %out, %at
        }}"#
    );
    let mut options = given(r#"{ "workgroups": [1, 1, 1] }"#);
    options.subgroup_size = 4;
    options.step_limit = 10_000;
    let results = try_run(&[&text], &options)?;
    Ok((0..8)
        .map(|lane| {
            results
                .read(Binding::new(0, 0), 4 * lane, Scalar::U32)
                .u32()
        })
        .collect())
}

/// Checks the `%r` that `body` gives in each invocation.
#[track_caller]
fn check(body: &str, expected: [u32; 8]) {
    assert_eq!(lanes_with("", body).unwrap(), expected.map(Some), "{body}");
}

#[test]
fn lanes_leave_a_loop_with_their_own_values() {
    let fibonacci = "%r: u32 = loop ^0 (%n: u32 = 0, %a: u32 = 0, %b: u32 = 1) {
          %done: bool = ieq %n, %i
          if %done {
            break ^0, %a
          }
        } continue {
          %m: u32 = iadd %n, 1
          %c: u32 = iadd %a, %b
          yield %m, %b, %c
        }";
    check(fibonacci, [0, 1, 1, 2, 3, 5, 8, 13]);
}

#[test]
fn a_case_falls_through_with_its_argument() {
    let body = "%r: u32 = switch ^0 %i {
        case 1, 2:
          fallthrough ^0, 10
        case 3 (%p: u32 = 20):
          %q: u32 = iadd %p, %i
          yield %q
        case default:
          yield 0
        }";
    check(body, [0, 11, 12, 23, 0, 0, 0, 0]);
}

#[test]
fn lanes_are_together_again_after_an_early_return() {
    let callee = "fn @halve(n: u32): u32 {
          %n: u32 = load_param
          %small: bool = ult %n, 2
          if %small {
            return 100
          }
          %half: u32 = ushr %n, 1
          return %half
        }";
    let sums = lanes_with(
        callee,
        "%h: u32 = call @halve, %i\n%r: u32 = reduce %h, op=iadd, scan=reduce",
    );
    assert_eq!(
        sums.unwrap(),
        [202, 202, 202, 202, 10, 10, 10, 10].map(Some)
    );
}

#[test]
fn a_barrier_waits_for_the_other_subgroup() {
    let exchange = |barrier: &str| {
        let body = format!(
            "%mine: u32 = imul %i, 4\nstore_shared %i, %mine\n{barrier}
            %other: u32 = isub 28, %mine\n%r: u32 = load_shared %other"
        );
        lanes_with("", &body).unwrap()
    };
    assert_eq!(
        exchange("barrier execution=workgroup"),
        [7, 6, 5, 4, 3, 2, 1, 0].map(Some)
    );
    assert_eq!(exchange("nop")[0], None);
}

#[test]
fn subgroup_operations_see_their_own_subgroup() {
    check(
        "%r: u32 = reduce %i, op=iadd, scan=inclusive",
        [0, 1, 3, 6, 4, 9, 15, 22],
    );
    check(
        "%r: u32 = reduce %i, op=imul, scan=exclusive",
        [1, 0, 0, 0, 1, 4, 20, 120],
    );
    check(
        "%r: u32 = reduce %i, op=umax, scan=reduce, cluster=2",
        [1, 1, 3, 3, 5, 5, 7, 7],
    );
    check("%r: u32 = read_first %i", [0, 0, 0, 0, 4, 4, 4, 4]);
    check("%r: u32 = read_invocation %i, 2", [2, 2, 2, 2, 6, 6, 6, 6]);
    check(
        "%r: u32 = subgroup_shuffle %i, 1, kind=xor",
        [1, 0, 3, 2, 5, 4, 7, 6],
    );
    check(
        "%r: u32 = quad_swap %i, direction=diagonal",
        [3, 2, 1, 0, 7, 6, 5, 4],
    );
    check("%r: u32 = quad_broadcast %i, 1", [1, 1, 1, 1, 5, 5, 5, 5]);
    let ballot = |then: &str| format!("%c: bool = ugt %i, 1\n%b: u32x4 = ballot %c\n{then}");
    check(
        &ballot("%r: u32 = extract %b, 0"),
        [12, 12, 12, 12, 15, 15, 15, 15],
    );
    check(
        &ballot("%r: u32 = ballot_find_lsb %b"),
        [2, 2, 2, 2, 0, 0, 0, 0],
    );
    check(
        &ballot("%r: u32 = ballot_bit_count %b, scan=exclusive"),
        [0, 0, 0, 1, 0, 1, 2, 3],
    );
    check(
        &ballot("%v: bool = vote %c, kind=all\n%r: u32 = select %v, 1, 0"),
        [0, 0, 0, 0, 1, 1, 1, 1],
    );
}

#[test]
fn only_active_lanes_take_part() {
    let body = "%odd: u32 = iand %i, 1
        %c: bool = ine %odd, 0
        %r: u32 = if %c {
          %s: u32 = reduce %i, op=iadd, scan=reduce
          yield %s
        } else {
          yield 0
        }";
    check(body, [0, 4, 0, 4, 0, 12, 0, 12]);
}

#[test]
fn atomics_return_the_old_value() {
    let after_zero = |atomic: &str| {
        format!(
            "store_shared 0, 0\nbarrier execution=workgroup\n%r: u32 = shared_atomic 0, {atomic}"
        )
    };
    check(&after_zero("data=%i, op=add"), [0, 0, 1, 3, 6, 10, 15, 21]);
    check(&after_zero("op=increment"), [0, 1, 2, 3, 4, 5, 6, 7]);
    check(
        &after_zero("data=9, compare=0, op=compare_swap"),
        [0, 9, 9, 9, 9, 9, 9, 9],
    );
}

#[test]
fn undefined_bits_do_not_spread_to_defined_ones() {
    let unwritten = |then: &str| format!("%u: u32 = load_scratch 0\n{then}");
    let packed = "%high: u32 = ishl %u, 16\n%both: u32 = ior %high, %i\n%r: u32 = iand %both, 255";
    check(&unwritten(packed), [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(
        lanes_with("", &unwritten("%r: u32 = iadd %u, %i")).unwrap(),
        [None; 8]
    );
}

#[test]
fn a_branch_on_an_undefined_value_stops_the_run() {
    let body = "%r: u32 = load_scratch 0\n%c: bool = ieq %r, 0\nif %c {\nnop\n}";
    assert!(matches!(lanes_with("", body), Err(Stop::Undefined(_))));
}

#[test]
fn an_endless_loop_reaches_the_step_limit() {
    let body = "loop ^0 {\nnop\n} continue {\nnop\n}\n%r: u32 = iadd %i, 1";
    assert_eq!(lanes_with("", body), Err(Stop::StepLimit));
}

#[test]
fn an_element_out_of_bounds_is_undefined() {
    let table = "const @0: array<u32, 2> = composite 5, 6\nvar private @table: array<u32, 2> = @0";
    let read = lanes_with(
        table,
        "%p: ptr<private, u32> = element @table, %i\n%r: u32 = load %p",
    );
    assert_eq!(read.unwrap()[..3], [Some(5), Some(6), None]);
}

#[test]
fn an_address_reaches_the_same_bytes_as_a_deref() {
    let body = "%wide: u64 = u2u %at0
        %p: ptr<global, u32> = cast %wide
        store %p, %i
        %r: u32 = load_global %wide";
    check(
        &format!("%at0: u32 = imul %i, 4\n{body}"),
        [0, 1, 2, 3, 4, 5, 6, 7],
    );
}
