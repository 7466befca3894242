//! Adreno: inputs and outputs are registers and dwords of the varying store, which ir3 assigns after
//! its NIR. So the numbers in our code are looked up in our layout, and places are the API's.

use serde_json::Value;

use super::interpolation::{self, FLAT, Weights};
use super::{Published, dword, field, list, number, semantics, word};
use crate::mesa::code::{Code, Lane, Operation};
use crate::mesa::traffic::Recorder;

/// The dword of the primitive parameters at which the address of the tessellation levels starts.
const FACTOR_BASE_DWORD: u32 = 6;

pub(super) fn ours(
    recorder: &mut Recorder<'_>,
    operation: &Operation<'_>,
    published: Published<'_>,
) -> Result<(), String> {
    let code = recorder.code;
    let stage = published.stage;
    match operation.name {
        "load_input_reg_ir3" => {
            if let Some((input, component)) = preloaded(list(stage, "/inputs")?, operation)
                && let Some(attribute) = input["value"].get("attribute")
            {
                let place = dword(format!("attribute{attribute}"), component);
                operation
                    .results()
                    .for_each(|(lane, _)| recorder.read(lane, place.clone()));
            }
        }
        "load_varying_ir3" | "load_flat_varying_ir3" => {
            let inputs = list(stage, "/inputs")?;
            let supplied = |source: &Operation<'_>| {
                Weights::named(preloaded(inputs, source)?.0["value"].as_str()?)
            };
            let suffix = match operation.name {
                "load_varying_ir3" => interpolation::describe(code, operation.scalar(0), supplied),
                _ => FLAT.to_owned(),
            };
            let place = varying(stage, operation.number("location"))? + &suffix;
            operation
                .results()
                .for_each(|(lane, _)| recorder.read(lane, place.clone()));
        }
        "store_output_reg_ir3" => {
            let is_half = code
                .definition(operation.scalar(0))
                .map(|(value, _)| value.is_half);
            if let Some(place) = output(stage, operation.number("register"), is_half)? {
                recorder.write(operation, operation.scalar(0), place);
            }
        }
        "store_global_ir3" => {
            let first = number(stage, "/constants/primitive_parameters/first")?;
            if constant_dword(code, operation.scalar(1)) == Some(4 * first + FACTOR_BASE_DWORD) {
                write_levels(recorder, operation);
            }
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn theirs(recorder: &mut Recorder<'_>, operation: &Operation<'_>) -> Result<(), String> {
    let code = recorder.code;
    let is_fragment = code.stage == ir_core::Stage::Fragment;
    match operation.name {
        "load_input" => semantics::read(recorder, operation, if is_fragment { FLAT } else { "" }),
        "load_interpolated_input" => {
            let suffix = interpolation::describe(code, operation.scalar(0), Weights::of_nir);
            semantics::read(recorder, operation, &suffix);
        }
        "store_output" => semantics::write(recorder, operation),
        "store_global_ir3" => {
            let address = code
                .definition(operation.scalar(1))
                .ok_or("a store has no address")?
                .0;
            let low_half = code
                .definition(address.scalar(0))
                .map_or(address, |(half, _)| half);
            if low_half.name == "load_tess_factor_base_ir3" {
                write_levels(recorder, operation);
            }
        }
        _ => {}
    }
    Ok(())
}

/// Records a store to the buffer that the tessellator reads, by its dword in the patch's record.
fn write_levels(recorder: &mut Recorder<'_>, store: &Operation<'_>) {
    let first = recorder.code.sum(store.scalar(2)).constant;
    for (&value, position) in store.sources[0].iter().zip(first..) {
        recorder.write(store, value, format!("tessellation factor {position}"));
    }
}

/// The dword of the constant file that `lane` was read from.
fn constant_dword(code: &Code<'_>, lane: Lane) -> Option<u32> {
    let (load, component) = code.definition(lane)?;
    let dword = load.number("base") + code.sum(load.scalar(0)).constant + component;
    (load.name == "load_const_ir3").then_some(dword)
}

/// The entry of `inputs` that `load` reads, if it is a load of a register, and which component.
fn preloaded<'l>(inputs: &'l [Value], load: &Operation<'_>) -> Option<(&'l Value, u32)> {
    let file = match load.index("uniform") {
        _ if load.name != "load_input_reg_ir3" => return None,
        Some("true") => "shared",
        _ if load.is_half => "half",
        _ => "full",
    };
    holder(
        inputs.iter().filter(|input| input["file"] == file),
        load.number("register"),
    )
}

/// The entry of a list of registers that has `register`, and which of its components that is.
fn holder<'l>(
    entries: impl IntoIterator<Item = &'l Value>,
    register: u32,
) -> Option<(&'l Value, u32)> {
    entries.into_iter().find_map(|entry| {
        let component = register.checked_sub(entry["register"].as_u64()? as u32)?;
        let is_held = component < 4 && entry["mask"].as_u64()? >> component & 1 != 0;
        is_held.then_some((entry, component))
    })
}

/// What a dword of the varying store holds.
fn varying(stage: &Value, location: u32) -> Result<String, String> {
    for varying in list(stage, "/fragment/varyings")? {
        let first = number(varying, "/location")?;
        if (first..first + number(varying, "/components")?).contains(&location) {
            return Ok(dword(word(varying, "/slot")?, location - first));
        }
    }
    Ok(format!("varying dword {location}, which the layout lacks"))
}

/// What the hardware takes an output register for. `None` if it is only handed to the next stage.
///
/// Half registers are numbered apart. `is_half` is `None` if a constant is stored.
fn output(stage: &Value, register: u32, is_half: Option<bool>) -> Result<Option<String>, String> {
    let unknown = || Some(format!("register {register}, which the layout lacks"));
    if field(stage, "/fragment")?.is_null() {
        let Some(outputs) = field(stage, "/outputs")?.as_array() else {
            return Ok(None);
        };
        return Ok(match holder(outputs, register) {
            Some((output, component)) => Some(dword(word(output, "/slot")?, component)),
            None if stage.pointer("/geometry/flags_register") == Some(&register.into()) => {
                Some(dword("gs_vertex_flags_ir3", 0))
            }
            None => unknown(),
        });
    }

    let outputs = field(stage, "/fragment/outputs")?;
    for name in ["depth", "sample_mask", "stencil"] {
        if outputs[name] == register && is_half != Some(true) {
            return Ok(Some(dword(name, 0)));
        }
    }
    let is_dual_source = field(stage, "/fragment/state/dual_source")? == true;
    let mask = number(outputs, "/color_mask")?;
    for (color, target) in list(outputs, "/colors")?.iter().zip(0..) {
        let component = register.wrapping_sub(number(color, "/register")?);
        let is_in_file = is_half.is_none_or(|is_half| color["half"] == is_half);
        if is_in_file && component < 4 && mask >> (4 * target + component) & 1 != 0 {
            let is_second = is_dual_source && target == 1;
            let slot = if is_second {
                "second color".to_owned()
            } else {
                format!("color{target}")
            };
            return Ok(Some(dword(slot, component)));
        }
    }
    Ok(unknown())
}
