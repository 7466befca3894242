//! Links the example pipeline into `OUT_DIR`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const STAGES: [&str; 2] = ["lit.vert.spv", "lit.frag.spv"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut stages = Vec::new();
    for name in STAGES {
        let path = Path::new("shaders").join(name);
        println!("cargo::rerun-if-changed={}", path.display());
        stages.push(slotwise::words_from_bytes(&fs::read(path)?)?);
    }
    let options = slotwise::Options::default().specialize("SPECULAR", false);
    for (name, words) in STAGES.iter().zip(slotwise::link(&stages, &options)?) {
        fs::write(Path::new(&env::var("OUT_DIR")?).join(name), slotwise::bytes_from_words(&words))?;
    }
    Ok(())
}
