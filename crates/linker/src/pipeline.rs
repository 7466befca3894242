//! The order of the steps, over a whole pipeline.
//!
//! Each stage is first optimised alone, and its I/O lowered to semantic form. Then there are two sweeps:
//!
//! - Down the pipeline go constants and uniform expressions. What a consumer learns, it can hand on.
//! - Up the pipeline go all the steps. A varying that dies takes its code with it, and so may leave the
//!   producer's own inputs unread, for the next pair to remove.

use std::collections::BTreeMap;

use ir_builder::Observer;
use ir_core::{IoForm, Shader, Stage};
use ir_passes::io::has_unmodelled_io;

use crate::check::checked_declarations;
use crate::declarations::has_composite_varyings;
use crate::link::{Link, report_untouched};
use crate::options::Settings;
use crate::pair::{Changed, Pair};
use crate::runner::{PassRunner, instruction_count};
use crate::shape::Shape;
use crate::shared::SharedLink;
use crate::{
    Change, LinkError, LinkOptions, Report, StageReport, check_resources, position, steps,
};

/// How long a chain of outputs that only feed each other, by being read back, is followed.
pub(crate) const MAX_READ_BACK_ROUNDS: usize = 4;

/// Optimises each stage, and what passes between them.
///
/// The stages are in pipeline order, with one entry point each and their I/O as variables or in
/// semantic form. They are left in semantic form, and work only with each other. The first stage's
/// inputs and the last one's outputs stay as they are. After an error, drop the stages.
#[tracing::instrument(level = "debug", skip_all)]
pub fn link(
    stages: &mut [Shader],
    options: &LinkOptions,
    observer: &mut dyn Observer,
) -> Result<Report, LinkError> {
    link_into(IoForm::Semantic, Shape::Chain, stages, options, observer)
}

/// [`link`], which goes on to turn I/O back into variables, ready to be written as SPIR-V.
/// Each location between two stages is one variable, with the same name in both.
///
/// A stage with I/O that semantic form cannot express, such as a passthrough geometry shader, is
/// only optimised, and the varyings on both its sides stay as they are.
#[tracing::instrument(level = "debug", skip_all)]
pub fn link_to_variables(
    stages: &mut [Shader],
    options: &LinkOptions,
    observer: &mut dyn Observer,
) -> Result<Report, LinkError> {
    link_into(IoForm::Variables, Shape::Chain, stages, options, observer)
}

/// [`link_to_variables`] for stages that several pipelines share, as pipeline libraries and shader
/// objects do.
///
/// `stages` are those before the rasteriser, in pipeline order, and then all the fragment shaders
/// that they are ever used with. The results work with each of those, and with none. If none is
/// given, as for a depth pass, every varying goes that transform feedback does not capture.
///
/// A resource layout that is given serves all the pipelines. One that is derived is each one's own.
#[tracing::instrument(level = "debug", skip_all)]
pub fn link_shared(
    stages: &mut [Shader],
    options: &LinkOptions,
    observer: &mut dyn Observer,
) -> Result<Report, LinkError> {
    let shape = Shape::of_shared(stages);
    link_into(IoForm::Variables, shape, stages, options, observer)
}

/// Links `stages`, and leaves their I/O in `form`.
fn link_into(
    form: IoForm,
    shape: Shape,
    stages: &mut [Shader],
    options: &LinkOptions,
    observer: &mut dyn Observer,
) -> Result<Report, LinkError> {
    let declared = checked_declarations(stages, shape)?;
    if let Some(layout) = &options.resources {
        check_resources(stages, layout)?;
    }
    let original_sizes: Vec<_> = stages.iter().map(instruction_count).collect();
    let settings = &Settings::new(options, form, stages.iter());
    let optimizer = options.optimizer.clone().with_exact(settings.exact);
    let mut runner = PassRunner::new(optimizer, observer);

    let left_alone = stages_left_alone(form, shape, stages);
    let mut chain_length = stages.len();
    let mut shared = None;
    if let Shape::Fan { producer } = shape {
        chain_length = producer + 1;
        if !left_alone[producer..].contains(&true) {
            shared = Some(SharedLink::new(producer, stages, &declared, options));
        }
    }
    let shared_positions = shared.as_ref().map_or(0..0, SharedLink::positions);

    let mut links = Vec::new();
    // By the position of the consumer.
    let mut interface_reports = BTreeMap::new();
    for consumer in 1..stages.len() {
        let producer = shape.producer_of(consumer);
        if consumer < chain_length && !left_alone[producer] && !left_alone[consumer] {
            links.push(Link::new(consumer, stages, &declared));
        } else if !shared_positions.contains(&producer) {
            // Made now, while `declared` still fits the stages.
            let report = report_untouched([producer, consumer], stages, &declared);
            interface_reports.insert(consumer, report);
        }
    }

    // The size of each optimised stage, for as long as no step has rewritten its code.
    let mut optimized_sizes = Vec::with_capacity(stages.len());
    for (position, shader) in stages.iter_mut().enumerate() {
        // Asked first, since removing unused resources gives the variables new handles.
        let is_composite = has_composite_varyings(shader, &declared[position]);
        runner.optimize(shader);
        let is_shared = shared_positions.contains(&position);
        optimized_sizes.push((!is_shared).then(|| instruction_count(shader)));
        // With no varyings to look at, a stage's I/O can stay as variables.
        let is_linked = is_shared || links.iter().any(|link| link.has_stage(position));
        if form == IoForm::Semantic || is_linked {
            runner
                .lower_io(shader)
                .map_err(LinkError::in_stage(position))?;
        }
        if is_composite {
            runner.clean_up(shader);
        }
    }

    let must_keep_position = form == IoForm::Variables
        && stages
            .get(1)
            .is_some_and(|next| next.stage() != Some(Stage::Fragment))
        && position::is_stored(&stages[0]);

    // The last stage has none to hand anything on to.
    for link in &mut links {
        if link.consumer + 1 < stages.len() {
            let rewritten = push_down(link.pair(stages, settings), &mut runner);
            link.forget_sizes(rewritten, &mut optimized_sizes);
        }
    }
    if let Some(shared) = &mut shared {
        shared.optimize(stages, settings, &mut runner);
    }
    for link in links.iter_mut().rev() {
        let rewritten = optimize_pair(link.pair(stages, settings), &mut runner);
        link.forget_sizes(rewritten, &mut optimized_sizes);
    }

    if must_keep_position {
        position::restore(&mut stages[0]);
    }

    for link in &links {
        interface_reports.insert(link.consumer, link.finish(stages, &declared, form)?);
    }
    if let Some(shared) = shared {
        interface_reports.extend((chain_length..).zip(shared.finish(stages, &declared)?));
    }
    let mut stage_reports = Vec::with_capacity(stages.len());
    for (position, shader) in stages.iter_mut().enumerate() {
        if shader.io_form == IoForm::Semantic {
            runner
                .finish(shader, form, settings, optimized_sizes[position])
                .map_err(LinkError::in_stage(position))?;
        }
        stage_reports.push(StageReport {
            stage: shader.entry_points[0].stage,
            instructions: Change {
                before: original_sizes[position],
                after: instruction_count(shader),
            },
        });
    }
    Ok(Report {
        stages: stage_reports,
        interfaces: interface_reports.into_values().collect(),
    })
}

/// Marks the stages whose I/O has no semantic form, and can stay as it is. It cannot for a backend,
/// which gets an error from lowering instead.
fn stages_left_alone(form: IoForm, shape: Shape, stages: &[Shader]) -> Vec<bool> {
    let may_stay = form == IoForm::Variables && shape.has_interfaces(stages.len());
    stages
        .iter()
        .map(|stage| may_stay && has_unmodelled_io(stage))
        .collect()
}

/// Hands the consumer what it can know by itself, so that it can hand that on in turn. Returns the
/// sides whose code was rewritten.
pub(crate) fn push_down(mut pair: Pair<'_>, runner: &mut PassRunner<'_>) -> Changed {
    runner.step(&mut pair, steps::PROPAGATE);
    runner.step(&mut pair, steps::MOVE_FORWARD);
    runner.clean_up_changed(&mut pair, Changed::CONSUMER);
    pair.ever_changed
}

/// Runs every step. Returns the sides that had more done to them than a move of their varyings.
fn optimize_pair(mut pair: Pair<'_>, runner: &mut PassRunner<'_>) -> Changed {
    if runner.fan_step(&mut pair, steps::LOCALIZE_READ_BACKS) {
        runner.clean_up_changed(&mut pair, Changed::PRODUCER);
    }
    // A constant may decide a branch, and so leave other inputs unread.
    runner.step(&mut pair, steps::PROPAGATE);
    runner.clean_up_changed(&mut pair, Changed::CONSUMER);
    runner.step(&mut pair, steps::MOVE_FORWARD);
    runner.step(&mut pair, steps::EXPOSE_DIFFERENCES);
    if runner.step(&mut pair, steps::MOVE_BACK) {
        // The producer may already pass what it now computes.
        runner.clean_up_changed(&mut pair, Changed::ALL);
        runner.step(&mut pair, steps::PROPAGATE);
        runner.step(&mut pair, steps::MOVE_FORWARD);
    }
    for _ in 0..MAX_READ_BACK_ROUNDS {
        if !runner.fan_step(&mut pair, steps::REMOVE_UNREAD) {
            break;
        }
    }
    let rewritten = pair.ever_changed;
    runner.fan_step(&mut pair, steps::COMPACT);
    // The next pair has this producer as its consumer, and needs to see which inputs are now unread.
    // Every stage is cleaned up at the end.
    let reads_varyings = !matches!(
        pair.producer.stage(),
        Some(Stage::Vertex | Stage::Mesh | Stage::LegacyMesh)
    );
    if reads_varyings {
        runner.clean_up_changed(&mut pair, Changed::PRODUCER);
    }
    rewritten
}
