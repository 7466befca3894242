//! Running a driver on a stand-in device, through `vkjudge stats`.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::guard::Ending;
use crate::{Cache, Key, run_guarded, skip};

/// Part of every key in the cache. Raise it when `vkjudge stats` comes to build other pipelines.
const QUESTION_VERSION: u32 = 1;

/// The listings that are read: each driver's name for its final NIR, and ACO's own form.
const FINAL_NIR: [&str; 3] = ["NIR shader", "Final NIR", "NIR Shader(s)"];
const ACO_IR: &str = "ACO IR";

/// One of Mesa's Vulkan drivers, by the name of its compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum Driver {
    /// NVK, on Ampere
    Nak,
    /// Turnip, on an Adreno 660
    Ir3,
    /// ANV, on Meteor Lake
    Brw,
    /// RADV, on Navi 21
    Aco,
    /// Honeykrisp, which gives only statistics
    Agx,
}

/// Which stages the driver sees together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// All of them.
    Pipeline,
    /// Those before the rasteriser, as one pipeline library. The targets have four samples.
    Libraries,
    /// None. A driver reports no executables for shader objects, so only its log tells of them.
    Objects,
}

/// How much to ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Only the statistics, which is the quickest.
    Statistics,
    /// Also the final NIR.
    FinalNir,
    /// Also every listing that the driver has, such as the machine code.
    Listings,
}

/// What a driver made of a pipeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compiled {
    /// The views that the pipeline was built for; 0 without multiview.
    pub view_mask: u32,
    /// The input patch size that it was built for, if it has tessellation.
    pub patch_vertices: Option<u32>,
    /// False if it was built for a vertex shader that draws triangles.
    pub may_draw_points: bool,
    /// Its machine programs. brw has one for each SIMD width, and ir3 one more for binning.
    pub executables: Vec<Executable>,
    /// Each stage's final NIR, in the order in which the driver showed them.
    #[serde(default)]
    pub final_nir: Vec<String>,
}

/// One machine program, which may hold two stages.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Executable {
    /// The driver's name for it.
    pub name: String,
    /// The compiler's static counts, under its own names.
    pub statistics: BTreeMap<String, u64>,
    /// The compiler's listings, under its own names.
    pub listings: BTreeMap<String, String>,
}

/// What `vkjudge stats` writes.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Report {
    Compiled(Compiled),
    Refused(String),
}

/// An installation of the drivers, which `tests/judges/mesa/install` makes.
#[derive(Clone, Debug)]
pub struct Drivers {
    root: PathBuf,
    version: String,
    vkjudge: PathBuf,
    cache: Cache,
}

impl Driver {
    /// Those that slotwise has a backend for.
    pub const WITH_BACKENDS: [Self; 4] = [Self::Nak, Self::Ir3, Self::Brw, Self::Aco];

    /// The names of its Vulkan manifest and of its stand-in device.
    fn file_names(self) -> (&'static str, &'static str) {
        match self {
            Self::Nak => ("nouveau", "nouveau"),
            Self::Ir3 => ("freedreno", "freedreno"),
            Self::Brw => ("intel", "intel"),
            Self::Aco => ("radeon", "amdgpu"),
            Self::Agx => ("asahi", "asahi"),
        }
    }

    /// The GPU, which is of the generation that the backend has, and the driver's options.
    fn environment(self, grouping: Grouping) -> Vec<(&'static str, &'static str)> {
        let mut variables = match self {
            Self::Nak => vec![("NOUVEAU_CHIPSET", "170")],
            Self::Ir3 => vec![("FD_GPU_ID", "660")],
            Self::Brw => vec![("INTEL_STUB_PCI_ID", "0x7d55")],
            // Culling would add about 200 instructions to every vertex shader.
            Self::Aco => vec![("AMDGPU_GPU_ID", "navi21"), ("RADV_DEBUG", "nonggc")],
            Self::Agx => vec![],
        };
        match (self, grouping) {
            // Of a pipeline that is made of libraries, Turnip reports only the binning shader.
            (Self::Ir3, Grouping::Libraries) => {
                variables.push(("IR3_SHADER_DEBUG", "vs,tcs,tes,gs,fs,cs"));
            }
            // Once the components of vertex inputs are packed, the NIR no longer says which is which.
            (Self::Brw, Grouping::Libraries) => {
                variables.push(("anv_vf_component_packing", "false"));
            }
            (Self::Brw, Grouping::Objects) => variables.push(("INTEL_DEBUG", "tcs,tes,gs")),
            _ => {}
        }
        variables
    }
}

impl Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Executable {
    /// How many machine instructions it has.
    pub fn instructions(&self) -> Option<u64> {
        self.first_of(&["Instructions", "Instruction count", "Instruction Count"])
    }

    /// The compiler's own estimate of its cycles. Only nak, brw and aco make one.
    pub fn cycles(&self) -> Option<u64> {
        self.first_of(&["Static cycle count", "Cycles", "Latency"])
    }

    /// The registers that it needs, in the GPU's own unit. For aco these are the vector registers.
    pub fn registers(&self) -> Option<u64> {
        self.first_of(&[
            "Number of GPRs",
            "Registers used",
            "Max live registers",
            "VGPRs",
            "GPRs",
        ])
    }

    /// How many threads of it can run at once, in the GPU's own unit. For brw it is the widest SIMD.
    pub fn occupancy(&self) -> Option<u64> {
        self.first_of(&[
            "Max warps/SM",
            "Max Waves Per Core",
            "Max dispatch width",
            "Subgroups per SIMD",
            "Threads",
        ])
    }

    /// How many registers it stores to memory. ir3 counts the stores to local arrays too.
    pub fn spills(&self) -> Option<u64> {
        self.first_of(&["Spills to memory", "Spills", "Spilled VGPRs", "STP Count"])
    }

    fn first_of(&self, names: &[&str]) -> Option<u64> {
        names
            .iter()
            .find_map(|&name| self.statistics.get(name).copied())
    }
}

impl Compiled {
    /// How many scalar arguments ACO's fragment shader has. Its NIR numbers the vector arguments
    /// from there, and does not say where that is.
    pub(super) fn fragment_scalar_arguments(&self) -> Option<u32> {
        let fragment = self.executables.iter().find(|one| one.name == "fragment")?;
        let start = fragment.listings.get(ACO_IR)?;
        Some(
            start
                .lines()
                .find(|line| line.contains("p_startpgm"))?
                .matches(":s[")
                .count() as u32,
        )
    }

    /// Collects the final NIR from the listings and from the driver's log, and drops what `detail`
    /// does not ask for.
    fn collect(&mut self, log: &str, detail: Detail) {
        self.final_nir = logged_nir(log);
        let is_logged = !self.final_nir.is_empty();
        for executable in &mut self.executables {
            for name in FINAL_NIR {
                if let Some(text) = executable.listings.get(name).filter(|_| !is_logged) {
                    self.final_nir.extend(split_shaders(text));
                }
            }
            if detail != Detail::Listings {
                executable.listings.retain(|name, _| name == ACO_IR);
                for text in executable.listings.values_mut() {
                    let start = text.lines().find(|line| line.contains("p_startpgm"));
                    *text = start.unwrap_or_default().to_owned();
                }
            }
        }
    }
}

/// The shaders that a debug log shows in their final form, without Turnip's binning variants.
fn logged_nir(log: &str) -> Vec<String> {
    let log = log.replace("MESA: info: ", "");
    log.split("NIR (final form) for ")
        .skip(1)
        .filter(|part| !part.starts_with("BVERT"))
        .flat_map(|part| {
            let before_machine_code = part.split("Native code for").next().unwrap_or(part);
            split_shaders(before_machine_code)
        })
        .collect()
}

/// Each shader of a NIR listing, without the spaces that align its columns.
fn split_shaders(text: &str) -> Vec<String> {
    let mut shaders: Vec<String> = Vec::new();
    for line in text.lines() {
        if line.starts_with("shader: MESA_SHADER_") {
            shaders.push(String::new());
        }
        if let Some(shader) = shaders.last_mut() {
            shader.push_str(&line.split_whitespace().collect::<Vec<_>>().join(" "));
            shader.push('\n');
        }
    }
    shaders
}

impl Drivers {
    /// The drivers in the folder that `SLOTWISE_MESA` names, if they are installed there.
    /// `vkjudge` is the path of that program.
    pub fn installed(vkjudge: &Path) -> Option<Self> {
        let root = std::path::absolute(env::var_os("SLOTWISE_MESA")?).ok()?;
        let version = fs::read_to_string(root.join("installed")).ok()?;
        Some(Self {
            root,
            version: version.trim().to_owned(),
            vkjudge: vkjudge.to_owned(),
            cache: Cache::default(),
        })
    }

    /// The drivers, or `None` after a message that their tests are skipped.
    ///
    /// # Panics
    /// If they are missing and `CI` is set.
    pub fn find(vkjudge: &Path) -> Option<Self> {
        let found = Self::installed(vkjudge);
        if found.is_none() {
            skip("Mesa's drivers are not installed; see tests/judges/README.md");
        }
        found
    }

    /// These drivers, with their answers kept in `cache`.
    #[must_use]
    pub fn with_cache(self, cache: Cache) -> Self {
        Self { cache, ..self }
    }

    /// Debian's version of Mesa.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// What `driver` makes of a pipeline, or why it makes nothing: it lacks a feature, gives an
    /// error or crashes, or `vkjudge` cannot describe the pipeline to it.
    ///
    /// # Panics
    /// If the driver cannot be started. That says nothing about a shader, so it must not become an answer.
    pub fn compile(
        &self,
        driver: Driver,
        stages: &[PathBuf],
        grouping: Grouping,
        detail: Detail,
    ) -> Result<Compiled, String> {
        let environment = driver.environment(grouping);
        let question = format!(
            "{QUESTION_VERSION} {} {driver} {environment:?} {grouping:?} {detail:?}",
            self.version
        );
        let key = Key::new(&question, stages);
        if let Some(answer) = self.cache.get(key) {
            return answer;
        }

        let report_file = tempfile::NamedTempFile::new().expect("a temporary file can be made");
        let mut command = self.vkjudge_on(driver);
        command.envs(environment).arg("stats").args(stages);
        command.args(["--grouping", &format!("{grouping:?}").to_lowercase()]);
        command.arg("--output").arg(report_file.path());
        if detail != Detail::Statistics {
            command.arg("--listings");
        }
        let finished = run_guarded(&mut command);

        let answer = match finished.ending {
            Ending::Success => read_report(report_file.path()).map(|mut compiled| {
                if detail != Detail::Statistics {
                    compiled.collect(&finished.text, detail);
                }
                compiled
            }),
            Ending::Failure => panic!("{driver} cannot be run: {}", finished.text),
            Ending::Crash => Err("the driver crashed".to_owned()),
            // A less busy machine may get an answer, so this one is not kept.
            Ending::Timeout => return Err(finished.text),
        };
        self.cache.put(key, &answer);
        answer
    }

    /// The drivers need the C library that was unpacked with them, so its loader starts the program.
    fn vkjudge_on(&self, driver: Driver) -> Command {
        let (manifest, device) = driver.file_names();
        let libraries = self.root.join("usr/lib/x86_64-linux-gnu");
        let manifest = format!("usr/share/vulkan/icd.d/{manifest}_icd.json");
        let mut command = Command::new(libraries.join("ld-linux-x86-64.so.2"));
        // Any of Mesa's debug variables could change the code, and is not part of the cache's key.
        command.env_clear();
        command.arg("--library-path").arg(&libraries);
        command
            .arg("--preload")
            .arg(libraries.join(format!("lib{device}_noop_drm_shim.so")));
        command.arg(&self.vkjudge);
        command
            .env("VK_DRIVER_FILES", self.root.join(manifest))
            .env("VK_LOADER_LAYERS_DISABLE", "~implicit~")
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        command
    }
}

fn read_report(path: &Path) -> Result<Compiled, String> {
    let json = fs::read(path).expect("vkjudge has written its report");
    match serde_json::from_slice(&json).expect("the report has the shape that vkjudge gives it") {
        Report::Compiled(compiled) => Ok(compiled),
        Report::Refused(reason) => Err(reason),
    }
}
