//! The rules of function bodies: scopes, nesting, jumps and the I/O form.
//!
//! One walk in program order checks them all. Values are pushed as they are defined and popped where
//! their region ends, so a source is in scope exactly if it is module-level or still on that stack.

use super::inst::{MISFIT, WRONG_SRC_COUNT};
use super::{Verdict, alu, require};
use crate::intrinsics::LoadParam;
use crate::{AluOp, Function, Inst, IoForm, Label, Mode, Op, Shader, Table, Traits, Type, Value};

pub(super) struct Bodies<'s> {
    shader: &'s Shader,
    in_scope: Table<Value, bool>,
    /// The values in scope, innermost last.
    defined: Vec<Value>,
    /// For each open construct, by its head: the label of the region that the walk is in.
    region_of: Table<Label, Option<Label>>,
    open: Vec<Open>,
    /// In order of caller.
    pub(super) calls: Vec<Call>,
}

/// A call, or a reference that an opaque instruction may call.
pub(super) struct Call {
    pub(super) caller: Function,
    pub(super) callee: Function,
}

/// A construct that the walk is in.
struct Open {
    head: Label,
    /// How much of `defined` lies outside the construct.
    outside: usize,
    /// How much of it all the regions see: that, and a loop's own parameters.
    shared: usize,
}

impl<'s> Bodies<'s> {
    pub(super) fn new(shader: &'s Shader) -> Self {
        Self {
            shader,
            in_scope: Table::with_bound(shader.inst_bound()),
            defined: Vec::with_capacity(shader.inst_bound()),
            region_of: Table::with_bound(shader.label_bound()),
            open: Vec::new(),
            calls: Vec::new(),
        }
    }

    pub(super) fn check(&mut self, function: Function) -> Result<(), (Inst, &'static str)> {
        self.shader
            .body(function)
            .try_for_each(|inst| self.inst(function, inst).map_err(|rule| (inst, rule)))
    }

    fn inst(&mut self, function: Function, inst: Inst) -> Verdict {
        let shader = self.shader;
        let op = shader.op(inst);
        if let Some(label) = op.label() {
            return self.marker(function, inst, label);
        }
        if let Op::Alu(op) = op {
            return self.arithmetic(function, inst, op);
        }
        self.operands(function, inst)?;
        if op.is_terminator() {
            let next = shader.op(shader.after(inst));
            require(
                next.label().is_some() && !next.is_head(),
                "code follows it in its region",
            )?;
        }
        match op {
            Op::Jump(target) => return self.jump(inst, target),
            Op::Return => {
                let returned = shader
                    .srcs(inst)
                    .next()
                    .map_or(Type::VOID, |src| shader.ty(src));
                return require(
                    returned == shader[function].result,
                    "it does not match the function's result",
                );
            }
            Op::Call(callee) => self.calls.push(Call {
                caller: function,
                callee,
            }),
            Op::Intrinsic(opcode, _) => {
                self.traits(inst, shader.intrinsic_info(opcode).effects().traits)?;
                if let Some(LoadParam { index }) = shader.intrinsic(inst) {
                    let declared = shader[function]
                        .params
                        .get(index as usize)
                        .map(|param| param.ty);
                    require(
                        declared == Some(shader.ty(inst)),
                        "the function has no such parameter",
                    )?;
                }
            }
            Op::Opaque(opaque) => self.traits(inst, shader[opaque].effects.traits)?,
            Op::Const(_) | Op::Composite | Op::Null | Op::Undef | Op::Spec(_) | Op::Variable(_) => {
                return Err("it belongs at module level");
            }
            Op::TypeRef | Op::FunctionRef(_) | Op::StringRef(_) | Op::Param(_) | Op::Alias(_) => {
                return Err("it cannot stand in a region");
            }
            _ => {}
        }
        if shader.ty(inst) != Type::VOID || matches!(op, Op::Opaque(_)) {
            self.define(inst.value());
        }
        Ok(())
    }

    fn traits(&self, inst: Inst, traits: Traits) -> Verdict {
        let next = || self.shader.op(self.shader.after(inst));
        require(
            !traits.contains(Traits::NO_RETURN) || next() == Op::Unreachable,
            "`unreachable` must follow it",
        )?;
        let forbidden = Traits::SEMANTIC_IO.when(self.shader.io_form != IoForm::Semantic)
            | Traits::LEGACY_IO.when(self.shader.io_form != IoForm::Legacy)
            | Traits::DRIVER_IO.when(self.shader.io_form != IoForm::Driver);
        require(
            !traits.intersects(forbidden),
            "it belongs to another I/O form than the shader's",
        )
    }

    /// Checks an ALU operation. Most instructions are one, so this reads each source only once.
    #[inline]
    fn arithmetic(&mut self, function: Function, inst: Inst, op: AluOp) -> Verdict {
        let shader = self.shader;
        let srcs = shader.srcs(inst);
        let count = srcs.len();
        let mut types = [Type::VOID; alu::MAX_SRCS];
        for (ty, src) in types.iter_mut().zip(srcs) {
            self.source(function, inst, src)?;
            *ty = shader.ty(src);
        }
        require(count == op.arity(), WRONG_SRC_COUNT)?;
        require(
            alu::fits(shader, op, shader.ty(inst), &types[..count]),
            MISFIT,
        )?;
        if shader.ty(inst) != Type::VOID {
            self.define(inst.value());
        }
        Ok(())
    }

    #[inline]
    fn operands(&mut self, function: Function, inst: Inst) -> Verdict {
        for src in self.shader.srcs(inst) {
            self.source(function, inst, src)?;
        }
        self.shader.check_types(inst)
    }

    #[inline(always)]
    fn source(&mut self, function: Function, inst: Inst, src: Value) -> Verdict {
        if self.in_scope[src] {
            return Ok(());
        }
        self.global_source(function, inst, src)
    }

    /// Checks a source that no open region defines.
    fn global_source(&mut self, function: Function, inst: Inst, src: Value) -> Verdict {
        let shader = self.shader;
        require(
            shader.is_global(src) && !shader.is_gone(src),
            "a source is not in scope",
        )?;
        shader.check_reference(inst, src)?;
        match shader.op(src) {
            Op::Variable(variable)
                if matches!(shader[variable].mode(), Mode::Input | Mode::Output) =>
            {
                require(
                    shader.io_form == IoForm::Variables,
                    "it uses an I/O variable after I/O was lowered",
                )?;
            }
            Op::FunctionRef(callee) => self.calls.push(Call {
                caller: function,
                callee,
            }),
            _ => {}
        }
        Ok(())
    }

    fn marker(&mut self, function: Function, inst: Inst, label: Label) -> Verdict {
        let shader = self.shader;
        let op = shader.op(inst);
        let head = shader.head(label);
        if op.is_head() {
            require(
                self.open.is_empty() == (label == shader[function].body()),
                "it is outside its function",
            )?;
            self.open.push(Open {
                head,
                outside: self.defined.len(),
                shared: self.defined.len(),
            });
        } else {
            self.close_region(inst, label)?;
        }
        self.operands(function, inst)?;
        let takes_params = matches!(op, Op::Loop(_) | Op::Continue(_) | Op::Case(_))
            || (matches!(op, Op::End(_)) && self.open.len() > 1);
        require(
            takes_params || shader.params(label).is_empty(),
            "it cannot have parameters",
        )?;
        for &param in shader.params(label) {
            require(
                shader.op(param) == Op::Param(label),
                "a replaced parameter is still listed",
            )?;
            require(shader.ty(param) != Type::VOID, "a parameter has no type")?;
            self.define(param);
        }
        self.region_of[head] = Some(label);
        match (op, self.open.last_mut()) {
            (Op::Loop(_), Some(open)) => open.shared = self.defined.len(),
            (Op::Switch(_), _) => self.cases(label)?,
            (Op::End(_), _) => {
                self.open.pop();
                self.region_of[head] = None;
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends the region before the marker `inst`, and takes its values out of scope.
    fn close_region(&mut self, inst: Inst, label: Label) -> Verdict {
        let shader = self.shader;
        let head = shader.head(label);
        let region = shader.prev_label(label);
        let innermost = self.open.last().ok_or("nothing is open")?;
        let in_turn = innermost.head == head && self.region_of[head] == Some(region);
        require(in_turn, "it does not continue the innermost construct")?;

        let last = shader.op(shader.before(inst));
        if let Op::Switch(_) = shader.label_op(region) {
            require(
                last == Op::Switch(head),
                "code stands before the first case",
            )?;
        } else {
            require(
                last.is_terminator(),
                "the region before it has no terminator",
            )?;
        }

        let kept = match shader.op(inst) {
            Op::End(_) => innermost.outside,
            _ => innermost.shared,
        };
        for value in self.defined.drain(kept..) {
            self.in_scope[value] = false;
        }
        Ok(())
    }

    fn cases(&self, switch: Label) -> Verdict {
        let shader = self.shader;
        let selectors = || shader.cases(switch).map(|case| shader.selectors(case));
        require(
            selectors().filter(|case| case.default).count() == 1,
            "it needs exactly one default case",
        )?;
        let mut values: Vec<u64> = selectors().flat_map(|case| &case.values).copied().collect();
        values.sort_unstable();
        require(
            values.windows(2).all(|pair| pair[0] != pair[1]),
            "two cases have the same value",
        )?;
        let largest = shader
            .ty(shader.src(shader.marker(switch), 0))
            .scalar()
            .map(crate::Scalar::mask);
        require(
            values.last().copied() <= largest,
            "a case's value is too wide for the selector",
        )
    }

    fn jump(&self, inst: Inst, target: Label) -> Verdict {
        let shader = self.shader;
        let head = shader.head(target);
        let region = self.region_of[head].ok_or("its target does not enclose it")?;
        let allowed = match shader.label_op(target) {
            Op::End(_) => !matches!(shader.label_op(head), Op::Body(_)),
            Op::Continue(_) | Op::Case(_) => shader.next_label(region) == target,
            Op::Loop(_) => region != head && shader.terminator(region) == inst,
            _ => false,
        };
        require(allowed, "it cannot go to that label from here")
    }

    #[inline]
    fn define(&mut self, value: Value) {
        self.in_scope[value] = true;
        self.defined.push(value);
    }
}
