//! Random graphics pipelines, whose varyings are dead, constant, copied, flat, packed or indexed.

mod body;
mod declarations;

use fastrand::Rng;
use ir_core::{Shader, Stage};

use self::declarations::{Varying, empty_stage, random_interface};

/// The vertices of each patch, and of each primitive that a geometry shader reads and emits.
const CORNERS: u32 = 3;

/// A vertex and a fragment shader, sometimes with tessellation or geometry between them.
pub fn pipeline(seed: u64) -> Vec<Shader> {
    let mut rng = Rng::with_seed(seed);
    let mut stages = vec![Stage::Vertex];
    if rng.u32(0..4) == 0 {
        stages.extend([Stage::TessControl, Stage::TessEval]);
    }
    if rng.u32(0..4) == 0 {
        stages.push(Stage::Geometry);
    }
    stages.push(Stage::Fragment);

    let mut shaders = Vec::new();
    // Attribute 0 is the position.
    let mut inputs = Varying::in_a_row(1, &["f32x4", "f32x2", "u32"]);
    for stage in stages {
        let outputs = match stage {
            Stage::Fragment => Varying::in_a_row(0, &["f32x4", "f32x4", "u32"]),
            _ => random_interface(&mut rng),
        };
        let mut shader = empty_stage(stage, &inputs, &outputs);
        body::fill_main(&mut shader, stage, rng.u64(..));
        shaders.push(shader);
        inputs = outputs;
    }
    shaders
}
