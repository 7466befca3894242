//! What a driver does, from SPIR-V words to instruction selection, with one backend crate and none of
//! its default features.
//!
//! Cargo unites the features of all packages in one run, so only
//! `cargo test -p slotwise-one-dependency` builds the backend without them.

use std::collections::BTreeSet;
use std::error::Error;

use backend_nak::intrinsics::NakOp;
use backend_nak::ir_core::{AluOp, IoForm, Location, Op, Shader, Stage};
use backend_nak::ir_passes::io::Direction;
use backend_nak::{Compiled, Key, Layout, Options, compile, ir_spirv};

const VERTEX: &[u8] = include_bytes!("../../../examples/lit.vert.spv");
const FRAGMENT: &[u8] = include_bytes!("../../../examples/lit.frag.spv");

const BYTES_PER_COMPONENT: usize = 4;

/// A module as `vkCreateShaderModule` receives it.
fn words(bytes: &[u8]) -> Vec<u32> {
    let (chunks, _) = bytes.as_chunks();
    chunks.iter().copied().map(u32::from_le_bytes).collect()
}

fn compile_example() -> Result<Compiled<Layout>, Box<dyn Error>> {
    let mut stages = Vec::new();
    for module in [VERTEX, FRAGMENT] {
        stages.push(ir_spirv::read_words(&words(module))?.shader);
    }
    Ok(compile(
        stages,
        &Key::default(),
        &Options::default(),
        &mut (),
    )?)
}

/// What an instruction selector sees of one stage.
#[derive(Default)]
struct Selection {
    float_products: usize,
    /// The attribute address of each component that is stored.
    stored: BTreeSet<u32>,
    /// The attribute address of each component that is interpolated.
    interpolated: BTreeSet<u32>,
}

fn select(shader: &Shader) -> Selection {
    let mut selection = Selection::default();
    for inst in shader.all_insts() {
        if let Op::Alu(AluOp::FMul | AluOp::FFma) = shader.op(inst) {
            selection.float_products += 1;
        }
        match shader.intrinsic_of(inst) {
            Some(NakOp::AstNv(store)) => {
                let addresses = store.base..store.base + store.range;
                selection
                    .stored
                    .extend(addresses.step_by(BYTES_PER_COMPONENT));
            }
            Some(NakOp::IpaNv(load)) => {
                selection.interpolated.insert(load.base);
            }
            _ => {}
        }
    }
    selection
}

#[test]
fn the_lowered_stages_can_be_walked_and_agree_on_addresses() -> Result<(), Box<dyn Error>> {
    let compiled = compile_example()?;
    let [vertex, fragment] = &compiled.stages[..] else {
        panic!("two stages went in");
    };
    for stage in [vertex, fragment] {
        stage.validate()?;
        assert_eq!(stage.io_form, IoForm::Driver);
    }
    let vertex = select(vertex);
    let fragment = select(fragment);
    assert!(vertex.float_products > 0 && fragment.float_products > 0);
    assert!(!fragment.interpolated.is_empty());
    assert!(fragment.interpolated.is_subset(&vertex.stored));
    Ok(())
}

#[test]
fn the_layout_says_where_each_attribute_and_varying_is() -> Result<(), Box<dyn Error>> {
    let layout = compile_example()?.layout;
    let row = |stage, direction, location| {
        let mut rows = layout.io.rows().iter();
        rows.find(|row| {
            row.stage == stage && row.direction == direction && row.api_location == Some(location)
        })
        .expect("the example has it")
    };
    let position = row(Stage::Vertex, Direction::Input, Location::Attribute(0));
    assert_eq!(position.name, "position");
    assert_eq!(position.components, 3);

    let written = row(Stage::Vertex, Direction::Output, Location::Generic(2));
    let read = row(Stage::Fragment, Direction::Input, Location::Generic(2));
    assert_eq!(written.name, "to_eye");
    assert_eq!(written.slot_components(), read.slot_components());
    Ok(())
}
