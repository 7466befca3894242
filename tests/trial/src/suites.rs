//! Tests that are the same for any backend.

use std::fs;
use std::path::Path;

use ir_backend::{Backend, PipelineLayout};
use ir_core::Shader;
use ir_passes::algebra::freeze_spec_constants;

use crate::Case;

/// A list that lost its lines, or a backend that refused most of them, must not pass.
const MIN_HARD_CASES: usize = 19;
const RANDOM_PROGRAMS: u64 = 8;

const VERTEX: &str = r#"
    var input @corner: f32x4 [location=0]
    var output @position: f32x4 [builtin=position]
    entry vertex "main" @main(@corner, @position)
    fn @main() {
      %corner: f32x4 = load @corner
      store @position, %corner
    }"#;

/// The pipelines in `tests/judges/cases`, which are written to trip a compiler up, keep their results.
///
/// `refusal` is given each line of their list. If the hardware lacks what that pipeline needs, it
/// returns words of the error to expect.
pub fn hard_cases<B: Backend>(refusal: impl Fn(&str) -> Option<&'static str>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../judges/cases");
    let list = fs::read_to_string(folder.join("pipelines.txt")).unwrap();
    let read = |file| {
        let mut shader = ir_spirv::read(&fs::read(folder.join(file)).unwrap())
            .unwrap()
            .shader;
        let _ = freeze_spec_constants(&mut shader).unwrap();
        shader
    };
    let mut verified = 0;
    for line in list
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        println!("{line}");
        let mut case = Case::<B>::of(line.split_whitespace().map(read).collect());
        case.source.sort_by_key(Shader::stage);
        match refusal(line) {
            Some(words) => case.assert_refused(words),
            None => {
                assert_all_drawn(&case.layout());
                verified += 1;
            }
        }
    }
    assert!(verified >= MIN_HARD_CASES, "only {verified} were verified");
}

/// The grids, which the HTML report draws, have a cell for each component that has an address.
fn assert_all_drawn(layout: &impl PipelineLayout) {
    let grids = layout.io().grids();
    let grid_rows = grids.iter().flat_map(|grid| &grid.rows);
    let drawn: Vec<_> = grid_rows
        .flat_map(|row| row.cells.iter().flatten())
        .collect();
    for row in layout.io().rows() {
        if row.address == "none" {
            continue;
        }
        let cells = drawn.iter().filter(|&&&owner| owner == row).count();
        // The hardware may keep fewer words for a built-in than it has components.
        let is_built_in = row.slot.number().is_none();
        let needed = if is_built_in {
            1
        } else {
            usize::from(row.components)
        };
        assert!(cells >= needed, "{row:?}\n{layout}");
    }
}

/// Generated programs keep their results, with each of `subgroup_sizes` in turn, if there are any.
///
/// The caller gives the generators: `cargo package` lets this crate use another unpublished one only
/// in its own tests.
pub fn random_programs<B: Backend>(
    compute: fn(u64) -> Shader,
    pipeline: fn(u64) -> Vec<Shader>,
    subgroup_sizes: &[u32],
) {
    let mut sizes = subgroup_sizes.iter().cycle();
    for seed in 0..RANDOM_PROGRAMS {
        println!("seed {seed}");
        let size = sizes.next();
        let case = |stages| match size {
            Some(size) => Case::<B>::of(stages).with(&format!("subgroup_size={size}")),
            None => Case::of(stages),
        };
        case(vec![compute(seed)]).checked();
        case(pipeline(seed)).both_ways();
    }
}

/// The limits that all our backends have alike are errors that name them.
pub fn shared_limits<B: Backend>() {
    let semantic = |stage, body| format!("io semantic\nshader {stage}\nfn @main() {{\n{body}\n}}");
    let entry =
        |stage, modes| format!("entry {stage} \"main\" @main() [{modes}]\nfn @main() {{\n}}");
    let attribute = "%a: f32 = load_input 0, io=attribute32\nstore_output %a, 0, io=generic0";
    let pushed = "%a: u32 = load_push_constant 256\nstore_ssbo %a, 0, 0";
    let instanced = "input_points, output_points, output_vertices(1), invocations(33)";
    let callback = r#"
        entry compute "main" @main() [local_size(1, 1, 1)]
        fn @each() {
        }
        fn @main() {
          opaque "CooperativeMatrixPerElementOpNV" 5369 (@each)
        }"#;
    for (text, words) in [
        (
            semantic("vertex", attribute),
            "33 vertex attributes, and the limit is 32",
        ),
        (
            semantic("vertex", "store_output 1, 0, io=generic32"),
            "132 varying components",
        ),
        (
            semantic("vertex", "store_output 1.0, 0, io=clip2"),
            "12 clip and cull distances",
        ),
        (
            semantic("fragment", "store_output 1, 0, io=color8"),
            "9 colour outputs",
        ),
        (
            semantic("fragment", "store_output 1, 0, io=color1|dual_source"),
            "2 dual-source",
        ),
        (
            semantic("tess_control", "store_output 1, 0, io=patch32"),
            "132 patch components",
        ),
        (
            semantic("compute", pushed),
            "260 bytes of push constants, and the limit is 256",
        ),
        (
            entry("tess_control", "output_vertices(33)"),
            "33 patch vertices",
        ),
        (entry("geometry", instanced), "33 geometry invocations"),
        (
            entry("compute", "local_size(33, 32, 1)"),
            "1056 invocations in a workgroup",
        ),
        (callback.into(), "a callback"),
        ("shader miss\nfn @main() {\n}".into(), "the miss stage on"),
    ] {
        Case::<B>::parse(&[&text]).assert_refused(words);
    }
}

/// A barycentric built-in is evaluated at the pixel, the centroid or the sample, as it is declared.
pub fn weights_follow_their_qualifier<B: Backend>() {
    for qualifier in ["", ", centroid", ", sample"] {
        let fragment = format!(
            r#"var input @weights: f32x3 [builtin=bary_coord{qualifier}]
            var output @color: f32x3 [location=0]
            entry fragment "main" @main(@weights, @color) [origin_upper_left]
            fn @main() {{
              %weights: f32x3 = load @weights
              store @color, %weights
            }}"#
        );
        Case::<B>::parse(&[VERTEX, &fragment]).checked();
    }
}

/// A geometry shader may return before its last emit.
pub fn geometry_returns_early<B: Backend>() {
    let geometry = r#"
        var input @id: u32 [builtin=invocation_id]
        var output @position: f32x4 [builtin=position]
        entry geometry "main" @main(@id, @position) [triangles, output_points, output_vertices(2), invocations(2)]
        fn @main() {
          store @position, f32x4(1.0, 2.0, 3.0, 4.0)
          emit_vertex
          %id: u32 = load @id
          %is_first: bool = ieq %id, 0
          if %is_first {
            return
          }
          store @position, f32x4(5.0, 6.0, 7.0, 8.0)
          emit_vertex
        }"#;
    Case::<B>::parse(&[VERTEX, geometry]).both_ways();
}

/// Some invocations of a mesh shader may return while others go on.
pub fn mesh_returns_early<B: Backend>() {
    let mesh = r#"
        var input @i: u32 [builtin=local_invocation_index]
        var output @positions: array<f32x4, 2> [builtin=position]
        var output @indices: array<u32, 2> [builtin=primitive_point_indices]
        var output @culled: array<bool, 2> [builtin=cull_primitive, per_primitive]
        entry mesh "main" @main(@i, @positions, @indices, @culled) [local_size(4, 1, 1), output_vertices(2), output_primitives(2), output_points]
        fn @main() {
          set_mesh_outputs 2, 2
          %i: u32 = load @i
          %is_spare: bool = uge %i, 2
          if %is_spare {
            return
          }
          %vertex: ptr<output, f32x4> = element @positions, %i
          store %vertex, f32x4(1.0, 2.0, 3.0, 4.0)
          %index: ptr<output, u32> = element @indices, %i
          store %index, %i
          %cull: ptr<output, bool> = element @culled, %i
          store %cull, false
        }"#;
    Case::<B>::parse(&[mesh]).checked();
}

/// Clip or cull distances that are declared and never written are not turned on. `masks` gives a
/// layout's clip mask and cull mask.
pub fn unwritten_distances<B: Backend>(masks: impl Fn(&B::Layout) -> (u8, u8)) {
    for (written, expected) in [
        (None, (0, 0)),
        (Some("clip"), (0x1, 0)),
        (Some("cull"), (0, 0x2)),
    ] {
        let store = written.map_or(String::new(), |kind| {
            format!("%first: ptr<output, f32> = element @{kind}, 0\nstore %first, -0.5")
        });
        let vertex = format!(
            r#"var output @position: f32x4 [builtin=position]
            var output @clip: array<f32, 1> [builtin=clip_distance]
            var output @cull: array<f32, 1> [builtin=cull_distance]
            entry vertex "main" @main(@position, @clip, @cull)
            fn @main() {{
              store @position, f32x4(1.0, 2.0, 3.0, 4.0)
              {store}
            }}"#
        );
        assert_eq!(
            masks(&Case::<B>::parse(&[&vertex]).checked().layout),
            expected
        );
    }
}
