//! Options, set by functions or by the command's flags.

use std::ffi::c_char;

use slotwise::{Options, Strip};

use crate::boundary::{create, guard, required, slice, text};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};

/// How shaders are optimised, linked, compiled and written. One set can serve every kind of job,
/// and each job passes over what does not concern it.
#[derive(Clone, Debug, Default)]
pub struct SlotwiseOptions {
    pub(crate) job: Options,
    pub(crate) verify: bool,
    pub(crate) strict: bool,
}

/// What `slotwise_options_enable` turns on. Each does as the flag that is named.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum SlotwiseOption {
    /// --exact: keep every bit of every floating-point result.
    Exact = 1,
    /// --remove-unused: remove the resources and specialisation constants that no code uses.
    RemoveUnused = 2,
    /// --keep-locations: leave each varying that survives linking where it is.
    KeepLocations = 3,
    /// --move-uniforms: let a stage start to read uniforms that only its neighbour read.
    MoveUniforms = 4,
    /// --freeze-spec-const: give every other specialisation constant its default, for good.
    FreezeConstants = 5,
    /// --strip-debug: leave out names, source text and line numbers.
    StripDebug = 6,
    /// --strip-nonsemantic: leave out non-semantic instructions, and what --strip-reflect does.
    StripNonSemantic = 7,
    /// --strip-reflect: leave out HLSL semantics, user types and counter buffers.
    StripReflection = 8,
    /// -O0: specialise, transform and strip without optimising.
    SkipOptimizer = 9,
    /// --separate: compile each stage without knowing its neighbours.
    Separate = 10,
    /// --verify: run the result beside the original, and fail if they differ.
    Verify = 11,
    /// --strict: verify, and also fail if the result cannot be checked.
    Strict = 12,
}

impl SlotwiseOption {
    const ALL: [Self; 12] = [
        Self::Exact,
        Self::RemoveUnused,
        Self::KeepLocations,
        Self::MoveUniforms,
        Self::FreezeConstants,
        Self::StripDebug,
        Self::StripNonSemantic,
        Self::StripReflection,
        Self::SkipOptimizer,
        Self::Separate,
        Self::Verify,
        Self::Strict,
    ];

    /// The option of a flag that the command has, and [`Options::with_flags`] does not.
    fn of_command_flag(flag: &str) -> Option<Self> {
        match flag.trim() {
            "--separate" => Some(Self::Separate),
            "--verify" => Some(Self::Verify),
            "--strict" => Some(Self::Strict),
            _ => None,
        }
    }
}

impl SlotwiseOptions {
    fn with(mut self, option: SlotwiseOption) -> Result<Self> {
        let job = self.job;
        self.job = match option {
            SlotwiseOption::Exact => job.exact(true),
            SlotwiseOption::RemoveUnused => job.remove_unused(true),
            SlotwiseOption::KeepLocations => job.keep_locations(true),
            SlotwiseOption::MoveUniforms => job.move_uniforms(true),
            SlotwiseOption::FreezeConstants => job.freeze_specs(true),
            SlotwiseOption::StripDebug => job.strip(Strip::Debug),
            SlotwiseOption::StripNonSemantic => job.strip(Strip::NonSemantic),
            SlotwiseOption::StripReflection => job.strip(Strip::Reflection),
            SlotwiseOption::SkipOptimizer => job.skip_optimizer(true),
            SlotwiseOption::Separate => job.separate(true),
            SlotwiseOption::Verify | SlotwiseOption::Strict => {
                crate::engine::verify::require_executor()?;
                self.verify = true;
                self.strict |= matches!(option, SlotwiseOption::Strict);
                job
            }
        };
        Ok(self)
    }

    fn with_flags(mut self, flags: Vec<&str>) -> Result<Self> {
        let mut job_flags = Vec::new();
        for flag in flags {
            match SlotwiseOption::of_command_flag(flag) {
                Some(option) => self = self.with(option)?,
                None if flag.trim() == "--shared" => {
                    let advice = "`--shared` is no option here; call `slotwise_link_shared`";
                    return Err(SlotwiseError::bad_option(advice));
                }
                None => job_flags.push(flag),
            }
        }
        self.job = self
            .job
            .with_flags(&job_flags)
            .map_err(SlotwiseError::bad_option)?;
        Ok(self)
    }
}

/// Makes the default options, which change nothing that an application sees.
///
/// You destroy `*options`. Any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_options_create(
    options: Option<&mut *mut SlotwiseOptions>,
) -> SlotwiseStatus {
    create(options, None, || Ok(SlotwiseOptions::default()))
}

/// Copies options.
///
/// You destroy `*copy`. Threads may share `options`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_options_clone(
    options: Option<&SlotwiseOptions>,
    copy: Option<&mut *mut SlotwiseOptions>,
) -> SlotwiseStatus {
    create(copy, None, || required(options, "options").cloned())
}

/// Turns on one `SlotwiseOption`.
///
/// No other thread may be using `options`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_options_enable(
    options: Option<&mut SlotwiseOptions>,
    option: u32,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        let options = required(options, "options")?;
        let known = SlotwiseOption::ALL
            .into_iter()
            .find(|&known| known as u32 == option);
        let unknown = || SlotwiseError::bad_argument(format_args!("there is no option {option}"));
        *options = options.clone().with(known.ok_or_else(unknown)?)?;
        Ok(())
    })
}

/// Applies flags as `slotwise opt`, `link`, `compile` and `spirv-opt` spell them, such as "-O",
/// "--strip-debug" and "--spec=RADIUS=2". Each string is one argument. Flags that name the input
/// and output, or print something, have no place here. After a failure `options` is unchanged.
///
/// The strings are copied. No other thread may be using `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_options_add_flags(
    options: Option<&mut SlotwiseOptions>,
    flags: *const *const c_char,
    count: usize,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        let options = required(options, "options")?;
        let mut texts = Vec::new();
        // SAFETY: The header asks for `count` pointers.
        for &flag in unsafe { slice(flags, count, "flags") }? {
            // SAFETY: The header asks for C strings.
            texts.push(unsafe { text(flag, "a flag") }?);
        }
        *options = options.clone().with_flags(texts)?;
        Ok(())
    })
}

/// Gives a specialisation constant its value in every stage that has it, as --spec does. `constant`
/// is its id or its name, and `value` is text such as "true", "-3" or "0.5". A job fails if no stage
/// has the constant, or if its type cannot hold the value.
///
/// The strings are copied. No other thread may be using `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_options_specialize(
    options: Option<&mut SlotwiseOptions>,
    constant: *const c_char,
    value: *const c_char,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        let options = required(options, "options")?;
        // SAFETY: The header asks for a C string.
        let constant = unsafe { text(constant, "constant") }?;
        // SAFETY: The header asks for a C string.
        let value = unsafe { text(value, "value") }?;
        options.job = options
            .job
            .clone()
            .specialize(constant.trim(), value.trim());
        Ok(())
    })
}

/// Frees `options`, which may be null. No other thread may be using it.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_options_destroy(options: Option<Box<SlotwiseOptions>>) {
    drop(options);
}
