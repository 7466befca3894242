//! The threads that a model asks for, and stages that were compiled apart.

use std::sync::Arc;

use ir_core::{BuiltIn, Location, Shader, Stage};
use ir_exec::{
    Handled, Invocation, Model, Options, Outputs, Part, Pipeline, Ram, Source, Stop, Verdict, When,
    Work,
};

use crate::lowered::{ExportProbe, ProbeOp};
use crate::{assert_differs, assert_not_checked, assert_same, parse};

/// A GPU on which thread `n` of the draw's last stage exports vertex `n`.
#[derive(Clone, Default)]
struct Gpu {
    threads: Option<u32>,
    batch: Option<u32>,
    epilog: Option<Arc<Shader>>,
    /// The vertices of each primitive that a geometry shader makes, if the code assembles them.
    assembled: Option<Vec<Vec<u32>>>,
    joins: bool,
    exported: Ram<u32>,
    first_vertex: u32,
}

impl Model for Gpu {
    fn intrinsic(&mut self, invocation: &mut dyn Invocation) -> Result<Handled, Stop> {
        match invocation.shader().intrinsic_of(invocation.inst()) {
            Some(ProbeOp::ThreadProbe(_)) => invocation.set_result(0, invocation.thread().into()),
            Some(ProbeOp::HasInvocation(_)) => {
                invocation.set_result(0, (!invocation.is_spare()).into())
            }
            Some(ProbeOp::ExportProbe(ExportProbe { x })) => {
                let vertex = self.first_vertex + invocation.thread();
                self.exported.write(vertex, 0, 32, invocation.src(x)[0]);
            }
            _ => return Ok(Handled::No),
        }
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        if let Source::Vertex(vertex) = source {
            let x = self.exported.read(vertex, 0, 32);
            outputs.set(Location::BuiltIn(BuiltIn::POSITION), 0, x);
        }
        Ok(())
    }

    fn threads(&mut self, work: Work) -> Result<u32, Stop> {
        self.first_vertex = work.first_vertex;
        Ok(self.threads.unwrap_or(work.invocations))
    }

    fn batch(&self, _: Stage) -> Option<u32> {
        self.batch
    }

    fn next_part(&mut self, _: Stage, when: When) -> Option<Part> {
        let shader = self.epilog.take_if(|_| when == When::After)?;
        Some(Part {
            shader,
            threads: None,
        })
    }

    fn assembles_primitives(&self) -> bool {
        self.assembled.is_some()
    }

    fn primitives(&mut self) -> Result<Vec<Vec<u32>>, Stop> {
        Ok(self.assembled.clone().unwrap_or_default())
    }

    fn take_over(&mut self, earlier: &Self) -> Result<(), Stop> {
        self.exported = earlier.exported.clone();
        self.joins
            .then_some(())
            .ok_or(Stop::unsupported("it does not join"))
    }
}

const POSITION: &str = "var output @x: f32 [builtin=position]";
const VERTEX_ID: &str = "%id: u32 = load_vertex_id_zero_based\n%f: f32 = u2f %id";
const EXPORT: &str = "export_probe %f";

fn vertex(body: &str) -> Shader {
    parse(&format!(
        "{POSITION}\nentry vertex \"main\" @main(@x)\nfn @main() {{\n{body}\n}}"
    ))
}

fn against_numbered_vertices(lowered: &str, gpu: Gpu) -> Verdict {
    let source = vertex(&format!("{VERTEX_ID}\nstore @x, %f"));
    let lowered = vertex(lowered);
    let lowered = Pipeline::of(&lowered).with_model(gpu);
    ir_exec::compare(&Pipeline::of(&source), &lowered, &Options::default())
}

#[test]
fn spare_threads_run_and_must_be_kept_from_the_body() {
    let gpu = Gpu {
        threads: Some(40),
        ..Gpu::default()
    };
    let body = format!("{VERTEX_ID}\n%unused: u32 = load_shared %id\n{EXPORT}");
    let guarded = format!("%real: bool = has_invocation\nif %real {{\n{body}\n}}");
    assert_same(&against_numbered_vertices(&guarded, gpu.clone()));
    assert_differs(
        &against_numbered_vertices(&body, gpu),
        "a thread that has no invocation",
    );
}

#[test]
fn a_batch_starts_its_threads_from_zero() {
    let gpu = Gpu {
        batch: Some(1),
        ..Gpu::default()
    };
    let by_thread = format!("%t: u32 = thread_probe\n%f: f32 = u2f %t\n{EXPORT}");
    assert_same(&against_numbered_vertices(&by_thread, Gpu::default()));
    assert_differs(
        &against_numbered_vertices(&by_thread, gpu.clone()),
        "vertex 3",
    );
    assert_same(&against_numbered_vertices(
        &format!("{VERTEX_ID}\n{EXPORT}"),
        gpu,
    ));
}

#[test]
fn an_epilog_runs_on_the_same_threads() {
    let epilog = Some(Arc::new(vertex(&format!("{VERTEX_ID}\n{EXPORT}"))));
    assert_same(&against_numbered_vertices(
        "export_probe 9.0",
        Gpu {
            epilog,
            ..Gpu::default()
        },
    ));
}

/// Each of two primitives becomes a strip of four vertices, whose x counts up through the draw.
fn strips() -> [Shader; 2] {
    let mut body = "%p: u32 = load_system_value which=primitive_id\n%f: f32 = u2f %p\n".to_owned();
    for n in 0..4 {
        body += &format!("%x{n}: f32 = ffma %f, 4.0, {n}.0\nstore @x, %x{n}\nemit_vertex\n");
    }
    [vertex(""), geometry(&body)]
}

fn geometry(body: &str) -> Shader {
    parse(&format!(
        "{POSITION}\nentry geometry \"main\" @main(@x) [output_triangle_strip]\nfn @main() {{\n{body}\n}}"
    ))
}

fn assembling(primitives: &[[u32; 3]]) -> ([Shader; 2], Gpu) {
    let lowered = [
        vertex(""),
        geometry(&format!(
            "%t: u32 = thread_probe\n%f: f32 = u2f %t\n{EXPORT}"
        )),
    ];
    let gpu = Gpu {
        threads: Some(8),
        batch: Some(2),
        assembled: Some(primitives.iter().map(Vec::from).collect()),
        ..Gpu::default()
    };
    (lowered, gpu)
}

const FIRST_PROVOKES: [[u32; 3]; 4] = [[0, 1, 2], [1, 3, 2], [4, 5, 6], [5, 7, 6]];
const LAST_PROVOKES: [[u32; 3]; 4] = [[0, 1, 2], [2, 1, 3], [4, 5, 6], [6, 5, 7]];

#[test]
fn assembled_primitives_must_be_those_of_the_strips_in_order_and_winding() {
    let compare = |primitives: &[[u32; 3]], provokes_last| {
        let mut options = Options::default();
        options.provokes_last = Some(provokes_last);
        let (lowered, gpu) = assembling(primitives);
        ir_exec::compare(
            &Pipeline::new(&strips()),
            &Pipeline::new(&lowered).with_model(gpu),
            &options,
        )
    };
    assert_same(&compare(&FIRST_PROVOKES, false));
    assert_same(&compare(&LAST_PROVOKES, true));
    assert_differs(
        &compare(&FIRST_PROVOKES, true),
        "output primitive 1, vertex 0",
    );
    assert_differs(&compare(&FIRST_PROVOKES[..3], false), "primitive count");
}

#[test]
fn stages_that_were_compiled_apart_share_the_memory_of_the_hardware() {
    let compare = |joins| {
        // The vertex shader exports, and the geometry shader's primitives are made of what it left.
        let exporting = vertex(&format!(
            "%t: u32 = thread_probe\n%f: f32 = u2f %t\n{EXPORT}"
        ));
        let idle = geometry("");
        let (_, later) = assembling(&FIRST_PROVOKES);
        let earlier = Gpu {
            threads: Some(8),
            ..Gpu::default()
        };
        let pair = Pipeline::of_parts([([&idle], Gpu { joins, ..later }), ([&exporting], earlier)]);
        ir_exec::compare(&Pipeline::new(&strips()), &pair, &Options::default())
    };
    assert_same(&compare(true));
    assert_not_checked(&compare(false), "it does not join");
}

/// Compares a workgroup of 4 by 2, in which each invocation stores its place at its lane, with `lowered`.
fn in_quads(lowered: &str) -> Verdict {
    let shader = |body: &str| {
        parse(&format!(
            r#"entry compute "main" @main() [local_size(4, 2, 1), derivative_group_quads]
            fn @main() {{
              %lane: u32 = load_system_value which=subgroup_invocation
              {body}
              %at: u32 = imul %lane, 4
              store_ssbo %x, 0, %at
            }}"#
        ))
    };
    let source = shader(RAW_COLUMN);
    let lowered = shader(lowered);
    let lowered = Pipeline::of(&lowered).with_model(Gpu::default());
    ir_exec::compare(&Pipeline::of(&source), &lowered, &Options::default())
}

const RAW_COLUMN: &str =
    "%id: u32x3 = load_system_value which=local_invocation_id\n%x: u32 = extract %id, 0";

#[test]
fn lowered_code_arranges_its_own_quads() {
    assert_differs(&in_quads(RAW_COLUMN), "byte 8");
    let shuffled = "%low: u32 = iand %lane, 1\n%half: u32 = ushr %lane, 1\n%high: u32 = iand %half, 2\n%x: u32 = ior %low, %high";
    assert_same(&in_quads(shuffled));
}

/// Compares two shaders that have no intrinsic of the GPU, the second as its lowered code.
fn as_lowered(source: &[Shader], lowered: &[Shader]) -> Verdict {
    let lowered = Pipeline::new(lowered).with_model(Gpu::default());
    ir_exec::compare(&Pipeline::new(source), &lowered, &Options::default())
}

#[test]
fn a_mesh_that_draws_nothing_may_have_both_counts_zero() {
    let mesh = |counts: &str| {
        [parse(&format!(
            "shader mesh\nfn @main() {{\nstore_ssbo 1, 0, 0\nset_mesh_outputs {counts}\n}}"
        ))]
    };
    assert_same(&as_lowered(&mesh("3, 0"), &mesh("0, 0")));
    assert_differs(&as_lowered(&mesh("3, 1"), &mesh("0, 0")), "count");
}

#[test]
fn an_offset_outside_the_range_that_vulkan_promises_is_left_to_the_gpu() {
    let storing = |weights: &str| {
        let body = format!("%w: f32x2 = {weights}\nstore_ssbo %w, 0, 0\nstore_ssbo 1, 0, 8");
        [
            vertex(""),
            parse(&format!(
                "io semantic\nshader fragment\nfn @main() {{\n{body}\n}}"
            )),
        ]
    };
    let at = |x| {
        storing(&format!(
            "load_barycentric_at_offset f32x2({x}, 0.0), mode=linear"
        ))
    };
    let constant = storing("construct 9.0, 9.0");
    assert_same(&as_lowered(&at("0.75"), &constant));
    assert_differs(&as_lowered(&at("0.25"), &constant), "byte 0");
}
