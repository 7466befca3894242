//! `seeds CORPUS [FOLDER...]` gives each fuzz target its first inputs, in `CORPUS/TARGET`: the
//! repository's own shaders, and those under each folder.

use std::path::PathBuf;
use std::{env, fs, io};

use mutation::Form;

fn main() -> io::Result<()> {
    let mut folders = env::args_os().skip(1).map(PathBuf::from);
    let corpus = folders
        .next()
        .ok_or_else(|| io::Error::other("name the corpus folder"))?;
    let more: Vec<_> = folders
        .flat_map(|folder| mutation::pipelines_in(&folder))
        .collect();
    for form in Form::ALL {
        let folder = corpus.join(form.name());
        fs::create_dir_all(&folder)?;
        let more = more.iter().filter_map(|stages| form.write_all(stages));
        for (number, seed) in mutation::seeds(form).into_iter().chain(more).enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed)?;
        }
    }
    Ok(())
}
