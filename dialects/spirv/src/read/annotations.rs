//! Names and decorations. They come before what they are about, so they wait here as words.

use foldhash::HashMap;
use rspirv::grammar::{OperandKind, OperandQuantifier};
use terrace_ir::def::OpDef;
use terrace_ir::prelude::*;

use super::{Def, IdMap, Raw, Reader};
use crate::decorations::{self, DEBUG_NAME, NAME};
use crate::enums::{self, DECORATION, LINKAGE_TYPE};
use crate::spec::{Decoration, Op as Opcode};
use crate::{GlobalVariableOp, LinkageAttr, TypeDecoration, word_attr};

/// An id, and perhaps one of its members.
pub(super) type Target = (u32, Option<u32>);

pub(super) struct Annotations<'w> {
    /// The ids that may have a name or a decoration. Most have neither.
    pub(super) targets: IdMap<()>,
    pub(super) names: HashMap<u32, Name>,
    /// Some compilers name a member more than once.
    member_names: HashMap<(u32, u32), Vec<Name>>,
    /// What is left of each instruction starts with the decoration.
    decorations: HashMap<Target, Vec<Raw<'w>>>,
    /// How many decorations groups have handed out.
    copies: usize,
}

pub(super) fn is_annotation(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Name | MemberName | Decorate | DecorateId | DecorateString | GroupDecorate | GroupMemberDecorate)
        || matches!(opcode, MemberDecorate | MemberDecorateString | MemberDecorateIdEXT)
}

impl<'w> Annotations<'w> {
    /// Makes the tables for a binary of `words` words.
    pub(super) fn new(words: usize) -> Self {
        let (names, member_names, decorations) = Default::default();
        Self { targets: IdMap::new(words), names, member_names, decorations, copies: 0 }
    }

    /// Notes what `raw` says. The module has `size` instructions.
    pub(super) fn add(&mut self, ctx: &Context, mut raw: Raw<'w>, size: usize) -> Result<()> {
        let id = raw.word()?;
        self.targets.insert(id, ());
        let named = |name: Name| Some(name).filter(|name| !name.bytes(ctx).is_empty());
        match raw.opcode {
            Opcode::Name => self.names.extend(named(raw.string(ctx)?).map(|name| (id, name))),
            Opcode::MemberName => {
                let member = raw.word()?;
                self.member_names.entry((id, member)).or_default().extend(named(raw.string(ctx)?));
            }
            Opcode::GroupDecorate | Opcode::GroupMemberDecorate => {
                let group = self.of((id, None)).to_vec();
                while !raw.words.is_empty() {
                    let target = (raw.word()?, (raw.opcode != Opcode::GroupDecorate).then(|| raw.word()).transpose()?);
                    self.decorations.entry(target).or_default().extend(&group);
                    self.targets.insert(target.0, ());
                    self.copies += group.len();
                    if self.copies > (1 << 16) + 16 * size {
                        return Err(raw.error("applies more decorations than a module of this size can need"));
                    }
                }
            }
            Opcode::Decorate | Opcode::DecorateId | Opcode::DecorateString => {
                self.decorations.entry((id, None)).or_default().push(raw);
            }
            _ => self.decorations.entry((id, Some(raw.word()?))).or_default().push(raw),
        }
        Ok(())
    }

    pub(super) fn of(&self, target: Target) -> &[Raw<'w>] {
        self.decorations.get(&target).map_or(&[], Vec::as_slice)
    }
}

impl Reader<'_, '_> {
    /// Reads a decoration and its parameters. In a type, enumerations stay numbers.
    fn decoration(&mut self, mut raw: Raw, in_type: bool) -> Result<(u32, Vec<Attr>)> {
        let (ctx, decoration, mut values) = (self.ir.ctx(), raw.word()?, Vec::new());
        let number = |word: u32| if in_type { Attr::int(&ctx, Type::I64, word.into()) } else { word_attr(&ctx, word) };
        for parameter in DECORATION.parameters(decoration) {
            match (parameter.kind, enums::of_operand(parameter.kind)) {
                _ if parameter.quantifier == OperandQuantifier::ZeroOrMore => {
                    values.extend(raw.rest().iter().map(|&word| number(word)));
                }
                (OperandKind::LiteralString, _) => values.push(raw.string(&ctx)?.attr()),
                (OperandKind::IdRef | OperandKind::IdScope, _) => {
                    let id = raw.word()?;
                    values.push(match self.defs.get(id) {
                        Some(Def::Constant(..)) if in_type => Attr::symbol_ref(&ctx, self.named_constant(&raw, id)?),
                        Some(_) => self.id_attr(&raw, id)?,
                        None => Attr::symbol_ref(&ctx, self.symbol(id, "spirv_const_")),
                    });
                }
                (OperandKind::BuiltIn, Some(kind)) if !in_type => {
                    values.push(Attr::string(&ctx, &kind.spell(raw.case(kind)?).unwrap_or_default()));
                }
                (_, Some(kind)) if !in_type => values.push(kind.attr(&ctx, raw.case(kind)?)),
                _ => values.push(number(raw.word()?)),
            }
        }
        if Decoration::from_u32(decoration).is_none() {
            return Err(raw.error(format!("has the unknown decoration {decoration}")));
        }
        raw.finish().map(|()| (decoration, values))
    }

    /// The attributes for the name and decorations of `id`, to be put on an op of `def`.
    pub(super) fn decoration_attrs(&mut self, id: u32, def: &OpDef) -> Result<Vec<(Name, Attr)>> {
        let ctx = self.ir.ctx();
        let mut attrs =
            Vec::from_iter(self.annotations.names.get(&id).map(|it| (Name::new(&ctx, DEBUG_NAME), it.attr())));
        let raws = self.annotations.of((id, None)).to_vec();
        let mut all = raws.into_iter().map(|raw| self.decoration(raw, false)).collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|it| it.0);
        all.dedup();
        for same in all.chunk_by(|a, b| a.0 == b.0) {
            let value = match (same, &same[0].1[..]) {
                ([_], []) => Attr::UNIT,
                ([_], &[only]) => only,
                ([_], &[name, kind]) if let Some(kind) = LINKAGE_TYPE.value_in(&ctx, kind) => {
                    *LinkageAttr::new(&ctx, name.as_name(&ctx).expect("a string comes before the type"), kind)
                }
                ([_], several) => Attr::array(&ctx, several),
                _ => Attr::array(&ctx, &same.iter().map(|it| Attr::array(&ctx, &it.1)).collect::<Vec<_>>()),
            };
            let mut name = decorations::attribute_name(same[0].0).unwrap_or_default();
            // The `alignment` of a load, for one, is not the decoration of its result.
            if def.slot_named(&name).is_some() && def != GlobalVariableOp::DEF && def != crate::FuncOp::DEF {
                name.insert_str(0, "spirv.");
            }
            attrs.push((Name::new(&ctx, &name), value));
        }
        Ok(attrs)
    }

    /// The [`TypeDecoration`]s of a type or member. Only a member's name is among them.
    pub(super) fn type_decorations(&mut self, target: Target) -> Result<Vec<Attr>> {
        let (ctx, mut list) = (self.ir.ctx(), Vec::new());
        for raw in self.annotations.of(target).to_vec() {
            let (decoration, parameters) = self.decoration(raw, true)?;
            list.push(TypeDecoration::attr(&ctx, &DECORATION.spell(decoration).unwrap_or_default(), &parameters));
        }
        list.dedup();
        let names = target.1.and_then(|member| self.annotations.member_names.get(&(target.0, member)));
        list.extend(names.into_iter().flatten().map(|name| TypeDecoration::attr(&ctx, NAME, &[name.attr()])));
        Ok(list)
    }
}
