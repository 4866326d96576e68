//! Holds the arithmetic against independent evaluations: host integers, `num-bigint`, a search over all values of a
//! small format, and `rustc_apfloat`.

mod float;
mod int;

/// A reproducible stream of bits (SplitMix64).
struct Random(u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// A word with long runs of equal bits, which is where carries and ties are.
    fn edgy_word(&mut self) -> u64 {
        let shift = self.word() % 64;
        match self.word() % 8 {
            0 => 0,
            1 => u64::MAX,
            2 => u64::MAX << shift,
            3 => self.word() << shift,
            4 => self.word() >> shift,
            _ => self.word(),
        }
    }
}
