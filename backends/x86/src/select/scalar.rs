//! Integer instructions and conditions.

use iced_x86::{Code, OpKind, Register};
use regalloc2::{Operand, VReg};

use super::{Selector, byte};
use crate::machine::{Address, Arg, Flags, abi, log2, vector_code};
use crate::ssa::{Alu, Count, FloatCond, IntCond, Op, Value};

/// The encodings of one instruction for 4 and 8 bytes.
type Sizes = [Code; 2];

fn sized(codes: Sizes, bytes: u8) -> Code {
    codes[usize::from(bytes == 8)]
}

/// An instruction with forms for a register, a byte and a 32-bit immediate as the second operand.
struct Forms {
    register: Sizes,
    /// With the first operand in memory.
    reversed: Sizes,
    byte: Sizes,
    immediate: Sizes,
}

macro_rules! forms {
    ($($name:ident: $r32:ident $r64:ident, $m32:ident $m64:ident,
       $b32:ident $b64:ident, $i32:ident $i64:ident;)*) => {$(
        const $name: Forms = Forms {
            register: [Code::$r32, Code::$r64],
            reversed: [Code::$m32, Code::$m64],
            byte: [Code::$b32, Code::$b64],
            immediate: [Code::$i32, Code::$i64],
        };
    )*};
}

forms! {
    ADD: Add_r32_rm32 Add_r64_rm64, Add_rm32_r32 Add_rm64_r64,
        Add_rm32_imm8 Add_rm64_imm8, Add_rm32_imm32 Add_rm64_imm32;
    SUB: Sub_r32_rm32 Sub_r64_rm64, Sub_rm32_r32 Sub_rm64_r64,
        Sub_rm32_imm8 Sub_rm64_imm8, Sub_rm32_imm32 Sub_rm64_imm32;
    AND: And_r32_rm32 And_r64_rm64, And_rm32_r32 And_rm64_r64,
        And_rm32_imm8 And_rm64_imm8, And_rm32_imm32 And_rm64_imm32;
    OR: Or_r32_rm32 Or_r64_rm64, Or_rm32_r32 Or_rm64_r64,
        Or_rm32_imm8 Or_rm64_imm8, Or_rm32_imm32 Or_rm64_imm32;
    XOR: Xor_r32_rm32 Xor_r64_rm64, Xor_rm32_r32 Xor_rm64_r64,
        Xor_rm32_imm8 Xor_rm64_imm8, Xor_rm32_imm32 Xor_rm64_imm32;
    CMP: Cmp_r32_rm32 Cmp_r64_rm64, Cmp_rm32_r32 Cmp_rm64_r64,
        Cmp_rm32_imm8 Cmp_rm64_imm8, Cmp_rm32_imm32 Cmp_rm64_imm32;
    MUL: Imul_r32_rm32 Imul_r64_rm64, INVALID INVALID,
        Imul_r32_rm32_imm8 Imul_r64_rm64_imm8, Imul_r32_rm32_imm32 Imul_r64_rm64_imm32;
}

impl Forms {
    fn with_immediate(&self, value: i32, bytes: u8) -> (Code, Arg) {
        let (codes, kinds) = match i8::try_from(value) {
            Ok(_) => (self.byte, [OpKind::Immediate8to32, OpKind::Immediate8to64]),
            Err(_) => (self.immediate, [OpKind::Immediate32, OpKind::Immediate32to64]),
        };
        (sized(codes, bytes), Arg::Immediate(kinds[usize::from(bytes == 8)], value.into()))
    }
}

impl Selector<'_> {
    /// `value` as the immediate of an instruction that works on `bytes`.
    pub(super) fn immediate(&self, value: Value, bytes: u8) -> Option<i32> {
        let bits = self.function.as_int(value)?;
        if bytes == 8 { i32::try_from(bits as i64).ok() } else { Some(bits as i32) }
    }

    pub(super) fn select_alu(&mut self, value: Value, alu: Alu) {
        use Code::*;
        match alu {
            Alu::Add => self.add(value),
            Alu::Sub if self.function.as_int(self.function[value].args[0]) == Some(0) => {
                let (_, b, bytes) = self.binary(value);
                let operand = Arg::Modify(self.def(value), self.reg(b), bytes);
                self.emit(sized([Neg_rm32, Neg_rm64], bytes), &[operand]);
            }
            Alu::Sub => self.two_address(value, &SUB),
            Alu::Rol => self.rotate(value),
            Alu::Mul => self.multiply(value),
            Alu::And => self.and(value),
            Alu::Or => self.two_address(value, &OR),
            Alu::Xor => self.two_address(value, &XOR),
            Alu::Shl if self.function.as_int(self.function[value].args[1]) == Some(1) => {
                let base = self.reg(self.function[value].args[0]);
                self.lea(value, Address { base: Some(base), index: Some((base, 1)), ..Address::default() });
            }
            Alu::Shl => {
                self.shift(value, [Shl_rm32_imm8, Shl_rm64_imm8], [VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64])
            }
            Alu::Shr => {
                self.shift(value, [Shr_rm32_imm8, Shr_rm64_imm8], [VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64])
            }
            Alu::Sar => {
                self.shift(value, [Sar_rm32_imm8, Sar_rm64_imm8], [VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64])
            }
            Alu::SDiv | Alu::SRem => self.double_width(value, alu, [Idiv_rm32, Idiv_rm64]),
            Alu::UDiv | Alu::URem => self.double_width(value, alu, [Div_rm32, Div_rm64]),
            Alu::SMulHigh => self.double_width(value, alu, [Imul_rm32, Imul_rm64]),
            Alu::UMulHigh => {
                let (a, b, bytes) = self.binary(value);
                let factor = Arg::Implicit(Operand::reg_fixed_use(self.reg(b), abi::RDX));
                let args = [Arg::Def(self.def(value), bytes), Arg::Again, Arg::Use(self.reg(a), bytes), factor];
                self.emit(sized([VEX_Mulx_r32_r32_rm32, VEX_Mulx_r64_r64_rm64], bytes), &args);
            }
        }
    }

    /// The operands and the width of a binary node.
    fn binary(&self, value: Value) -> (Value, Value, u8) {
        let node = &self.function[value];
        (node.args[0], node.args[1], node.part.bytes)
    }

    /// The operands of a node, exchanged if it commutes and that spares a load or a copy.
    fn ordered(&self, value: Value) -> (Value, Value, u8) {
        let (a, b, bytes) = self.binary(value);
        // Overwriting an accumulator keeps it in one register round its loop.
        let rank = |operand: Value| match self.function[operand].op {
            _ if self.immediate(operand, bytes).is_some() || self.is_in_memory(operand, bytes) => 0,
            Op::Param if self.is_local(operand) && self.block != 0 => 3,
            op if op.is_constant() || self.dies_here(operand) => 2,
            _ => 1,
        };
        if self.function[value].op != Op::Alu(Alu::Sub) && rank(b) > rank(a) { (b, a, bytes) } else { (a, b, bytes) }
    }

    /// The encoding among `forms` for `b` as the second operand, and that operand.
    fn second_operand(&mut self, b: Value, bytes: u8, forms: &Forms) -> (Code, Arg) {
        match self.immediate(b, bytes) {
            Some(constant) => forms.with_immediate(constant, bytes),
            None => (sized(forms.register, bytes), self.reg_or_memory(b, bytes)),
        }
    }

    /// The same, when the first operand is in memory.
    fn operand_after_memory(&mut self, b: Value, bytes: u8, forms: &Forms) -> (Code, Arg) {
        match self.immediate(b, bytes) {
            Some(constant) => forms.with_immediate(constant, bytes),
            None => (sized(forms.reversed, bytes), Arg::Use(self.reg(b), bytes)),
        }
    }

    fn two_address(&mut self, value: Value, forms: &Forms) {
        let (a, b, bytes) = self.ordered(value);
        let (code, second) = self.second_operand(b, bytes, forms);
        let first = Arg::Modify(self.def(value), self.reg(a), bytes);
        self.emit(code, &[first, second]);
    }

    /// Selects a store of what an operation makes of a load from the same address as one instruction, if it is that.
    pub(super) fn update_in_place(&mut self, store: Value) -> bool {
        let (address, value, bytes) = self.binary(store);
        let node = &self.function[value];
        let forms = match node.op {
            _ if node.part.bytes != bytes || !self.dies_here(value) => return false,
            Op::Alu(Alu::Add) => &ADD,
            Op::Alu(Alu::Sub) => &SUB,
            Op::Alu(Alu::And) => &AND,
            Op::Alu(Alu::Or) => &OR,
            Op::Alu(Alu::Xor) => &XOR,
            _ => return false,
        };
        let is_old =
            |&at: &usize| self.is_in_memory(node.args[at], bytes) && self.function[node.args[at]].args[0] == address;
        let Some(old) = (0..if node.op == Op::Alu(Alu::Sub) { 1 } else { 2 }).find(is_old) else { return false };
        let (memory, (code, other)) = (self.memory(store), self.operand_after_memory(node.args[1 - old], bytes, forms));
        self.emit(code, &[memory, other]);
        true
    }

    /// Prefers `lea`, which overwrites neither operand.
    fn add(&mut self, value: Value) {
        let (a, b, bytes) = self.binary(value);
        let inner = &self.function[a];
        let address = match self.immediate(b, bytes) {
            Some(_)
                if bytes == 8 && inner.op.is_constant() && self.function.as_int(b).is_some_and(|it| it < 1 << 28) =>
            {
                self.address(value)
            }
            Some(offset) if inner.op == Op::Alu(Alu::Add) && inner.part.bytes == bytes && self.absorbs(a) => {
                Address { offset, ..self.sum(inner.args[0], inner.args[1], bytes) }
            }
            Some(offset) => Address { base: Some(self.reg(a)), offset, ..Address::default() },
            None if self.is_in_memory(a, bytes) || self.is_in_memory(b, bytes) => return self.two_address(value, &ADD),
            None => self.sum(a, b, bytes),
        };
        self.lea(value, address);
    }

    /// Whether the `lea` that adds a constant to the sum `value` can do that sum too.
    fn absorbs(&self, value: Value) -> bool {
        let node = &self.function[value];
        let is_plain = |&arg: &Value| !self.function[arg].op.is_constant() && !self.is_in_memory(arg, node.part.bytes);
        self.dies_here(value) && node.args.iter().all(is_plain)
    }

    fn lea(&mut self, value: Value, address: Address) {
        let bytes = self.function[value].part.bytes;
        let def = Arg::Def(self.def(value), bytes);
        self.emit(sized([Code::Lea_r32_m, Code::Lea_r64_m], bytes), &[def, Arg::Memory(address)]);
    }

    fn rotate(&mut self, value: Value) {
        let (a, b, bytes) = self.binary(value);
        let (def, source) = (self.def(value), self.reg(a));
        if let Some(count) = self.function.as_int(b) {
            let args =
                [Arg::Def(def, bytes), Arg::Use(source, bytes), byte((count as u8).wrapping_neg() & (8 * bytes - 1))];
            return self.emit(sized([Code::VEX_Rorx_r32_rm32_imm8, Code::VEX_Rorx_r64_rm64_imm8], bytes), &args);
        }
        let count = Arg::Implicit(Operand::reg_fixed_use(self.reg(b), abi::RCX));
        let args = [Arg::Modify(def, source, bytes), Arg::Fixed(Register::CL), count];
        self.emit(sized([Code::Rol_rm32_CL, Code::Rol_rm64_CL], bytes), &args);
    }

    pub(super) fn select_byte_swap(&mut self, value: Value) {
        let node = &self.function[value];
        let operand = Arg::Modify(self.def(value), self.reg(node.args[0]), node.part.bytes);
        self.emit(sized([Code::Bswap_r32, Code::Bswap_r64], node.part.bytes), &[operand]);
    }

    fn multiply(&mut self, value: Value) {
        let (a, b, bytes) = self.binary(value);
        let Some(factor) = self.immediate(b, bytes) else { return self.two_address(value, &MUL) };
        if let 3 | 5 | 9 = factor {
            let base = self.reg(a);
            let address = Address { base: Some(base), index: Some((base, factor as u32 - 1)), ..Address::default() };
            return self.lea(value, address);
        }
        let (code, factor) = MUL.with_immediate(factor, bytes);
        let args = [Arg::Def(self.def(value), bytes), self.reg_or_memory(a, bytes), factor];
        self.emit(code, &args);
    }

    fn and(&mut self, value: Value) {
        let (a, b, _) = self.binary(value);
        let (code, kept) = match self.function.as_int(b) {
            Some(0xff) => (Code::Movzx_r32_rm8, 1),
            Some(0xffff) => (Code::Movzx_r32_rm16, 2),
            Some(0xffff_ffff) => (Code::Mov_r32_rm32, 4),
            _ => return self.two_address(value, &AND),
        };
        let args = [Arg::Def(self.def(value), 4), self.reg_or_memory(a, kept)];
        self.emit(code, &args);
    }

    fn shift(&mut self, value: Value, by_constant: Sizes, by_register: Sizes) {
        let (a, b, bytes) = self.binary(value);
        let (def, source) = (self.def(value), self.reg(a));
        if let Some(count) = self.function.as_int(b) {
            return self.emit(sized(by_constant, bytes), &[Arg::Modify(def, source, bytes), byte(count as u8 & 63)]);
        }
        let args = [Arg::Def(def, bytes), Arg::Use(source, bytes), Arg::Use(self.reg(b), bytes)];
        self.emit(sized(by_register, bytes), &args);
    }

    /// The instructions that work on `rdx:rax`.
    fn double_width(&mut self, value: Value, alu: Alu, codes: Sizes) {
        let (a, b, bytes) = self.binary(value);
        let low = Arg::Implicit(Operand::reg_fixed_use(self.reg(a), abi::RAX));
        let mut args = vec![Arg::Use(self.reg(b), bytes), low];
        let high = match alu {
            Alu::UDiv | Alu::URem => Some(self.constant(0)),
            Alu::SDiv | Alu::SRem => {
                let sign = self.temporary();
                let def = Arg::Implicit(Operand::reg_fixed_def(sign, abi::RDX));
                self.emit(sized([Code::Cdq, Code::Cqo], bytes), &[low, def]);
                Some(sign)
            }
            _ => None,
        };
        args.extend(high.map(|high| Arg::Implicit(Operand::reg_fixed_use(high, abi::RDX))));
        let (wanted, unwanted) =
            if matches!(alu, Alu::SDiv | Alu::UDiv) { (abi::RAX, abi::RDX) } else { (abi::RDX, abi::RAX) };
        args.push(Arg::Implicit(Operand::reg_fixed_def(self.def(value), wanted)));
        args.push(Arg::Implicit(Operand::reg_fixed_def(self.temporary(), unwanted)));
        self.emit(sized(codes, bytes), &args);
    }

    pub(super) fn select_count(&mut self, value: Value, count: Count) {
        let codes = match count {
            Count::Ones => [Code::Popcnt_r32_rm32, Code::Popcnt_r64_rm64],
            Count::LeadingZeros => [Code::Lzcnt_r32_rm32, Code::Lzcnt_r64_rm64],
            Count::TrailingZeros => [Code::Tzcnt_r32_rm32, Code::Tzcnt_r64_rm64],
        };
        self.unary(value, codes, self.function[value].part.bytes);
    }

    pub(super) fn select_sign_extend(&mut self, value: Value, from: u8) {
        let codes = [
            [Code::Movsx_r32_rm8, Code::Movsx_r64_rm8],
            [Code::Movsx_r32_rm16, Code::Movsx_r64_rm16],
            [Code::Mov_r32_rm32, Code::Movsxd_r64_rm32],
        ];
        self.unary(value, codes[log2(from)], from);
    }

    fn unary(&mut self, value: Value, codes: Sizes, source_bytes: u8) {
        let node = &self.function[value];
        let args = [Arg::Def(self.def(value), node.part.bytes), self.reg_or_memory(node.args[0], source_bytes)];
        self.emit(sized(codes, node.part.bytes), &args);
    }

    pub(super) fn select_comparison(&mut self, value: Value) {
        let flags = self.compare(value);
        let args = [Arg::Def(self.def(value), 4), Arg::Use(self.set(flags), 1)];
        self.emit(Code::Movzx_r32_rm8, &args);
    }

    pub(super) fn select_choice(&mut self, value: Value) {
        let args = &self.function[value].args;
        let (yes, no) = (self.reg(args[1]), self.reg(args[2]));
        let flags = self.condition(args[0]);
        let result = Arg::Modify(self.def(value), no, 8);
        self.emit(flags.conditional_move(), &[result, Arg::Use(yes, 8)]);
    }

    /// Sets the flags, and returns the condition that means `value` is not zero.
    pub(super) fn condition(&mut self, value: Value) -> Flags {
        // Comparing integers again costs no more than testing the result of another block.
        let op = self.function[value].op;
        if matches!(op, Op::Compare(_)) || (matches!(op, Op::FloatCompare(_)) && self.is_local(value)) {
            return self.compare(value);
        }
        self.test(value, 4);
        !Flags::EQUAL
    }

    /// Sets the flags as a comparison of `value` with zero does.
    fn test(&mut self, value: Value, bytes: u8) {
        let node = &self.function[value];
        let (code, kind) = match bytes {
            8 => ([Code::Test_rm64_r64, Code::Test_rm64_imm32], OpKind::Immediate32to64),
            _ => ([Code::Test_rm32_r32, Code::Test_rm32_imm32], OpKind::Immediate32),
        };
        if node.op != Op::Alu(Alu::And) || node.part.bytes < bytes || !self.dies_here(value) {
            let tested = Arg::Use(self.reg(value), bytes);
            return self.emit(code[0], &[tested, Arg::Again]);
        }
        let (code, second) = match self.immediate(node.args[1], bytes) {
            Some(mask) => (code[1], Arg::Immediate(kind, mask.into())),
            None => (code[0], Arg::Use(self.reg(node.args[1]), bytes)),
        };
        let first = self.reg_or_memory(node.args[0], bytes);
        self.emit(code, &[first, second]);
    }

    fn set(&mut self, flags: Flags) -> VReg {
        let result = self.temporary();
        self.emit(flags.set(), &[Arg::Def(result, 1)]);
        result
    }

    fn compare(&mut self, value: Value) -> Flags {
        let (a, b, bytes) = self.binary(value);
        let cond = match self.function[value].op {
            Op::Compare(cond) => cond,
            Op::FloatCompare(cond) => return self.compare_floats(value, cond),
            _ => unreachable!("the node is a comparison"),
        };
        if self.is_in_memory(a, bytes) && !self.is_in_memory(b, bytes) {
            let (first, (code, second)) = (self.memory(a), self.operand_after_memory(b, bytes, &CMP));
            self.emit(code, &[first, second]);
        } else if self.function.as_int(b) == Some(0) {
            self.test(a, bytes);
        } else {
            let (first, (code, second)) = (Arg::Use(self.reg(a), bytes), self.second_operand(b, bytes, &CMP));
            self.emit(code, &[first, second]);
        }
        match cond {
            IntCond::Eq => Flags::EQUAL,
            IntCond::Ne => !Flags::EQUAL,
            IntCond::Slt => Flags::LESS,
            IntCond::Sle => !Flags::GREATER,
            IntCond::Sgt => Flags::GREATER,
            IntCond::Sge => !Flags::LESS,
            IntCond::Ult => Flags::BELOW,
            IntCond::Ule => !Flags::ABOVE,
            IntCond::Ugt => Flags::ABOVE,
            IntCond::Uge => !Flags::BELOW,
        }
    }

    /// After `vucomiss`, a NaN looks below, equal and of even parity all at once.
    fn compare_floats(&mut self, value: Value, cond: FloatCond) -> Flags {
        use FloatCond::*;
        let (a, b, bytes) = self.binary(value);
        let (a, b) = if matches!(cond, Olt | Ole | Ugt | Uge) { (b, a) } else { (a, b) };
        let codes = match bytes {
            4 => [Code::VEX_Vucomiss_xmm_xmmm32, Code::EVEX_Vucomiss_xmm_xmmm32_sae],
            _ => [Code::VEX_Vucomisd_xmm_xmmm64, Code::EVEX_Vucomisd_xmm_xmmm64_sae],
        };
        let args = [Arg::Use(self.reg(a), 16), self.reg_or_memory(b, bytes)];
        self.emit(vector_code(self.target, codes, 16), &args);
        match cond {
            Ogt | Olt => Flags::ABOVE,
            Oge | Ole => !Flags::BELOW,
            Ult | Ugt => Flags::BELOW,
            Ule | Uge => !Flags::ABOVE,
            Ueq => Flags::EQUAL,
            One => !Flags::EQUAL,
            Uno => Flags::PARITY,
            Ord => !Flags::PARITY,
            Oeq | Une => {
                let both = [Flags::EQUAL, !Flags::PARITY].map(|flags| Arg::Use(self.set(flags), 1));
                self.emit(Code::Test_rm8_r8, &both);
                if cond == Oeq { !Flags::EQUAL } else { Flags::EQUAL }
            }
        }
    }
}
