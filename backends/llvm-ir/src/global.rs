//! Globals. An initializer region is evaluated to a constant expression.

use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::Writer;
use crate::attributes::{linkage, passed_attributes, unnamed_address};
use crate::constants::MAX_EXPANDED;
use crate::text::{address_space, list, optional, quoted, when};

/// How long the text of an expression may grow, which one that uses each value twice soon would.
const MAX_EXPRESSION_LEN: usize = 1 << 20;

/// A value in an initializer.
#[derive(Clone)]
enum Constant {
    /// What a constant op gives.
    Attr(Attr),
    /// An expression over addresses.
    Text(String),
    /// An array, struct or vector that members have been inserted into.
    Members(Vec<Constant>),
}

impl Writer<'_, '_> {
    pub(crate) fn global(&mut self, global: llvm::GlobalOp) -> Result<String> {
        let (ir, ty) = (self.ir, global.ty(self.ir));
        let is_external = matches!(global.linkage(ir), llvm::Linkage::External | llvm::Linkage::ExternWeak);
        let contents = match (global.value(ir), global.initial_value(ir)) {
            (Some(value), _) => Some(self.constant(value, ty)?),
            (_, Some(value)) => Some(self.initializer(global.op(), value)?),
            _ if global.linkage(ir) == llvm::Linkage::Common => Some("zeroinitializer".into()),
            _ => (!is_external).then(|| "undef".into()),
        };
        let is_imported = contents.is_none() && global.linkage(ir) == llvm::Linkage::External;
        let parts: [&str; _] = [
            &self.name('@', global.sym_name(ir))?,
            " =",
            when(is_imported, " external"),
            &linkage(global.linkage(ir), global.dso_local(ir), global.visibility(ir)),
            when(global.thread_local(ir), " thread_local"),
            &unnamed_address(global.unnamed_address(ir)),
            &address_space(global.address_space(ir)),
            when(global.externally_initialized(ir), " externally_initialized"),
            if global.constant(ir) { " constant " } else { " global " },
            &self.ty(ty)?,
            &optional(" ", contents),
            &optional(", section ", global.section(ir).map(|name| quoted(name.bytes(ir)))),
            &optional(", ", self.comdat(global.comdat(ir))?),
            &optional(", align ", global.alignment(ir)),
            &self.global_variables(global.dbg_exprs(ir).unwrap_or_default())?,
            &passed_attributes(ir, global.target_specific_attrs(ir).unwrap_or_default()),
            "\n",
        ];
        Ok(parts.concat())
    }

    pub(crate) fn alias(&mut self, alias: llvm::GlobalAliasOp) -> Result<String> {
        let (ir, address) = (self.ir, alias.address(self.ir).expect("the alias is verified"));
        let target = self.initializer(alias.op(), address)?;
        // LLVM wants no type before an expression here.
        let ty = if target.starts_with('@') { self.ty(address.ty(ir))? + " " } else { String::new() };
        Ok(format!(
            "{} ={}{}{} alias {}, {ty}{target}\n",
            self.name('@', alias.sym_name(ir))?,
            linkage(alias.linkage(ir), alias.dso_local(ir), alias.visibility(ir)),
            when(alias.thread_local(ir), " thread_local"),
            unnamed_address(alias.unnamed_address(ir)),
            self.ty(alias.ty(ir))?,
        ))
    }

    pub(crate) fn ifunc(&mut self, ifunc: llvm::IFuncOp) -> Result<String> {
        let ir = self.ir;
        Ok(format!(
            "{} ={} ifunc {}, {} {}\n",
            self.name('@', ifunc.sym_name(ir))?,
            linkage(ifunc.linkage(ir), ifunc.dso_local(ir), ifunc.visibility(ir)),
            self.ty(ifunc.ty(ir))?,
            self.ty(ifunc.resolver_type(ir))?,
            self.name('@', ifunc.resolver(ir))?,
        ))
    }

    fn initializer(&mut self, owner: Op, result: Value) -> Result<String> {
        let (ir, mut values) = (self.ir, SideTable::<Value, Option<Constant>>::default());
        for op in owner.region_at(ir, 0).ops(ir).filter(|op| op.results(ir).len() == 1) {
            // A long chain of insertions hands one list along, and does not copy it.
            let mut take = |&value: &Value| match value.single_use(ir) {
                Some(_) => values.get_mut(value).take(),
                None => values.get(value),
            };
            self.at = op;
            let operands = op.operands(ir).iter().map(&mut take).collect::<Option<_>>();
            let constant = self.evaluate(op, operands.ok_or_else(|| self.unsupported())?)?;
            values.set(op.result_at(ir, 0), Some(constant));
        }
        let constant = values.get_mut(result).take().ok_or_else(|| self.unsupported())?;
        self.at = owner;
        self.text(&constant, result.ty(ir))
    }

    fn evaluate(&mut self, op: Op, mut operands: Vec<Constant>) -> Result<Constant> {
        let (ir, ty) = (self.ir, op.result_at(self.ir, 0).ty(self.ir));
        let known = operands.iter().map(|it| if let Constant::Attr(attr) = *it { Some(attr) } else { None });
        let known: Vec<_> = known.collect();
        if let Some(Folded::Attr(attr)) = op.fold_with(ir, &known) {
            return Ok(Constant::Attr(attr));
        }
        let lane = known.get(2).and_then(|lane| lane.and_then(|lane| lane.as_i64(ir)));
        let lane = lane.filter(|_| op.is::<llvm::InsertElementOp>(ir));
        if let Some(path) =
            op.cast::<llvm::InsertValueOp>(ir).map(|it| it.position(ir)).or(lane.as_ref().map(std::slice::from_ref))
        {
            let (member, mut container) = (operands.swap_remove(1), operands.swap_remove(0));
            *self.member_at(&mut container, ty, path)? = member;
            return Ok(container);
        }
        let typed = operands.iter().zip(op.operand_types(ir));
        let typed = typed.map(|(it, ty)| Ok(format!("{} {}", self.ty(ty)?, self.text(it, ty)?)));
        let typed = typed.collect::<Result<Vec<_>>>()?;
        let text = match op.name(ir).strip_prefix("llvm.").unwrap_or_default() {
            name @ ("trunc" | "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast") => {
                format!("{name} ({} to {})", typed[0], self.ty(ty)?)
            }
            name @ ("add" | "sub" | "xor") => format!("{name} ({})", typed.join(", ")),
            _ if let Some(address) = op.cast::<llvm::BlockAddressOp>(ir) => self.block_address(address)?,
            _ if let Some(gep) = op.cast::<llvm::GepOp>(ir) => {
                let mut dynamics = typed[1..].iter().cloned();
                let index =
                    |index: IndexValue| Ok(index.as_static().map(|it| format!("i32 {it}")).or_else(|| dynamics.next()));
                let indices = gep.indices(ir).into_iter().map(index).filter_map(Result::transpose);
                let operands =
                    list([self.ty(gep.element(ir)), Ok(typed[0].clone())].into_iter().chain(indices), |it| it)?;
                format!("getelementptr{} ({operands})", crate::instructions::flags(ir, op))
            }
            _ => return Err(self.error("has no constant expression in LLVM, so it cannot initialize a global")),
        };
        if text.len() > MAX_EXPRESSION_LEN {
            return Err(self.error(format!("gives an expression of more than {MAX_EXPRESSION_LEN} characters")));
        }
        Ok(Constant::Text(text))
    }

    /// The member of `container` at `path`, which is spelt out on the way if it was undefined, poison or zero.
    fn member_at<'m>(&self, mut container: &'m mut Constant, mut ty: Type, path: &[i64]) -> Result<&'m mut Constant> {
        let ir = self.ir;
        let unfit =
            || self.error("can only insert into a constant that is undefined, poison or zero, within its bounds");
        for &position in path {
            let count = match (llvm::ArrayType::cast(ir, ty), llvm::StructType::cast(ir, ty)) {
                (Some(array), _) => array.count(ir),
                (_, Some(record)) => record.fields(ir).len() as i64,
                _ => ty.shape(ir)[0],
            };
            if let Constant::Attr(all) = *container
                && matches!(all.kind(ir), AttrKind::Dialect { .. })
                && count <= MAX_EXPANDED
            {
                *container = Constant::Members(vec![Constant::Attr(all); count as usize]);
            }
            let Constant::Members(members) = container else { return Err(unfit()) };
            container = members.get_mut(position as usize).ok_or_else(unfit)?;
            ty = llvm::member_type(ir, ty, position).unwrap_or(ty);
        }
        Ok(container)
    }

    fn text(&mut self, constant: &Constant, ty: Type) -> Result<String> {
        match constant {
            &Constant::Attr(attr) => self.constant(attr, ty),
            Constant::Text(text) => Ok(text.clone()),
            Constant::Members(members) => {
                self.aggregate(ty, members.len(), |writer, at, ty| writer.text(&members[at], ty))
            }
        }
    }
}
