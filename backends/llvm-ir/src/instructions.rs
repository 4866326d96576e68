//! The instructions that neither branch nor call.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, NoWrap, Ordering};

use crate::function::Body;
use crate::text::{address_space, list, optional, quoted, when};

/// The flags that follow the name of an instruction, each after a space.
pub(crate) fn flags(ir: &Ir, op: Op) -> String {
    let mut keywords = Vec::new();
    for (field, attr) in op.def(ir).attrs.iter().zip(op.slots(ir)).filter_map(|(field, &attr)| Some((field, attr?))) {
        match field.name {
            "isExact" => keywords.push("exact"),
            "isDisjoint" => keywords.push("disjoint"),
            "nonNeg" => keywords.push("nneg"),
            "weak" | "inalloca" => keywords.push(field.name),
            "volatile_" => keywords.push("volatile"),
            "overflowFlags" => keywords.extend(set_keywords(attr.cast::<BareFlags<llvm::Overflow>>(ir))),
            "noWrapFlags" => keywords.extend(set_keywords(attr.cast::<BareFlags<NoWrap>>(ir))),
            // LLVM refuses them on a `select` or a call that gives no float.
            "fastmathFlags" if op.is::<llvm::FCmpOp>(ir) || op.result_types(ir).any(|ty| ty.is::<llvm::Floats>(ir)) => {
                keywords.extend(set_keywords(attr.cast::<Flags<llvm::FastMath>>(ir)));
            }
            _ => {}
        }
    }
    keywords.iter().map(|keyword| format!(" {keyword}")).collect()
}

fn set_keywords<E: Enumeration>(flags: Option<Flags<E>>) -> impl Iterator<Item = &'static str> {
    flags.filter(|flags| !flags.is_empty()).into_iter().flat_map(|flags| E::DEF.keywords(flags.bits()))
}

/// The keyword of the enum that the attribute `name` holds. The dialect puts a `_` before some.
fn keyword<E: Enumeration>(ir: &Ir, op: Op, name: &str) -> &'static str {
    op.attr(ir, name).and_then(|attr| attr.cast::<Bare<E>>(ir)).map_or("", E::keyword).trim_start_matches('_')
}

/// The scope and the orderings of an atomic op; nothing for one that is not atomic.
fn orderings(ir: &Ir, op: Op) -> String {
    let scope = op.attr(ir, "syncscope").and_then(|scope| scope.as_name(ir));
    let scope = scope.map_or(String::new(), |scope| format!(" syncscope({})", quoted(scope.bytes(ir))));
    let all = ["ordering", "success_ordering", "failure_ordering"].map(|name| keyword::<Ordering>(ir, op, name));
    all.iter().filter(|it| !matches!(**it, "" | "not_atomic")).fold(scope, |text, ordering| text + " " + ordering)
}

impl Body<'_, '_, '_> {
    /// The text of an instruction, without the name of its result.
    pub(crate) fn instruction(&mut self, op: Op) -> Result<String> {
        let ir = self.ir;
        let Some(name) = op.name(ir).strip_prefix("llvm.") else { return Err(self.unsupported()) };
        if let Some(intrinsic) = name.strip_prefix("intr.") {
            return self.intrinsic(op, intrinsic);
        }
        let (operands, flags) = (op.operands(ir), flags(ir, op));
        let result = op.result_types(ir).next().map(|ty| self.ty(ty)).transpose()?.unwrap_or_default();
        let alignment =
            optional(", align ", op.attr(ir, "alignment").and_then(|it| it.as_i64(ir)).filter(|&it| it != 0));
        let all = |body: &mut Self| list(operands, |&operand| body.typed(operand));
        let pair = |body: &mut Self| {
            Ok::<_, Diagnostic>(format!("{}, {}", body.typed(operands[0])?, body.value(operands[1])?))
        };
        Ok(match name {
            "add" | "sub" | "mul" | "sdiv" | "udiv" | "srem" | "urem" | "shl" | "lshr" | "ashr" | "and" | "or"
            | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => format!("{name}{flags} {}", pair(self)?),
            "icmp" => format!("icmp {} {}", keyword::<llvm::IntPredicate>(ir, op, "predicate"), pair(self)?),
            "fcmp" => format!("fcmp{flags} {} {}", keyword::<llvm::FloatPredicate>(ir, op, "predicate"), pair(self)?),
            "fneg" | "freeze" | "select" | "extractelement" | "insertelement" => {
                format!("{name}{flags} {}", all(self)?)
            }
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptosi" | "fptoui" | "sitofp" | "uitofp"
            | "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast" => {
                format!("{name}{flags} {} to {result}", all(self)?)
            }
            "extractvalue" | "insertvalue" => {
                let path = op.attr(ir, "position").and_then(|path| path.as_dense_array::<i64>(ir)).unwrap_or_default();
                ensure!(ir, op, !path.is_empty(), "needs a position to be translated");
                format!("{name} {}, {}", all(self)?, list(path, |position| Ok(position.to_string()))?)
            }
            "load" | "store" => {
                let orderings = orderings(ir, op);
                let hint = optional(", !nontemporal ", op.attr(ir, "nontemporal").map(|_| self.node("i32 1")));
                let atomic = when(!orderings.is_empty(), " atomic");
                let result = if name == "load" { result + ", " } else { result };
                format!("{name}{atomic}{flags} {result}{}{orderings}{alignment}{hint}", all(self)?)
            }
            "atomicrmw" => {
                let kind = keyword::<llvm::AtomicKind>(ir, op, "bin_op");
                format!("atomicrmw{flags} {kind} {}{}{alignment}", all(self)?, orderings(ir, op))
            }
            "cmpxchg" => format!("cmpxchg{flags} {}{}{alignment}", all(self)?, orderings(ir, op)),
            "fence" => format!("fence{}", orderings(ir, op)),
            "va_arg" => format!("va_arg {}, {result}", all(self)?),
            "return" if operands.is_empty() => "ret void".into(),
            "return" => format!("ret {}", all(self)?),
            "resume" => format!("resume {}", all(self)?),
            "landingpad" => {
                let mut text = format!("landingpad {result}{}", when(op.attr(ir, "cleanup").is_some(), " cleanup"));
                for &clause in operands {
                    let kind = if clause.ty(ir).is::<llvm::ArrayType>(ir) { "filter" } else { "catch" };
                    text += &format!(" {kind} {}", self.typed(clause)?);
                }
                text
            }
            "unreachable" => name.into(),
            _ if let Some(alloca) = op.cast::<llvm::AllocaOp>(ir) => {
                let space = llvm::PointerType::cast(ir, alloca.result(ir).ty(ir)).map_or(0, |ty| ty.address_space(ir));
                let (element, space) = (self.ty(alloca.element(ir))?, address_space(space));
                format!("alloca{flags} {element}, {}{alignment}{}{space}", all(self)?, when(!space.is_empty(), ","))
            }
            _ if let Some(gep) = op.cast::<llvm::GepOp>(ir) => {
                let element = self.ty(gep.element(ir))?;
                let operands = list([gep.base(ir).into()].into_iter().chain(gep.indices(ir)), |index| match index {
                    IndexValue::Static(number) => Ok(format!("i32 {number}")),
                    IndexValue::Dynamic(value) => self.typed(value),
                })?;
                format!("getelementptr{flags} {element}, {operands}")
            }
            _ if let Some(shuffle) = op.cast::<llvm::ShuffleVectorOp>(ir) => {
                let (mask, ty) = (shuffle.mask(ir), shuffle.result(ir).ty(ir).with_element(ir, Type::I32));
                let lane =
                    |_: &mut _, at: usize, _| Ok(if mask[at] < 0 { "poison".into() } else { mask[at].to_string() });
                let is_splat = mask.iter().all(|&lane| lane == 0);
                let mask = if is_splat { "zeroinitializer".into() } else { self.aggregate(ty, mask.len(), lane)? };
                format!("shufflevector {}, {} {mask}", all(self)?, self.ty(ty)?)
            }
            _ => return self.call(op),
        })
    }
}
