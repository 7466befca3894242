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
use crate::{Change, LinkError, LinkOptions, Report, StageReport, position, steps};

/// How long a chain of outputs that only feed each other, by being read back, is followed.
const MAX_READ_BACK_ROUNDS: usize = 4;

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
    link_into(IoForm::Semantic, stages, options, observer)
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
    link_into(IoForm::Variables, stages, options, observer)
}

/// Links `stages`, and leaves their I/O in `form`.
fn link_into(
    form: IoForm,
    stages: &mut [Shader],
    options: &LinkOptions,
    observer: &mut dyn Observer,
) -> Result<Report, LinkError> {
    let declared = checked_declarations(stages)?;
    let original_sizes: Vec<_> = stages.iter().map(instruction_count).collect();
    let optimizer = options.optimizer.clone();
    let options = &Settings::new(options, stages)?;
    let mut runner = PassRunner::new(optimizer.with_exact(options.exact), observer);

    let mut links = Vec::new();
    // By the position of the consumer.
    let mut interface_reports = BTreeMap::new();
    let left_alone = stages_left_alone(form, stages);
    for consumer in 1..stages.len() {
        if left_alone[consumer - 1] || left_alone[consumer] {
            // Made now, while `declared` still fits the stages.
            interface_reports.insert(consumer, report_untouched(consumer, stages, &declared));
        } else {
            links.push(Link::new(consumer, stages, &declared));
        }
    }

    // The size of each optimised stage, for as long as no step has rewritten its code.
    let mut optimized_sizes = Vec::with_capacity(stages.len());
    for (position, shader) in stages.iter_mut().enumerate() {
        // Asked first, since removing unused resources gives the variables new handles.
        let is_composite = has_composite_varyings(shader, &declared[position]);
        runner.optimize(shader);
        optimized_sizes.push(Some(instruction_count(shader)));
        // With no varyings to look at, a stage's I/O can stay as variables.
        if form == IoForm::Semantic || links.iter().any(|link| link.has_stage(position)) {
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

    // The last consumer has no stage to hand anything on to.
    if let Some((_, all_but_last)) = links.split_last_mut() {
        for link in all_but_last {
            let rewritten = push_down(link.pair(stages, options), &mut runner);
            link.forget_sizes(rewritten, &mut optimized_sizes);
        }
    }
    for link in links.iter_mut().rev() {
        let rewritten = optimize_pair(link.pair(stages, options), &mut runner);
        link.forget_sizes(rewritten, &mut optimized_sizes);
    }

    if must_keep_position {
        position::restore(&mut stages[0]);
    }

    for link in &links {
        interface_reports.insert(link.consumer, link.finish(stages, &declared, form)?);
    }
    let mut stage_reports = Vec::with_capacity(stages.len());
    for (position, shader) in stages.iter_mut().enumerate() {
        if shader.io_form == IoForm::Semantic {
            runner
                .finish(shader, form, options, optimized_sizes[position])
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
fn stages_left_alone(form: IoForm, stages: &[Shader]) -> Vec<bool> {
    let may_stay = form == IoForm::Variables && stages.len() > 1;
    stages
        .iter()
        .map(|stage| may_stay && has_unmodelled_io(stage))
        .collect()
}

/// Hands the consumer what it can know by itself, so that it can hand that on in turn. Returns the
/// sides whose code was rewritten.
fn push_down(mut pair: Pair<'_>, runner: &mut PassRunner<'_>) -> Changed {
    runner.step(&mut pair, steps::PROPAGATE);
    runner.step(&mut pair, steps::MOVE_FORWARD);
    runner.clean_up_changed(&mut pair, Changed::CONSUMER);
    pair.ever_changed
}

/// Runs every step. Returns the sides that had more done to them than a move of their varyings.
fn optimize_pair(mut pair: Pair<'_>, runner: &mut PassRunner<'_>) -> Changed {
    if runner.step(&mut pair, steps::LOCALIZE_READ_BACKS) {
        runner.clean_up_changed(&mut pair, Changed::PRODUCER);
    }
    // A constant may decide a branch, and so leave other inputs unread.
    runner.step(&mut pair, steps::PROPAGATE);
    runner.clean_up_changed(&mut pair, Changed::CONSUMER);
    runner.step(&mut pair, steps::MOVE_FORWARD);
    if runner.step(&mut pair, steps::MOVE_BACK) {
        // The producer may already pass what it now computes.
        runner.clean_up_changed(&mut pair, Changed::ALL);
        runner.step(&mut pair, steps::PROPAGATE);
        runner.step(&mut pair, steps::MOVE_FORWARD);
    }
    for _ in 0..MAX_READ_BACK_ROUNDS {
        if !runner.step(&mut pair, steps::REMOVE_UNREAD) {
            break;
        }
    }
    let rewritten = pair.ever_changed;
    runner.step(&mut pair, steps::COMPACT);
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
