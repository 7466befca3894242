//! How an input is interpolated, told from where its barycentric weights come from.

use std::collections::HashSet;

use crate::mesa::code::{Code, Lane, Operation};

/// The end of the place of an input that is not interpolated.
pub(super) const FLAT: &str = ", flat";

/// Barycentric weights that the hardware supplies.
#[derive(Clone, Copy)]
pub(super) struct Weights<'t> {
    /// `perspective` or `linear`.
    pub(super) mode: &'t str,
    /// `pixel`, `centroid`, `sample` or `offset`.
    pub(super) place: &'t str,
}

impl<'t> Weights<'t> {
    /// From a name such as `linear_centroid`.
    pub(super) fn named(name: &'t str) -> Option<Self> {
        let (mode, place) = name.split_once('_')?;
        matches!(mode, "perspective" | "linear").then_some(Self { mode, place })
    }

    /// From one of NIR's `load_barycentric` intrinsics.
    pub(super) fn of_nir(operation: &Operation<'t>) -> Option<Self> {
        let place = operation.name.strip_prefix("load_barycentric_")?;
        let is_linear = operation.index("interp_mode") == Some("INTERP_MODE_NOPERSPECTIVE");
        Some(Self {
            mode: if is_linear { "linear" } else { "perspective" },
            place: if place.starts_with("at_") {
                "offset"
            } else {
                place
            },
        })
    }
}

/// The end of the place of an input that is interpolated with `weight`. `supplied` knows the
/// operations that give the hardware's own weights.
pub(super) fn describe<'t>(
    code: &'t Code<'t>,
    weight: Lane,
    supplied: impl Fn(&'t Operation<'t>) -> Option<Weights<'t>>,
) -> String {
    let Some((operation, component)) = code.definition(weight) else {
        return ", with constant weights".to_owned();
    };
    if let Some(Weights { mode, place }) = supplied(operation) {
        return format!(", {mode} {place}");
    }
    // AMD's shaders choose the centre's weights for a wave whose pixels are all covered.
    if let ("bcsel" | "select", [_, first, second]) =
        (operation.name, &operation.operands(component)[..])
    {
        let mut choices = [first, second]
            .into_iter()
            .filter_map(|&lane| supplied(code.definition(lane)?.0));
        if let Some(Weights { mode, .. }) = choices.find(|weights| weights.place == "centroid") {
            return format!(", {mode} centroid, or pixel if covered");
        }
    }

    // Weights for another point are computed from the hardware's. The nearest ones give the mode.
    let mut seen = HashSet::from([operation.position]);
    let mut queue = std::collections::VecDeque::from([operation]);
    while let Some(operation) = queue.pop_front() {
        if let Some(Weights { mode, .. }) = supplied(operation) {
            return format!(", {mode} offset");
        }
        let definitions = operation
            .sources
            .iter()
            .flatten()
            .filter_map(|&lane| code.definition(lane));
        queue.extend(
            definitions
                .map(|(source, _)| source)
                .filter(|source| seen.insert(source.position)),
        );
    }
    ", with unknown weights".to_owned()
}
