//! Whether the second pipeline's debug information tells the truth.
//!
//! Wherever a debugger can stop in the second, it shows some values for the variables in scope. The
//! first must have passed that line in the same invocation, and on one such *visit* it must have had
//! all of those values. A visit lasts until the invocation comes to another line, so each scalar may
//! be as it was before the line's assignments or after them.
//!
//! ```text
//! 3: x = 1;          visit to line 3: x is undefined, then 1
//! 4: x = 2; y = x;   visit to line 4: x is 1, then 2
//! 5: z = y;          visit to line 5: x is 2. A second that lost `x = 2` shows 1 here.
//! ```
//!
//! Only values that records assign are checked. A variable that the second still keeps in memory
//! holds whatever the code needs of it.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashMap;
use ir_core::{DebugNode, Loc, Scalar, Shader};

use super::mismatch::{Agreement, agreement};
use crate::draw::Prepared;
use crate::report::names::show;
use crate::state::watch::{Event, Log, Part, Shown, Watch, Watched};
use crate::{Options, Word};

/// A line of a file, in terms that hold in both shaders.
type Line<'s> = (&'s str, u32);

/// A variable, in terms that hold in both shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct VariableName<'s> {
    name: &'s str,
    line: u32,
    column: u32,
}

/// A value that the second shows, and that the first does not have.
#[derive(Debug)]
pub(super) struct WrongValue<'s> {
    invocation: Watched,
    line: Line<'s>,
    variable: VariableName<'s>,
    shown: Shown,
    /// All that the first has for the scalars that do not fit, on the visit that fits best.
    evidence: Vec<Word>,
    /// What the first has for this scalar as it leaves the line.
    expected: Word,
}

impl WrongValue<'_> {
    /// Whether another run of the first gives the very same evidence against the second.
    pub(super) fn is_confirmed_by(&self, other: &Self) -> bool {
        self.invocation == other.invocation
            && self.line == other.line
            && self.variable == other.variable
            && self.evidence == other.evidence
    }

    pub(super) fn describe(&self) -> String {
        let (file, line) = self.line;
        let Shown { path, scalar, word } = &self.shown;
        let path: String = path.iter().map(|index| format!("[{index}]")).collect();
        format!(
            "at {file}:{line} in the {} shader, the debug information of the second shows `{}{path}` \
             as {}, and the first has {}",
            self.invocation.stage,
            self.variable.name,
            show(*scalar, *word),
            show(*scalar, self.expected),
        )
    }
}

/// The first wrong value of each invocation that both runs have watched.
pub(super) fn wrong_values<'s>(
    (first, first_watch): (&'s Prepared<'_>, &Watch),
    (second, second_watch): (&'s Prepared<'_>, &Watch),
    options: &Options,
) -> Vec<WrongValue<'s>> {
    let check = |(&invocation, second_log): (&Watched, &Log)| {
        let first_log = first_watch.logs.get(&invocation)?;
        // A visit that was not logged might be the one that fits.
        if first_log.is_full() {
            return None;
        }
        let history = History::new(first.shader_of(invocation.stage)?, first_log);
        let debugger = Debugger {
            shader: second.shader_of(invocation.stage)?,
            invocation,
            options,
            values: BTreeMap::new(),
        };
        debugger.replay(second_log, &history)
    };
    second_watch.logs.iter().filter_map(check).collect()
}

fn line_of(shader: &Shader, loc: Loc) -> Option<Line<'_>> {
    let position = shader.position(loc)?;
    Some((shader.name(position.file), position.line))
}

fn name_of(shader: &Shader, variable: DebugNode) -> Option<VariableName<'_>> {
    let source = shader.source_variable(variable)?;
    Some(VariableName {
        name: shader.name(source.name),
        line: source.line,
        column: source.column,
    })
}

/// A position in an invocation's log.
type Time = usize;

/// When each scalar of one variable changed, and to what, by its path.
type Changes = BTreeMap<Vec<u32>, Vec<(Time, Word)>>;

/// What an invocation of the first pipeline had, and when.
#[derive(Default)]
struct History<'s> {
    visits: HashMap<Line<'s>, Vec<Range<Time>>>,
    changes: HashMap<DebugNode, Changes>,
    /// A macro can declare several variables of one name in one place.
    by_name: HashMap<VariableName<'s>, Vec<DebugNode>>,
}

impl<'s> History<'s> {
    fn new(shader: &'s Shader, log: &Log) -> Self {
        let mut history = Self::default();
        let mut open_visit = None;
        for (time, event) in log.events.iter().enumerate() {
            match event {
                Event::Line(loc) => {
                    history.end_visit(open_visit, time);
                    open_visit = line_of(shader, *loc).map(|line| (line, time));
                }
                Event::Assigned(part, shown) | Event::Stored(part, shown) => {
                    history.change(time, part, shown);
                }
                Event::Stop(_) => {}
            }
        }
        history.end_visit(open_visit, log.events.len());
        for &variable in history.changes.keys() {
            if let Some(name) = name_of(shader, variable) {
                history.by_name.entry(name).or_default().push(variable);
            }
        }
        history
    }

    fn end_visit(&mut self, visit: Option<(Line<'s>, Time)>, end: Time) {
        if let Some((line, start)) = visit {
            self.visits.entry(line).or_default().push(start..end);
        }
    }

    fn change(&mut self, time: Time, part: &Part, shown: &[Shown]) {
        let changes = self.changes.entry(part.variable).or_default();
        if shown.is_empty() {
            let below = changes.range_mut(part.path.clone()..);
            for (_, words) in below.take_while(|(path, _)| path.starts_with(&part.path)) {
                words.push((time, Word::UNDEFINED));
            }
        }
        for Shown { path, word, .. } in shown {
            changes.entry(path.clone()).or_default().push((time, *word));
        }
    }

    /// All values that a scalar has during `visit`, in order. Nothing is known of one that has none.
    fn values(&self, variable: VariableName<'s>, path: &[u32], visit: &Range<Time>) -> Vec<Word> {
        let mut values = Vec::new();
        for node in self.by_name.get(&variable).into_iter().flatten() {
            let Some(words) = self.changes[node].get(path) else {
                continue;
            };
            let first = words.partition_point(|&(time, _)| time < visit.start);
            let end = words.partition_point(|&(time, _)| time < visit.end);
            let during = &words[first.saturating_sub(1)..end];
            values.extend(during.iter().map(|&(_, word)| word));
        }
        values
    }
}

/// What a debugger shows of an invocation of the second pipeline.
struct Debugger<'s, 'o> {
    shader: &'s Shader,
    invocation: Watched,
    options: &'o Options,
    /// By inlined call and variable, and then by path.
    values: BTreeMap<(Option<DebugNode>, DebugNode), BTreeMap<Vec<u32>, Shown>>,
}

impl<'s> Debugger<'s, '_> {
    fn replay(mut self, log: &Log, history: &History<'s>) -> Option<WrongValue<'s>> {
        // Visits mostly come in order, so each search starts at the line's last one that fitted.
        let mut last_visits: HashMap<Line<'s>, usize> = HashMap::new();
        for event in &log.events {
            match event {
                Event::Line(_) => {}
                Event::Assigned(part, shown) => self.assign(part, shown),
                Event::Stored(part, _) => self.assign(part, &[]),
                Event::Stop(loc) => {
                    let wrong = self.check_stop(*loc, history, &mut last_visits);
                    if wrong.is_some() {
                        return wrong;
                    }
                }
            }
        }
        None
    }

    fn check_stop(
        &self,
        loc: Loc,
        history: &History<'s>,
        last_visits: &mut HashMap<Line<'s>, usize>,
    ) -> Option<WrongValue<'s>> {
        let line = line_of(self.shader, loc)?;
        let visits = history.visits.get(&line)?;
        let in_scope = self.in_scope(loc);
        let misfits = |visit: usize| {
            let visit = &visits[visit];
            in_scope.iter().filter_map(move |&(variable, shown)| {
                let values = history.values(variable, &shown.path, visit);
                (!self.is_among(shown, &values)).then_some((variable, shown, values))
            })
        };
        let last = last_visits.entry(line).or_default();
        let mut order = (*last..visits.len()).chain(0..*last);
        if let Some(fitting) = order.find(|&visit| misfits(visit).next().is_none()) {
            *last = fitting;
            return None;
        }
        let nearest = (0..visits.len()).min_by_key(|&visit| misfits(visit).count())?;
        let (variable, shown, values) = misfits(nearest).next()?;
        Some(WrongValue {
            invocation: self.invocation,
            line,
            variable,
            shown: shown.clone(),
            expected: *values.last()?,
            evidence: misfits(nearest).flat_map(|(_, _, values)| values).collect(),
        })
    }

    fn assign(&mut self, part: &Part, shown: &[Shown]) {
        let scalars = self.values.entry((part.call, part.variable)).or_default();
        scalars.retain(|path, _| !path.starts_with(&part.path));
        scalars.extend(shown.iter().map(|one| (one.path.clone(), one.clone())));
    }

    /// The scalars of the variables that are in scope at `loc`, and at the calls around it.
    fn in_scope(&self, loc: Loc) -> Vec<(VariableName<'s>, &Shown)> {
        let shader = self.shader;
        let frames = std::iter::successors(Some(shader.debug_place(loc)), |place| {
            place.inlined_at.map(|call| shader.place_of_call(call))
        });
        let mut open_scopes = Vec::new();
        for frame in frames {
            let scopes = std::iter::successors(frame.scope, |&scope| shader.outer_scope(scope));
            open_scopes.extend(scopes.map(|scope| (frame.inlined_at, scope)));
        }
        let mut in_scope = Vec::new();
        for (&(call, variable), scalars) in &self.values {
            if let Some(source) = shader.source_variable(variable)
                && open_scopes.contains(&(call, source.scope))
                && let Some(name) = name_of(shader, variable)
            {
                in_scope.extend(scalars.values().map(|shown| (name, shown)));
            }
        }
        in_scope
    }

    fn is_among(&self, shown: &Shown, values: &[Word]) -> bool {
        // A debugger shows an undefined value as optimised out.
        let is_shown = shown.word.field(0, shown.scalar.bits()).bits().is_some();
        let fits = |&value| self.agrees(shown.scalar, value, shown.word);
        !is_shown || values.is_empty() || values.iter().any(fits)
    }

    fn agrees(&self, scalar: Scalar, expected: Word, found: Word) -> bool {
        let [expected, found] = [expected, found].map(|word| word.field(0, scalar.bits()));
        agreement(scalar, expected, found, self.options) != Agreement::Differs
    }
}
