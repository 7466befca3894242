//! Holds a backend's lowered code against its driver's final NIR.

use std::collections::BTreeMap;

use ir_core::Stage;
use serde_json::Value;

use super::code::Code;
use super::targets::{self, Published};
use super::traffic::Traffic;
use super::{Apart, ApartStage};

/// What `slotwise compile --separate` wrote for a pipeline.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// Each stage's IR, as text.
    pub stages: Vec<String>,
    /// The layout. It says what the registers and argument numbers in the code stand for.
    pub layout: Value,
}

/// How many operations of each name some code has.
pub type OperationCounts = BTreeMap<String, u64>;

/// One stage, on both sides.
#[derive(Clone, Debug)]
pub struct StageComparison {
    /// Which stage it is.
    pub stage: Stage,
    /// Whether both sides use the same places in the same way.
    pub agreement: Agreement,
    /// The operations of the lowered code.
    pub our_operations: OperationCounts,
    /// The operations of the final NIR.
    pub their_operations: OperationCounts,
}

/// How a stage's inputs and outputs compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// Both sides use the same places, of which there are this many.
    Agrees(usize),
    /// Each sentence is a difference.
    Differs(Vec<String>),
    /// Neither side has any that are compared, as in a compute shader.
    NothingToCompare,
}

/// Compares each stage. It is an error if either side's code or the layout cannot be read.
pub fn compare(ours: &Lowered, theirs: &Apart) -> Result<Vec<StageComparison>, String> {
    let our_stages = ours.stages.iter().map(|text| Code::from_lowered(text));
    let our_stages = our_stages.collect::<Result<Vec<_>, _>>()?;

    let compare_stage = |their_stage: &ApartStage| {
        let stage = their_stage.stage;
        let our_code = our_stages.iter().find(|code| code.stage == stage);
        let our_code = our_code.ok_or_else(|| format!("slotwise wrote no {stage} stage"))?;
        let their_code = Code::from_nir(&their_stage.nir)?;

        let published = Published::new(&ours.layout, stage)?;
        let our_traffic = targets::our_traffic(theirs.driver, our_code, published)?;
        let traffic_of = |code: &Code<'_>| targets::their_traffic(theirs, code, published);
        let mut their_traffic = match &their_stage.for_writes {
            Some(nir) => traffic_of(&Code::from_nir(nir)?)?,
            None => traffic_of(&their_code)?,
        };
        if let Some(nir) = &their_stage.for_reads {
            their_traffic.replace_reads(traffic_of(&Code::from_nir(nir)?)?.reads);
        }

        let differences = Traffic::differences(&our_traffic, &their_traffic);
        let agreement = if !differences.is_empty() {
            Agreement::Differs(differences)
        } else if our_traffic.is_empty() {
            Agreement::NothingToCompare
        } else {
            Agreement::Agrees(our_traffic.reads.len() + our_traffic.writes.len())
        };
        Ok(StageComparison {
            stage,
            agreement,
            our_operations: count_operations(our_code),
            their_operations: count_operations(&their_code),
        })
    };
    theirs.stages.iter().map(compare_stage).collect()
}

fn count_operations(code: &Code<'_>) -> OperationCounts {
    let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
    for operation in code.operations.iter().filter(|one| one.cost() > 0) {
        *counts.entry(operation.name).or_default() += operation.cost();
    }
    counts
        .into_iter()
        .map(|(name, count)| (name.to_owned(), count))
        .collect()
}
