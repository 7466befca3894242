//! Writes the programs of a range of seeds as SPIR-V and text, with a pipeline list, for outside
//! judges: `cargo run -p slotwise-generator --example dump -- FIRST_SEED COUNT DIR`.
//! The GLSL programs of those seeds go to `DIR/glsl`, with a list for when they are compiled.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, first, count, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: dump FIRST_SEED COUNT DIR".into());
    };
    let folder = Path::new(folder);
    let mut list = String::new();
    let glsl_folder = folder.join("glsl");
    let mut glsl_list = String::new();
    std::fs::create_dir_all(&glsl_folder)?;
    for seed in (first.parse()?..).take(count.parse()?) {
        for pipeline in [vec![generator::compute(seed)], generator::pipeline(seed)] {
            for shader in pipeline {
                let name = format!("{seed}.{}", shader.entry_points[0].stage);
                let words = ir_spirv::write(&shader).map_err(|error| format!("{name}: {error}"))?;
                let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
                std::fs::write(folder.join(format!("{name}.spv")), bytes)?;
                std::fs::write(folder.join(format!("{name}.sir")), shader.to_string())?;
                list += &format!("{name}.spv ");
            }
            list += "\n";
        }
        for pipeline in [
            vec![generator::glsl::compute(seed)],
            generator::glsl::pipeline(seed),
        ] {
            for source in pipeline {
                let name = format!("{seed}.{}", source.extension);
                std::fs::write(glsl_folder.join(&name), source.text)?;
                glsl_list += &format!("{name}.spv ");
            }
            glsl_list += "\n";
        }
    }
    std::fs::write(glsl_folder.join("pipelines.txt"), glsl_list)?;
    Ok(std::fs::write(folder.join("pipelines.txt"), list)?)
}
