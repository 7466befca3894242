//! The manual's pieces of Rust that are not whole programs. Each is between `// from` and `// end`.

use std::error::Error;

use first_release::{Gpu, migrated};
use ir_core::{AluOp, IoForm, Shader};
use ir_exec::{Options, Pipeline, Verdict, compare};
use ir_passes::legacy_io::{semantic_io_to_legacy, vec4_size};
use ir_passes::target::{AluSet, Widths};

fn read(path: &str) -> Result<Shader, Box<dyn Error>> {
    Ok(ir_spirv::read(&std::fs::read(path)?)?.shader)
}

#[test]
fn the_library_links() -> Result<(), Box<dyn Error>> {
    // from README.md
    let vertex = slotwise::words_from_bytes(&std::fs::read("lit.vert.spv")?)?;
    let fragment = slotwise::words_from_bytes(&std::fs::read("lit.frag.spv")?)?;
    let options = slotwise::Options::default().specialize("SPECULAR", false);
    let linked: Vec<Vec<u32>> = slotwise::link(&[&vertex, &fragment], &options)?;
    // end
    assert!(linked[0].len() < vertex.len());
    assert!(linked[1].len() < fragment.len());
    Ok(())
}

#[test]
fn a_shader_converts_to_legacy_io() -> Result<(), Box<dyn Error>> {
    let mut shader = read("lit.vert.spv")?;
    let _ = ir_passes::function::inline_all(&mut shader)?;
    let _ = ir_passes::io::lower_io_semantics(&mut shader)?;
    // from docs/migrating.md
    let table = semantic_io_to_legacy(&mut shader, &vec4_size)?;
    // end
    drop(table);
    assert_eq!(shader.io_form, IoForm::Legacy);
    Ok(())
}

#[test]
fn a_lowered_pipeline_is_compared_with_its_source() -> Result<(), Box<dyn Error>> {
    let source = [read("lit.vert.spv")?, read("lit.frag.spv")?];
    let [mut vertex, mut fragment] = source.clone();
    let layout = migrated::compile(&mut vertex, &mut fragment)?;
    let lowered = [vertex, fragment];
    // from docs/migrating.md
    let on_gpu = Pipeline::new(&lowered).with_model(Gpu::new(layout));
    let verdict = compare(&Pipeline::new(&source), &on_gpu, &Options::default());
    // end
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict}");
    Ok(())
}

#[test]
fn a_target_lists_its_operations() {
    // from docs/targets.md
    let alu = AluSet::common()
        .with_doubles()
        .with(Widths::B32, &[AluOp::FFract, AluOp::UMulHigh])
        .with(Widths::B16 | Widths::PAIR16, &[AluOp::FAdd, AluOp::FMul])
        .without(Widths::B32, &[AluOp::INeg]);
    // end
    assert_ne!(alu, AluSet::common());
}

#[test]
fn a_backend_compiles() -> Result<(), Box<dyn Error>> {
    let stages = vec![read("lit.vert.spv")?];
    let key = backend_nak::Key::default();
    let options = backend_nak::Options::default();
    let outcome =
        // from docs/backend-nak.md
        backend_nak::compile(stages, &key, &options, &mut ());
        // end
    assert_eq!(outcome?.stages[0].io_form, IoForm::Driver);
    Ok(())
}
