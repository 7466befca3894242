//! Running `opt` or `compile` on one shader, on a small stack, and counting what that takes.

use std::time::Duration;

use ir_backend::Backend;
use ir_exec::{Pipeline, Verdict};
use slotwise::{ForBackend, Module, Options, Target};

/// What Rust gives a new thread, and so what a caller of the library may well have.
const STACK_BYTES: usize = 2 << 20;

/// What is done to a shader.
#[derive(Clone, Copy, Debug)]
pub enum Job {
    /// SPIR-V to SPIR-V.
    Opt,
    /// SPIR-V to a target's IR.
    Compile(Target),
}

/// What a job took, reading the SPIR-V included.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// CPU time.
    pub time: Duration,
    /// The most heap in use at once, in bytes.
    pub peak: u64,
    /// All the bytes that were allocated, whether or not they were freed again.
    pub allocated: u64,
    /// Whether the result was compared with the input, and found alike.
    pub is_verified: bool,
}

/// Whether a job's result is compared with its input. That is not counted in its cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verify {
    /// It is not.
    No,
    /// The two must be found alike.
    Yes,
    /// The two must not differ, but the executor may find them too large to run.
    IfPossible,
}

impl Job {
    /// `opt`, and `compile` for each target.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Opt]
            .into_iter()
            .chain(Target::ALL.iter().copied().map(Self::Compile))
    }

    /// `opt`, or the target's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Opt => "opt",
            Self::Compile(target) => target.name(),
        }
    }

    /// Does the job.
    ///
    /// # Panics
    /// If the job fails, or the comparison that `verify` asks for does.
    pub fn run(self, words: &[u32], verify: Verify) -> Cost {
        let work = Work { words, verify };
        let run = move || match self {
            Self::Opt => work.optimize(),
            Self::Compile(target) => target.dispatch(work),
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread
                .spawn_scoped(scope, run)
                .expect("a thread")
                .join()
                .expect("the job succeeds")
        })
    }
}

/// A job's input.
struct Work<'w> {
    words: &'w [u32],
    verify: Verify,
}

impl Work<'_> {
    fn optimize(self) -> Cost {
        let (result, mut cost) = measure(|| slotwise::optimize(self.words, &Options::default()));
        let result = result.expect("it is optimised");
        if self.verify != Verify::No {
            let [first, second] = [self.words, &result].map(read);
            cost.is_verified = compare(
                self.verify,
                &Pipeline::of(first.shader()),
                &Pipeline::of(second.shader()),
            );
        }
        cost
    }
}

impl ForBackend for Work<'_> {
    type Output = Cost;

    fn run<B: Backend>(self) -> Cost {
        let key = B::Key::default();
        let options = Options::default();
        let (compiled, mut cost) =
            measure(|| slotwise::compile::<B>(&[self.words], &key, &options));
        let compiled = compiled.expect("it is compiled");
        if self.verify != Verify::No {
            let mut first = read(self.words).into_shader();
            ir_passes::algebra::freeze_spec_constants(&mut first).expect("the defaults are sound");
            let second = Pipeline::new(&compiled.stages).with_model(B::model(&compiled.layout));
            cost.is_verified = compare(self.verify, &Pipeline::of(&first), &second);
        }
        cost
    }
}

fn read(words: &[u32]) -> Module {
    Module::from_words(words).expect("it is SPIR-V")
}

fn measure<T>(work: impl FnOnce() -> T) -> (T, Cost) {
    let started = cpu_time::ThreadTime::now();
    let mut result = None;
    let heap = allocation_counter::measure(|| result = Some(work()));
    let cost = Cost {
        time: started.elapsed(),
        peak: heap.bytes_max,
        allocated: heap.bytes_total,
        is_verified: false,
    };
    (result.expect("the work has run"), cost)
}

/// Whether the two were found alike. It panics if that is less than `verify` asks for.
fn compare(verify: Verify, first: &Pipeline<'_>, second: &Pipeline<'_>) -> bool {
    let mut options = ir_exec::Options::default();
    options.seeds = 3;
    match ir_exec::compare(first, second, &options) {
        Verdict::Same { .. } => true,
        Verdict::NotChecked(_) if verify == Verify::IfPossible => false,
        verdict => panic!("{verdict:?}"),
    }
}
