//! What a pipeline is asked for, and what it knows of the processor.

/// What the pipeline is put together for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The function that gets an entry point, through which it can be called from outside.
    pub entry: Option<String>,
    /// The function that an executable starts with.
    pub main: Option<String>,
    /// Without a `main` here, whether a public `@main` that could start an executable is given the form that C expects.
    #[doc(hidden)]
    pub may_be_program: bool,
    /// Whether to tile, pack and vectorize. Without that, structured ops become plain loops.
    pub optimize: bool,
    /// Whether a reduction must round each product before it adds it.
    pub strict_fp: bool,
    /// The width of a vector register.
    pub vector_bits: u32,
    /// The number of vector registers.
    pub vector_registers: u32,
    /// Whether vectors are more than rows of scalar registers. If not, they only serve to tile kernels.
    pub has_vectors: bool,
    /// Whether one instruction multiplies and adds. If not, elementary functions are left to the C library.
    pub has_fma: bool,
    /// Whether the most significant byte of a number comes first in memory.
    pub big_endian: bool,
    /// The number of threads that the code is meant for. With one, parallel loops become plain loops.
    pub threads: u32,
    /// Whether the code counts the time that it spends in each kernel.
    #[doc(hidden)]
    pub time_kernels: bool,
    /// Whether the code ends the process at a bad index, shape or divisor. It then uses one thread.
    pub checked: bool,
}

impl Options {
    terrace_ir::__setters! {
        owned:
        with_entry(entry: Option<String>),
        with_main(main: Option<String>),
        with_optimize(optimize: bool),
        with_strict_fp(strict_fp: bool),
        with_vector_bits(vector_bits: u32),
        with_vector_registers(vector_registers: u32),
        with_has_vectors(has_vectors: bool),
        with_has_fma(has_fma: bool),
        with_big_endian(big_endian: bool),
        with_threads(threads: u32),
        with_checked(checked: bool),
    }
}

impl Default for Options {
    /// Optimized code for AVX2 and one thread, with no entry point.
    fn default() -> Self {
        Self {
            entry: None,
            main: None,
            may_be_program: false,
            optimize: true,
            strict_fp: false,
            vector_bits: 256,
            vector_registers: 16,
            has_vectors: true,
            has_fma: true,
            big_endian: false,
            threads: 1,
            time_kernels: false,
            checked: false,
        }
    }
}
