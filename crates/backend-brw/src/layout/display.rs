//! The layout as text for people.

use std::fmt;

use ir_backend::{LayoutText, hex};

use super::{FragmentLayout, Layout, PushLayout, StageLayout};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |sheet| {
            self.stages.iter().for_each(|it| stage(sheet, it))
        })
    }
}

fn stage(sheet: &mut LayoutText, own: &StageLayout) {
    sheet.heading(own.stage);
    sheet.resources(&own.resources);
    for (side, map) in [("output", &own.outputs), ("primitive", &own.primitives)] {
        (0..map.slots()).for_each(|at| sheet.list(format!("{side} slot {at}"), map.locations(at)));
    }
    sheet.counts(&[
        ("entry size / 64", own.entry_size),
        ("patch slots", own.outputs.patch_slots()),
        ("pushed input pairs", own.pushed_pairs),
    ]);
    if let Some(it) = own.geometry {
        sheet.counts(&[
            ("control bits", it.control_format as u32),
            ("control size / 32", it.control_header_size),
            ("vertex size / 32", it.vertex_size),
        ]);
        sheet.list("static vertex count", it.static_vertex_count);
    }
    if let Some(it) = own.mesh {
        sheet.line("primitives from slot", it.primitive_slot);
        sheet.line("vertices from slot", it.vertex_slot);
    }
    sheet.distances(own.clip_mask, own.cull_mask);
    sheet.captures(&own.captures);
    own.fragment.iter().for_each(|it| fragment(sheet, it));
    pushed(sheet, &own.push);
}

fn fragment(sheet: &mut LayoutText, it: &FragmentLayout) {
    let order = it
        .urb_setup
        .first_slot
        .map_or("reordered".into(), |at| format!("from slot {at}"));
    sheet.line(
        "attributes",
        format_args!("{}, {order}", it.urb_setup.count),
    );
    sheet.line("flat mask", hex(it.flat_mask));
    sheet.line("barycentric mask", hex(it.barycentric_mask));
    sheet.line("colour mask", hex(it.color_mask));
    sheet.fragment(&it.state);
}

fn pushed(sheet: &mut LayoutText, push: &PushLayout) {
    let at = |byte: u32| format!("pushed at {byte}");
    if push.constant_bytes != 0 {
        sheet.line(
            at(0),
            format_args!("{} bytes of push constants", push.constant_bytes),
        );
    }
    if let Some(byte) = push.driver_values {
        sheet.line(at(byte), "view index, workgroup counts and draw index");
    }
    let images = push
        .images
        .iter()
        .map(|it| format!("image {}.{}[{}]", it.set, it.binding, it.element));
    sheet.list(at(push.image_params), images);
    for it in &push.ubos {
        let (count, buffer, offset) = (it.registers, it.buffer, it.offset);
        sheet.line(
            at(it.pushed_at),
            format!("{count} registers of buffer {buffer:#x}, from byte {offset}"),
        );
    }
}
