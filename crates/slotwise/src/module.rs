//! A module that has been read.

use std::borrow::Cow;

use ir_builder::Observer;
use ir_core::{EntryPoint, Shader, Stage, binary, limits, text};
use ir_passes::opt::OptOptions;

use crate::{Error, Options, Transform, bytes_from_words, decode_text, intrinsic_sets, stamp};

/// The first word of printed IR.
const TEXT_HEADER: &str = "slotwise-ir";

/// What a module is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// SPIR-V, little-endian.
    Spirv,
    /// Text IR, in UTF-8.
    Text,
    /// Binary IR.
    Binary,
}

/// A validated module. Clone it to make variants without reading it again.
///
/// ```
/// use slotwise::{Module, Options};
///
/// # let bytes = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/blur.comp.spv"))?;
/// let mut blur = Module::from_bytes(&bytes)?;
/// blur.prepare_for_variants(&Options::default());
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
    /// The transforms that have been made since it was last optimised.
    transformed: Vec<Transform>,
    /// The options that [`Module::prepare_for_variants`] optimised it with, until its code changes.
    prepared_with: Option<OptOptions>,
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
        let spirv_error = match ir_spirv::read(bytes) {
            Ok(module) => return Ok(Self::from_spirv(module)),
            Err(error) => error,
        };
        // What is left is text IR, or a mistake. Unless it looks like IR, the SPIR-V reader's error
        // is the more useful one: it recognises GLSL, assembly and the like.
        let text = match decode_text(bytes) {
            Ok(text) => text,
            Err(_) if starts_as_text_ir(bytes) => return Err(Error::Encoding),
            Err(_) => return Err(spirv_error.into()),
        };
        match text::parse(&text, &intrinsic_sets()) {
            Ok(shader) => Ok(shader.into()),
            Err(error) if looks_like_ir(&text) => Err(error.into()),
            Err(_) => Err(spirv_error.into()),
        }
    }

    fn from_spirv(module: ir_spirv::Module) -> Self {
        Self {
            warnings: module.warnings,
            ..module.shader.into()
        }
    }

    /// What was left out in reading it, and what [`Module::transform`] has to say.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Its IR.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// Its IR, to run passes on.
    pub fn shader_mut(&mut self) -> &mut Shader {
        self.prepared_with = None;
        &mut self.shader
    }

    /// Its IR, to keep.
    pub fn into_shader(self) -> Shader {
        self.shader
    }

    /// The stage of its only entry point.
    pub fn stage(&self) -> Result<Stage, Error> {
        let stage = self.shader.stage();
        stage.ok_or_else(|| self.entry_point_error(None))
    }

    /// Removes every other entry point. Where two share a name, say which as `main@fragment`.
    pub fn select_entry_point(&mut self, name: &str) -> Result<(), Error> {
        let mut matches = Vec::new();
        for (index, entry) in self.shader.entry_points.iter().enumerate() {
            if self.shader.name(entry.name) == name || self.name_with_stage(entry) == name {
                matches.push(index);
            }
        }
        let [index] = matches[..] else {
            return Err(self.entry_point_error(Some(name)));
        };
        ir_passes::function::select_entry_point(self.shader_mut(), index)?;
        Ok(())
    }

    fn name_with_stage(&self, entry: &EntryPoint) -> String {
        format!("{}@{}", self.shader.name(entry.name), entry.stage)
    }

    /// The shortest name that picks this entry point and no other.
    fn unique_name(&self, entry: &EntryPoint) -> String {
        let entries = self.shader.entry_points.iter();
        let namesakes = entries.filter(|other| other.name == entry.name);
        if namesakes.count() > 1 {
            self.name_with_stage(entry)
        } else {
            self.shader.name(entry.name).to_owned()
        }
    }

    fn entry_point_error(&self, asked: Option<&str>) -> Error {
        let entries = self.shader.entry_points.iter();
        Error::EntryPoint {
            asked: asked.map(str::to_owned),
            choices: entries.map(|entry| self.unique_name(entry)).collect(),
        }
    }

    /// Applies what `options` say about specialisation constants. A value for one that the module
    /// lacks is an error.
    pub fn specialize(&mut self, options: &Options) -> Result<(), Error> {
        // Only a module that has constants can change.
        if self.shader.specs().next().is_some() && options.specs.bakes_any() {
            self.prepared_with = None;
        }
        Ok(options.specs.apply(&mut self.shader)?)
    }

    /// Optimises every entry point, unless `options` skip the optimiser. Pass `&mut ()` to watch
    /// nothing.
    pub fn optimize(&mut self, options: &Options, observer: &mut dyn Observer) {
        self.transformed.clear();
        let for_optimizer = options.for_optimizer();
        let is_done = self.prepared_with.take().as_ref() == Some(&for_optimizer);
        if !options.skips_optimizer() && !is_done {
            ir_passes::opt::optimize(&mut self.shader, &for_optimizer, observer);
        } else if for_optimizer.remove_unused_resources {
            let pass = ir_passes::variable::remove_unused_resources;
            observer.run("remove_unused_resources", &mut self.shader, pass);
        }
    }

    /// Makes the [`Transform`]s that `options` ask for, after [`Module::optimize`].
    ///
    /// Writing makes those that are still to be made, on a copy. So call this only to watch them, to
    /// look at their result, or to get their [warnings](Module::warnings). After an error the module
    /// is of no further use.
    pub fn transform(
        &mut self,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let pending = self.pending_passes(options);
        for &transform in &pending {
            self.prepared_with = None;
            transform.run(&mut self.shader, options, observer, &mut self.warnings)?;
        }
        self.transformed.extend(pending);
        Ok(())
    }

    fn pending_passes(&self, options: &Options) -> Vec<Transform> {
        let mut pending = options.transforms();
        pending.retain(|transform| transform.is_pass() && !self.transformed.contains(transform));
        pending
    }

    /// Does once the work that every variant would repeat, before a module is cloned and
    /// specialised many times under `options`. Every specialisation constant stays. A variant that
    /// bakes none of them is not optimised again.
    pub fn prepare_for_variants(&mut self, options: &Options) {
        if !options.skips_optimizer() {
            let mut shared = Options::default().exact(options.is_exact());
            shared.tuning = options.tuning;
            self.optimize(&shared, &mut ());
            self.prepared_with = Some(shared.for_optimizer());
        }
    }

    /// Writes SPIR-V, transformed and stripped as `options` ask.
    pub fn to_words(&self, options: &Options) -> Result<Vec<u32>, Error> {
        let written = ir_spirv::write(&self.finished(Form::Spirv, options)?.shader);
        // Some of the writer's errors name a line, which stripping may have removed.
        let mut words =
            written.map_err(|error| ir_spirv::write(&self.shader).err().unwrap_or(error))?;
        if options.asks_for(Transform::TrimCapabilities) {
            ir_spirv::trim_capabilities(&mut words);
        }
        if options.asks_for(Transform::CanonicalizeIds) {
            ir_spirv::canonicalize_ids(&mut words);
        }
        Ok(words)
    }

    /// Writes a file's contents, transformed and stripped as `options` ask.
    pub fn to_bytes(&self, form: Form, options: &Options) -> Result<Vec<u8>, Error> {
        let encode = match form {
            Form::Spirv => return Ok(bytes_from_words(&self.to_words(options)?)),
            Form::Text => |shader: &Shader| shader.to_string().into_bytes(),
            Form::Binary => binary::write,
        };
        let mut module = self.finished(form, options)?;
        if options.asks_for(Transform::TrimCapabilities) {
            ir_spirv::trim_declared_capabilities(&mut module.to_mut().shader);
        }
        Ok(encode(&module.shader))
    }

    /// The module as it is to be written.
    fn finished(&self, form: Form, options: &Options) -> Result<Cow<'_, Self>, Error> {
        options.check_version(self.shader.origin.version)?;
        let mut module = Cow::Borrowed(self);
        if !self.pending_passes(options).is_empty() {
            module.to_mut().transform(options, &mut ())?;
        }
        // The stored forms can hold raw HLSL output, and SPIR-V's consumers cannot.
        if form == Form::Spirv || options.legalize_hlsl {
            ir_passes::opt::check_legal(&module.shader, options.legalize_hlsl)?;
        }
        if !options.strip.is_empty() {
            let shader = &mut module.to_mut().shader;
            // A stamp is carried by a debug instruction, but a stripped stage still needs its partner.
            let stamps = stamp::take_notes(shader);
            for &what in &options.strip {
                ir_spirv::strip(shader, what);
            }
            shader.kept.extend(stamps);
        }
        Ok(module)
    }
}

/// The shader must be valid.
impl From<Shader> for Module {
    fn from(shader: Shader) -> Self {
        Self {
            shader,
            warnings: Vec::new(),
            transformed: Vec::new(),
            prepared_with: None,
        }
    }
}

/// Whether the first word is that of printed IR, in ASCII, UTF-16 or UTF-32.
fn starts_as_text_ir(bytes: &[u8]) -> bool {
    let letters = bytes.iter().filter(|&&byte| byte != 0);
    letters.take(TEXT_HEADER.len()).eq(TEXT_HEADER.as_bytes())
}

/// Whether any line starts as only a line of text IR does.
fn looks_like_ir(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| {
        let mut words = line.split_whitespace();
        match words.next() {
            Some(TEXT_HEADER | "shader") => true,
            Some("fn") => words.next().is_some_and(|name| name.starts_with('@')),
            _ => false,
        }
    })
}
