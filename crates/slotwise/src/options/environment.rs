//! The environments that `--target-env` names.

use crate::Error;

/// Where SPIR-V is to run.
#[derive(Clone, Debug)]
pub(super) struct Environment {
    name: String,
    /// The minor number of the newest SPIR-V that it takes.
    max_minor: u8,
}

impl Environment {
    pub(super) fn parse(name: &str) -> Result<Self, &'static str> {
        let max_minor = match name.to_lowercase().as_str() {
            "spv1.0" | "vulkan1.0" => 0,
            "opengl4.0" | "opengl4.1" | "opengl4.2" | "opengl4.3" | "opengl4.5" => 0,
            "spv1.1" => 1,
            "spv1.2" => 2,
            "spv1.3" | "vulkan1.1" => 3,
            "spv1.4" | "vulkan1.1spv1.4" => 4,
            "spv1.5" | "vulkan1.2" => 5,
            "spv1.6" | "vulkan1.3" | "vulkan1.4" => 6,
            _ => return Err("expected vulkan1.0 to vulkan1.4, spv1.0 to spv1.6, or opengl4.5"),
        };
        Ok(Self {
            name: name.to_owned(),
            max_minor,
        })
    }

    pub(super) fn check(&self, version: (u8, u8)) -> Result<(), Error> {
        let newest = (1, self.max_minor);
        if version <= newest {
            return Ok(());
        }
        Err(Error::TooNew {
            version,
            environment: self.name.clone(),
            newest,
        })
    }
}
