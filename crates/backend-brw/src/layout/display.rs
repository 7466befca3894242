//! The layout as text for people.

use std::fmt;

use ir_backend::{LayoutText, hex};

use super::{FragmentLayout, Layout, PushLayout, PushSource, StageLayout, UboRange};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |text| {
            if let Some(multiview) = self.multiview {
                text.heading("multiview");
                let label = match multiview.replicates {
                    true => "replicated views",
                    false => "instanced views",
                };
                text.list(label, multiview.views());
            }
            for stage in &self.stages {
                write_stage(text, stage);
            }
        })
    }
}

fn write_stage(text: &mut LayoutText, stage: &StageLayout) {
    text.heading(stage.stage);
    text.resources(&stage.resources);
    text.line("dispatch width", stage.dispatch_width);
    text.list("element masks", stage.element_masks.iter().map(hex));
    for (label, map) in [("output", &stage.outputs), ("primitive", &stage.primitives)] {
        for slot in 0..map.slots() {
            text.list(format!("{label} slot {slot}"), map.locations(slot));
        }
    }
    text.counts(&[
        ("entry size / 64", stage.entry_size),
        ("patch slots", stage.outputs.patch_slots()),
        ("pushed input pairs", stage.pushed_pairs),
    ]);
    if let Some(geometry) = stage.geometry {
        text.counts(&[
            ("control bits", geometry.control_format.bits()),
            ("control size / 32", geometry.control_header_size),
            ("vertex size / 32", geometry.vertex_size),
        ]);
        text.list("static vertex count", geometry.static_vertex_count);
    }
    if let Some(mesh) = stage.mesh {
        text.line("index dwords", mesh.index_dwords());
        text.line("primitives from slot", mesh.primitive_slot);
        text.line("vertices from slot", mesh.vertex_slot);
    }
    text.distances(stage.clip_mask, stage.cull_mask);
    text.captures(&stage.captures);
    if let Some(fragment) = &stage.fragment {
        write_fragment(text, fragment);
    }
    for (label, table) in [
        ("surface", &stage.tables.surfaces),
        ("sampler", &stage.tables.samplers),
    ] {
        for (index, entry) in table.iter().enumerate() {
            text.line(format_args!("{label} {index}"), entry);
        }
    }
    write_push(text, &stage.push);
}

fn write_fragment(text: &mut LayoutText, fragment: &FragmentLayout) {
    let count = fragment.urb_setup.count;
    let attributes = match fragment.urb_setup.first_slot {
        Some(slot) => format!("{count}, from slot {slot}"),
        None => format!("{count}, reordered"),
    };
    text.line("attributes", attributes);
    text.line("flat mask", hex(fragment.flat_mask));
    text.line("barycentric mask", hex(fragment.barycentric_mask));
    text.line("colour mask", hex(fragment.color_mask));
    text.fragment(&fragment.state);
}

fn write_push(text: &mut LayoutText, push: &PushLayout) {
    let label = |byte: u32| format!("pushed at {byte}");
    if push.constant_bytes != 0 {
        let bytes = push.constant_bytes;
        text.line(label(0), format_args!("{bytes} bytes of push constants"));
    }
    if let Some(byte) = push.driver_values {
        text.list(label(byte), &push.values);
    }
    let images = push
        .images
        .iter()
        .map(|image| format!("image {}.{}[{}]", image.set, image.binding, image.element));
    text.list(label(push.image_params), images);
    for range in &push.ubos {
        let UboRange {
            source,
            offset,
            registers,
            pushed_at,
        } = *range;
        let source = match source {
            PushSource::Surface(index) => format!("surface {index}"),
            PushSource::Set(slot) => format!("the set in slot {slot}"),
        };
        let range = format!("{registers} registers of {source}, from byte {offset}");
        text.line(label(pushed_at), range);
    }
    if let Some(inline) = &push.inline {
        let address = inline.has_address.then(|| "their address".to_owned());
        let dwords = inline.dwords.iter().map(|dword| format!("dword {dword}"));
        text.list("inline data", address.into_iter().chain(dwords));
    }
}
