//! Has Cranelift compile a function, and puts the result in an image: bytes, relocations, lines and unwinding rules.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, ExternalName};
use cranelift_codegen::isa::unwind::UnwindInst;
use cranelift_codegen::{CodegenError, CompiledCode, Context, FinalizedMachReloc, FinalizedRelocTarget};
use indexmap::IndexMap;
use terrace_ir::{Diagnostic, Loc, Result};
use terrace_native::Image;
use terrace_native::internal::{
    Binding, Definition, FrameRule, Function, Place, Referent, Relocation, RelocationKind, Section, Symbol,
};

use crate::symbols::{Reference, References};
use crate::target::Architecture;
use crate::{Target, reenter, thunks};

/// A function in Cranelift's IR.
pub(crate) struct Translated {
    pub(crate) func: ir::Function,
    /// The place that each of its source locations stands for.
    pub(crate) locs: Vec<Loc>,
    pub(crate) references: References,
    /// Whether it must start with [`thunks::variadic_entry`].
    pub(crate) has_variadic_entry: bool,
    /// Whether it calls a function that may return again later.
    pub(crate) is_reentered: bool,
}

/// A function in machine code.
pub(crate) struct Compiled {
    code: CompiledCode,
    loc: Loc,
    locs: Vec<Loc>,
    references: References,
    has_variadic_entry: bool,
}

impl Translated {
    /// Compiles the function that is at `loc`, and keeps its [listing](Compiled::listing) if that `is_listed`.
    pub(crate) fn compile(self, target: &Target, loc: Loc, is_listed: bool) -> Result<Compiled> {
        let Translated { mut func, locs, references, has_variadic_entry, is_reentered } = self;
        let plain = is_reentered.then(|| {
            reenter::keep_values_in_frame(&mut func);
            target.isa_without_optimizer()
        });
        let mut context = Context::for_function(func);
        context.set_disasm(is_listed);
        context.compile(plain.as_deref().unwrap_or(target.isa()), &mut ControlPlane::default()).map_err(|error| {
            let cause = match error.inner {
                CodegenError::Verifier(errors) => errors.to_string(),
                other => other.to_string(),
            };
            Diagnostic::error(loc, format!("Cranelift cannot compile this function: {}", cause.trim_end()))
        })?;
        let code = context.take_compiled_code().expect("it was compiled");
        Ok(Compiled { code, loc, locs, references, has_variadic_entry })
    }
}

impl Compiled {
    fn referent(&self, relocation: &FinalizedMachReloc) -> Option<(&Reference, Loc)> {
        let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = relocation.target else { return None };
        self.references.get(name.as_u32() as usize)
    }

    /// The instructions as Cranelift prints them, with names for what they refer to.
    pub(crate) fn listing(&self, name: &str) -> String {
        let mut text = format!("{name}:\n");
        let mut arm_calls = self.code.buffer.relocs().iter().filter(|relocation| relocation.kind == Reloc::Arm64Call);
        for line in self.code.vcode.as_deref().unwrap_or_default().lines().map(str::trim) {
            match line.split_once("userextname") {
                _ if line.starts_with("unwind ") => continue,
                _ if line.ends_with(':') => text += line,
                None if line == "bl 0"
                    && let Some((callee, _)) = arm_calls.next().and_then(|it| self.referent(it)) =>
                {
                    text += &format!("    bl {callee}")
                }
                None => text += &format!("    {line}"),
                Some((before, rest)) => {
                    let after = rest.trim_start_matches(|it: char| it.is_ascii_digit());
                    let found = rest[..rest.len() - after.len()].parse().ok().and_then(|at| self.references.get(at));
                    let (before, after) =
                        before.strip_suffix("User(").zip(after.strip_prefix(')')).unwrap_or((before, after));
                    text += &format!("    {before}{}{after}", found.map_or("?".into(), |(it, _)| it.to_string()));
                }
            }
            text.push('\n');
        }
        text
    }
}

/// On x86-64, Cranelift copies a large argument with `memcpy`, whose address it wants in the code. The builder gives it no
/// cause to call any other function of its own accord.
fn is_address_of_memcpy(relocation: &FinalizedMachReloc) -> bool {
    let memcpy = FinalizedRelocTarget::ExternalName(ExternalName::LibCall(ir::LibCall::Memcpy));
    relocation.kind == Reloc::Abs8 && relocation.target == memcpy
}

/// Adds functions to an image.
pub(crate) struct Emitter<'a> {
    target: &'a Target,
    pub(crate) image: Image,
    /// The words and the thunks, which all functions share.
    shared: IndexMap<Reference, Place>,
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(target: &'a Target, image: Image) -> Self {
        Emitter { target, image, shared: IndexMap::new() }
    }

    pub(crate) fn add_function(&mut self, name: &str, binding: Binding, compiled: &Compiled) -> Result<()> {
        let (mut bytes, mut frame) =
            if compiled.has_variadic_entry { thunks::variadic_entry() } else { Default::default() };
        let (buffer, skipped) = (&compiled.code.buffer, bytes.len() as u32);
        bytes.extend_from_slice(buffer.data());
        for relocation in buffer.relocs().iter().filter(|relocation| is_address_of_memcpy(relocation)) {
            // `movabs REGISTER, memcpy` becomes `mov REGISTER, [rip + word]` and a `nop`.
            let code = &mut bytes[relocation.offset as usize - 2..][..10];
            let (prefix, operands) = (0x48 | (code[0] & 1) << 2, (code[1] & 7) << 3 | 5);
            code.copy_from_slice(&[prefix, 0x8b, operands, 0, 0, 0, 0, 0x0f, 0x1f, 0]);
        }
        let start = self.append_code(&bytes, buffer.alignment);
        for relocation in buffer.relocs() {
            self.relocate(compiled, start.after(skipped as usize), relocation)?;
        }
        frame.extend(self.frame_rules(&buffer.unwind_info).into_iter().map(|(offset, rule)| (skipped + offset, rule)));
        let located = buffer.get_srclocs_sorted().iter();
        let located =
            located.filter_map(|span| Some((skipped + span.start, *compiled.locs.get(span.loc.bits() as usize)?)));
        let mut lines: Vec<(u32, Loc)> = std::iter::once((0, compiled.loc)).chain(located).collect();
        let body = lines.get(1).map_or(0, |&(offset, _)| offset);
        lines.dedup_by(|next, previous| next.1 == previous.1 && next.0 != body);
        let definition = Definition { start, size: bytes.len(), binding, loc: compiled.loc };
        self.image.define_function(name, definition, Function { lines, body, frame });
        Ok(())
    }

    fn append_code(&mut self, bytes: &[u8], align: u32) -> Place {
        self.image.append(Section::Text, bytes, align.max(self.target.isa().function_alignment().preferred) as usize)
    }

    fn relocate(&mut self, compiled: &Compiled, start: Place, relocation: &FinalizedMachReloc) -> Result<()> {
        use Reloc::*;
        let (mut at, mut addend) = (start.after(relocation.offset as usize), relocation.addend);
        let (reference, loc) = match relocation.kind {
            // The image sees both instructions of an address as one field.
            Aarch64AddAbsLo12Nc | RiscvPCRelLo12I => return Ok(()),
            _ if is_address_of_memcpy(relocation) => {
                (at, addend) = (at.after(1), -4);
                Some((Reference::Word(Symbol::library("memcpy")), compiled.loc))
            }
            X86CallPCRel4 | Arm64Call | Aarch64AdrPrelPgHi21 | RiscvCallPlt | RiscvPCRelHi20 | S390xPCRel32Dbl
            | S390xPLTRel32Dbl => compiled.referent(relocation).map(|(reference, loc)| (reference.clone(), loc)),
            _ => None,
        }
        .ok_or_else(|| {
            Diagnostic::error(compiled.loc, format!("needs a relocation that is not supported: {relocation:?}"))
        })?;
        let (kind, referent) = match reference {
            Reference::Callee(symbol) => (RelocationKind::Call, Referent::Symbol(symbol, loc)),
            Reference::Address(symbol) => (RelocationKind::Address, Referent::Symbol(symbol, loc)),
            // Only x86-64 calls thunks, and its calls hold a distance as its addresses do.
            shared => (RelocationKind::Address, Referent::Place(self.share(shared, loc))),
        };
        self.image.relocate(Relocation { at, kind, referent, addend });
        Ok(())
    }

    /// The place of a word or a thunk, which is added on first use.
    fn share(&mut self, reference: Reference, loc: Loc) -> Place {
        if let Some(&place) = self.shared.get(&reference) {
            return place;
        }
        let place = match &reference {
            Reference::Callee(symbol) | Reference::Address(symbol) | Reference::Word(symbol) => {
                let (at, referent) =
                    (self.image.append(Section::Relocated, &[0; 8], 8), Referent::Symbol(symbol.clone(), loc));
                self.image.relocate(Relocation { at, kind: RelocationKind::Absolute, referent, addend: 0 });
                at
            }
            &Reference::VariadicCall(offset) => self.append_code(&thunks::variadic_call(offset), 1),
        };
        self.shared.insert(reference, place);
        place
    }

    /// The rules for the steps of a prologue.
    fn frame_rules(&self, steps: &[(u32, UnwindInst)]) -> Vec<(u32, FrameRule)> {
        // DWARF's numbers for the stack pointer, the frame pointer and the link register.
        let (stack, frame, link) = match self.target.architecture {
            Architecture::X86_64 => (7, Some(6), None),
            Architecture::AArch64 => (31, Some(29), Some(30)),
            Architecture::RiscV64 => (2, Some(8), Some(1)),
            Architecture::S390x => (15, None, None),
        };
        let (mut rules, mut depth, mut saved_below) = (Vec::new(), 0, 0);
        for (offset, step) in steps {
            let mut add = |rule| rules.push((*offset, rule));
            match *step {
                UnwindInst::PushFrameRegs { offset_upward_to_caller_sp: up } => {
                    add(FrameRule::Base(stack, up as i32));
                    let pushed = frame.into_iter().chain(link).zip([0, 8]);
                    pushed.for_each(|(register, at)| add(FrameRule::Saved(register, at - up as i32)));
                }
                UnwindInst::DefineNewFrame { offset_upward_to_caller_sp: up, offset_downward_to_clobbers: down } => {
                    (depth, saved_below) = (up as i32, (up + down) as i32);
                    frame.into_iter().for_each(|register| add(FrameRule::Base(register, depth)));
                }
                UnwindInst::StackAlloc { size } if frame.is_none() => {
                    depth += size as i32;
                    add(FrameRule::Base(stack, depth));
                }
                UnwindInst::SaveReg { clobber_offset, reg } => {
                    let register = self.target.isa().map_regalloc_reg_to_dwarf(reg.into());
                    register.into_iter().for_each(|it| add(FrameRule::Saved(it, clobber_offset as i32 - saved_below)));
                }
                _ => {}
            }
        }
        rules
    }
}
