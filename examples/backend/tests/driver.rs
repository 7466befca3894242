//! What a driver does around a backend: it caches a layout, lowers descriptors its own way, and adds
//! code to a compiled stage.

use toy_backend::intrinsics::{LoadBufferToy, LoadHandleToy, StoreColorToy, ToyOp};
use toy_backend::ir_builder::{PassError, Rewrite, rewrite, rewrite_each};
use toy_backend::ir_core::intrinsics::{DescriptorPart, LoadDescriptor, LoadUbo};
use toy_backend::ir_core::{AluOp, Op, Shader, Stage, Type};
use toy_backend::ir_exec::{
    self, Binding, Handled, Invocation, Model, Outputs, Pipeline, Source, Stop, Verdict,
};
use toy_backend::resources::DescriptorRef;
use toy_backend::{Backend, Compiled, Key, Layout, Options, StageFacts, Toy, ir_spirv};

/// This driver has one table for all sets, with this many bytes for each binding number.
const BYTES_OF_A_BINDING: u32 = 64;

fn lit() -> Vec<Shader> {
    let modules: [&[u8]; 2] = [
        include_bytes!("../../lit.vert.spv"),
        include_bytes!("../../lit.frag.spv"),
    ];
    modules
        .map(|bytes| ir_spirv::read(bytes).unwrap().shader)
        .into()
}

fn compile_lit() -> Compiled<Layout> {
    Toy::compile(lit(), &Key::default(), &Options::default(), &mut ()).unwrap()
}

fn compare_with_source(compiled: &Compiled<Layout>, model: impl Model + Clone) -> Verdict {
    let source = lit();
    let lowered = Pipeline::new(&compiled.stages).with_model(model);
    let mut options = ir_exec::Options::default();
    compiled.assumed.configure(&mut options);
    ir_exec::compare(&Pipeline::new(&source), &lowered, &options)
}

#[test]
fn a_layout_comes_back_from_a_cache() {
    let layout = compile_lit().layout;
    assert_eq!(layout.descriptors.sets()[0].bytes, 24);
    let cached = serde_json::to_string(&layout).unwrap();
    assert_eq!(serde_json::from_str::<Layout>(&cached).unwrap(), layout);
}

#[test]
fn the_model_reads_descriptors_from_where_the_layout_says() {
    let compiled = compile_lit();
    let verdict = compare_with_source(&compiled, Toy::model(&compiled.layout));
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict:?}");

    // The two textures' descriptors are at bytes 8 and 16. This makes them change places.
    let mut swapped = compiled.clone();
    rewrite(&mut swapped.stages[1], |b, load: LoadHandleToy| {
        match b.const_u32(load.offset) {
            Some(offset @ 8..) => {
                let offset = b.imm_u32(if offset < 16 { offset + 8 } else { offset - 8 });
                Rewrite::Value(b.emit(Type::U32, LoadHandleToy { offset, ..load }))
            }
            _ => Rewrite::Keep,
        }
    });
    let verdict = compare_with_source(&swapped, Toy::model(&swapped.layout));
    assert!(matches!(verdict, Verdict::Differs(_)), "{verdict:?}");
}

/// The driver's own lowering of descriptors. A binding has its image or buffer first, and then its
/// sampler.
fn lower_to_one_table(shader: &mut Shader, facts: &StageFacts) -> Result<(), PassError> {
    rewrite_each(shader, |b, inst| {
        let Some(descriptor) = DescriptorRef::of(b, facts, inst) else {
            return Rewrite::Keep;
        };
        let part = b.intrinsic(inst).map(|load: LoadDescriptor| load.part);
        let inside = if part == Some(DescriptorPart::Sampler) {
            4
        } else {
            0
        };
        let first = descriptor.binding.declared.binding * BYTES_OF_A_BINDING + inside;
        let past_first = b.imul_imm(descriptor.element, 8);
        let offset = b.iadd_imm(past_first, first);
        let handle = b.emit(Type::U32, LoadHandleToy { offset, table: 0 });
        Rewrite::Value(match b.intrinsic(inst) {
            Some(LoadUbo { offset, .. }) => {
                b.emit(b.current_type(), LoadBufferToy { handle, offset })
            }
            None => handle,
        })
    });
    Ok(())
}

/// Toy, with the table that this driver fills.
#[derive(Clone)]
struct WithOneTable<M>(M);

impl<M: Model> Model for WithOneTable<M> {
    fn intrinsic(&mut self, invocation: &mut dyn Invocation) -> Result<Handled, Stop> {
        let Some(ToyOp::LoadHandleToy(load)) = invocation.shader().intrinsic_of(invocation.inst())
        else {
            return self.0.intrinsic(invocation);
        };
        let offset = invocation.u32(load.offset)?;
        let number = invocation.descriptor(Binding::new(0, offset / BYTES_OF_A_BINDING));
        // Toy's model has every bit of a sampler's handle flipped.
        let is_sampler = offset % BYTES_OF_A_BINDING == 4;
        invocation.set_result(0, (if is_sampler { !number } else { number }).into());
        Ok(Handled::Yes)
    }

    fn begin(&mut self, invocation: &mut dyn Invocation) -> Result<(), Stop> {
        self.0.begin(invocation)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        self.0.outputs(source, outputs)
    }
}

#[test]
fn a_driver_lowers_descriptors_its_own_way() -> Result<(), Box<dyn std::error::Error>> {
    let stages = lit();
    let key = Key::default();
    let options = Options::default();
    let compiled =
        Toy::compile_with_descriptors(stages, &key, &options, &mut lower_to_one_table, &mut ())?;

    assert_eq!(compiled.layout.descriptors.sets(), []);
    let verdict = compare_with_source(&compiled, WithOneTable(Toy::model(&compiled.layout)));
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict:?}");
    Ok(())
}

#[test]
fn what_a_driver_adds_is_brought_back_to_the_closed_list() -> Result<(), PassError> {
    let key = Key::default();
    let options = Options::default();
    let closed_list = Toy::instruction_set(Stage::Fragment, &key);
    let mut compiled = compile_lit();
    let fragment = &mut compiled.stages[1];

    // Gamma correction, with an operation that Toy lacks.
    rewrite(fragment, |b, store: StoreColorToy| {
        let gamma = b.imm_f32(1.0 / 2.2);
        let value = b.alu(AluOp::FPow, &[store.value, gamma]);
        b.effect(StoreColorToy { value, ..store });
        Rewrite::Remove
    });
    assert!(closed_list.check(fragment).is_err());
    let logarithms_before = count(fragment, AluOp::FLog2);

    Toy::legalize(fragment, &compiled.facts[1], &key, &options)?;
    closed_list.check(fragment)?;
    assert_eq!(count(fragment, AluOp::FLog2), logarithms_before + 4);
    Ok(())
}

fn count(shader: &Shader, op: AluOp) -> usize {
    shader
        .all_insts()
        .filter(|&inst| shader.op(inst) == Op::Alu(op))
        .count()
}
