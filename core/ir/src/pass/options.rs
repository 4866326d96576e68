//! The types that options of passes can have, and their text.

use super::Pipeline;
use super::text::{quote, split_list, unquote};
use crate::def::Enumeration;

/// The type of an option: a boolean, a number, a string, an enum, a pipeline, or a `Vec` or `Option` of these.
pub trait OptionValue: Sized {
    /// Reads the text after `=`, which is empty if there is none; or says what was expected.
    fn parse(text: &str) -> Result<Self, String>;

    /// Text that [`parse`](Self::parse) reads back; `None` for a value that is written by leaving the option out.
    fn text(&self) -> Option<String>;
}

impl OptionValue for bool {
    fn parse(text: &str) -> Result<Self, String> {
        match unquote(text) {
            "" | "true" | "True" | "TRUE" | "1" => Ok(true),
            "false" | "False" | "FALSE" | "0" => Ok(false),
            _ => Err("`true` or `false`".into()),
        }
    }

    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }
}

macro_rules! numbers {
    ($expected:literal: $($number:ty),*) => {$(
        impl OptionValue for $number {
            fn parse(text: &str) -> Result<Self, String> {
                unquote(text).parse().map_err(|_| concat!($expected, " that fits `", stringify!($number), "`").into())
            }

            fn text(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )*};
}

numbers!("an integer": i32, i64, u32, u64, usize);
numbers!("a number": f64);

impl OptionValue for String {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(unquote(text).into())
    }

    fn text(&self) -> Option<String> {
        Some(quote(self))
    }
}

impl<E: Enumeration> OptionValue for E {
    fn parse(text: &str) -> Result<Self, String> {
        let cases = || E::DEF.cases.iter().map(|case| case.0).collect::<Vec<_>>().join(", ");
        E::from_keyword(unquote(text)).ok_or_else(|| format!("one of {}", cases()))
    }

    fn text(&self) -> Option<String> {
        Some(self.keyword().into())
    }
}

impl<T: OptionValue> OptionValue for Option<T> {
    fn parse(text: &str) -> Result<Self, String> {
        T::parse(text).map(Some)
    }

    fn text(&self) -> Option<String> {
        self.as_ref()?.text()
    }
}

impl<T: OptionValue> OptionValue for Vec<T> {
    fn parse(text: &str) -> Result<Self, String> {
        let items = split_list(text).into_iter().map(T::parse);
        items.collect::<Result<_, _>>().map_err(|item| format!("a list, each item of which is {item}"))
    }

    fn text(&self) -> Option<String> {
        Some(format!("{{{}}}", self.iter().filter_map(T::text).collect::<Vec<_>>().join(",")))
    }
}

/// A pipeline is written as `func.func(cse)`, or as a plain list of passes for any op.
impl OptionValue for Pipeline {
    fn parse(text: &str) -> Result<Self, String> {
        let text = unquote(text);
        let pipeline = Pipeline::parse(text).or_else(|_| Pipeline::parse(&format!("any({text})")));
        pipeline.map_err(|error| format!("a pipeline ({error})"))
    }

    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }
}
