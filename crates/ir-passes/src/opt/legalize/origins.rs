//! Points an interpolation at its input, and an image atomic at its image.
//!
//! Both take a pointer, and in raw HLSL output that leads to a copy. While they hold its address, the
//! copy cannot become a value. So each first gets a local of its own, and once the optimiser has
//! found what is stored there, that is traced back to a load:
//!
//! ```text
//! store %copy, (load @in)         %own = local
//! interp_at_centroid %copy   =>   store %own, (load @in)   =>   interp_at_centroid @in
//!                                 interp_at_centroid %own
//! ```

use hashbrown::HashMap;
use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{
    ImageAtomic, InterpAtCentroid, InterpAtOffset, InterpAtSample, Load, Store,
};
use ir_core::{Inst, Mode, Name, Op, Shader, Value, Values};

/// The most instructions that are looked through for one operand.
const MAX_STEPS: u32 = 256;

/// The pointer that `inst` takes, if that must lead to an input or an image and leads to a copy.
#[inline]
pub(super) fn copied_operand(shader: &Shader, inst: Inst) -> Option<Value> {
    let needs_original = shader.is::<InterpAtCentroid>(inst)
        || shader.is::<InterpAtSample>(inst)
        || shader.is::<InterpAtOffset>(inst)
        || shader.is::<ImageAtomic>(inst);
    let pointer = needs_original.then(|| shader.src(inst, 0))?;
    matches!(shader.mode(pointer), Some(Mode::Function | Mode::Private)).then_some(pointer)
}

/// Gives each instruction that points at a copy a local of its own.
pub(super) fn isolate_copies(shader: &mut Shader) -> Progress {
    rewrite_each(shader, |b, inst| {
        let Some(copy) = copied_operand(b, inst) else {
            return Rewrite::Keep;
        };
        let value = b.load(copy);
        let own = b.local(Name::NONE, b.ty(value));
        b.store(own, value);
        b.set_src(inst, 0, own);
        Rewrite::Changed
    })
}

/// Redirects the instructions whose own local is known to hold an input or an image.
pub(super) fn point_at_originals(shader: &mut Shader) -> Progress {
    // `isolate_copies` stores to each such local once, just before its one use.
    let stores = shader
        .all_insts()
        .filter_map(|inst| shader.intrinsic::<Store>(inst));
    let contents: HashMap<Value, Value> =
        stores.map(|store| (store.pointer, store.value)).collect();
    rewrite_each(shader, |b, inst| {
        let Some(&value) = copied_operand(b, inst).and_then(|own| contents.get(&own)) else {
            return Rewrite::Keep;
        };
        let mut trace = Trace { b, inst, steps: 0 };
        if !trace.b.is::<ImageAtomic>(inst) {
            return trace
                .interpolate(value)
                .map_or(Rewrite::Keep, Rewrite::Value);
        }
        let Some(image) = trace.pointer_to(value, Mode::Uniform) else {
            return Rewrite::Keep;
        };
        b.set_src(inst, 0, image);
        Rewrite::Changed
    })
}

struct Trace<'b, 's> {
    b: &'b mut Builder<'s>,
    /// The instruction that is being redirected.
    inst: Inst,
    steps: u32,
}

impl Trace<'_, '_> {
    fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps <= MAX_STEPS).then_some(())
    }

    /// Where in the memory `mode` the value was loaded from.
    fn pointer_to(&mut self, value: Value, mode: Mode) -> Option<Value> {
        self.step()?;
        if let Op::Extract(index) = self.b.op(value) {
            let whole = self.pointer_to(self.b.src(value, 0), mode)?;
            return Some(self.b.part(whole, index));
        }
        let Load { pointer, .. } = self.b.intrinsic(value)?;
        (self.b.mode(pointer) == Some(mode)).then_some(pointer)
    }

    /// `value`, with each input that it is put together from interpolated.
    fn interpolate(&mut self, value: Value) -> Option<Value> {
        if self.b.is_global(value) {
            return Some(value);
        }
        let op = self.b.op(value);
        let ty = self.b.ty(value);
        // A component is taken from the interpolated vector, which every translator can express.
        let picks_component =
            matches!(op, Op::Extract(_)) && self.b.ty(self.b.src(value, 0)).is_vector();
        if picks_component || matches!(op, Op::Construct | Op::Shuffle(_) | Op::Insert(_)) {
            self.step()?;
            let srcs: Values = self.b.srcs(value).collect();
            let srcs: Option<Values> = srcs.iter().map(|&src| self.interpolate(src)).collect();
            return Some(self.b.compute(op, ty, &srcs?));
        }
        let mut srcs: Values = self.b.srcs(self.inst).collect();
        srcs[0] = self.pointer_to(value, Mode::Input)?;
        let interpolation = self.b.op(self.inst);
        Some(self.b.push(interpolation, ty, &srcs).value())
    }
}
