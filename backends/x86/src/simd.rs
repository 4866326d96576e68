//! The table of vector instructions that compute one register from others.
//!
//! A row names the narrowest VEX and EVEX encodings of an instruction. iced numbers the wider ones right after them.
//! `x86-64-v3` uses only the first column, `x86-64-v4` only the second, so that every operand may be any register.

use iced_x86::Code;

use self::Field::{Fraction, Gpr, Low, Mask, WriteMask};
use crate::Target;

/// What one operand of an instruction holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    /// A vector of the instruction's width, halved this many times.
    Fraction(u8),
    /// The low bytes of a vector register.
    Low(u8),
    /// A general register of this many bytes.
    Gpr(u8),
    /// A mask register.
    Mask,
    /// The mask register in braces.
    WriteMask,
}

impl Field {
    /// How many bytes the operand reads in an instruction that is `width` bytes wide.
    pub(crate) fn bytes(self, width: u8) -> u8 {
        match self {
            Fraction(halvings) => width >> halvings,
            Low(bytes) | Gpr(bytes) => bytes,
            Mask | WriteMask => 8,
        }
    }
}

/// The operands of an instruction, without its immediate.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// The result, then the sources.
    pub(crate) fields: &'static [Field],
    /// Whether the last source may be in memory.
    pub(crate) reads_memory: bool,
    /// Whether the two sources may change places.
    pub(crate) commutes: bool,
    narrowest: u8,
}

impl Shape {
    const fn new(fields: &'static [Field]) -> Shape {
        Shape { fields, reads_memory: true, commutes: false, narrowest: 16 }
    }

    const fn commuting(self) -> Shape {
        Shape { commutes: true, ..self }
    }

    const fn in_registers(self) -> Shape {
        Shape { reads_memory: false, ..self }
    }

    const fn from(self, narrowest: u8) -> Shape {
        Shape { narrowest, ..self }
    }
}

const FULL: Field = Fraction(0);
const UNARY: Shape = Shape::new(&[FULL, FULL]);
const BINARY: Shape = Shape::new(&[FULL, FULL, FULL]);
const SINGLE: Shape = Shape::new(&[FULL, FULL, Low(4)]);
const DOUBLE: Shape = Shape::new(&[FULL, FULL, Low(8)]);
const WIDEN_2: Shape = Shape::new(&[FULL, Fraction(1)]);
const WIDEN_4: Shape = Shape::new(&[FULL, Fraction(2)]);
const WIDEN_8: Shape = Shape::new(&[FULL, Fraction(3)]);
const NARROW_2: Shape = Shape::new(&[Fraction(1), FULL]);
const COMPARE: Shape = Shape::new(&[Mask, FULL, FULL]);
const BLEND: Shape = Shape::new(&[FULL, FULL, FULL, FULL]).in_registers();
const MASKED_BLEND: Shape = Shape::new(&[FULL, FULL, FULL, WriteMask]).in_registers();
const EXTRACT_4: Shape = Shape::new(&[Gpr(4), FULL]).in_registers();
const EXTRACT_8: Shape = Shape::new(&[Gpr(8), FULL]).in_registers();
const INSERT_4: Shape = Shape::new(&[FULL, FULL, Gpr(4)]);
const INSERT_8: Shape = Shape::new(&[FULL, FULL, Gpr(8)]);

/// The encoding `steps` doublings wider than `code`.
pub(crate) fn wider(code: Code, steps: u32) -> Code {
    let wider = Code::try_from(code as usize + steps as usize).unwrap_or(Code::INVALID);
    assert!(code != Code::INVALID && wider.mnemonic() == code.mnemonic(), "{code:?} has no form {steps} steps wider");
    wider
}

impl Simd {
    /// The instruction's operands.
    pub(crate) fn shape(self) -> Shape {
        self.row().0
    }

    /// The encoding that is `width` bytes wide.
    pub(crate) fn code(self, target: Target, width: u8, from_memory: bool) -> Code {
        let (shape, vex, evex) = self.row();
        let narrowest = match self {
            _ if target.has_avx512() => evex,
            // AVX could broadcast only from memory, so these forms are older and numbered apart.
            Simd::BroadcastSs if from_memory => Code::VEX_Vbroadcastss_xmm_m32,
            Simd::BroadcastSd if from_memory => Code::VEX_Vbroadcastsd_ymm_m64,
            // The form with a 64-bit result lies in between.
            Simd::SignBits if width == 32 => return Code::VEX_Vpmovmskb_r32_ymm,
            Simd::SignBitsD if width == 32 => return Code::VEX_Vmovmskps_r32_ymm,
            Simd::SignBitsQ if width == 32 => return Code::VEX_Vmovmskpd_r32_ymm,
            _ => vex,
        };
        wider(narrowest, (width / shape.narrowest).ilog2())
    }

    /// Whether the instruction copies one lane to all.
    pub(crate) fn is_broadcast(self) -> bool {
        matches!(self, Simd::BroadcastB | Simd::BroadcastW | Simd::BroadcastQ | Simd::BroadcastSs | Simd::BroadcastSd)
    }
}

macro_rules! table {
    ($($name:ident: $shape:expr, $vex:ident, $evex:ident;)*) => {
        /// A vector instruction at any width. `B`, `W`, `D` and `Q` are integer lanes of 1, 2, 4 and 8 bytes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Simd {
            $($name),*
        }

        impl Simd {
            fn row(self) -> (Shape, Code, Code) {
                const ROWS: &[(Shape, Code, Code)] = &[$(($shape, Code::$vex, Code::$evex)),*];
                ROWS[self as usize]
            }
        }
    };
}

table! {
    // Floating-point arithmetic.
    AddPs: BINARY.commuting(), VEX_Vaddps_xmm_xmm_xmmm128, EVEX_Vaddps_xmm_k1z_xmm_xmmm128b32;
    AddPd: BINARY.commuting(), VEX_Vaddpd_xmm_xmm_xmmm128, EVEX_Vaddpd_xmm_k1z_xmm_xmmm128b64;
    AddSs: SINGLE.commuting(), VEX_Vaddss_xmm_xmm_xmmm32, EVEX_Vaddss_xmm_k1z_xmm_xmmm32_er;
    AddSd: DOUBLE.commuting(), VEX_Vaddsd_xmm_xmm_xmmm64, EVEX_Vaddsd_xmm_k1z_xmm_xmmm64_er;
    SubPs: BINARY, VEX_Vsubps_xmm_xmm_xmmm128, EVEX_Vsubps_xmm_k1z_xmm_xmmm128b32;
    SubPd: BINARY, VEX_Vsubpd_xmm_xmm_xmmm128, EVEX_Vsubpd_xmm_k1z_xmm_xmmm128b64;
    SubSs: SINGLE, VEX_Vsubss_xmm_xmm_xmmm32, EVEX_Vsubss_xmm_k1z_xmm_xmmm32_er;
    SubSd: DOUBLE, VEX_Vsubsd_xmm_xmm_xmmm64, EVEX_Vsubsd_xmm_k1z_xmm_xmmm64_er;
    MulPs: BINARY.commuting(), VEX_Vmulps_xmm_xmm_xmmm128, EVEX_Vmulps_xmm_k1z_xmm_xmmm128b32;
    MulPd: BINARY.commuting(), VEX_Vmulpd_xmm_xmm_xmmm128, EVEX_Vmulpd_xmm_k1z_xmm_xmmm128b64;
    MulSs: SINGLE.commuting(), VEX_Vmulss_xmm_xmm_xmmm32, EVEX_Vmulss_xmm_k1z_xmm_xmmm32_er;
    MulSd: DOUBLE.commuting(), VEX_Vmulsd_xmm_xmm_xmmm64, EVEX_Vmulsd_xmm_k1z_xmm_xmmm64_er;
    DivPs: BINARY, VEX_Vdivps_xmm_xmm_xmmm128, EVEX_Vdivps_xmm_k1z_xmm_xmmm128b32;
    DivPd: BINARY, VEX_Vdivpd_xmm_xmm_xmmm128, EVEX_Vdivpd_xmm_k1z_xmm_xmmm128b64;
    DivSs: SINGLE, VEX_Vdivss_xmm_xmm_xmmm32, EVEX_Vdivss_xmm_k1z_xmm_xmmm32_er;
    DivSd: DOUBLE, VEX_Vdivsd_xmm_xmm_xmmm64, EVEX_Vdivsd_xmm_k1z_xmm_xmmm64_er;
    MinPs: BINARY, VEX_Vminps_xmm_xmm_xmmm128, EVEX_Vminps_xmm_k1z_xmm_xmmm128b32;
    MinPd: BINARY, VEX_Vminpd_xmm_xmm_xmmm128, EVEX_Vminpd_xmm_k1z_xmm_xmmm128b64;
    MinSs: SINGLE, VEX_Vminss_xmm_xmm_xmmm32, EVEX_Vminss_xmm_k1z_xmm_xmmm32_sae;
    MinSd: DOUBLE, VEX_Vminsd_xmm_xmm_xmmm64, EVEX_Vminsd_xmm_k1z_xmm_xmmm64_sae;
    MaxPs: BINARY, VEX_Vmaxps_xmm_xmm_xmmm128, EVEX_Vmaxps_xmm_k1z_xmm_xmmm128b32;
    MaxPd: BINARY, VEX_Vmaxpd_xmm_xmm_xmmm128, EVEX_Vmaxpd_xmm_k1z_xmm_xmmm128b64;
    MaxSs: SINGLE, VEX_Vmaxss_xmm_xmm_xmmm32, EVEX_Vmaxss_xmm_k1z_xmm_xmmm32_sae;
    MaxSd: DOUBLE, VEX_Vmaxsd_xmm_xmm_xmmm64, EVEX_Vmaxsd_xmm_k1z_xmm_xmmm64_sae;
    SqrtPs: UNARY, VEX_Vsqrtps_xmm_xmmm128, EVEX_Vsqrtps_xmm_k1z_xmmm128b32;
    SqrtPd: UNARY, VEX_Vsqrtpd_xmm_xmmm128, EVEX_Vsqrtpd_xmm_k1z_xmmm128b64;
    SqrtSs: SINGLE, VEX_Vsqrtss_xmm_xmm_xmmm32, EVEX_Vsqrtss_xmm_k1z_xmm_xmmm32_er;
    SqrtSd: DOUBLE, VEX_Vsqrtsd_xmm_xmm_xmmm64, EVEX_Vsqrtsd_xmm_k1z_xmm_xmmm64_er;
    RoundPs: UNARY, VEX_Vroundps_xmm_xmmm128_imm8, EVEX_Vrndscaleps_xmm_k1z_xmmm128b32_imm8;
    RoundPd: UNARY, VEX_Vroundpd_xmm_xmmm128_imm8, EVEX_Vrndscalepd_xmm_k1z_xmmm128b64_imm8;
    Fmadd231Ps: BINARY, VEX_Vfmadd231ps_xmm_xmm_xmmm128, EVEX_Vfmadd231ps_xmm_k1z_xmm_xmmm128b32;
    Fmadd231Pd: BINARY, VEX_Vfmadd231pd_xmm_xmm_xmmm128, EVEX_Vfmadd231pd_xmm_k1z_xmm_xmmm128b64;
    Fmadd231Ss: SINGLE, VEX_Vfmadd231ss_xmm_xmm_xmmm32, EVEX_Vfmadd231ss_xmm_k1z_xmm_xmmm32_er;
    Fmadd231Sd: DOUBLE, VEX_Vfmadd231sd_xmm_xmm_xmmm64, EVEX_Vfmadd231sd_xmm_k1z_xmm_xmmm64_er;
    Fmadd213Ps: BINARY, VEX_Vfmadd213ps_xmm_xmm_xmmm128, EVEX_Vfmadd213ps_xmm_k1z_xmm_xmmm128b32;
    Fmadd213Pd: BINARY, VEX_Vfmadd213pd_xmm_xmm_xmmm128, EVEX_Vfmadd213pd_xmm_k1z_xmm_xmmm128b64;
    Fmadd213Ss: SINGLE, VEX_Vfmadd213ss_xmm_xmm_xmmm32, EVEX_Vfmadd213ss_xmm_k1z_xmm_xmmm32_er;
    Fmadd213Sd: DOUBLE, VEX_Vfmadd213sd_xmm_xmm_xmmm64, EVEX_Vfmadd213sd_xmm_k1z_xmm_xmmm64_er;
    Fmsub231Ps: BINARY, VEX_Vfmsub231ps_xmm_xmm_xmmm128, EVEX_Vfmsub231ps_xmm_k1z_xmm_xmmm128b32;
    Fmsub231Pd: BINARY, VEX_Vfmsub231pd_xmm_xmm_xmmm128, EVEX_Vfmsub231pd_xmm_k1z_xmm_xmmm128b64;
    Fmsub231Ss: SINGLE, VEX_Vfmsub231ss_xmm_xmm_xmmm32, EVEX_Vfmsub231ss_xmm_k1z_xmm_xmmm32_er;
    Fmsub231Sd: DOUBLE, VEX_Vfmsub231sd_xmm_xmm_xmmm64, EVEX_Vfmsub231sd_xmm_k1z_xmm_xmmm64_er;
    Fmsub213Ps: BINARY, VEX_Vfmsub213ps_xmm_xmm_xmmm128, EVEX_Vfmsub213ps_xmm_k1z_xmm_xmmm128b32;
    Fmsub213Pd: BINARY, VEX_Vfmsub213pd_xmm_xmm_xmmm128, EVEX_Vfmsub213pd_xmm_k1z_xmm_xmmm128b64;
    Fmsub213Ss: SINGLE, VEX_Vfmsub213ss_xmm_xmm_xmmm32, EVEX_Vfmsub213ss_xmm_k1z_xmm_xmmm32_er;
    Fmsub213Sd: DOUBLE, VEX_Vfmsub213sd_xmm_xmm_xmmm64, EVEX_Vfmsub213sd_xmm_k1z_xmm_xmmm64_er;
    Fnmadd231Ps: BINARY, VEX_Vfnmadd231ps_xmm_xmm_xmmm128, EVEX_Vfnmadd231ps_xmm_k1z_xmm_xmmm128b32;
    Fnmadd231Pd: BINARY, VEX_Vfnmadd231pd_xmm_xmm_xmmm128, EVEX_Vfnmadd231pd_xmm_k1z_xmm_xmmm128b64;
    Fnmadd231Ss: SINGLE, VEX_Vfnmadd231ss_xmm_xmm_xmmm32, EVEX_Vfnmadd231ss_xmm_k1z_xmm_xmmm32_er;
    Fnmadd231Sd: DOUBLE, VEX_Vfnmadd231sd_xmm_xmm_xmmm64, EVEX_Vfnmadd231sd_xmm_k1z_xmm_xmmm64_er;
    Fnmadd213Ps: BINARY, VEX_Vfnmadd213ps_xmm_xmm_xmmm128, EVEX_Vfnmadd213ps_xmm_k1z_xmm_xmmm128b32;
    Fnmadd213Pd: BINARY, VEX_Vfnmadd213pd_xmm_xmm_xmmm128, EVEX_Vfnmadd213pd_xmm_k1z_xmm_xmmm128b64;
    Fnmadd213Ss: SINGLE, VEX_Vfnmadd213ss_xmm_xmm_xmmm32, EVEX_Vfnmadd213ss_xmm_k1z_xmm_xmmm32_er;
    Fnmadd213Sd: DOUBLE, VEX_Vfnmadd213sd_xmm_xmm_xmmm64, EVEX_Vfnmadd213sd_xmm_k1z_xmm_xmmm64_er;
    Fnmsub231Ps: BINARY, VEX_Vfnmsub231ps_xmm_xmm_xmmm128, EVEX_Vfnmsub231ps_xmm_k1z_xmm_xmmm128b32;
    Fnmsub231Pd: BINARY, VEX_Vfnmsub231pd_xmm_xmm_xmmm128, EVEX_Vfnmsub231pd_xmm_k1z_xmm_xmmm128b64;
    Fnmsub231Ss: SINGLE, VEX_Vfnmsub231ss_xmm_xmm_xmmm32, EVEX_Vfnmsub231ss_xmm_k1z_xmm_xmmm32_er;
    Fnmsub231Sd: DOUBLE, VEX_Vfnmsub231sd_xmm_xmm_xmmm64, EVEX_Vfnmsub231sd_xmm_k1z_xmm_xmmm64_er;
    Fnmsub213Ps: BINARY, VEX_Vfnmsub213ps_xmm_xmm_xmmm128, EVEX_Vfnmsub213ps_xmm_k1z_xmm_xmmm128b32;
    Fnmsub213Pd: BINARY, VEX_Vfnmsub213pd_xmm_xmm_xmmm128, EVEX_Vfnmsub213pd_xmm_k1z_xmm_xmmm128b64;
    Fnmsub213Ss: SINGLE, VEX_Vfnmsub213ss_xmm_xmm_xmmm32, EVEX_Vfnmsub213ss_xmm_k1z_xmm_xmmm32_er;
    Fnmsub213Sd: DOUBLE, VEX_Vfnmsub213sd_xmm_xmm_xmmm64, EVEX_Vfnmsub213sd_xmm_k1z_xmm_xmmm64_er;

    // Integer arithmetic.
    AddB: BINARY.commuting(), VEX_Vpaddb_xmm_xmm_xmmm128, EVEX_Vpaddb_xmm_k1z_xmm_xmmm128;
    AddW: BINARY.commuting(), VEX_Vpaddw_xmm_xmm_xmmm128, EVEX_Vpaddw_xmm_k1z_xmm_xmmm128;
    AddD: BINARY.commuting(), VEX_Vpaddd_xmm_xmm_xmmm128, EVEX_Vpaddd_xmm_k1z_xmm_xmmm128b32;
    AddQ: BINARY.commuting(), VEX_Vpaddq_xmm_xmm_xmmm128, EVEX_Vpaddq_xmm_k1z_xmm_xmmm128b64;
    SubB: BINARY, VEX_Vpsubb_xmm_xmm_xmmm128, EVEX_Vpsubb_xmm_k1z_xmm_xmmm128;
    SubW: BINARY, VEX_Vpsubw_xmm_xmm_xmmm128, EVEX_Vpsubw_xmm_k1z_xmm_xmmm128;
    SubD: BINARY, VEX_Vpsubd_xmm_xmm_xmmm128, EVEX_Vpsubd_xmm_k1z_xmm_xmmm128b32;
    SubQ: BINARY, VEX_Vpsubq_xmm_xmm_xmmm128, EVEX_Vpsubq_xmm_k1z_xmm_xmmm128b64;
    MulW: BINARY.commuting(), VEX_Vpmullw_xmm_xmm_xmmm128, EVEX_Vpmullw_xmm_k1z_xmm_xmmm128;
    MulD: BINARY.commuting(), VEX_Vpmulld_xmm_xmm_xmmm128, EVEX_Vpmulld_xmm_k1z_xmm_xmmm128b32;
    MulQ: BINARY.commuting(), INVALID, EVEX_Vpmullq_xmm_k1z_xmm_xmmm128b64;
    MulUdq: BINARY.commuting(), VEX_Vpmuludq_xmm_xmm_xmmm128, EVEX_Vpmuludq_xmm_k1z_xmm_xmmm128b64;
    MulDq: BINARY.commuting(), VEX_Vpmuldq_xmm_xmm_xmmm128, EVEX_Vpmuldq_xmm_k1z_xmm_xmmm128b64;
    SMulHighW: BINARY.commuting(), VEX_Vpmulhw_xmm_xmm_xmmm128, EVEX_Vpmulhw_xmm_k1z_xmm_xmmm128;
    UMulHighW: BINARY.commuting(), VEX_Vpmulhuw_xmm_xmm_xmmm128, EVEX_Vpmulhuw_xmm_k1z_xmm_xmmm128;
    MulAddPairs: BINARY.commuting(), VEX_Vpmaddwd_xmm_xmm_xmmm128, EVEX_Vpmaddwd_xmm_k1z_xmm_xmmm128;
    SAddSatB: BINARY.commuting(), VEX_Vpaddsb_xmm_xmm_xmmm128, EVEX_Vpaddsb_xmm_k1z_xmm_xmmm128;
    SAddSatW: BINARY.commuting(), VEX_Vpaddsw_xmm_xmm_xmmm128, EVEX_Vpaddsw_xmm_k1z_xmm_xmmm128;
    UAddSatB: BINARY.commuting(), VEX_Vpaddusb_xmm_xmm_xmmm128, EVEX_Vpaddusb_xmm_k1z_xmm_xmmm128;
    UAddSatW: BINARY.commuting(), VEX_Vpaddusw_xmm_xmm_xmmm128, EVEX_Vpaddusw_xmm_k1z_xmm_xmmm128;
    SSubSatB: BINARY, VEX_Vpsubsb_xmm_xmm_xmmm128, EVEX_Vpsubsb_xmm_k1z_xmm_xmmm128;
    SSubSatW: BINARY, VEX_Vpsubsw_xmm_xmm_xmmm128, EVEX_Vpsubsw_xmm_k1z_xmm_xmmm128;
    USubSatB: BINARY, VEX_Vpsubusb_xmm_xmm_xmmm128, EVEX_Vpsubusb_xmm_k1z_xmm_xmmm128;
    USubSatW: BINARY, VEX_Vpsubusw_xmm_xmm_xmmm128, EVEX_Vpsubusw_xmm_k1z_xmm_xmmm128;
    AbsB: UNARY, VEX_Vpabsb_xmm_xmmm128, EVEX_Vpabsb_xmm_k1z_xmmm128;
    AbsW: UNARY, VEX_Vpabsw_xmm_xmmm128, EVEX_Vpabsw_xmm_k1z_xmmm128;
    AbsD: UNARY, VEX_Vpabsd_xmm_xmmm128, EVEX_Vpabsd_xmm_k1z_xmmm128b32;
    SMinB: BINARY.commuting(), VEX_Vpminsb_xmm_xmm_xmmm128, EVEX_Vpminsb_xmm_k1z_xmm_xmmm128;
    SMinW: BINARY.commuting(), VEX_Vpminsw_xmm_xmm_xmmm128, EVEX_Vpminsw_xmm_k1z_xmm_xmmm128;
    SMinD: BINARY.commuting(), VEX_Vpminsd_xmm_xmm_xmmm128, EVEX_Vpminsd_xmm_k1z_xmm_xmmm128b32;
    SMinQ: BINARY.commuting(), INVALID, EVEX_Vpminsq_xmm_k1z_xmm_xmmm128b64;
    SMaxB: BINARY.commuting(), VEX_Vpmaxsb_xmm_xmm_xmmm128, EVEX_Vpmaxsb_xmm_k1z_xmm_xmmm128;
    SMaxW: BINARY.commuting(), VEX_Vpmaxsw_xmm_xmm_xmmm128, EVEX_Vpmaxsw_xmm_k1z_xmm_xmmm128;
    SMaxD: BINARY.commuting(), VEX_Vpmaxsd_xmm_xmm_xmmm128, EVEX_Vpmaxsd_xmm_k1z_xmm_xmmm128b32;
    SMaxQ: BINARY.commuting(), INVALID, EVEX_Vpmaxsq_xmm_k1z_xmm_xmmm128b64;
    UMinB: BINARY.commuting(), VEX_Vpminub_xmm_xmm_xmmm128, EVEX_Vpminub_xmm_k1z_xmm_xmmm128;
    UMinW: BINARY.commuting(), VEX_Vpminuw_xmm_xmm_xmmm128, EVEX_Vpminuw_xmm_k1z_xmm_xmmm128;
    UMinD: BINARY.commuting(), VEX_Vpminud_xmm_xmm_xmmm128, EVEX_Vpminud_xmm_k1z_xmm_xmmm128b32;
    UMinQ: BINARY.commuting(), INVALID, EVEX_Vpminuq_xmm_k1z_xmm_xmmm128b64;
    UMaxB: BINARY.commuting(), VEX_Vpmaxub_xmm_xmm_xmmm128, EVEX_Vpmaxub_xmm_k1z_xmm_xmmm128;
    UMaxW: BINARY.commuting(), VEX_Vpmaxuw_xmm_xmm_xmmm128, EVEX_Vpmaxuw_xmm_k1z_xmm_xmmm128;
    UMaxD: BINARY.commuting(), VEX_Vpmaxud_xmm_xmm_xmmm128, EVEX_Vpmaxud_xmm_k1z_xmm_xmmm128b32;
    UMaxQ: BINARY.commuting(), INVALID, EVEX_Vpmaxuq_xmm_k1z_xmm_xmmm128b64;
    And: BINARY.commuting(), VEX_Vpand_xmm_xmm_xmmm128, EVEX_Vpandd_xmm_k1z_xmm_xmmm128b32;
    AndNot: BINARY, VEX_Vpandn_xmm_xmm_xmmm128, EVEX_Vpandnd_xmm_k1z_xmm_xmmm128b32;
    Or: BINARY.commuting(), VEX_Vpor_xmm_xmm_xmmm128, EVEX_Vpord_xmm_k1z_xmm_xmmm128b32;
    Xor: BINARY.commuting(), VEX_Vpxor_xmm_xmm_xmmm128, EVEX_Vpxord_xmm_k1z_xmm_xmmm128b32;
    ShlW: UNARY.in_registers(), VEX_Vpsllw_xmm_xmm_imm8, EVEX_Vpsllw_xmm_k1z_xmmm128_imm8;
    ShlD: UNARY.in_registers(), VEX_Vpslld_xmm_xmm_imm8, EVEX_Vpslld_xmm_k1z_xmmm128b32_imm8;
    ShlQ: UNARY.in_registers(), VEX_Vpsllq_xmm_xmm_imm8, EVEX_Vpsllq_xmm_k1z_xmmm128b64_imm8;
    ShlEachD: BINARY, VEX_Vpsllvd_xmm_xmm_xmmm128, EVEX_Vpsllvd_xmm_k1z_xmm_xmmm128b32;
    ShlEachQ: BINARY, VEX_Vpsllvq_xmm_xmm_xmmm128, EVEX_Vpsllvq_xmm_k1z_xmm_xmmm128b64;
    ShrW: UNARY.in_registers(), VEX_Vpsrlw_xmm_xmm_imm8, EVEX_Vpsrlw_xmm_k1z_xmmm128_imm8;
    ShrD: UNARY.in_registers(), VEX_Vpsrld_xmm_xmm_imm8, EVEX_Vpsrld_xmm_k1z_xmmm128b32_imm8;
    ShrQ: UNARY.in_registers(), VEX_Vpsrlq_xmm_xmm_imm8, EVEX_Vpsrlq_xmm_k1z_xmmm128b64_imm8;
    ShrEachD: BINARY, VEX_Vpsrlvd_xmm_xmm_xmmm128, EVEX_Vpsrlvd_xmm_k1z_xmm_xmmm128b32;
    ShrEachQ: BINARY, VEX_Vpsrlvq_xmm_xmm_xmmm128, EVEX_Vpsrlvq_xmm_k1z_xmm_xmmm128b64;
    SarW: UNARY.in_registers(), VEX_Vpsraw_xmm_xmm_imm8, EVEX_Vpsraw_xmm_k1z_xmmm128_imm8;
    SarD: UNARY.in_registers(), VEX_Vpsrad_xmm_xmm_imm8, EVEX_Vpsrad_xmm_k1z_xmmm128b32_imm8;
    SarQ: UNARY.in_registers(), INVALID, EVEX_Vpsraq_xmm_k1z_xmmm128b64_imm8;
    SarEachD: BINARY, VEX_Vpsravd_xmm_xmm_xmmm128, EVEX_Vpsravd_xmm_k1z_xmm_xmmm128b32;
    SarEachQ: BINARY, INVALID, EVEX_Vpsravq_xmm_k1z_xmm_xmmm128b64;

    // Comparisons and blends with masks in vector registers.
    CmpPs: BINARY, VEX_Vcmpps_xmm_xmm_xmmm128_imm8, INVALID;
    CmpPd: BINARY, VEX_Vcmppd_xmm_xmm_xmmm128_imm8, INVALID;
    EqB: BINARY.commuting(), VEX_Vpcmpeqb_xmm_xmm_xmmm128, INVALID;
    EqW: BINARY.commuting(), VEX_Vpcmpeqw_xmm_xmm_xmmm128, INVALID;
    EqD: BINARY.commuting(), VEX_Vpcmpeqd_xmm_xmm_xmmm128, INVALID;
    EqQ: BINARY.commuting(), VEX_Vpcmpeqq_xmm_xmm_xmmm128, INVALID;
    GtB: BINARY, VEX_Vpcmpgtb_xmm_xmm_xmmm128, INVALID;
    GtW: BINARY, VEX_Vpcmpgtw_xmm_xmm_xmmm128, INVALID;
    GtD: BINARY, VEX_Vpcmpgtd_xmm_xmm_xmmm128, INVALID;
    GtQ: BINARY, VEX_Vpcmpgtq_xmm_xmm_xmmm128, INVALID;
    BlendB: BLEND, VEX_Vpblendvb_xmm_xmm_xmmm128_xmm, INVALID;
    BlendPs: BLEND, VEX_Vblendvps_xmm_xmm_xmmm128_xmm, INVALID;
    BlendPd: BLEND, VEX_Vblendvpd_xmm_xmm_xmmm128_xmm, INVALID;
    BlendFixed: BINARY, VEX_Vblendps_xmm_xmm_xmmm128_imm8, INVALID;
    SignBits: Shape::new(&[Gpr(4), FULL]).in_registers(), VEX_Vpmovmskb_r32_xmm, INVALID;
    SignBitsD: EXTRACT_4, VEX_Vmovmskps_r32_xmm, INVALID;
    SignBitsQ: EXTRACT_4, VEX_Vmovmskpd_r32_xmm, INVALID;

    // Comparisons and blends with masks in mask registers.
    KCmpPs: COMPARE, INVALID, EVEX_Vcmpps_kr_k1_xmm_xmmm128b32_imm8;
    KCmpPd: COMPARE, INVALID, EVEX_Vcmppd_kr_k1_xmm_xmmm128b64_imm8;
    KCmpB: COMPARE, INVALID, EVEX_Vpcmpb_kr_k1_xmm_xmmm128_imm8;
    KCmpW: COMPARE, INVALID, EVEX_Vpcmpw_kr_k1_xmm_xmmm128_imm8;
    KCmpD: COMPARE, INVALID, EVEX_Vpcmpd_kr_k1_xmm_xmmm128b32_imm8;
    KCmpQ: COMPARE, INVALID, EVEX_Vpcmpq_kr_k1_xmm_xmmm128b64_imm8;
    KCmpUB: COMPARE, INVALID, EVEX_Vpcmpub_kr_k1_xmm_xmmm128_imm8;
    KCmpUW: COMPARE, INVALID, EVEX_Vpcmpuw_kr_k1_xmm_xmmm128_imm8;
    KCmpUD: COMPARE, INVALID, EVEX_Vpcmpud_kr_k1_xmm_xmmm128b32_imm8;
    KCmpUQ: COMPARE, INVALID, EVEX_Vpcmpuq_kr_k1_xmm_xmmm128b64_imm8;
    KBlendB: MASKED_BLEND, INVALID, EVEX_Vpblendmb_xmm_k1z_xmm_xmmm128;
    KBlendW: MASKED_BLEND, INVALID, EVEX_Vpblendmw_xmm_k1z_xmm_xmmm128;
    KBlendD: MASKED_BLEND, INVALID, EVEX_Vpblendmd_xmm_k1z_xmm_xmmm128b32;
    KBlendQ: MASKED_BLEND, INVALID, EVEX_Vpblendmq_xmm_k1z_xmm_xmmm128b64;
    ToKB: Shape::new(&[Mask, FULL]).in_registers(), INVALID, EVEX_Vpmovb2m_kr_xmm;
    ToKW: Shape::new(&[Mask, FULL]).in_registers(), INVALID, EVEX_Vpmovw2m_kr_xmm;
    ToKD: Shape::new(&[Mask, FULL]).in_registers(), INVALID, EVEX_Vpmovd2m_kr_xmm;
    ToKQ: Shape::new(&[Mask, FULL]).in_registers(), INVALID, EVEX_Vpmovq2m_kr_xmm;
    FromKB: Shape::new(&[FULL, Mask]).in_registers(), INVALID, EVEX_Vpmovm2b_xmm_kr;
    FromKW: Shape::new(&[FULL, Mask]).in_registers(), INVALID, EVEX_Vpmovm2w_xmm_kr;
    FromKD: Shape::new(&[FULL, Mask]).in_registers(), INVALID, EVEX_Vpmovm2d_xmm_kr;
    FromKQ: Shape::new(&[FULL, Mask]).in_registers(), INVALID, EVEX_Vpmovm2q_xmm_kr;
    KFromGpr: Shape::new(&[Mask, Gpr(8)]).in_registers(), VEX_Kmovq_kr_r64, VEX_Kmovq_kr_r64;
    KToGpr: Shape::new(&[Gpr(8), Mask]).in_registers(), VEX_Kmovq_r64_kr, VEX_Kmovq_r64_kr;

    // Conversions.
    SxBw: WIDEN_2, VEX_Vpmovsxbw_xmm_xmmm64, EVEX_Vpmovsxbw_xmm_k1z_xmmm64;
    SxBd: WIDEN_4, VEX_Vpmovsxbd_xmm_xmmm32, EVEX_Vpmovsxbd_xmm_k1z_xmmm32;
    SxBq: WIDEN_8, VEX_Vpmovsxbq_xmm_xmmm16, EVEX_Vpmovsxbq_xmm_k1z_xmmm16;
    SxWd: WIDEN_2, VEX_Vpmovsxwd_xmm_xmmm64, EVEX_Vpmovsxwd_xmm_k1z_xmmm64;
    SxWq: WIDEN_4, VEX_Vpmovsxwq_xmm_xmmm32, EVEX_Vpmovsxwq_xmm_k1z_xmmm32;
    SxDq: WIDEN_2, VEX_Vpmovsxdq_xmm_xmmm64, EVEX_Vpmovsxdq_xmm_k1z_xmmm64;
    ZxBw: WIDEN_2, VEX_Vpmovzxbw_xmm_xmmm64, EVEX_Vpmovzxbw_xmm_k1z_xmmm64;
    ZxBd: WIDEN_4, VEX_Vpmovzxbd_xmm_xmmm32, EVEX_Vpmovzxbd_xmm_k1z_xmmm32;
    ZxBq: WIDEN_8, VEX_Vpmovzxbq_xmm_xmmm16, EVEX_Vpmovzxbq_xmm_k1z_xmmm16;
    ZxWd: WIDEN_2, VEX_Vpmovzxwd_xmm_xmmm64, EVEX_Vpmovzxwd_xmm_k1z_xmmm64;
    ZxWq: WIDEN_4, VEX_Vpmovzxwq_xmm_xmmm32, EVEX_Vpmovzxwq_xmm_k1z_xmmm32;
    ZxDq: WIDEN_2, VEX_Vpmovzxdq_xmm_xmmm64, EVEX_Vpmovzxdq_xmm_k1z_xmmm64;
    SPackWb: BINARY, VEX_Vpacksswb_xmm_xmm_xmmm128, INVALID;
    SPackDw: BINARY, VEX_Vpackssdw_xmm_xmm_xmmm128, INVALID;
    UPackWb: BINARY, VEX_Vpackuswb_xmm_xmm_xmmm128, INVALID;
    UPackDw: BINARY, VEX_Vpackusdw_xmm_xmm_xmmm128, INVALID;
    PsToPd: WIDEN_2, VEX_Vcvtps2pd_xmm_xmmm64, EVEX_Vcvtps2pd_xmm_k1z_xmmm64b32;
    PdToPs: NARROW_2, VEX_Vcvtpd2ps_xmm_xmmm128, EVEX_Vcvtpd2ps_xmm_k1z_xmmm128b64;
    PhToPs: WIDEN_2, VEX_Vcvtph2ps_xmm_xmmm64, EVEX_Vcvtph2ps_xmm_k1z_xmmm64;
    PsToPh: NARROW_2.in_registers(), VEX_Vcvtps2ph_xmmm64_xmm_imm8, EVEX_Vcvtps2ph_xmmm64_k1z_xmm_imm8;
    DToPs: UNARY, VEX_Vcvtdq2ps_xmm_xmmm128, EVEX_Vcvtdq2ps_xmm_k1z_xmmm128b32;
    DToPd: WIDEN_2, VEX_Vcvtdq2pd_xmm_xmmm64, EVEX_Vcvtdq2pd_xmm_k1z_xmmm64b32;
    PsToD: UNARY, VEX_Vcvttps2dq_xmm_xmmm128, EVEX_Vcvttps2dq_xmm_k1z_xmmm128b32;
    PdToD: NARROW_2, VEX_Vcvttpd2dq_xmm_xmmm128, EVEX_Vcvttpd2dq_xmm_k1z_xmmm128b64;
    SsToSd: SINGLE, VEX_Vcvtss2sd_xmm_xmm_xmmm32, EVEX_Vcvtss2sd_xmm_k1z_xmm_xmmm32_sae;
    SdToSs: DOUBLE, VEX_Vcvtsd2ss_xmm_xmm_xmmm64, EVEX_Vcvtsd2ss_xmm_k1z_xmm_xmmm64_er;
    GprToSs: INSERT_8, VEX_Vcvtsi2ss_xmm_xmm_rm64, EVEX_Vcvtsi2ss_xmm_xmm_rm64_er;
    GprToSd: INSERT_8, VEX_Vcvtsi2sd_xmm_xmm_rm64, EVEX_Vcvtsi2sd_xmm_xmm_rm64_er;
    SsToGpr: Shape::new(&[Gpr(8), Low(4)]), VEX_Vcvttss2si_r64_xmmm32, EVEX_Vcvttss2si_r64_xmmm32_sae;
    SdToGpr: Shape::new(&[Gpr(8), Low(8)]), VEX_Vcvttsd2si_r64_xmmm64, EVEX_Vcvttsd2si_r64_xmmm64_sae;

    // Lanes to and from general registers.
    FromGprD: Shape::new(&[FULL, Gpr(4)]), VEX_Vmovd_xmm_rm32, EVEX_Vmovd_xmm_rm32;
    FromGprQ: Shape::new(&[FULL, Gpr(8)]), VEX_Vmovq_xmm_rm64, EVEX_Vmovq_xmm_rm64;
    ToGprD: EXTRACT_4, VEX_Vmovd_rm32_xmm, EVEX_Vmovd_rm32_xmm;
    ToGprQ: EXTRACT_8, VEX_Vmovq_rm64_xmm, EVEX_Vmovq_rm64_xmm;
    ExtractB: EXTRACT_4, VEX_Vpextrb_r32m8_xmm_imm8, EVEX_Vpextrb_r32m8_xmm_imm8;
    ExtractW: EXTRACT_4, VEX_Vpextrw_r32_xmm_imm8, EVEX_Vpextrw_r32_xmm_imm8;
    ExtractD: EXTRACT_4, VEX_Vpextrd_rm32_xmm_imm8, EVEX_Vpextrd_rm32_xmm_imm8;
    ExtractQ: EXTRACT_8, VEX_Vpextrq_rm64_xmm_imm8, EVEX_Vpextrq_rm64_xmm_imm8;
    InsertB: INSERT_4, VEX_Vpinsrb_xmm_xmm_r32m8_imm8, EVEX_Vpinsrb_xmm_xmm_r32m8_imm8;
    InsertW: INSERT_4, VEX_Vpinsrw_xmm_xmm_r32m16_imm8, EVEX_Vpinsrw_xmm_xmm_r32m16_imm8;
    InsertD: INSERT_4, VEX_Vpinsrd_xmm_xmm_rm32_imm8, EVEX_Vpinsrd_xmm_xmm_rm32_imm8;
    InsertQ: INSERT_8, VEX_Vpinsrq_xmm_xmm_rm64_imm8, EVEX_Vpinsrq_xmm_xmm_rm64_imm8;

    // Shuffles.
    BroadcastB: Shape::new(&[FULL, Low(1)]), VEX_Vpbroadcastb_xmm_xmmm8, EVEX_Vpbroadcastb_xmm_k1z_xmmm8;
    BroadcastW: Shape::new(&[FULL, Low(2)]), VEX_Vpbroadcastw_xmm_xmmm16, EVEX_Vpbroadcastw_xmm_k1z_xmmm16;
    BroadcastQ: Shape::new(&[FULL, Low(8)]), VEX_Vpbroadcastq_xmm_xmmm64, EVEX_Vpbroadcastq_xmm_k1z_xmmm64;
    BroadcastSs: Shape::new(&[FULL, Low(4)]), VEX_Vbroadcastss_xmm_xmm, EVEX_Vbroadcastss_xmm_k1z_xmmm32;
    BroadcastSd: Shape::new(&[FULL, Low(8)]).from(32), VEX_Vbroadcastsd_ymm_xmm, EVEX_Vbroadcastsd_ymm_k1z_xmmm64;
    SumDistances: BINARY.commuting(), VEX_Vpsadbw_xmm_xmm_xmmm128, EVEX_Vpsadbw_xmm_xmm_xmmm128;
    ShuffleB: BINARY, VEX_Vpshufb_xmm_xmm_xmmm128, EVEX_Vpshufb_xmm_k1z_xmm_xmmm128;
    ShuffleD: UNARY, VEX_Vpshufd_xmm_xmmm128_imm8, EVEX_Vpshufd_xmm_k1z_xmmm128b32_imm8;
    ShufflePs: BINARY, VEX_Vshufps_xmm_xmm_xmmm128_imm8, EVEX_Vshufps_xmm_k1z_xmm_xmmm128b32_imm8;
    UnpackLow: BINARY, VEX_Vunpcklps_xmm_xmm_xmmm128, EVEX_Vunpcklps_xmm_k1z_xmm_xmmm128b32;
    UnpackHigh: BINARY, VEX_Vunpckhps_xmm_xmm_xmmm128, EVEX_Vunpckhps_xmm_k1z_xmm_xmmm128b32;
    Permute: BINARY.from(32), VEX_Vpermps_ymm_ymm_ymmm256, EVEX_Vpermps_ymm_k1z_ymm_ymmm256b32;
    PermuteQ: UNARY.from(32), VEX_Vpermq_ymm_ymmm256_imm8, INVALID;
    Permute128: BINARY.from(32), VEX_Vperm2f128_ymm_ymm_ymmm256_imm8, EVEX_Vshuff32x4_ymm_k1z_ymm_ymmm256b32_imm8;
    Extract128: Shape::new(&[Low(16), FULL]).in_registers().from(32),
        VEX_Vextractf128_xmmm128_ymm_imm8, EVEX_Vextractf32x4_xmmm128_k1z_ymm_imm8;
    Extract256: NARROW_2.in_registers().from(64), INVALID, EVEX_Vextractf64x4_ymmm256_k1z_zmm_imm8;
    Insert128: Shape::new(&[FULL, FULL, Low(16)]).from(32),
        VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, EVEX_Vinsertf32x4_ymm_k1z_ymm_xmmm128_imm8;
    Insert256: Shape::new(&[FULL, FULL, Fraction(1)]).from(64), INVALID, EVEX_Vinsertf64x4_zmm_k1z_zmm_ymmm256_imm8;
}
