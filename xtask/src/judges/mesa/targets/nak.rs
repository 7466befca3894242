//! NVIDIA: every input and output has an address, and both sides use the same intrinsics.

use crate::mesa::code::{Code, Operation};
use crate::mesa::traffic::Recorder;

/// Mesa prints `nak_nir_attr_io_flags` and `nak_nir_ipa_flags` as numbers.
const OUTPUT_BIT: u32 = 1;
const PATCH_BIT: u32 = 2;
const MODES: [&str; 4] = ["perspective", "screen_linear", "constant", "unknown"];
const FREQUENCIES: [&str; 4] = ["pass", "pass_mul_w", "constant", "state"];
const PLACES: [&str; 4] = ["default", "centroid", "offset", "unknown"];

/// `NAK_ATTR_TESS_COORD`. NAK's selector turns `load_tess_coord_xy` into a load of this output.
const TESS_COORD: u32 = 0x2f0;

pub(super) fn ours(recorder: &mut Recorder<'_>, operation: &Operation<'_>) {
    let index = |name| operation.index(name).unwrap_or("unknown");
    let space = space(
        operation.has_flag("flags", "output"),
        operation.has_flag("flags", "patch"),
    );
    let interpolation = [index("mode"), index("frequency"), index("place")];
    record(
        recorder,
        operation,
        space,
        interpolation,
        operation.index("third") == Some("true"),
    );
}

pub(super) fn theirs(recorder: &mut Recorder<'_>, operation: &Operation<'_>) {
    if operation.name == "load_tess_coord_xy" {
        for (lane, component) in operation.results() {
            recorder.read(lane, format!("output {:#05x}", TESS_COORD + 4 * component));
        }
    }
    if !operation.name.ends_with("_nv") {
        return;
    }
    let flags = operation.number("flags");
    let space = space(flags & OUTPUT_BIT != 0, flags & PATCH_BIT != 0);
    let two_bits = |first: u32| (flags >> first & 3) as usize;
    let interpolation = [
        MODES[two_bits(0)],
        FREQUENCIES[two_bits(2)],
        PLACES[two_bits(4)],
    ];
    record(recorder, operation, space, interpolation, flags != 0);
}

fn space(is_output: bool, is_patch: bool) -> &'static str {
    match (is_output, is_patch) {
        (false, false) => "input",
        (false, true) => "patch input",
        (true, false) => "output",
        (true, true) => "patch output",
    }
}

fn record(
    recorder: &mut Recorder<'_>,
    operation: &Operation<'_>,
    space: &str,
    interpolation: [&str; 3],
    is_third_vertex: bool,
) {
    match operation.name {
        "ald_nv" => {
            for (lane, component) in operation.results() {
                for address in addresses(recorder.code, operation, 1, component) {
                    recorder.read(lane, format!("{space} {address:#05x}"));
                }
            }
        }
        "ast_nv" => {
            for (&value, component) in operation.sources[0].iter().zip(0..) {
                for address in addresses(recorder.code, operation, 2, component) {
                    recorder.write(operation, value, format!("{space} {address:#05x}"));
                }
            }
        }
        "ipa_nv" => {
            let place = format!(
                "input {:#05x}, {}",
                operation.number("base"),
                interpolation.join(" ")
            );
            operation
                .results()
                .for_each(|(lane, _)| recorder.read(lane, place.clone()));
        }
        "ldtram_nv" => {
            for (lane, component) in operation.results() {
                let vertex = 2 * u32::from(is_third_vertex) + component;
                recorder.read(
                    lane,
                    format!("input {:#05x} of vertex {vertex}", operation.number("base")),
                );
            }
        }
        "fs_out_nv" => {
            let place = format!("output {:#05x}", operation.number("base"));
            recorder.write(operation, operation.scalar(0), place);
        }
        _ => {}
    }
}

/// The addresses that one component of an access can reach.
fn addresses(
    code: &Code<'_>,
    access: &Operation<'_>,
    offset_source: usize,
    component: u32,
) -> Vec<u32> {
    let offset = access.scalar(offset_source);
    let (base, sum) = match code.definition(offset) {
        Some((physical, _)) if physical.name == "al2p_nv" => {
            (physical.number("base"), code.sum(physical.scalar(0)))
        }
        _ => (access.number("base"), code.sum(offset)),
    };
    let one_address = base.wrapping_add(sum.constant).wrapping_add(4 * component);
    let Some(stride) = sum.stride() else {
        return vec![one_address];
    };
    let first = access.number("range_base");
    let range = (first..first + access.number("range")).step_by(4);
    range
        .filter(|address| address.wrapping_sub(one_address) % stride == 0)
        .collect()
}
