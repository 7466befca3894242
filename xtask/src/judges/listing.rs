//! A disassembled module, for tests that look at what slotwise wrote.

use std::collections::BTreeSet;

/// The instructions of a module, with ids as `%number`.
#[derive(Clone, Debug)]
pub struct Listing {
    pub(crate) lines: Vec<Line>,
}

#[derive(Clone, Debug)]
/// One instruction: `%id = op operands`.
pub(crate) struct Line {
    pub(crate) id: Option<String>,
    pub(crate) op: String,
    pub(crate) operands: Vec<String>,
}

impl Listing {
    pub(crate) fn new(text: &str) -> Self {
        let lines = text.lines().filter_map(|line| {
            let mut words = line.split_whitespace().map(str::to_owned).peekable();
            let id = words.next_if(|word| word.starts_with('%'));
            words.next_if_eq("=");
            // A line without an opcode continues a string of source text.
            let op = words.next().filter(|op| op.starts_with("Op"))?;
            Some(Line {
                id,
                op,
                operands: words.collect(),
            })
        });
        Self {
            lines: lines.collect(),
        }
    }

    pub(crate) fn all<'s>(&'s self, op: &'s str) -> impl Iterator<Item = &'s Line> {
        self.lines.iter().filter(move |line| line.op == op)
    }

    fn definition(&self, id: &str) -> Option<&Line> {
        self.lines
            .iter()
            .find(|line| line.id.as_deref() == Some(id))
    }

    /// The operands of each instruction with this opcode, with constants spelled out.
    pub fn operands(&self, op: &str) -> Vec<Vec<String>> {
        let spelled = |word: &String| match self.definition(word) {
            Some(line) if line.op == "OpConstant" => line.operands[1].clone(),
            _ => word.clone(),
        };
        self.all(op)
            .map(|line| line.operands.iter().map(spelled).collect())
            .collect()
    }

    /// The opcode of each result that has this decoration.
    pub fn decorated(&self, decoration: &str) -> Vec<&str> {
        let targets = self
            .all("OpDecorate")
            .filter(|line| line.operands[1] == decoration);
        targets
            .filter_map(|line| Some(&*self.definition(&line.operands[0])?.op))
            .collect()
    }

    /// Whether operand `index` of every instruction with this opcode has the decoration. There
    /// must be such an instruction.
    pub fn always_takes(&self, op: &str, index: usize, decoration: &str) -> bool {
        let has = |id: &str| {
            self.all("OpDecorate")
                .any(|line| line.operands[..2] == [id, decoration])
        };
        self.all(op).next().is_some() && self.all(op).all(|line| has(&line.operands[index]))
    }

    /// The opcodes in function bodies, less debug information.
    pub fn code(&self) -> Vec<&str> {
        let is_debug = |line: &Line| match &*line.op {
            "OpLine" | "OpNoLine" => true,
            "OpExtInst" | "OpExtInstWithForwardRefsKHR" => self
                .definition(&line.operands[1])
                .is_some_and(|set| set.operands[0].starts_with("\"NonSemantic.")),
            _ => false,
        };
        let bodies = self.lines.iter().skip_while(|line| line.op != "OpFunction");
        bodies
            .filter(|line| !is_debug(line))
            .map(|line| &*line.op)
            .collect()
    }

    /// All that an application can learn by reflection, with no id in it: entry points and their
    /// modes, variables of the interface with their whole types, and specialisation constants.
    pub fn reflection(&self) -> BTreeSet<String> {
        let is_visible = |id: &&String| self.definition(id).is_some_and(is_interface_variable);
        let entries = self.all("OpEntryPoint").map(|line| {
            let interface = line.operands[3..]
                .iter()
                .filter(is_visible)
                .map(|id| self.describe(id));
            let interface: BTreeSet<_> = interface.collect();
            format!(
                "entry {} {} {interface:?}",
                line.operands[0], line.operands[2]
            )
        });
        let modes = self
            .all("OpExecutionMode")
            .chain(self.all("OpExecutionModeId"));
        let modes = modes.map(|line| format!("mode {}", self.describe_all(&line.operands[1..])));
        let variables = self.lines.iter().filter(|line| is_interface_variable(line));
        let variables = variables.filter_map(|line| line.id.as_ref());
        let constants = self
            .all("OpDecorate")
            .filter(|line| line.operands[1] == "SpecId");
        let ids = variables.chain(constants.map(|line| &line.operands[0]));
        entries
            .chain(modes)
            .chain(ids.map(|id| self.describe(id)))
            .collect()
    }

    fn describe_all(&self, words: &[String]) -> String {
        words
            .iter()
            .map(|word| self.describe(word))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// An id's definition, names and decorations, and likewise those of the ids that it uses.
    fn describe(&self, word: &str) -> String {
        let Some(line) = self.definition(word) else {
            return word.to_owned();
        };
        if line.op == "OpConstant" {
            // An array's length is the same whether it is signed or not.
            return line.operands[1].clone();
        }
        let notes = ["OpName", "OpMemberName", "OpDecorate", "OpMemberDecorate"];
        let notes = notes
            .iter()
            .flat_map(|op| self.all(op))
            .filter(|note| note.operands[0] == word);
        let notes: BTreeSet<_> = notes
            .map(|note| note.operands[1..].join(" "))
            .filter(|note| !note.ends_with("\"\""))
            .collect();
        format!(
            "({} {} {notes:?})",
            line.op,
            self.describe_all(&line.operands)
        )
        .replace('\\', "")
    }
}

/// Whether a line declares a variable that the application or another stage can see.
fn is_interface_variable(line: &Line) -> bool {
    line.op == "OpVariable" && !matches!(&*line.operands[1], "Function" | "Private" | "Workgroup")
}
