//! The layout as text.

use std::fmt;

use ir_core::{BuiltIn, Location, Stage};
use ir_passes::io::Direction;
use linker::backend::IoRow;

use super::*;

/// A register, as in `r3.y`.
struct Register(u32);

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            NO_REGISTER => f.write_str("none"),
            number => write!(f, "r{}.{}", number / 4, ["x", "y", "z", "w"][number as usize % 4]),
        }
    }
}

impl Layout {
    /// Where the first component of a row is. `clip_count` distances come before any cull distance.
    pub(crate) fn address(&self, row: &IoRow, clip_count: u32) -> Option<String> {
        let distance = |n: u16, before: u32| {
            let at = before + 4 * u32::from(n) + u32::from(row.component);
            (Location::ClipCull((at / 4) as u16), at % 4)
        };
        let (slot, c) = match row.slot {
            Location::Clip(n) => distance(n, 0),
            Location::Cull(n) => distance(n, clip_count),
            slot => (slot, row.component.into()),
        };
        let (own, is_input) = (self.stage(row.stage)?, row.direction == Direction::Input);
        let writer = if is_input { self.producer(row.stage) } else { Some(own) };
        let register = |first: u32| Register(first + c).to_string();
        Some(match (slot, &own.fragment) {
            (Location::Attribute(n), _) => register(own.input_register(Preload::Attribute(n))?),
            (_, Some(fragment)) if is_input => {
                format!("vpc {}", fragment.varyings.iter().find(|it| it.slot == slot)?.location + c)
            }
            (Location::Color(n), Some(it)) => register(
                it.outputs.colors.get(usize::from(n) + usize::from(row.dual_source))?.register,
            ),
            (Location::BuiltIn(BuiltIn::FRAG_DEPTH), Some(it)) => register(it.outputs.depth),
            (Location::BuiltIn(BuiltIn::SAMPLE_MASK), Some(it)) => register(it.outputs.sample_mask),
            (_, Some(it)) => register(it.outputs.stencil),
            (Location::Patch(n), _) => format!("patch dword {}", 4 * u32::from(n) + c),
            (
                Location::BuiltIn(which @ (BuiltIn::TESS_LEVEL_OUTER | BuiltIn::TESS_LEVEL_INNER)),
                _,
            ) => {
                format!("factor dword {}", TessFactors::of(own.domain?).offset(which, c)?)
            }
            _ => match writer {
                None => format!("map[{}]", map_index(slot).ok()?),
                Some(StageLayout { local: Some(it), .. }) => {
                    format!("local byte {}", it.map.offset(slot)? + 4 * c)
                }
                Some(StageLayout { patch: Some(it), .. }) => {
                    format!("patch dword {}", it.map.offset(slot)? + c)
                }
                Some(writer) => {
                    let first = writer.output(slot)?.register;
                    match self.vpc.as_ref()?.location_of(first + c) {
                        Some(location) => format!("{}, vpc {location}", register(first)),
                        None => register(first),
                    }
                }
            },
        })
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.io.fmt(f)?;
        self.stages.iter().try_for_each(|stage| write!(f, "\n{stage}"))?;
        self.vpc.iter().try_for_each(|vpc| write!(f, "\n{vpc}"))?;
        self.buffers.fmt(f)
    }
}

impl fmt::Display for StageLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:", self.stage)?;
        for input in &self.inputs {
            writeln!(
                f,
                "  {}: {:?}, mask {:#x}",
                Register(input.register),
                input.value,
                input.mask
            )?;
        }
        if let Some(LocalLayout { map, vertex_stride, primitive_stride, .. }) = &self.local {
            writeln!(
                f,
                "  local memory: vertex stride {vertex_stride}, primitive stride {primitive_stride}"
            )?;
            map.fmt(f)?;
        }
        if let Some((patch, domain)) = self.patch.as_ref().zip(self.domain) {
            let factors = TessFactors::of(domain).stride();
            writeln!(f, "  patch stride {}, factor stride {factors}", patch.stride)?;
            patch.map.fmt(f)?;
        }
        if self.clip_mask | self.cull_mask != 0 {
            writeln!(f, "  clip mask {:#x}, cull mask {:#x}", self.clip_mask, self.cull_mask)?;
        }
        for Capture { buffer, offset, register, .. } in &self.captures {
            writeln!(f, "  feedback buffer {buffer}, byte {offset}: {}", Register(*register))?;
        }
        if let Some(GeometryLayout { threads, invocations, flags_register, .. }) = self.geometry {
            writeln!(
                f,
                "  {invocations} x {threads} threads, flags in {}",
                Register(flags_register)
            )?;
        }
        if let Some(fragment) = &self.fragment {
            let rate = if fragment.per_sample { "sample" } else { "pixel" };
            writeln!(f, "  colour mask {:#x}, runs for each {rate}", fragment.outputs.color_mask)?;
        }
        if let (Stage::Compute, Some([x, y, z])) = (self.stage, self.workgroup_size) {
            writeln!(f, "  workgroup {x} x {y} x {z}, {} bytes shared", self.shared_bytes)?;
        }
        self.constants.fmt(f)
    }
}

impl fmt::Display for PrimitiveMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries
            .iter()
            .try_for_each(|it| writeln!(f, "  map[{}] = {} ({})", it.index, it.offset, it.slot))
    }
}

impl fmt::Display for ConstantFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |Section { first, vec4s }, what: &str| match vec4s {
            0 => Ok(()),
            1 => writeln!(f, "  c{first}: {what}"),
            _ => writeln!(f, "  c{first} to c{}: {what}", first + vec4s - 1),
        };
        line(self.push_constants, "push constants")?;
        line(self.driver_parameters, "driver parameters")?;
        for range in &self.ubo_ranges {
            line(range.section, &format!("buffer {:#x} from byte {}", range.buffer, range.offset))?;
        }
        line(self.image_dimensions, "image dimensions")?;
        line(self.primitive_parameters, "primitive parameters")?;
        line(self.primitive_map, "primitive map")
    }
}

impl fmt::Display for Vpc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = &self.modes[..self.stride.div_ceil(16).min(8) as usize];
        let modes: Vec<_> = words.iter().map(|word| format!("{word:#x}")).collect();
        writeln!(f, "vpc: stride {}, modes {}", self.stride, modes.join(" "))?;
        for entry in &self.entries {
            writeln!(
                f,
                "  {}: {}, mask {:#x}",
                entry.location,
                Register(entry.register),
                entry.mask
            )?;
        }
        let special = [
            ("position", self.position),
            ("point size", self.point_size),
            ("layer", self.layer),
            ("viewport", self.viewport),
            ("shading rate", self.shading_rate),
            ("primitive id", self.primitive_id),
            ("view index", self.view_index),
            ("distances 0 to 3", self.distances[0]),
            ("distances 4 to 7", self.distances[1]),
        ];
        let mut present = special.into_iter().filter(|it| it.1 != NO_LOCATION);
        present.try_for_each(|(what, location)| writeln!(f, "  {what} at {location}"))
    }
}
