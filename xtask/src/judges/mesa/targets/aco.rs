//! AMD: exports, vertex fetch, numbered fragment inputs, and the ring that the tessellator reads.

use ir_core::Stage;

use super::interpolation::{self, FLAT, Weights};
use super::{Published, dword, list, semantics};
use crate::mesa::code::{Code, Lane, Operation};
use crate::mesa::traffic::Recorder;

/// The end of the place of an input that is read as one vertex has it.
const PER_VERTEX: &str = ", of one vertex";

const DESCRIPTOR_BYTES: u32 = 16;

/// RADV's `RING_HS_TESS_FACTOR`: the descriptor of the factors, in the table of rings.
const FACTOR_RING: u32 = 5;

/// `AC_EXP_FLAG_*`, from the lowest bit.
const EXPORT_FLAGS: [&str; 3] = ["compressed", "done", "valid_mask"];

/// A fragment shader's first vector arguments, in the order of `SPI_PS_INPUT_ENA`.
const WEIGHTS: [&str; 7] = [
    "perspective_sample",
    "perspective_pixel",
    "perspective_centroid",
    "perspective_model",
    "linear_sample",
    "linear_pixel",
    "linear_centroid",
];

pub(super) fn ours(
    recorder: &mut Recorder<'_>,
    operation: &Operation<'_>,
    published: Published<'_>,
) -> Result<(), String> {
    let code = recorder.code;
    match operation.name {
        "export_amd" => {
            let flags = EXPORT_FLAGS.map(|flag| operation.has_flag("flags", flag));
            write_export(recorder, operation, operation.number("channels"), flags);
        }
        "load_interpolated_input_amd" => {
            let arguments = list(published.stage, "/arguments")?;
            let suffix = interpolation::describe(code, operation.scalar(0), |source| {
                let position =
                    (source.name == "load_vector_arg_amd").then(|| source.number("base"))?;
                let argument = arguments.get(position as usize)?.as_str()?;
                match argument.split('[').next()? {
                    "pull_model" => Weights::named("perspective_model"),
                    name => Weights::named(name),
                }
            });
            read_input(recorder, operation, published, &suffix)?;
        }
        "load_flat_input_amd" => read_input(recorder, operation, published, FLAT)?,
        "load_input_vertex_amd" => read_input(recorder, operation, published, PER_VERTEX)?,
        _ => record_buffer(recorder, operation),
    }
    Ok(())
}

/// `scalar_arguments` is how many a fragment shader has.
pub(super) fn theirs(
    recorder: &mut Recorder<'_>,
    operation: &Operation<'_>,
    scalar_arguments: Option<u32>,
) {
    let code = recorder.code;
    match (operation.name, code.stage) {
        ("export_amd", _) => {
            let flags = [0, 1, 2].map(|bit| operation.number("flags") >> bit & 1 != 0);
            write_export(
                recorder,
                operation,
                operation.number("enabled_channels"),
                flags,
            );
        }
        ("load_interpolated_input", _) => {
            let suffix = interpolation::describe(code, operation.scalar(0), |source| {
                let argument =
                    (source.name == "load_vector_arg_amd").then(|| source.number("base"))?;
                Weights::named(WEIGHTS.get(argument.checked_sub(scalar_arguments?)? as usize)?)
            });
            semantics::read(recorder, operation, &suffix);
        }
        ("load_input" | "load_per_primitive_input", Stage::Fragment) => {
            semantics::read(recorder, operation, FLAT)
        }
        ("load_input_vertex", _) => semantics::read(recorder, operation, PER_VERTEX),
        _ => record_buffer(recorder, operation),
    }
}

fn write_export(
    recorder: &mut Recorder<'_>,
    export: &Operation<'_>,
    channels: u32,
    flags: [bool; 3],
) {
    let target = format!("export {}", export.number("target"));
    let [is_compressed, ..] = flags;
    for (&value, position) in export.sources[0].iter().zip(0..) {
        // A compressed export has a bit for each half of its two dwords.
        let bits = if is_compressed {
            3 << (2 * position)
        } else {
            1 << position
        };
        let value = if channels & bits == 0 {
            Lane::Undefined
        } else {
            value
        };
        recorder.write(export, value, dword(&target, position));
    }
    for (flag, _) in EXPORT_FLAGS.iter().zip(flags).filter(|&(_, is_set)| is_set) {
        recorder.write(export, Lane::Constant(1), format!("{target} {flag}"));
    }
}

/// Records one of our loads of a fragment's input. Its number only picks a register that the driver
/// programs, so the place is the slot that the layout has there.
fn read_input(
    recorder: &mut Recorder<'_>,
    load: &Operation<'_>,
    published: Published<'_>,
    suffix: &str,
) -> Result<(), String> {
    let input = list(published.pipeline, "/fragment/inputs")?.get(load.number("base") as usize);
    let slot = input
        .and_then(|input| input["slot"].as_str())
        .unwrap_or("an input that the layout lacks");
    for (lane, component) in load.results() {
        recorder.read(
            lane,
            dword(slot, load.number("component") + component) + suffix,
        );
    }
    Ok(())
}

/// Records a vertex fetch or a store of factors, for which both sides have the same intrinsics.
fn record_buffer(recorder: &mut Recorder<'_>, access: &Operation<'_>) {
    let code = recorder.code;
    let offset = |source| access.number("base") + code.sum(access.scalar(source)).constant;
    match (access.name, code.stage) {
        ("load_buffer_amd" | "load_typed_buffer_amd", Stage::Vertex) => {
            let buffer = descriptor_number(code, access.scalar(0));
            let buffer = buffer.map_or("of unknown number".to_owned(), |number| number.to_string());
            for (lane, component) in access.results() {
                let byte = offset(1) + 4 * component;
                recorder.read(lane, format!("vertex buffer {buffer} +{byte}"));
            }
        }
        ("store_buffer_amd", Stage::TessControl)
            if descriptor_number(code, access.scalar(1)) == Some(FACTOR_RING) =>
        {
            for (&value, position) in access.sources[0].iter().zip(offset(2) / 4..) {
                recorder.write(access, value, format!("tessellation factor {position}"));
            }
        }
        _ => {}
    }
}

/// Which descriptor of its table `first_dword` was loaded from.
fn descriptor_number(code: &Code<'_>, first_dword: Lane) -> Option<u32> {
    let (load, component) = code.definition(first_dword)?;
    let Lane::Constant(offset) = load.scalar(1) else {
        return None;
    };
    Some((load.number("base") + offset as u32 + 4 * component) / DESCRIPTOR_BYTES)
}
