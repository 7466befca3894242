//! What the front of every backend does with uniforms that only one stage reads.

use ir_core::Shader;
use ir_core::intrinsics::LoadUbo;
use linker::backend::author::{Hardware, prepare};
use linker::backend::{Assumptions, Options};

const VERTEX: &str = "
shader vertex
struct $Data [block] {
  tint: f32x4 [offset=0]
}
var ubo @data: $Data [set=0, binding=0]
var output @tint: f32x4 [location=0]
fn @main() {
  %at: ptr<ubo, f32x4> = member @data, 0
  %tint: f32x4 = load %at
  store @tint, %tint
}";

const FRAGMENT: &str = "
shader fragment
var input @tint: f32x4 [location=0]
var output @color: f32x4 [location=0]
fn @main() {
  %tint: f32x4 = load @tint
  store @color, %tint
}";

/// Whether each stage reads the buffer once it is prepared.
fn readers(options: &Options) -> [bool; 2] {
    let mut stages = [VERTEX, FRAGMENT].map(|text| ir_core::text::parse(text, &[]).unwrap());
    let assumed = Assumptions::new(32);
    prepare(
        &mut stages,
        &Hardware::new("a GPU"),
        &assumed,
        options,
        &mut (),
    )
    .unwrap();
    stages.map(|stage: Shader| stage.all_insts().any(|inst| stage.is::<LoadUbo>(inst)))
}

#[test]
fn uniforms_move_only_when_that_is_allowed() {
    assert_eq!(readers(&Options::default()), [true, false]);
    assert_eq!(
        readers(&Options::default().with_move_uniforms(true)),
        [false, true]
    );
}
