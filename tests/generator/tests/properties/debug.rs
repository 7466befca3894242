//! Debug information stays true through the optimiser and the linker, and changes no code.

use ir_core::{
    DebugEvent, DebugKind, DebugNode, DebugNodeDecl, DebugOperand, DebugPlace, DebugRecord, Mode,
    Op, Shader, SourcePos,
};
use ir_passes::opt::{OptOptions, optimize};
use linker::LinkOptions;

use crate::roads::through_spirv;
use crate::{Tally, programs};

fn node(shader: &mut Shader, kind: DebugKind, operands: &[DebugOperand]) -> DebugNode {
    shader.add_debug_node(DebugNodeDecl::new(kind, operands.to_vec()))
}

/// `shader` as a front end would describe it: each instruction has a line, and each variable a name.
fn described(shader: &Shader) -> Shader {
    use DebugOperand::{Global, Gone, Node, Number, Text};
    let mut shader = shader.clone();
    let file = shader.intern_name("random");
    let source = node(&mut shader, DebugKind::SOURCE, &[Text(file)]);
    let unit = [Number(1), Number(4), Node(source), Number(2)];
    let unit = node(&mut shader, DebugKind::COMPILATION_UNIT, &unit);
    let mut line = 0;
    let declaration = |shader: &mut Shader, line: u32, scope| {
        let name = Text(shader.intern_name(&format!("at_{line}")));
        vec![
            name,
            Gone,
            Node(source),
            Number(line),
            Number(0),
            Node(scope),
        ]
    };

    for variable in shader.variables().collect::<Vec<_>>() {
        if shader[variable].mode() == Mode::Private {
            line += 1;
            let mut operands = declaration(&mut shader, line, unit);
            operands.extend([Text(file), Global(shader[variable].pointer()), Number(0)]);
            node(&mut shader, DebugKind::GLOBAL_VARIABLE, &operands);
        }
    }
    for function in shader.functions_to_edit() {
        let operands = declaration(&mut shader, line, unit);
        let scope = node(&mut shader, DebugKind::FUNCTION, &operands);
        shader[function].debug = Some(scope);
        let mut place = DebugPlace::default();
        place.scope = Some(scope);
        place.source = Some(source);
        for inst in shader.body(function).collect::<Vec<_>>() {
            line += 1;
            let column = 0;
            let loc = shader.intern_debug_loc(Some(SourcePos { file, line, column }), place);
            shader.set_loc(inst, loc);
            if let Op::Local(_) = shader.op(inst) {
                let operands = declaration(&mut shader, line, scope);
                let variable = node(&mut shader, DebugKind::LOCAL_VARIABLE, &operands);
                let pointer = shader.describe(inst.value());
                let record = DebugRecord::new(DebugEvent::Declare, variable, &[pointer], loc);
                shader.add_debug_record(shader.after(inst), record);
            }
        }
    }
    shader
}

/// The module without its names, lines and debug information.
fn code(shader: &Shader) -> Vec<u32> {
    let mut shader = shader.clone();
    ir_spirv::strip(&mut shader, ir_spirv::Strip::Debug);
    ir_spirv::write(&shader).unwrap()
}

fn assigned_values(shader: &Shader) -> usize {
    let records = shader
        .all_insts()
        .flat_map(|inst| shader.debug_records(inst));
    records
        .filter(|record| record.event == DebugEvent::Assign)
        .filter_map(|record| shader.described_value(record.values[0]))
        .count()
}

#[test]
fn the_optimiser_keeps_it_true_and_ignores_it() {
    let mut tally = Tally::default();
    let mut kept = 0;
    for (position, (name, plain)) in programs(8).enumerate() {
        let options = match position / 2 % 3 {
            0 => OptOptions::for_target(),
            _ => OptOptions::default(),
        };
        let original: Vec<Shader> = plain.iter().map(described).collect();
        let mut stages = original.clone();
        for (shader, mut plain) in stages.iter_mut().zip(plain) {
            optimize(shader, &options, &mut ());
            optimize(&mut plain, &options, &mut ());
            assert!(code(shader) == code(&plain), "{name}: the code differs");
            kept += assigned_values(shader);
        }
        tally.expect_alike(&name, &original, &through_spirv(&name, &stages), false);
    }
    assert!(kept > 0);
    tally.finish();
}

#[test]
fn the_linker_keeps_it_true_and_ignores_it() {
    let mut tally = Tally::default();
    for seed in crate::seeds(8) {
        let name = format!("pipeline {seed}");
        let mut plain = generator::pipeline(seed);
        let original: Vec<Shader> = plain.iter().map(described).collect();
        let mut stages = original.clone();
        for stages in [&mut stages, &mut plain] {
            linker::link_to_variables(stages, &LinkOptions::default(), &mut ()).unwrap();
        }
        for (shader, plain) in stages.iter().zip(&plain) {
            assert!(code(shader) == code(plain), "{name}: the code differs");
        }
        tally.expect_alike(&name, &original, &through_spirv(&name, &stages), false);
    }
    tally.finish();
}
