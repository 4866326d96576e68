//! Evaluates the initializer of a global or an alias: by folding where the operands are attributes, and symbolically
//! where they are addresses, which only the linker knows.

use std::collections::BTreeMap;
use std::rc::Rc;

use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, PoisonValueAttr, UndefValueAttr, ZeroValueAttr};

use crate::module::{Module, block_address};
use crate::numbers::Numbers;

/// A value in an initializer.
#[derive(Clone)]
pub(crate) enum Constant {
    /// Zeros, which also stand for what is undefined.
    Zero,
    Attr(Attr),
    Sum(Sum),
    /// An array, a struct or a vector, and the members that were put in it since.
    Patched(Option<Attr>, Rc<BTreeMap<i64, Constant>>),
}

/// A pointer or an integer: the address of one symbol, less that of another, plus a number.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    pub(crate) plus: Option<Name>,
    pub(crate) minus: Option<Name>,
    pub(crate) number: i64,
}

impl Sum {
    fn of(number: i64) -> Sum {
        Sum { number, ..Sum::default() }
    }

    fn negated(self) -> Sum {
        Sum { plus: self.minus, minus: self.plus, number: self.number.wrapping_neg() }
    }

    fn add(self, other: Sum) -> Option<Sum> {
        let one_of = |a: Option<Name>, b: Option<Name>| a.and(b).is_none().then_some(a.or(b));
        let (plus, minus) = (one_of(self.plus, other.plus)?, one_of(self.minus, other.minus)?);
        let number = self.number.wrapping_add(other.number);
        Some(if plus == minus { Sum::of(number) } else { Sum { plus, minus, number } })
    }
}

impl Constant {
    pub(crate) fn of(ctx: &Context, attr: Attr) -> Constant {
        let is_undefined = attr.cast::<UndefValueAttr>(ctx).is_some() || attr.cast::<PoisonValueAttr>(ctx).is_some();
        match attr.as_symbol_ref(ctx) {
            Some(name) => Constant::Sum(Sum { plus: Some(name), ..Sum::default() }),
            None if is_undefined || attr.cast::<ZeroValueAttr>(ctx).is_some() => Constant::Zero,
            None => Constant::Attr(attr),
        }
    }

    pub(crate) fn is_zero(&self, ir: &Ir) -> bool {
        match self {
            Constant::Zero => true,
            &Constant::Attr(attr) => match attr.as_bits(ir) {
                Some(bits) => bits.is_zero(),
                None => Numbers::of(ir, attr).is_some_and(|numbers| numbers.are_zeros()),
            },
            Constant::Sum(_) | Constant::Patched(..) => false,
        }
    }

    pub(crate) fn as_sum(&self, ctx: &Context) -> Option<Sum> {
        match *self {
            Constant::Zero => Some(Sum::default()),
            Constant::Attr(attr) => Some(Sum::of(attr.as_int(ctx)?.sext(64).to_i64()?)),
            Constant::Sum(sum) => Some(sum),
            Constant::Patched(..) => None,
        }
    }

    /// The attribute that folding takes for this value of type `ty`.
    fn as_attr(&self, ctx: &Context, ty: Type) -> Option<Attr> {
        match *self {
            Constant::Zero => Attr::number_like(ctx, ty, 0),
            Constant::Attr(attr) => Some(attr),
            _ => None,
        }
    }

    /// The member or lane at `position` of this value of type `ty`.
    fn member(&self, ctx: &Context, ty: Type, position: i64) -> Option<Constant> {
        let whole = match self {
            Constant::Patched(_, members) if let Some(member) = members.get(&position) => return Some(member.clone()),
            Constant::Zero | Constant::Patched(None, _) => return Some(Constant::Zero),
            &Constant::Attr(whole) | &Constant::Patched(Some(whole), _) => whole,
            Constant::Sum(_) => return None,
        };
        if let Some(items) = whole.as_array(ctx) {
            return Some(Constant::of(ctx, *items.get(position as usize)?));
        } else if let Some(text) = whole.as_name(ctx) {
            return Some(Constant::Sum(Sum::of((*text.bytes(ctx).get(position as usize)? as i8).into())));
        }
        let (dense, member) = (whole.as_dense(ctx)?, llvm::member_type(ctx, ty, position).unwrap_or(ty.element(ctx)));
        let is_scalar = member.bit_width(ctx).is_some() && !member.is_vector(ctx);
        (is_scalar && (position as usize) < dense.count(ctx))
            .then(|| Constant::Attr(dense.element(ctx, position as usize)))
    }

    fn insert(&mut self, ctx: &Context, ty: Type, path: &[i64], new: Constant) -> Option<()> {
        let Some((&position, rest)) = path.split_first() else {
            *self = new;
            return Some(());
        };
        let mut member = if rest.is_empty() { Constant::Zero } else { self.member(ctx, ty, position)? };
        match *self {
            Constant::Zero => *self = Constant::Patched(None, Rc::default()),
            Constant::Attr(whole) => *self = Constant::Patched(Some(whole), Rc::default()),
            _ => {}
        }
        let Constant::Patched(_, members) = self else { return None };
        // Without its old owner, the member is changed in place.
        Rc::make_mut(members).remove(&position);
        member.insert(ctx, llvm::member_type(ctx, ty, position).unwrap_or(ty), rest, new)?;
        Rc::make_mut(members).insert(position, member);
        Some(())
    }
}

impl Module<'_, '_> {
    /// The value `result` of an initializer.
    pub(crate) fn evaluate(&self, initializer: Region, result: Value) -> Result<Constant> {
        let (ir, mut values) = (self.ir, SideTable::<Value, Option<Constant>>::default());
        let unknown = |op: Op| op.error(ir, "cannot be computed before the program runs, so it cannot initialize");
        for op in initializer.ops(ir).filter(|op| op.results(ir).len() == 1) {
            // A long chain of insertions hands one value along, and does not copy it.
            let take = |&value: &Value| match value.single_use(ir) {
                Some(_) => values.get_mut(value).take(),
                None => values.get(value),
            };
            let operands: Option<Vec<Constant>> = op.operands(ir).iter().map(take).collect();
            let constant = operands.and_then(|operands| self.apply(op, operands)).ok_or_else(|| unknown(op))?;
            values.set(op.result_at(ir, 0), Some(constant));
        }
        values.get_mut(result).take().ok_or_else(|| unknown(initializer.parent(ir).unwrap_or(self.op)))
    }

    fn apply(&self, op: Op, mut operands: Vec<Constant>) -> Option<Constant> {
        let (ir, ty) = (self.ir, op.result_at(self.ir, 0).ty(self.ir));
        let lane = |at: usize| operands[at].as_sum(ir).filter(|sum| sum.plus == sum.minus).map(|sum| sum.number);
        let inserted = match op.cast::<llvm::InsertValueOp>(ir) {
            Some(insert) => Some(insert.position(ir).to_vec()),
            None if op.is::<llvm::InsertElementOp>(ir) => {
                Some(vec![lane(2).filter(|lane| (0..ty.shape(ir)[0]).contains(lane))?])
            }
            None => None,
        };
        if let Some(path) = inserted {
            let (member, mut whole) = (operands.swap_remove(1), operands.swap_remove(0));
            return whole.insert(ir, ty, &path, member).map(|()| whole);
        }
        let known = operands.iter().zip(op.operand_types(ir)).map(|(operand, ty)| operand.as_attr(ir, ty));
        match op.fold_with(ir, &known.collect::<Vec<_>>()) {
            Some(Folded::Attr(attr)) => Some(Constant::of(ir, attr)),
            _ => self.take_members(op, &operands).or_else(|| self.add_addresses(op, &operands)),
        }
    }

    fn take_members(&self, op: Op, operands: &[Constant]) -> Option<Constant> {
        let (ir, ty) = (self.ir, op.operand_types(self.ir).next()?);
        if let Some(extract) = op.cast::<llvm::ExtractValueOp>(ir) {
            let step = |(whole, ty): (Constant, Type), &position| {
                Some((whole.member(ir, ty, position)?, llvm::member_type(ir, ty, position)?))
            };
            return Some(extract.position(ir).iter().try_fold((operands[0].clone(), ty), step)?.0);
        }
        let (mask, count) = (op.cast::<llvm::ShuffleVectorOp>(ir)?.mask(ir), ty.shape(ir)[0]);
        let picks = (0..).zip(mask.iter().map(|&pick| i64::from(pick))).filter(|&(_, pick)| pick >= 0);
        let lanes = picks.map(|(at, pick)| Some((at, operands[(pick / count) as usize].member(ir, ty, pick % count)?)));
        Some(Constant::Patched(None, Rc::new(lanes.collect::<Option<_>>()?)))
    }

    fn add_addresses(&self, op: Op, operands: &[Constant]) -> Option<Constant> {
        let (ir, ty) = (self.ir, op.result_at(self.ir, 0).ty(self.ir));
        let sums: Vec<Sum> = operands.iter().map(|operand| operand.as_sum(ir)).collect::<Option<_>>()?;
        let sum = match op.name(ir) {
            _ if ty.is_vector(ir) => return None,
            // These extend with zeros, and a sum holds a number with its sign.
            "llvm.inttoptr" => match op.operand(ir, 0).ty(ir).int_width(ir)? {
                64.. => sums[0],
                bits if sums[0].plus == sums[0].minus => Sum::of(sums[0].number & !(-1 << bits)),
                _ => return None,
            },
            "llvm.ptrtoint" if ty.int_width(ir)? <= 64 => sums[0],
            "llvm.trunc" | "llvm.addrspacecast" => sums[0],
            "llvm.bitcast" if ty.is::<llvm::PointerType>(ir) => sums[0],
            "llvm.add" => sums[0].add(sums[1])?,
            "llvm.sub" => sums[0].add(sums[1].negated())?,
            "llvm.blockaddress" => {
                Sum::of(block_address(ir, op.cast::<llvm::BlockAddressOp>(ir)?.block_addr(ir).tag(ir)))
            }
            _ => {
                let offset = op.cast::<llvm::GepOp>(ir)?.byte_offset_in(ir, &self.layout)?;
                let step = |sum: Sum, (index, &(_, scale)): (&Sum, &(Value, i64))| {
                    sum.add(Sum::of((index.plus == index.minus).then_some(index.number)?.wrapping_mul(scale)))
                };
                sums[1..].iter().zip(&offset.scaled).try_fold(sums[0].add(Sum::of(offset.constant))?, step)?
            }
        };
        Some(match ty.int_width(ir) {
            Some(_) if sum.plus == sum.minus => Constant::Attr(Attr::int(ir, ty, sum.number)),
            _ => Constant::Sum(sum),
        })
    }
}
