//! The backends of this build. Only [`TARGETS`] names them, so the linker drops the others.

use std::ffi::CStr;

use serde::Deserialize;
use slotwise::ir_backend::{PipelineLayout, bind_loose_resources};
use slotwise::ir_core::Shader;
use slotwise::ir_passes::algebra::freeze_spec_constants;
use slotwise::{Error, Pipeline, PipelineKey, ir_exec};

use super::compiled::{Description, Role, SlotwiseCompiled};
use super::extras::Extras;
use crate::engine::verify::{Notes, Verification};
use crate::error::{Result, SlotwiseError};
use crate::input::Names;
use crate::input::options::SlotwiseOptions;
use crate::input::shader::Inputs;

pub(super) struct Target {
    pub(super) name: &'static CStr,
    pub(super) default_key: fn() -> Box<dyn AnyKey>,
}

pub(super) const TARGETS: &[Target] = &[
    #[cfg(feature = "nak")]
    Target {
        name: c"nak",
        default_key: KeyOf::<slotwise::nak::Nak>::boxed,
    },
    #[cfg(feature = "brw")]
    Target {
        name: c"brw",
        default_key: KeyOf::<slotwise::brw::Brw>::boxed,
    },
    #[cfg(feature = "ir3")]
    Target {
        name: c"ir3",
        default_key: KeyOf::<slotwise::ir3::Ir3>::boxed,
    },
    #[cfg(feature = "aco")]
    Target {
        name: c"aco",
        default_key: KeyOf::<slotwise::aco::Aco>::boxed,
    },
];

/// The key of any backend.
pub(super) trait AnyKey: Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyKey>;
    fn set(&mut self, setting: &str) -> Result<()>;
    fn read_json(&mut self, json: &str) -> Result<()>;
    fn to_json(&self) -> String;
    fn compile(&self, inputs: Inputs, options: &SlotwiseOptions) -> Result<SlotwiseCompiled>;
    fn bind(
        &self,
        compiled: &SlotwiseCompiled,
        earlier: Option<&SlotwiseCompiled>,
    ) -> Result<SlotwiseCompiled>;
}

struct KeyOf<B: Extras> {
    key: B::Key,
}

impl<B: Extras> KeyOf<B> {
    fn boxed() -> Box<dyn AnyKey> {
        let key = B::Key::default();
        Box::new(Self { key })
    }

    /// A result with `layout`, and with the parts that it calls for after `shaders`.
    fn assemble(
        layout: &B::Layout,
        mut roles: Vec<Role>,
        mut shaders: Vec<Shader>,
        notes: Notes,
    ) -> SlotwiseCompiled {
        let mut json = serde_json::to_value(layout).expect("a layout is plain data");
        for part in B::parts(layout) {
            json["parts"][part.name] = part.layout;
            roles.push(Role::Part(part.name.to_owned()));
            shaders.push(part.shader);
        }
        let description = Description {
            target: B::NAME.to_owned(),
            roles,
            layout: json,
            io: layout.io().clone(),
            descriptors: layout.descriptors().clone(),
        };
        SlotwiseCompiled::new(description, shaders, notes)
    }

    fn layout_of(compiled: &SlotwiseCompiled) -> Result<B::Layout> {
        let Description { target, layout, .. } = &compiled.description;
        if target != B::NAME {
            let message = format!("the key is for {}, and the code for {target}", B::NAME);
            return Err(SlotwiseError::bad_option(message));
        }
        B::Layout::deserialize(layout).map_err(super::store::unreadable)
    }
}

impl<B: Extras> AnyKey for KeyOf<B> {
    fn duplicate(&self) -> Box<dyn AnyKey> {
        let key = self.key.clone();
        Box::new(Self { key })
    }

    fn set(&mut self, setting: &str) -> Result<()> {
        slotwise::set_key_field(&mut self.key, setting).map_err(SlotwiseError::bad_option)
    }

    fn read_json(&mut self, json: &str) -> Result<()> {
        self.key = B::Key::from_json(json).map_err(SlotwiseError::bad_option)?;
        Ok(())
    }

    fn to_json(&self) -> String {
        self.key.to_json()
    }

    fn compile(&self, inputs: Inputs, options: &SlotwiseOptions) -> Result<SlotwiseCompiled> {
        let (pipeline, names) = inputs.into_pipeline(Pipeline::new, &options.job)?;
        let roles = pipeline
            .positions()
            .iter()
            .copied()
            .map(Role::Stage)
            .collect();
        let mut notes = Notes::with_warnings(names.warnings_of(&pipeline));

        let mut verification = start_verification(&pipeline, &names, options)?;
        let compiled = verification
            .observe(|observer| pipeline.compile::<B>(&self.key, &options.job, observer));
        let compiled = compiled.map_err(|error| names.blame(error))?;
        let verified = verification.finish(&mut notes, |executor| {
            compiled.configure(executor);
            Ok(ir_exec::Pipeline::new(&compiled.stages).with_model(B::model(&compiled.layout)))
        });
        verified.map_err(|error| names.blame_all(error))?;

        Ok(Self::assemble(
            &compiled.layout,
            roles,
            compiled.stages,
            notes,
        ))
    }

    fn bind(
        &self,
        compiled: &SlotwiseCompiled,
        earlier: Option<&SlotwiseCompiled>,
    ) -> Result<SlotwiseCompiled> {
        let earlier = earlier.map(Self::layout_of).transpose()?;
        let layout =
            B::bind(Self::layout_of(compiled)?, earlier, &self.key).map_err(Error::Pass)?;
        Ok(Self::assemble(
            &layout,
            Vec::new(),
            Vec::new(),
            Notes::default(),
        ))
    }
}

/// If the options ask for verification, takes the originals, as the lowered code will find their resources.
fn start_verification(
    pipeline: &Pipeline,
    names: &Names,
    options: &SlotwiseOptions,
) -> Result<Verification> {
    if !options.verify {
        return Ok(Verification::default());
    }
    let mut originals = Vec::new();
    for (module, &position) in pipeline.modules().iter().zip(pipeline.positions()) {
        let blame = |error| names.blame_stage(position, Error::Pass(error).into());
        let mut shader = module.shader().clone();
        // The lowered code has default constants built in, and finds loose uniforms in a buffer.
        freeze_spec_constants(&mut shader).map_err(blame)?;
        bind_loose_resources(&mut shader).map_err(blame)?;
        originals.push(shader);
    }
    Ok(Verification::start(&originals, options))
}
