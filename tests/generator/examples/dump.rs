//! Writes the programs of a range of seeds as SPIR-V and text, with a pipeline list, for outside
//! judges: `cargo run -p slotwise-generator --example dump -- FIRST_SEED COUNT DIR`.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, first, count, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: dump FIRST_SEED COUNT DIR".into());
    };
    let (folder, mut list) = (Path::new(folder), String::new());
    std::fs::create_dir_all(folder)?;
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
    }
    Ok(std::fs::write(folder.join("pipelines.txt"), list)?)
}
