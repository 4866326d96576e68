//! The buffers that a kernel declares for itself, as the last arguments of its body: first those that a workgroup
//! shares, then those that are private to a thread.

use terrace_ir::prelude::*;

use crate::AddressSpace;

/// The attribute that counts the shared buffers. It is not inherent, as the generic form shows.
pub(crate) const COUNT: &str = "workgroup_attributions";

/// The shared and the private buffers of one op.
#[derive(Debug)]
#[non_exhaustive]
pub struct Attributions<'a> {
    /// One of each for a workgroup.
    pub workgroup: &'a [Value],
    /// One of each for a thread.
    pub private: &'a [Value],
}

fn declared_count(ir: &Ir, op: Op) -> Option<usize> {
    op.attr(ir, COUNT).map_or(Some(0), |count| count.as_i64(ir)?.try_into().ok())
}

impl<'a> Attributions<'a> {
    /// The buffers of `op`, whose body has `others` arguments before them; `None` if it has too few.
    pub(crate) fn of(ir: &'a Ir, op: Op, others: usize) -> Option<Self> {
        let buffers = op.region_at(ir, 0).args(ir).get(others..)?;
        let (workgroup, private) = buffers.split_at_checked(declared_count(ir, op)?)?;
        Some(Self { workgroup, private })
    }

    /// Adds a buffer to `op`, whose body has `others` arguments before its buffers.
    pub(crate) fn add(ir: &mut Ir, op: Op, others: usize, ty: Type) -> Value {
        let (entry, loc) = (op.region_at(ir, 0).entry(ir).expect("the op has a body"), op.loc(ir));
        if AddressSpace::of(ir, ty) != Some(AddressSpace::Workgroup) {
            return ir.add_arg(entry, ty, loc);
        }
        let count = declared_count(ir, op).expect("the op is verified");
        ir.set_attr(op, COUNT, Some(Attr::int(ir, Type::I64, count as i64 + 1)));
        ir.insert_arg(entry, others + count, ty, loc)
    }

    pub(crate) fn verify(&self, ir: &Ir, op: Op) -> Result<()> {
        for (buffers, space) in [(self.workgroup, AddressSpace::Workgroup), (self.private, AddressSpace::Private)] {
            for ty in buffers.iter().map(|buffer| buffer.ty(ir)) {
                ensure!(ir, op, ty.is::<AnyMemRef>(ir), "expected memref type in attribution");
                // After lowering, the space is a number that only the target can judge.
                let fits = AddressSpace::of(ir, ty).is_none_or(|found| found == space);
                ensure!(ir, op, fits, "expected memory space {} in attribution", space.keyword());
            }
        }
        Ok(())
    }

    /// Reads `workgroup(...) private(...)` into `arguments`, and gives the dictionaries of each kind of buffer.
    pub(crate) fn parse(p: &mut Parser, state: &mut OpState, arguments: &mut Vec<Argument>) -> Result<[Vec<Attr>; 2]> {
        let mut dictionaries = [Vec::new(), Vec::new()];
        for (keyword, dictionaries) in ["workgroup", "private"].into_iter().zip(&mut dictionaries) {
            if p.eat(keyword) {
                *dictionaries = p.delimited("(", ")", |p| {
                    arguments.push(p.argument()?);
                    p.optional_dictionary()
                })?;
            }
        }
        state.add_attrs(p, &[(Name::new(p, COUNT), Attr::of::<i64>(p, dictionaries[0].len() as i64))]);
        Ok(dictionaries)
    }

    pub(crate) fn print(&self, p: &mut Printer, dictionaries: [&[Attr]; 2]) {
        let ir = p.ir();
        let kinds = [(" workgroup(", self.workgroup), (" private(", self.private)];
        for ((open, buffers), dictionaries) in
            kinds.into_iter().zip(dictionaries).filter(|(kind, _)| !kind.1.is_empty())
        {
            p.text(open).list(buffers.iter().enumerate(), |p, (position, &buffer)| {
                let dictionary = dictionaries.get(position).copied().unwrap_or(Attr::EMPTY_DICTIONARY);
                p.value(buffer).text(" : ").ty(buffer.ty(ir)).optional_dict(dictionary)
            });
            p.text(")");
        }
    }
}
