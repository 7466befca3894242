//! Pipeline state, from JSON and from `name=value` settings.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Why a key could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct KeyError(String);

/// A struct of pipeline state. Derive its traits with `#[serde(default, deny_unknown_fields)]`.
pub trait PipelineKey: Default + Serialize + DeserializeOwned + Send + Sync {
    /// Reads a JSON object. Fields that it leaves out keep their defaults.
    fn from_json(text: &str) -> Result<Self, KeyError> {
        serde_json::from_str(text).map_err(|error| KeyError(error.to_string()))
    }

    /// The key as a JSON object, which shows every field that can be set.
    fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    /// Applies `name=value`. The value is JSON or a bare word, and the name may be a path into
    /// objects and lists, such as `colors.0`.
    fn set(&mut self, setting: &str) -> Result<(), KeyError> {
        let fail = |why: &dyn std::fmt::Display| KeyError(format!("`{setting}`: {why}"));
        let (path, text) =
            setting.split_once('=').ok_or_else(|| fail(&"write it as NAME=VALUE"))?;
        let mut whole = serde_json::to_value(&*self).map_err(|error| fail(&error))?;
        let mut place = &mut whole;
        for step in path.trim().replace('-', "_").split('.') {
            place = match place {
                Value::Array(items) => {
                    let count = items.len();
                    let item = step.parse().ok().and_then(|at: usize| items.get_mut(at));
                    item.ok_or_else(|| fail(&format!("`{step}` is not an index below {count}")))?
                }
                Value::Object(_) | Value::Null => &mut place[step],
                _ => return Err(fail(&format!("there is no `{step}` in it"))),
            };
        }
        *place = serde_json::from_str(text).unwrap_or_else(|_| text.trim().into());
        *self = serde_json::from_value(whole).map_err(|error| fail(&error))?;
        Ok(())
    }
}
