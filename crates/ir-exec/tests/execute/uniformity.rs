//! Descriptor and push-constant indices that differ between invocations.

use ir_exec::{Options, Verdict};

use crate::{assert_differs, assert_same, verdict};

const RESOURCES: &str = "
    struct $Item [block] {
      n: u32 [offset=0]
    }
    struct $Out [block] {
      v: array<u32, stride=4> [offset=0]
    }
    struct $Push [block] {
      array: array<u32, 4, stride=4> [offset=0]
      vector: u32x4 [offset=16]
    }
    var ssbo @out: $Out [set=0, binding=0]
    var ssbo @buffers: array<$Item, 4> [set=0, binding=1]
    var ubo @blocks: array<$Item, 4> [set=0, binding=2]
    var uniform @images: array<image<2d, u32>, 4> [set=0, binding=3]
    var uniform @samplers: array<sampler, 4> [set=0, binding=4]
    var uniform @textures: array<sampled_image<2d, u32>, 4> [set=0, binding=5]
    var uniform @storage: array<image<2d, u32, traits=storage, format=r32ui>, 4> [set=0, binding=6]
    var push_constant @push: $Push
    fn @sample(texture: sampled_image<2d, u32>): u32 {
      %t: sampled_image<2d, u32> = load_param index=0
      %texel: u32x4 = tex_sample_lod %t, f32x2(0.5, 0.5), lod=0.0
      %r: u32 = extract %texel, 0
      return %r
    }
    fn @sample_marked(texture: sampled_image<2d, u32>): u32 {
      %t: sampled_image<2d, u32> = load_param index=0 [non_uniform]
      %texel: u32x4 = tex_sample_lod %t, f32x2(0.5, 0.5), lod=0.0
      %r: u32 = extract %texel, 0
      return %r
    }";

// Each access makes `%r` from the index `%i`. A `?` stands where a mark would do.
const BLOCK: &str = "
    %b: ptr<ubo, $Item> = element @blocks, %i ?
    %p: ptr<ubo, u32> = member %b, 0 ?
    %r: u32 = load %p ?";
const ATOMIC: &str = "
    %b: ptr<ssbo, $Item> = element @buffers, %i ?
    %p: ptr<ssbo, u32> = member %b, 0 ?
    %r: u32 = deref_atomic %p, data=1, op=add ?";
const TEXTURE: &str = "
    %p: ptr<uniform, sampled_image<2d, u32>> = element @textures, %i ?
    %t: sampled_image<2d, u32> = load %p ?
    %texel: u32x4 = tex_sample_lod %t, f32x2(0.5, 0.5), lod=0.0 ?
    %r: u32 = extract %texel, 0";
const SAMPLER: &str = "
    %q: ptr<uniform, image<2d, u32>> = element @images, 1
    %image: image<2d, u32> = load %q
    %p: ptr<uniform, sampler> = element @samplers, %i ?
    %s: sampler = load %p ?
    %t: sampled_image<2d, u32> = combine_sampler %image, %s ?
    %texel: u32x4 = tex_sample_lod %t, f32x2(0.5, 0.5), lod=0.0 ?
    %r: u32 = extract %texel, 0";
const FETCH: &str = "
    %p: ptr<uniform, image<2d, u32>> = element @images, %i ?
    %image: image<2d, u32> = load %p ?
    %texel: u32x4 = tex_fetch %image, u32x2(1, 2), lod=0 ?
    %r: u32 = extract %texel, 0";
const TEXEL_ATOMIC: &str = "
    %p: ptr<uniform, image<2d, u32, traits=storage, format=r32ui>> = element @storage, %i ?
    %r: u32 = image_atomic %p, u32x2(1, 2), 0, data=1, op=add ?";
const LOWERED: &str = "
    %b: u32 = vulkan_resource_index %i, kind=uniform, binding=2 ?
    %r: u32 = load_ubo %b, 0 ?";
const PUSH_ARRAY: &str = "
    %a: ptr<push_constant, array<u32, 4, stride=4>> = member @push, 0
    %p: ptr<push_constant, u32> = element %a, %i ?
    %r: u32 = load %p";

const MARK: &str = "[non_uniform]";
const BY_LANE: &str = "%i: u32 = iand %id, 1";

fn unmarked(access: &str) -> String {
    access.replace('?', "")
}

fn marked(access: &str) -> String {
    access.replace('?', MARK)
}

/// The access in each arm of a branch on its index, which is therefore uniform in both.
fn in_arms(access: &str) -> String {
    let [then, otherwise] = ["%then_", "%else_"].map(|prefix| {
        let renamed = access
            .replace('%', prefix)
            .replace(&format!("{prefix}i ?"), "%i");
        format!("{}\nyield {prefix}r", unmarked(&renamed))
    });
    format!("%even: bool = ieq %i, 0\n%r: u32 = if %even {{{then}\n}} else {{{otherwise}\n}}")
}

/// A shader that makes `%i` from the built-in `%id`, then `%r` from `%i`, and stores that.
fn shader(entry: &str, id: &str, index: &str, access: &str) -> String {
    format!(
        "{RESOURCES}
        shader {entry}
        fn @main() {{
          %id: u32 = load_system_value which={id}
          {index}
          {access}
          %v: ptr<ssbo, array<u32, stride=4>> = member @out, 0
          %at: ptr<ssbo, u32> = element %v, %id
          store %at, %r
        }}"
    )
}

fn compute(index: &str, access: &str) -> String {
    shader(
        "compute [local_size(64, 1, 1)]",
        "local_invocation_index",
        index,
        access,
    )
}

fn compare(first: &str, second: &str) -> Verdict {
    let mut options = Options::default();
    options.seeds = 2;
    verdict(&[first], &[second], &options)
}

/// Compares two accesses with one index.
fn accesses(index: &str, first: &str, second: &str) -> Verdict {
    compare(&compute(index, first), &compute(index, second))
}

#[test]
fn each_kind_of_access_needs_a_mark_and_any_one_will_do() {
    let kinds = [
        (BLOCK, "`blocks` (set 0, binding 2)"),
        (ATOMIC, "`buffers`"),
        (TEXTURE, "`textures`"),
        (SAMPLER, "`samplers`"),
        (FETCH, "`images`"),
        (TEXEL_ATOMIC, "`storage`"),
        (LOWERED, "`blocks`"),
    ];
    for (access, name) in kinds {
        let first = compute(BY_LANE, &marked(access));
        assert_differs(&compare(&first, &compute(BY_LANE, &unmarked(access))), name);

        let on_index = compute(&format!("{BY_LANE} {MARK}"), &unmarked(access));
        assert_same(&compare(&first, &on_index));
        for (position, _) in access.match_indices('?') {
            let mut once = access.to_owned();
            once.replace_range(position..=position, MARK);
            assert_same(&compare(&first, &compute(BY_LANE, &unmarked(&once))));
        }
    }
}

#[test]
fn a_mark_does_not_pass_through_arithmetic() {
    let before = format!("%low: u32 = iand %id, 1 {MARK}\n%i: u32 = ixor %low, 1");
    let found = accesses(&before, &marked(BLOCK), &unmarked(BLOCK));
    assert_differs(&found, "is not marked `NonUniform`");
}

#[test]
fn a_mark_on_the_image_does_not_cover_the_sampler() {
    let second = unmarked(SAMPLER).replace("load %q", &format!("load %q {MARK}"));
    assert_differs(&accesses(BY_LANE, &marked(SAMPLER), &second), "`samplers`");
}

#[test]
fn an_access_may_not_leave_the_arms_that_made_it_uniform() {
    for access in [BLOCK, TEXTURE] {
        let arms = in_arms(access);
        assert_differs(&accesses(BY_LANE, &arms, &unmarked(access)), "NonUniform");
        assert_same(&accesses(BY_LANE, &arms, &marked(access)));
        assert_same(&accesses(BY_LANE, &marked(access), &arms));
    }
}

#[test]
fn a_function_must_mark_its_own_access() {
    let call = |function: &str| {
        format!(
            "%p: ptr<uniform, sampled_image<2d, u32>> = element @textures, %i {MARK}
            %t: sampled_image<2d, u32> = load %p {MARK}
            %r: u32 = call @{function}, %t"
        )
    };
    let inline = marked(TEXTURE);
    assert_differs(&accesses(BY_LANE, &inline, &call("sample")), "`textures`");
    assert_same(&accesses(BY_LANE, &inline, &call("sample_marked")));
}

#[test]
fn an_original_that_diverges_is_still_compared_and_excuses_only_that_resource() {
    let block = unmarked(BLOCK);
    assert_same(&accesses(BY_LANE, &block, &block));

    let other_element = compute("%i: u32 = iand %id, 2", &block);
    assert_differs(
        &compare(&compute(BY_LANE, &block), &other_element),
        "`out.v[",
    );

    let unused_block = block
        .replace("%b", "%b2")
        .replace("%p", "%p2")
        .replace("%r", "%r2");
    let [first, second] =
        [marked(TEXTURE), unmarked(TEXTURE)].map(|rest| unused_block.clone() + &rest);
    assert_differs(&accesses(BY_LANE, &first, &second), "`textures`");
}

#[test]
fn a_push_constant_array_needs_a_uniform_index_whatever_its_marks() {
    let arms = in_arms(PUSH_ARRAY);
    for second in [unmarked(PUSH_ARRAY), marked(PUSH_ARRAY)] {
        assert_differs(&accesses(BY_LANE, &arms, &second), "push constants");
    }
}

#[test]
fn a_push_constant_vector_may_be_indexed_freely() {
    let vector = "
        %a: ptr<push_constant, u32x4> = member @push, 1
        %p: ptr<push_constant, u32> = element %a, %i ?
        %r: u32 = load %p";
    assert_same(&accesses(BY_LANE, &in_arms(vector), &unmarked(vector)));
}

#[test]
fn a_descriptor_may_differ_between_subgroups_only_if_the_shader_can_see_them() {
    let by_halves = "%i: u32 = ushr %id, 5";
    assert_differs(
        &accesses(by_halves, &marked(BLOCK), &unmarked(BLOCK)),
        "`blocks`",
    );

    let by_subgroup = "%i: u32 = load_system_value which=subgroup_id";
    assert_same(&accesses(by_subgroup, &marked(BLOCK), &unmarked(BLOCK)));
    let found = accesses(by_subgroup, &in_arms(PUSH_ARRAY), &unmarked(PUSH_ARRAY));
    assert_differs(&found, "push constants");
}

#[test]
fn workgroups_need_not_agree() {
    let by_workgroup = "%group: u32x3 = load_system_value which=workgroup_id
        %i: u32 = extract %group, 0";
    assert_same(&accesses(by_workgroup, &marked(BLOCK), &unmarked(BLOCK)));
}

#[test]
fn iterations_and_calls_need_not_agree() {
    let looped = |access: String| {
        format!(
            "%sum: u32 = loop ^0 (%i: u32 = 0, %so_far: u32 = 0) {{
              %done: bool = ieq %i, %count
              if %done {{
                break ^0, %so_far
              }}
              {}
              %more: u32 = iadd %so_far, %one
              yield %more
            }} continue (%carried: u32) {{
              %next: u32 = iadd %i, 1
              yield %next, %carried
            }}
            %r: u32 = iadd %sum, 0",
            access.replace("%r", "%one")
        )
    };
    let found = accesses(
        "%count: u32 = iand %id, 3",
        &looped(marked(BLOCK)),
        &looped(unmarked(BLOCK)),
    );
    assert_same(&found);

    let calls = |function: &str| {
        format!(
            "%p0: ptr<uniform, sampled_image<2d, u32>> = element @textures, 0
            %p1: ptr<uniform, sampled_image<2d, u32>> = element @textures, 1
            %t0: sampled_image<2d, u32> = load %p0
            %t1: sampled_image<2d, u32> = load %p1
            %r0: u32 = call @{function}, %t0
            %r1: u32 = call @{function}, %t1
            %r: u32 = iadd %r0, %r1"
        )
    };
    assert_same(&accesses("", &calls("sample_marked"), &calls("sample")));
}

#[test]
fn every_stage_is_checked_across_its_invocation_group() {
    // The executor runs each patch and each primitive apart, but a driver need not.
    let stages = [
        ("vertex", "vertex_index"),
        ("tess_control [output_vertices(3)]", "primitive_id"),
        ("tess_eval [triangles]", "primitive_id"),
        (
            "geometry [input_points, output_points, output_vertices(1)]",
            "primitive_id",
        ),
        (
            "geometry [input_points, output_points, output_vertices(1), invocations(2)]",
            "invocation_id",
        ),
        ("task [local_size(2, 1, 1)]", "local_invocation_index"),
        (
            "mesh [local_size(2, 1, 1), output_points]",
            "local_invocation_index",
        ),
        ("fragment", "primitive_id"),
    ];
    for (entry, id) in stages {
        let [first, second] =
            [marked(BLOCK), unmarked(BLOCK)].map(|access| shader(entry, id, BY_LANE, &access));
        let stage = entry.split(' ').next().unwrap();
        assert_differs(&compare(&first, &second), &format!("in the {stage} shader"));
        assert_same(&compare(&first, &first));
    }
}

#[test]
fn a_lowered_push_constant_may_have_a_divergent_offset_only_where_its_deref_had() {
    let lowered = |start: u32| {
        format!(
            "%bytes: u32 = imul %i, 4\n%offset: u32 = iadd %bytes, {start}\n%r: u32 = load_push_constant %offset"
        )
    };
    let found = accesses(BY_LANE, &in_arms(PUSH_ARRAY), &lowered(0));
    assert_differs(&found, "push constants");
    assert_same(&accesses(BY_LANE, &unmarked(PUSH_ARRAY), &lowered(0)));
    let vector = "%a: ptr<push_constant, u32x4> = member @push, 1
        %p: ptr<push_constant, u32> = element %a, %i
        %r: u32 = load %p";
    assert_same(&accesses(BY_LANE, vector, &lowered(16)));
}
