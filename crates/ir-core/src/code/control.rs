//! The control-flow tree: constructs, their labels and the labels' parameters.

use super::inst::Residence;
use super::pool::List;
use crate::support::handle::handle;
use crate::{Handle, Inst, Op, Shader, Type, Value, Values};

handle! {
    /// A marker, as a place that jumps name and that has parameters.
    ///
    /// The control-flow tree is written into the instruction list with markers, like brackets, so
    /// that every walk over it is a plain loop:
    ///
    /// ```text
    /// Body   region                     End
    /// Block  region                     End
    /// If     region  Else      region   End
    /// Loop   region  Continue  region   End
    /// Switch Case region  Case region   End
    /// ```
    ///
    /// A region is instructions and whole constructs, then exactly one terminator. A value is in
    /// scope from its instruction to the end of its region, so it leaves a construct only as an
    /// argument of a jump. Invocations that enter a construct together and reach its end are
    /// together again there.
    Label
}

/// The kinds of construct that can stand in a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Construct {
    /// See [`Op::Block`].
    Block,
    /// See [`Op::If`].
    If,
    /// See [`Op::Loop`].
    Loop,
    /// See [`Op::Switch`].
    Switch,
}

impl Construct {
    /// The construct that the stored forms call `name`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            "block" => Some(Self::Block),
            "if" => Some(Self::If),
            "loop" => Some(Self::Loop),
            "switch" => Some(Self::Switch),
            _ => None,
        }
    }
}

/// When a switch picks a case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selectors {
    /// The selector's values, zero-extended. No two cases share one.
    pub values: Vec<u64>,
    /// Whether it also takes every value that no case lists.
    pub default: bool,
}

/// What the source says of a loop besides whether to unroll it, such as its least number of
/// iterations. No pass reads it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoopHints {
    /// The bits of SPIR-V's loop control, less the two for unrolling.
    pub mask: u32,
    /// The operands of those bits, in order.
    pub operands: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct LabelData {
    marker: Inst,
    head: Label,
    /// The construct's next and previous labels, as a ring.
    next: Label,
    prev: Label,
    params: List,
    /// Only a case has them.
    selectors: Option<Box<Selectors>>,
    /// Only a loop's head has them.
    hints: Option<Box<LoopHints>>,
}

impl Shader {
    #[inline]
    fn label_data(&self, label: Label) -> &LabelData {
        &self.labels[label.index()]
    }

    /// One more than the highest [`Label`] position, for sizing a [`Table`](crate::Table).
    pub fn label_bound(&self) -> usize {
        self.labels.len()
    }

    /// The marker that carries `label`.
    #[inline]
    pub fn marker(&self, label: Label) -> Inst {
        self.label_data(label).marker
    }

    /// The operation of the marker that carries `label`.
    #[inline]
    pub fn label_op(&self, label: Label) -> Op {
        self.op(self.marker(label))
    }

    /// The first label of the construct that `label` belongs to.
    #[inline]
    pub fn head(&self, label: Label) -> Label {
        self.label_data(label).head
    }

    /// The last label of the construct that `label` belongs to.
    #[inline]
    pub fn end(&self, label: Label) -> Label {
        self.label_data(self.head(label)).prev
    }

    /// The construct's next label: the one that closes the region which `label` opens. After the
    /// end comes the head again.
    #[inline]
    pub fn next_label(&self, label: Label) -> Label {
        self.label_data(label).next
    }

    /// The construct's previous label. Before the head comes the end.
    #[inline]
    pub fn prev_label(&self, label: Label) -> Label {
        self.label_data(label).prev
    }

    /// All labels of the construct that `label` belongs to, from its head to its end.
    pub fn labels(&self, label: Label) -> impl Iterator<Item = Label> {
        let head = self.head(label);
        std::iter::successors(Some(head), move |&current| {
            let next = self.next_label(current);
            (next != head).then_some(next)
        })
    }

    /// The cases of the switch that `label` belongs to.
    pub fn cases(&self, label: Label) -> impl Iterator<Item = Label> {
        self.labels(label)
            .filter(|&case| self.label_data(case).selectors.is_some())
    }

    /// The last instruction of the region that `label` opens.
    #[inline]
    pub fn terminator(&self, label: Label) -> Inst {
        self.before(self.marker(self.next_label(label)))
    }

    /// Where the region that `label` opens goes when it simply runs to its end: a loop's body to
    /// the continue part, that part back to the loop, and any other region to the construct's end.
    pub fn natural_target(&self, label: Label) -> Label {
        match self.label_op(label) {
            Op::Loop(_) => self.next_label(label),
            Op::Continue(_) => self.head(label),
            _ => self.end(label),
        }
    }

    /// A label's parameters.
    #[inline]
    pub fn params(&self, label: Label) -> &[Value] {
        self.pool.get(self.label_data(label).params)
    }

    /// Appends a parameter. Each jump to the label then needs one more source, and so does the
    /// marker itself if it is a `Loop` or a `Case`.
    pub fn add_param(&mut self, label: Label, ty: Type) -> Value {
        let param = self
            .allocate(Op::Param(label), ty, &[], Residence::Code)
            .value();
        self.labels[label.index()].params = self.pool.push(self.label_data(label).params, param);
        param
    }

    /// Keeps the parameters whose positions `keep` accepts, and the marker's own sources for them.
    /// Each jump to the label needs the same [`Shader::retain_srcs`].
    pub fn retain_params(&mut self, label: Label, mut keep: impl FnMut(usize) -> bool) {
        let mut kept = Values::new();
        for (index, &param) in Values::from(self.params(label)).iter().enumerate() {
            if keep(index) {
                kept.push(param)
            } else {
                self.remove(param.inst())
            }
        }
        self.labels[label.index()].params = self.pool.set(self.label_data(label).params, &kept);
        if matches!(self.label_op(label), Op::Loop(_) | Op::Case(_)) {
            self.retain_srcs(self.marker(label), keep);
        }
    }

    /// When the switch picks `case`.
    ///
    /// # Panics
    /// If the label is not a case.
    pub fn selectors(&self, case: Label) -> &Selectors {
        self.label_data(case)
            .selectors
            .as_deref()
            .expect("only a case has selectors")
    }

    /// [`Shader::selectors`], to edit.
    pub fn selectors_mut(&mut self, case: Label) -> &mut Selectors {
        self.labels[case.index()]
            .selectors
            .as_deref_mut()
            .expect("only a case has selectors")
    }

    /// The hints of the loop that `head` opens, if it has any.
    pub fn loop_hints(&self, head: Label) -> Option<&LoopHints> {
        self.label_data(head).hints.as_deref()
    }

    /// Changes the hints of the loop that `head` opens.
    pub fn set_loop_hints(&mut self, head: Label, hints: Option<LoopHints>) {
        self.labels[head.index()].hints = hints.map(Box::new);
    }

    /// The case that the switch of `label` picks for a selector with these bits.
    pub fn case_for(&self, label: Label, selector: u64) -> Option<Label> {
        let listed = self
            .cases(label)
            .find(|&case| self.selectors(case).values.contains(&selector));
        listed.or_else(|| self.cases(label).find(|&case| self.selectors(case).default))
    }

    /// Adds a construct just before `before` and returns its head, whose marker gets `srcs`. Its
    /// regions are empty, and each needs a terminator. A switch has no cases yet.
    pub fn insert_construct(&mut self, before: Inst, kind: Construct, srcs: &[Value]) -> Label {
        let markers: &[fn(Label) -> Op] = match kind {
            Construct::Block => &[Op::Block, Op::End],
            Construct::If => &[Op::If, Op::Else, Op::End],
            Construct::Loop => &[Op::Loop, Op::Continue, Op::End],
            Construct::Switch => &[Op::Switch, Op::End],
        };
        let head = Label::at(self.labels.len());
        for (position, op) in markers.iter().enumerate() {
            let label = Label::at(self.labels.len());
            let own_srcs = if position == 0 { srcs } else { &[] };
            let marker = self.insert(before, op(label), Type::VOID, own_srcs);
            self.add_label(marker, head, head);
        }
        head
    }

    /// Appends a case with an empty region to the switch that `label` belongs to.
    pub fn add_case(&mut self, label: Label, selectors: Selectors) -> Label {
        let head = self.head(label);
        let end = self.end(label);
        let case = Label::at(self.labels.len());
        let marker = self.insert(self.marker(end), Op::Case(case), Type::VOID, &[]);
        self.add_label(marker, head, end);
        self.labels[case.index()].selectors = Some(Box::new(selectors));
        case
    }

    /// Removes a case and its region. Nothing that stays may jump to it.
    pub fn remove_case(&mut self, case: Label) {
        debug_assert_eq!(self.label_op(case), Op::Case(case));
        self.remove_unrun(self.marker(case), self.terminator(case));
        let prev = self.prev_label(case);
        let next = self.next_label(case);
        self.labels[prev.index()].next = next;
        self.labels[next.index()].prev = prev;
    }

    /// Removes the construct that `label` belongs to, with all that it holds.
    pub fn remove_construct(&mut self, label: Label) {
        self.remove_range(self.marker(self.head(label)), self.marker(self.end(label)));
    }

    /// Turns a construct into a block that holds only the region which `label` opens, and returns
    /// the block's head. The end and its results stay. The parameters of the other labels must
    /// have been replaced, and no jump to those labels may be left in the region.
    pub fn reduce_to_block(&mut self, label: Label) -> Label {
        let head = self.head(label);
        let end = self.end(label);
        let closing = self.next_label(label);
        if closing != end {
            self.remove_unrun(self.marker(closing), self.before(self.marker(end)));
        }
        if label != head {
            self.remove_unrun(self.after(self.marker(head)), self.marker(label));
        }
        let marker = self.marker(head);
        self.data_mut(marker).op = Op::Block(head);
        self.set_srcs(marker, &[]);
        self.set_flags(marker, crate::Flags::NONE);
        self.set_loop_hints(head, None);
        self.labels[head.index()].params = List::default();
        self.labels[head.index()].next = end;
        self.labels[end.index()].prev = head;
        head
    }

    /// [`Shader::remove_range`], for code that never runs and so assigns no variable.
    fn remove_unrun(&mut self, first: Inst, last: Inst) {
        self.remove_debug_records(first, last);
        self.remove_range(first, last);
    }

    /// Makes the two markers of a new function's body, and returns its head.
    pub(crate) fn add_body(&mut self) -> Label {
        let head = Label::at(self.labels.len());
        let end = Label::at(self.labels.len() + 1);
        let first = self.allocate(Op::Body(head), Type::VOID, &[], Residence::Code);
        let last = self.allocate(Op::End(end), Type::VOID, &[], Residence::Code);
        self.data_mut(first).next = Some(last);
        self.data_mut(last).prev = Some(first);
        self.add_label(first, head, head);
        self.add_label(last, head, head);
        head
    }

    /// Puts a new label into its construct's ring, just before `next`.
    fn add_label(&mut self, marker: Inst, head: Label, next: Label) {
        let label = Label::at(self.labels.len());
        debug_assert_eq!(self.op(marker).label(), Some(label));
        // The head starts the ring, as its own neighbour.
        let prev = if next == label {
            label
        } else {
            self.prev_label(next)
        };
        self.labels.push(LabelData {
            marker,
            head,
            next,
            prev,
            params: List::default(),
            selectors: None,
            hints: None,
        });
        self.labels[prev.index()].next = label;
        self.labels[next.index()].prev = label;
    }
}
