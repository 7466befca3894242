//! A module that has been read.

use ir_builder::Observer;
use ir_core::{EntryPoint, Shader, Stage, binary, limits, text};

use crate::{Error, Options, decode_text, intrinsic_sets};

/// A validated module. Clone it to make variants without reading it again.
///
/// ```
/// use slotwise::{Module, Options};
///
/// # let bytes = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/blur.comp.spv"))?;
/// let blur = Module::from_bytes(&bytes)?;
/// for radius in 1..4 {
///     let options = Options::default().specialize("RADIUS", radius);
///     let mut variant = blur.clone();
///     variant.specialize(&options)?;
///     variant.optimize(&options, &mut ());
///     assert_eq!(variant.to_words(&options)?[0], 0x0723_0203);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Module {
    shader: Shader,
    warnings: Vec<String>,
}

impl Module {
    /// Reads SPIR-V.
    pub fn from_words(words: &[u32]) -> Result<Self, Error> {
        Ok(Self::from_spirv(ir_spirv::read_words(words)?))
    }

    /// Reads a file's contents: SPIR-V in either byte order, text IR or binary IR.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        limits::BYTES.check(bytes.len())?;
        if binary::is_binary(bytes) {
            return Ok(binary::read(bytes, &intrinsic_sets())?.into());
        }
        let not_spirv = match ir_spirv::read(bytes) {
            Ok(module) => return Ok(Self::from_spirv(module)),
            Err(error) => error,
        };
        let Ok(text) = decode_text(bytes) else {
            return Err(if starts_as_text_ir(bytes) {
                Error::Encoding
            } else {
                not_spirv.into()
            });
        };
        match text::parse(&text, &intrinsic_sets()) {
            Ok(shader) => Ok(shader.into()),
            Err(error) if is_meant_as_ir(&text) => Err(error.into()),
            // The SPIR-V reader knows GLSL, assembly and the like when it sees them.
            Err(_) => Err(not_spirv.into()),
        }
    }

    fn from_spirv(module: ir_spirv::Module) -> Self {
        Self {
            shader: module.shader,
            warnings: module.warnings,
        }
    }

    /// What was left out in reading it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Its IR.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// Its IR, to run passes on.
    pub fn shader_mut(&mut self) -> &mut Shader {
        &mut self.shader
    }

    /// Its IR, to keep.
    pub fn into_shader(self) -> Shader {
        self.shader
    }

    /// The stage of its only entry point.
    pub fn stage(&self) -> Result<Stage, Error> {
        self.shader.stage().ok_or_else(|| self.no_choice(None))
    }

    /// Removes every other entry point. Where two share a name, say which as `main@fragment`.
    pub fn select_entry_point(&mut self, name: &str) -> Result<(), Error> {
        let entries = self.shader.entry_points.iter().enumerate();
        let mut matches = entries.filter(|(_, entry)| {
            self.shader.name(entry.name) == name || self.full_name(entry) == name
        });
        let (Some((index, _)), None) = (matches.next(), matches.next()) else {
            return Err(self.no_choice(Some(name)));
        };
        ir_passes::function::select_entry_point(&mut self.shader, index)?;
        Ok(())
    }

    fn full_name(&self, entry: &EntryPoint) -> String {
        format!("{}@{}", self.shader.name(entry.name), entry.stage)
    }

    fn no_choice(&self, asked: Option<&str>) -> Error {
        let entries = &self.shader.entry_points;
        let choices = entries.iter().map(|entry| {
            let shared = entries
                .iter()
                .filter(|other| other.name == entry.name)
                .count()
                > 1;
            if shared {
                self.full_name(entry)
            } else {
                self.shader.name(entry.name).to_owned()
            }
        });
        Error::EntryPoint {
            asked: asked.map(str::to_owned),
            choices: choices.collect(),
        }
    }

    /// Applies what `options` say about specialisation constants. A value for one that the module
    /// lacks is an error.
    pub fn specialize(&mut self, options: &Options) -> Result<(), Error> {
        Ok(options.specs.apply(&mut self.shader, |_, _| true)?)
    }

    /// Optimises every entry point. Pass `&mut ()` to watch nothing.
    pub fn optimize(&mut self, options: &Options, observer: &mut dyn Observer) {
        ir_passes::opt::optimize(&mut self.shader, &options.for_optimizer(), observer);
    }

    /// Writes SPIR-V, without what `options` strip.
    pub fn to_words(&self, options: &Options) -> Result<Vec<u32>, Error> {
        let words = ir_spirv::write(&self.shader)?;
        Ok(options
            .strip
            .iter()
            .fold(words, |words, strip| strip.apply(&words)))
    }
}

/// The shader must be valid.
impl From<Shader> for Module {
    fn from(shader: Shader) -> Self {
        Self {
            shader,
            warnings: Vec::new(),
        }
    }
}

/// Whether the first word is that of printed IR, in any encoding that has ASCII's letters.
fn starts_as_text_ir(bytes: &[u8]) -> bool {
    const HEADER: &[u8] = b"slotwise-ir";
    bytes
        .iter()
        .filter(|&&byte| byte != 0)
        .take(HEADER.len())
        .eq(HEADER)
}

fn is_meant_as_ir(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| {
        let mut words = line.split_whitespace();
        match (words.next(), words.next()) {
            (Some("slotwise-ir" | "shader"), _) => true,
            (Some("fn"), Some(name)) => name.starts_with('@'),
            _ => false,
        }
    })
}
