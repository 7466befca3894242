//! Each Rust name that the manual's prose shows. This file only has to compile.
//!
//! `linker::backend` is left out: it became the crate `ir-backend`, as the changelog says.

#![allow(dead_code, unused_imports)]

mod readme {
    use slotwise::{compile, link, optimize};
}

mod architecture_and_ir {
    use ir_builder::eval;
    use ir_core::AluOp;
}

mod executor {
    use ir_exec::{Model, Ram};

    fn methods<M: Model>() {
        let _ = M::intrinsic;
        let _ = M::outputs;
    }
}

mod io {
    use ir_core::{IoAccess, IoSemantics, Shader};
    use ir_passes::io::{
        Interface, IoUsage, fold_io_offsets, lower_io_semantics, lower_io_to_scalar,
        lower_io_to_temporaries, pack_clip_cull, raise_io_to_variables, redeclare_varyings,
        vectorize_io,
    };
    use ir_passes::memory::{
        lower_atomic_counters, lower_counters_to_ssbo, lower_explicit_io, lower_uniform_io,
        lower_uniforms_to_ubo,
    };

    fn members(shader: &Shader, inst: ir_core::Inst) {
        let _ = shader.io_access(inst);
        let _ = Interface::of;
        let _ = IoUsage::of;
        let _ = &shader.io_form;
        let _ = &shader.storage;
    }
}

mod linking {
    use linker::{PackingRules, check, link, link_to_variables};
}

mod migrating {
    use ir_core::{IoAccess, IoForm::Driver, Traits, intrinsics};
    use ir_exec::Verdict::Differs;
    use ir_passes::legacy_io::{
        LegacyOp, legacy_io_to_semantic, scalar_size, semantic_io_to_legacy, vec4_size,
    };

    fn members(access: &IoAccess) {
        let _ = Traits::DRIVER_IO;
        let _ = &access.io.location;
        let _ = &access.io.component;
        let _ = &access.offset;
        let _ = &access.kind;
        let _ = &access.value;
        let _ = &access.mask;
    }
}

mod optimiser {
    use ir_passes::algebra::{shrink_vectors, spread_invariance};
    use ir_passes::function::{
        inline, inline_all, lower_constant_initializers, lower_returns, select_entry_point,
    };
    use ir_passes::opt::Unroll::{Faster, Never, Smaller};
    use ir_passes::opt::{
        OptOptions, Optimizer, clean_up, narrow_loads, nest_early_exits, optimize, remove_dead_code,
        simplify, tidy, unroll_loops,
    };
    use ir_passes::variable::{
        globals_to_locals, large_constants_to_data, lower_copies, lower_indirect_derefs,
        remove_dead_variables, remove_unused_resources, variables_to_ssa,
    };

    fn members() {
        let _ = OptOptions::for_target;
    }
}

mod targets {
    use ir_passes::analysis::divergence::mark_uniform;
    use ir_passes::target::{
        AluSet, check_legal, gather_outputs, lower_alpha_test, lower_alu, lower_clip_planes,
        lower_constant_blend, lower_discard_to_demote, lower_geometry_counters, lower_indirect_io,
        lower_io_to_32_bits, lower_jumps, lower_subgroups, lower_switches, lower_system_values,
        lower_to_scalars,
    };

    fn members() {
        let _ = AluSet::minimal;
    }
}

mod writing_a_pass {
    use ir_builder::Rewrite::{Changed, Keep, Remove, Value};
    use ir_builder::{
        Builder, PassError, require_io_form, require_stage, try_rewrite, try_rewrite_each,
    };
    use ir_passes::PASSES;
}

mod nak {
    use backend_nak::layout::{MeshArea, MeshLayout, StageLayout};
    use backend_nak::{Backend, Key, Layout, PipelineLayout, compile, intrinsics};

    fn key(key: Key) {
        let Key { sm: _, tess_domain: _, task_shader: _, input_clip_distances: _, .. } = key;
    }

    fn layout(layout: &Layout, stage: &StageLayout, mesh: &MeshLayout) {
        let _ = MeshArea::offset_of;
        let _ = layout.io.grids();
        let _ = &layout.root_table;
        let _ = &layout.buffers;
        let _ = &stage.banks;
        let _ = &mesh.shared_offset;
    }
}

mod ir3 {
    use backend_ir3::layout::Vpc;
    use backend_ir3::{Backend, Key, Layout, compile, intrinsics};

    fn key(key: Key) {
        let Key {
            subgroup_size: _, patch_vertices: _, tess_domain: _, next_stage: _,
            input_clip_distances: _, a650: _, shared_push_constants: _, image_offsets: _, ..
        } = key;
    }

    fn layout() {
        let _ = Vpc::link;
    }
}

mod brw {
    use backend_brw::{Backend, Key, Layout, compile, intrinsics, layout};

    fn key(key: Key) {
        let Key {
            subgroup_size: _, tess_domain: _, mesh_shader: _, input_clip_distances: _,
            input_primitive_id: _, alpha_to_coverage: _, push_ubos: _, image_params: _, ..
        } = key;
    }
}

mod aco {
    use backend_aco::layout::{FragmentLayout, StageLayout};
    use backend_aco::{Backend, Key, Layout, VertexAttribute, VertexBinding, compile, intrinsics};

    fn key(key: Key, attribute: VertexAttribute, binding: VertexBinding) {
        let Key {
            subgroup_size: _, attributes: _, bindings: _, patch_vertices: _, patches: _,
            tess_domain: _, next_stage: _, input_clip_distances: _, colors: _, ..
        } = key;
        let VertexAttribute { binding: _, offset: _, format: _, .. } = attribute;
        let VertexBinding { stride: _, divisor: _, .. } = binding;
    }

    fn layout(stage: &StageLayout, fragment: &FragmentLayout) {
        let _ = &stage.arguments;
        let _ = &fragment.primitive_inputs;
    }
}
