//! The values of string and numeric variables, which share one namespace.

use std::collections::{HashMap, HashSet};

use crate::numeric::{Format, NumericBlock};

#[derive(Default)]
pub(crate) struct Variables {
    pub(crate) strings: HashMap<String, String>,
    pub(crate) numbers: HashMap<String, i128>,
    /// The numeric variables that the patterns read so far define.
    formats: HashMap<String, Format>,
    /// The string variables that the patterns read so far define.
    string_names: HashSet<String>,
}

impl Variables {
    /// Evaluates the `-D` flags in order.
    pub(crate) fn from_definitions(definitions: &[String]) -> Result<Variables, String> {
        let mut variables = Variables::default();
        for definition in definitions {
            let (name, value) = definition.split_once('=').ok_or_else(|| format!("`-D{definition}` lacks a `=`"))?;
            if let Some(name) = name.strip_prefix('#') {
                let block = NumericBlock::parse(&format!("{name}:{value}"), None, &mut variables)?;
                let (Some(name), Some(expression)) = (block.defines, block.expression) else {
                    return Err(format!("`-D{definition}` lacks a value"));
                };
                variables.numbers.insert(name, expression.evaluate(&variables)?);
            } else {
                variables.declare_string(name)?;
                variables.strings.insert(name.to_owned(), value.to_owned());
            }
        }
        Ok(variables)
    }

    pub(crate) fn declare_string(&mut self, name: &str) -> Result<(), String> {
        require_name(name)?;
        if self.formats.contains_key(name) {
            return Err(format!("`{name}` is already a numeric variable"));
        }
        self.string_names.insert(name.to_owned());
        Ok(())
    }

    pub(crate) fn declare_number(&mut self, name: &str, format: Format) -> Result<(), String> {
        require_name(name)?;
        if self.string_names.contains(name) {
            return Err(format!("`{name}` is already a string variable"));
        }
        match self.formats.insert(name.to_owned(), format) {
            Some(earlier) if earlier != format => Err(format!("`{name}` was defined with another format")),
            _ => Ok(()),
        }
    }

    pub(crate) fn format_of(&self, name: &str) -> Format {
        self.formats.get(name).copied().unwrap_or_default()
    }

    pub(crate) fn forget_locals(&mut self) {
        self.strings.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}

/// Splits off the variable name that `text` starts with.
pub(crate) fn split_name(text: &str) -> Option<(&str, &str)> {
    let bare = text.strip_prefix('$').unwrap_or(text);
    let rest = bare.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    bare.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then(|| text.split_at(text.len() - rest.len()))
}

pub(crate) fn require_name(name: &str) -> Result<(), String> {
    match split_name(name) {
        Some((_, "")) => Ok(()),
        _ => Err(format!("`{name}` is not a variable name; write `{{{{\\[\\[}}}}` or use {{LITERAL}} to match `[[`")),
    }
}
