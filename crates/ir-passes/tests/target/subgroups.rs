//! Subgroup operations and system values, with some invocations inactive.

use ir_core::intrinsics::{ReduceOp, Scan};
use ir_exec::Options;

use crate::{assert_alike, lowered, parse};

/// Room for the widest result, a ballot.
const RESULT_BYTES: usize = 16;

/// Checks that `passes` keep the results of `instructions`, in two subgroups of `size` in which every
/// fifth invocation is inactive. Each is written `type = operation`, and can use the shader's values.
fn check(size: u32, passes: &str, instructions: &[String]) {
    let mut body = String::new();
    for (n, instruction) in instructions.iter().enumerate() {
        body += &format!("%r{n}: {instruction}\n");
        body += &format!("%at{n}: u32 = iadd %record, {}\n", RESULT_BYTES * n);
        body += &if instruction.starts_with("bool") {
            format!("%w{n}: u32 = select %r{n}, 1, 0\nstore_ssbo %w{n}, %out, %at{n}\n")
        } else {
            format!("store_ssbo %r{n}, %out, %at{n}\n")
        };
    }
    let record = RESULT_BYTES * instructions.len();
    let half = size / 2;
    let before = parse(&format!(
        r#"entry compute "main" @main() [local_size({half}, 2, 2)]
        fn @main() {{
          %out: u32 = vulkan_resource_index 0, kind=storage
          %i: u32 = load_system_value which=local_invocation_index
          %record: u32 = imul %i, {record}
          %x: u32 = imul %i, 2654435761
          %low: u32 = iand %x, 64
          %odd: bool = ine %low, 0
          %wide: u64 = u2u %x
          %float: f32 = u2f %low
          %rest: u32 = umod %i, 5
          %active: bool = ine %rest, 0
          if %active {{
            %bits: u32x4 = ballot %odd
            {body}
          }}
        }}"#
    ));
    let after = lowered(&before, passes);
    let mut options = Options::default();
    options.subgroup_size = size;
    options.seeds = 1;
    options.inputs.set_workgroups([1; 3]);
    options.inputs.set_buffer(
        ir_exec::Binding::new(0, 0),
        vec![0; record * 2 * size as usize],
    );
    assert_alike(&[before], &[after], &options);
}

#[test]
fn ballots_votes_masks_and_shuffles_keep_their_results_at_each_size() {
    let mut all = [
        "bool = elect",
        "u32 = first_invocation",
        "u32x4 = ballot %odd",
        "bool = inverse_ballot %bits",
        "bool = ballot_bit_extract %bits, %rest",
        "u32 = ballot_find_lsb %bits",
        "u32 = ballot_find_msb %bits",
        "bool = vote %float, kind=float_equal",
        "bool = vote %active, kind=int_equal",
        "u64 = read_first %wide",
        "bool = read_invocation %odd, 3",
        "u64 = subgroup_shuffle %wide, 3, kind=xor",
        "u32 = subgroup_shuffle %x, 1, kind=up",
        "u32 = subgroup_shuffle %x, 2, kind=down",
        "u32 = quad_broadcast %x, 2",
        "u32 = quad_swap %x, direction=vertical",
    ]
    .map(String::from)
    .to_vec();
    all.extend(
        Scan::ALL
            .iter()
            .map(|scan| format!("u32 = ballot_bit_count %bits, scan={scan}")),
    );
    let masks = ["eq", "ge", "gt", "le", "lt"];
    all.extend(masks.map(|mask| format!("u32x4 = load_system_value which=subgroup_{mask}_mask")));
    for (size, lower) in [
        (8, ""),
        (64, ""),
        (32, ", lower=none"),
        (16, ", lower=masks|quad"),
    ] {
        check(size, &format!("lower_subgroups(size={size}{lower})"), &all);
    }
}

#[test]
fn scans_skip_inactive_invocations() {
    let mut all = Vec::new();
    for op in ReduceOp::ALL {
        let (ty, value) = if op.name().starts_with('f') {
            ("f32", "%float")
        } else {
            ("u32", "%x")
        };
        all.push(format!("{ty} = reduce {value}, op={op}, scan=exclusive"));
    }
    all.push("u64 = reduce %wide, op=iadd, scan=inclusive".into());
    all.push("bool = reduce %odd, op=xor, scan=reduce".into());
    all.push("u32 = reduce %x, op=iadd, scan=reduce, cluster=4".into());
    for size in [16, 64] {
        check(
            size,
            &format!("lower_subgroups(size={size}, lower=reduce)"),
            &all,
        );
    }
}

#[test]
fn compute_system_values_follow_from_each_other() {
    let vectors = [
        "global_invocation_id",
        "local_invocation_id",
        "workgroup_size",
    ];
    let mut all = vectors
        .map(|name| format!("u32x3 = load_system_value which={name}"))
        .to_vec();
    all.extend(
        ["subgroup_id", "num_subgroups"]
            .map(|name| format!("u32 = load_system_value which={name}")),
    );
    check(8, "lower_system_values", &all);
    check(
        8,
        "lower_system_values(lower=local_id|global_id|subgroup_id)",
        &all,
    );
}
