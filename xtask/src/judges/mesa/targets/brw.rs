//! Intel: stages pass slots of four dwords through the URB. Fragment inputs get their numbers after
//! the NIR, so ours are looked up in our layout, and those places are the API's.

use ir_core::Stage;

use super::interpolation::{self, FLAT, Weights};
use super::{Published, dword, field, list, number, semantics};
use crate::mesa::code::{Code, Lane, Operation};
use crate::mesa::traffic::Recorder;

const SLOT_BYTES: u32 = 16;

/// The fields of `load_tess_config_intel` that say where a part of the patch starts, by their first
/// bit in `intel_shader_enums.h`.
const TESS_CONFIG_STARTS: [(u64, &str); 2] = [(10, "built_in_slot"), (22, "patch_slots")];

pub(super) fn ours(
    recorder: &mut Recorder<'_>,
    operation: &Operation<'_>,
    published: Published<'_>,
) -> Result<(), String> {
    let code = recorder.code;
    match operation.name {
        "load_attribute_payload_intel" if code.stage == Stage::Vertex => {
            let packed = packed_elements(published)?;
            let first = code.sum(operation.scalar(0)).constant / 4;
            for (lane, component) in operation.results() {
                let place = packed.get((first + component) as usize).cloned();
                recorder.read(
                    lane,
                    place.unwrap_or_else(|| "past the last element".to_owned()),
                );
            }
        }
        "load_fs_input_interp_deltas_intel" => {
            let place = fragment_input(operation, published)?;
            read_plane(recorder, operation, &[place], |source| {
                let place = match source.name {
                    "load_barycentric_intel" => source.index("place").unwrap_or("pixel"),
                    "load_barycentric_at_sample_intel" | "load_barycentric_at_offset_intel" => {
                        "offset"
                    }
                    _ => return None,
                };
                let mode = source.index("mode").unwrap_or("perspective");
                Some(Weights { mode, place })
            });
        }
        "load_fs_input_flat_intel" => {
            let place = fragment_input(operation, published)? + FLAT;
            operation
                .results()
                .for_each(|(lane, _)| recorder.read(lane, place.clone()));
        }
        "store_render_target_intel" => {
            let color = format!("color{}", operation.number("target"));
            let parts = [
                (color.as_str(), &operation.sources[0][..]),
                ("second color", operation.optional("second")),
                ("depth", operation.optional("depth")),
                ("stencil", operation.optional("stencil")),
                ("sample_mask", operation.optional("sample_mask")),
            ];
            for (slot, values) in parts {
                for (&value, component) in values.iter().zip(0..) {
                    recorder.write(operation, value, dword(slot, component));
                }
            }
        }
        _ => record_urb(recorder, operation, published)?,
    }
    Ok(())
}

pub(super) fn theirs(
    recorder: &mut Recorder<'_>,
    operation: &Operation<'_>,
    published: Published<'_>,
) -> Result<(), String> {
    match (operation.name, recorder.code.stage) {
        ("load_input", Stage::Vertex) => {
            let first = 4 * operation.number("base") + operation.number("component");
            for (lane, component) in operation.results() {
                recorder.read(lane, element_dword(first + component));
            }
        }
        ("load_input" | "load_per_primitive_input", Stage::Fragment) => {
            semantics::read(recorder, operation, FLAT);
        }
        ("load_fs_input_interp_deltas", _) => {
            let slots = semantics::slots(operation).into_iter();
            let places: Vec<_> = slots
                .map(|slot| dword(slot, operation.number("component")))
                .collect();
            read_plane(recorder, operation, &places, Weights::of_nir);
        }
        // A pushed input, whose base is its slot.
        ("load_per_vertex_input", Stage::Geometry) => {
            let offset = recorder.code.sum(operation.scalar(1)).constant;
            let slot = format!("input slot {}", operation.number("base") + offset);
            for (lane, component) in operation.results() {
                recorder.read(
                    lane,
                    dword(&slot, operation.number("component") + component),
                );
            }
        }
        ("store_output", Stage::Fragment) => semantics::write(recorder, operation),
        _ => record_urb(recorder, operation, published)?,
    }
    Ok(())
}

fn element_dword(position: u32) -> String {
    dword(format!("element {}", position / 4), position % 4)
}

/// What each dword of our vertex shader's payload holds: only the components that the layout has
/// the hardware store. ANV is run without that packing, so that its NIR still tells which they are.
fn packed_elements(published: Published<'_>) -> Result<Vec<String>, String> {
    let mut dwords = Vec::new();
    for (mask, element) in list(published.stage, "/element_masks")?.iter().zip(0..) {
        let mask = number(mask, "")?;
        let stored = (0..4).filter(|component| mask >> component & 1 != 0);
        dwords.extend(stored.map(|component| element_dword(4 * element + component)));
    }
    Ok(dwords)
}

/// The dword that one of our loads of a fragment's attribute reads.
fn fragment_input(load: &Operation<'_>, published: Published<'_>) -> Result<String, String> {
    let Lane::Constant(attribute) = load.scalar(0) else {
        return Ok("an attribute whose number is not constant".to_owned());
    };
    let attributes = field(published.stage, "/fragment/urb_setup/attributes")?.as_object();
    let found = attributes
        .into_iter()
        .flatten()
        .find(|&(_, number)| *number == attribute);
    Ok(match found {
        Some((slot, _)) => dword(slot, load.number("component")),
        None => format!("attribute {attribute}, which the layout lacks"),
    })
}

/// Records the load of a plane, once for each set of weights that its slope is multiplied by.
fn read_plane<'c>(
    recorder: &mut Recorder<'c>,
    load: &Operation<'_>,
    places: &[String],
    supplied: impl Fn(&'c Operation<'c>) -> Option<Weights<'c>>,
) {
    let code = recorder.code;
    let Some((slope, _)) = load.results().last() else {
        return;
    };
    for product in &code.operations[load.position..] {
        if !matches!(product.name, "ffma" | "fmul") {
            continue;
        }
        let factors = [0, 1].map(|source| without_negation(code, product.scalar(source)));
        let Some(position) = factors.iter().position(|&factor| factor == slope) else {
            continue;
        };
        let suffix = interpolation::describe(code, factors[1 - position], &supplied);
        for place in places {
            recorder.read(slope, format!("{place}{suffix}"));
        }
    }
}

fn without_negation(code: &Code<'_>, lane: Lane) -> Lane {
    match code.definition(lane) {
        Some((operation, _)) if operation.name == "fneg" => operation.scalar(0),
        _ => lane,
    }
}

/// Records an access to the URB, for which both sides have the same intrinsics.
fn record_urb(
    recorder: &mut Recorder<'_>,
    operation: &Operation<'_>,
    published: Published<'_>,
) -> Result<(), String> {
    let code = recorder.code;
    match operation.name {
        "load_urb_vec4_intel" | "load_urb_output_vec4_intel" => {
            let handle = code.definition(operation.scalar(0));
            let is_output =
                handle.is_some_and(|(handle, _)| handle.name == "load_urb_output_handle_intel");
            let entry = if is_output { "output" } else { "input" };
            let (start, slot) = urb_slot(code, operation, 1);
            for (lane, component) in operation.results() {
                let slot = format!("{entry} slot {start}{}", slot + component / 4);
                recorder.read(lane, dword(slot, component % 4));
            }
        }
        "load_attribute_payload_intel" => {
            let first = code.sum(operation.scalar(0)).constant;
            // Whether an input is pushed or loaded is a free choice. A geometry shader is pushed the
            // first slots of each vertex in turn.
            let slots_of_vertex = match code.stage {
                Stage::Geometry => 2 * number(published.stage, "/pushed_pairs")?.max(1),
                _ => u32::MAX,
            };
            for (lane, component) in operation.results() {
                let byte = first + 4 * component;
                let slot = format!("input slot {}", byte / SLOT_BYTES % slots_of_vertex);
                recorder.read(lane, dword(slot, byte % SLOT_BYTES / 4));
            }
        }
        "store_urb_vec4_intel" => {
            let (start, first_slot) = urb_slot(code, operation, 2);
            let values = operation.sources[0]
                .iter()
                .chain(operation.optional("upper"));
            for (&value, position) in values.zip(0..) {
                let is_written = match operation.scalar(3) {
                    Lane::Constant(channels) => channels >> position & 1 != 0,
                    // The shader picks the dwords, and a second slot only takes what spills over.
                    _ => position < 4,
                };
                let slot = first_slot + position / 4;
                let slot = match code.stage {
                    Stage::Geometry => geometry_slot(code, slot, published)?,
                    _ => Some(format!("output slot {start}{slot}")),
                };
                if let Some(slot) = slot {
                    let value = if is_written { value } else { Lane::Undefined };
                    recorder.write(operation, value, dword(slot, position % 4));
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// The constant part of an access's slot, after the name of the part of the patch that it is in.
fn urb_slot(code: &Code<'_>, access: &Operation<'_>, offset_source: usize) -> (String, u32) {
    let sum = code.sum(access.scalar(offset_source));
    let starts = sum
        .terms
        .iter()
        .filter_map(|&(term, _)| tess_config_start(code, term));
    let start = starts.map(|name| format!("{name} + ")).collect();
    (start, sum.constant.wrapping_add(access.number("base")))
}

/// Which field of the tessellation's configuration `term` is, if it is one that starts a part.
fn tess_config_start(code: &Code<'_>, term: Lane) -> Option<&'static str> {
    let (operation, _) = code.definition(term)?;
    let operands = operation.operands(0);
    let is_config = |lane| {
        code.definition(lane)
            .is_some_and(|(load, _)| load.name == "load_tess_config_intel")
    };
    let found = match (operation.name, &operands[..]) {
        ("load_tess_config_intel", _) => TESS_CONFIG_STARTS
            .iter()
            .find(|(_, name)| operation.index("field") == Some(name)),
        ("iand", _) => {
            return operands
                .iter()
                .find_map(|&lane| tess_config_start(code, lane));
        }
        (_, &[config, Lane::Constant(first_bit), ..]) if is_config(config) => TESS_CONFIG_STARTS
            .iter()
            .find(|&&(bit, _)| bit == first_bit),
        _ => None,
    };
    found.map(|&(_, name)| name)
}

/// Which slot of a vertex a slot of a geometry shader's entry is. `None` for the header, which brw
/// writes only after the NIR.
///
/// A loop that one side has unrolled makes the vertex's number a constant there, and may make the
/// count of vertices one, which the header then does not hold. Both sides are divided by our sizes,
/// so a wrong size shows as wrong slots.
fn geometry_slot(
    code: &Code<'_>,
    slot: u32,
    published: Published<'_>,
) -> Result<Option<String>, String> {
    let geometry = field(published.stage, "/geometry")?;
    let mut operations = code.operations.iter().rev();
    let has_count = match operations.find(|one| one.name == "set_vertex_and_primitive_count") {
        Some(nir_count) => !matches!(nir_count.scalar(0), Lane::Constant(_)),
        None => field(geometry, "/static_vertex_count")?.is_null(),
    };
    let header_slots = 2 * (u32::from(has_count) + number(geometry, "/control_header_size")?);
    let vertex_slots = 2 * number(geometry, "/vertex_size")?.max(1);
    let past_header = slot.checked_sub(header_slots);
    Ok(past_header.map(|slot| format!("vertex slot {}", slot % vertex_slots)))
}
