//! Loads and stores that NIR leaves with the API's locations, under slotwise's names for them.

use super::dword;
use crate::mesa::code::{Lane, Operation};
use crate::mesa::traffic::Recorder;

/// Mesa's `gl_varying_slot`: each built-in's number and name, and slotwise's name for it.
const BUILT_INS: [(u32, &str, &str); 10] = [
    (0, "POS", "position"),
    (12, "PSIZ", "point_size"),
    (17, "CLIP_DIST0", "clip_cull0"),
    (18, "CLIP_DIST1", "clip_cull1"),
    (21, "PRIMITIVE_ID", "primitive_id"),
    (22, "LAYER", "layer"),
    (23, "VIEWPORT", "viewport_index"),
    (24, "PRIMITIVE_SHADING_RATE", "primitive_shading_rate"),
    (25, "PNTC", "point_coord"),
    (31, "VIEW_INDEX", "view_index"),
];

/// `VARYING_SLOT_VAR0`.
const FIRST_GENERIC: u32 = 32;

/// Locations that are numbered, with slotwise's name for each kind.
const NUMBERED: [(&str, &str); 3] = [
    ("VARYING_SLOT_VAR", "generic"),
    ("VERT_ATTRIB_GENERIC", "attribute"),
    ("FRAG_RESULT_DATA", "color"),
];

/// The slot that is `offset` past the location of `access`.
fn slot_name(access: &Operation<'_>, offset: u32) -> String {
    let location = access.index("location").unwrap_or_default();
    if location == "FRAG_RESULT_DUAL_SRC_BLEND" || access.has_word("dualsrc") {
        return "second color".to_owned();
    }
    for (prefix, name) in NUMBERED {
        if let Some(Ok(number)) = location.strip_prefix(prefix).map(str::parse::<u32>) {
            return format!("{name}{}", number + offset);
        }
    }
    let short = location
        .trim_start_matches("VARYING_SLOT_")
        .trim_start_matches("FRAG_RESULT_");
    let built_in = BUILT_INS.iter().find(|&&(_, name, _)| name == short);
    let Some(number) = built_in
        .map(|&(number, ..)| number)
        .or(location.parse().ok())
    else {
        return short.to_lowercase();
    };
    let number = number + offset;
    match BUILT_INS.iter().find(|&&(built_in, ..)| built_in == number) {
        Some(&(.., name)) => name.to_owned(),
        None => format!("generic{}", number.wrapping_sub(FIRST_GENERIC)),
    }
}

/// The slots that an access can reach. Its last source is the offset.
pub(super) fn slots(access: &Operation<'_>) -> Vec<String> {
    match access.scalar(access.sources.len() - 1) {
        Lane::Constant(offset) => vec![slot_name(access, offset as u32)],
        _ => (0..access.number("slots"))
            .map(|offset| slot_name(access, offset))
            .collect(),
    }
}

/// Records a `load_input` or the like. `suffix` says how it is interpolated.
pub(super) fn read(recorder: &mut Recorder<'_>, load: &Operation<'_>, suffix: &str) {
    for slot in slots(load) {
        for (lane, component) in load.results() {
            let place = dword(&slot, load.number("component") + component);
            recorder.read(lane, place + suffix);
        }
    }
}

/// Records a `store_output`.
pub(super) fn write(recorder: &mut Recorder<'_>, store: &Operation<'_>) {
    let mask = store.index("wrmask").unwrap_or_default();
    for slot in slots(store) {
        for ((&value, letter), component) in store.sources[0].iter().zip("xyzw".chars()).zip(0..) {
            if mask.contains(letter) {
                recorder.write(
                    store,
                    value,
                    dword(&slot, store.number("component") + component),
                );
            }
        }
    }
}
