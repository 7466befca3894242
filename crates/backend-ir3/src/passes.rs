//! The passes that can be run by name.

use ir_builder::{Pass, Progress};
use linker::backend::author::compile_alone;

use crate::Ir3;
use crate::lower::images::{lower_image_offsets, lower_image_strides};

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "lower_for_ir3",
        "Compiles one stage on its own for Adreno GPUs; takes the fields of the key",
        compile_alone::<Ir3>,
    ),
    Pass::new(
        "lower_image_offsets_ir3",
        "Gives each access to a storage image its byte offset, from `load_image_stride_ir3`",
        |shader, _| Ok(Progress::from(!lower_image_offsets(shader)?.is_empty())),
    ),
    Pass::new(
        "lower_image_strides_ir3",
        "Reads image strides from the constant file, from the vec4 `first` on",
        |shader, args| {
            Ok(lower_image_strides(
                shader,
                args.optional("first")?.unwrap_or(0),
            ))
        },
    ),
];
