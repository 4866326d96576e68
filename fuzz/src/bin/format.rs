//! Any text is an assembly format, or gets an error that points into it.
#![no_main]

use terrace_format::{Arity, AttributeField, ListField, Parameter, Schema, ValueField, compile, compile_parameters};

const ARITIES: [Arity; 4] = [Arity::Single, Arity::Optional, Arity::Variadic, Arity::VariadicOfVariadic];

libfuzzer_sys::fuzz_target!(|format: &str| {
    // The fields are the variables of the format, so that it gets past their resolution. A name decides its kind.
    let is_end = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let mut names: Vec<&str> = format.split('$').skip(1).filter_map(|rest| rest.split(is_end).next()).collect();
    names.sort_unstable();
    names.dedup();
    let (mut schema, mut parameters) = (Schema::default(), Vec::new());
    for name in names {
        let hash = name.bytes().fold(0_usize, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        let (bit, arity) = (|position: usize| hash >> (3 + position) & 1 == 1, ARITIES[hash >> 4 & 3]);
        let (optional, implied) = (bit(0), bit(1) && bit(2));
        match hash & 7 {
            0..=2 => schema.operands.push(ValueField { name, arity, type_known: bit(0) }),
            3 => schema.results.push(ValueField { name, arity, type_known: bit(0) }),
            4 | 5 => {
                let (has_default, unit, ends_in_type) = (bit(3), bit(4), bit(5));
                schema.attributes.push(AttributeField { name, optional, has_default, unit, implied, ends_in_type });
            }
            6 => schema.regions.push(ListField { name, arity }),
            _ => schema.successors.push(ListField { name, arity }),
        }
        parameters.push(Parameter { name, optional, implied });
    }
    for error in [compile(format, &schema).err(), compile_parameters(format, "T", &parameters).err()].iter().flatten() {
        assert!(format.get(error.range.clone()).is_some(), "{error:?}");
    }
});
