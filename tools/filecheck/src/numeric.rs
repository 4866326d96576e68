//! Numeric blocks: `[[#%format,NAME:expression]]`, in which every part is optional.

use crate::regex::Regex;
use crate::variables::{Variables, split_name};

/// How a number is spelt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Format {
    digits: Digits,
    /// The least number of digits.
    precision: usize,
    /// Whether `0x` comes first.
    prefixed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Digits {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

impl Format {
    fn parse(text: &str) -> Option<Format> {
        let text = text.strip_prefix('%')?;
        let (prefixed, text) = text.strip_prefix('#').map_or((false, text), |rest| (true, rest));
        let (precision, letter) = text.split_at_checked(text.len().checked_sub(1)?)?;
        let precision = if precision.is_empty() { 0 } else { precision.strip_prefix('.')?.parse::<u8>().ok()?.into() };
        let digits = match (letter, prefixed) {
            ("u", false) => Digits::Unsigned,
            ("d", false) => Digits::Signed,
            ("x", _) => Digits::LowerHex,
            ("X", _) => Digits::UpperHex,
            _ => return None,
        };
        Some(Format { digits, precision, prefixed })
    }

    /// Matches any number in this format.
    pub(crate) fn wildcard(self) -> Result<Regex, String> {
        let (sign, letters) = match self.digits {
            Digits::Unsigned => ("", ""),
            Digits::Signed => ("-?", ""),
            Digits::LowerHex => ("", "a-f"),
            Digits::UpperHex => ("", "A-F"),
        };
        let prefix = if self.prefixed { "0x" } else { "" };
        Regex::parse(&match self.precision {
            0 => format!("{sign}{prefix}[0-9{letters}]+"),
            least => format!("{sign}{prefix}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{least}}}"),
        })
    }

    pub(crate) fn print(self, value: i128) -> Result<String, String> {
        let (prefix, width, magnitude) = (if self.prefixed { "0x" } else { "" }, self.precision, value.unsigned_abs());
        match self.digits {
            Digits::Signed if value < 0 => Ok(format!("-{magnitude:0width$}")),
            _ if value < 0 => Err(format!("{value} is negative, and the format is unsigned")),
            Digits::Unsigned | Digits::Signed => Ok(format!("{magnitude:0width$}")),
            Digits::LowerHex => Ok(format!("{prefix}{magnitude:0width$x}")),
            Digits::UpperHex => Ok(format!("{prefix}{magnitude:0width$X}")),
        }
    }

    pub(crate) fn read(self, text: &str) -> Result<i128, String> {
        let radix = if matches!(self.digits, Digits::Unsigned | Digits::Signed) { 10 } else { 16 };
        i128::from_str_radix(text.trim_start_matches("0x"), radix).map_err(|_| format!("{text} exceeds 128 bits"))
    }
}

type Operator = fn(i128, i128) -> Option<i128>;

#[derive(Clone)]
pub(crate) enum Expression {
    Literal(i128),
    Line(usize),
    Variable(String),
    Binary(Operator, Box<[Expression; 2]>),
}

impl Expression {
    pub(crate) fn evaluate(&self, variables: &Variables) -> Result<i128, String> {
        match self {
            Expression::Literal(value) => Ok(*value),
            Expression::Line(line) => Ok(*line as i128),
            Expression::Variable(name) => {
                variables.numbers.get(name).copied().ok_or_else(|| format!("the variable `{name}` is undefined"))
            }
            Expression::Binary(operator, operands) => {
                let value = operator(operands[0].evaluate(variables)?, operands[1].evaluate(variables)?);
                value.ok_or_else(|| "the expression divides by zero or exceeds 128 bits".to_owned())
            }
        }
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        match self {
            Expression::Variable(own) => own == name,
            Expression::Binary(_, operands) => operands.iter().any(|operand| operand.mentions(name)),
            Expression::Literal(_) | Expression::Line(_) => false,
        }
    }

    fn implied_format(&self, variables: &Variables) -> Result<Option<Format>, String> {
        match self {
            Expression::Literal(_) => Ok(None),
            Expression::Line(_) => Ok(Some(Format::default())),
            Expression::Variable(name) => Ok(Some(variables.format_of(name))),
            Expression::Binary(_, operands) => {
                match (operands[0].implied_format(variables)?, operands[1].implied_format(variables)?) {
                    (Some(left), Some(right)) if left != right => Err("the operands' formats differ; give one".into()),
                    (left, right) => Ok(left.or(right)),
                }
            }
        }
    }
}

pub(crate) struct NumericBlock {
    pub(crate) format: Format,
    pub(crate) defines: Option<String>,
    pub(crate) expression: Option<Expression>,
}

impl NumericBlock {
    /// Reads what follows the `#`, and declares the variable that it defines. `line` is the value of `@LINE`.
    pub(crate) fn parse(text: &str, line: Option<usize>, variables: &mut Variables) -> Result<NumericBlock, String> {
        let (explicit, text) = match text.trim_start().split_once(',') {
            Some((format, rest)) if format.starts_with('%') => {
                (Some(Format::parse(format.trim_end()).ok_or_else(|| format!("`{format}` is no number format"))?), rest)
            }
            _ => (None, text),
        };
        let (defines, text) = text.split_once(':').map_or((None, text), |(name, rest)| (Some(name.trim()), rest));
        let mut reader = Reader { rest: text.trim(), line };
        let expression = if reader.eat("==") || !reader.rest.is_empty() { Some(reader.sum()?) } else { None };
        if !reader.rest.is_empty() {
            return Err(format!("unexpected `{}` in a numeric expression", reader.rest));
        }
        let format = match (explicit, &expression) {
            (None, Some(expression)) => expression.implied_format(variables)?.unwrap_or_default(),
            _ => explicit.unwrap_or_default(),
        };
        if let Some(name) = defines {
            variables.declare_number(name, format)?;
        }
        Ok(NumericBlock { format, defines: defines.map(str::to_owned), expression })
    }
}

struct Reader<'a> {
    rest: &'a str,
    line: Option<usize>,
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        self.eat(token).then_some(()).ok_or_else(|| format!("expected `{token}` before `{}`", self.rest))
    }

    fn sum(&mut self) -> Result<Expression, String> {
        let mut sum = self.operand()?;
        loop {
            let operator = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
            } else {
                return Ok(sum);
            };
            sum = Expression::Binary(operator, Box::new([sum, self.operand()?]));
        }
    }

    fn operand(&mut self) -> Result<Expression, String> {
        if self.eat("(") {
            let inner = self.sum()?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("@LINE") {
            return self.line.map(Expression::Line).ok_or_else(|| "a flag has no `@LINE`".to_owned());
        }
        let Some((name, rest)) = split_name(self.rest) else { return self.literal() };
        self.rest = rest;
        if !self.eat("(") {
            return Ok(Expression::Variable(name.to_owned()));
        }
        let operator: Operator = match name {
            "add" => i128::checked_add,
            "sub" => i128::checked_sub,
            "mul" => i128::checked_mul,
            "div" => i128::checked_div,
            "min" => |left, right| Some(left.min(right)),
            "max" => |left, right| Some(left.max(right)),
            _ => return Err(format!("`{name}` is not one of add, sub, mul, div, min and max")),
        };
        let left = self.sum()?;
        self.expect(",")?;
        let right = self.sum()?;
        self.expect(")").map(|()| Expression::Binary(operator, Box::new([left, right])))
    }

    fn literal(&mut self) -> Result<Expression, String> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let (token, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
        let (digits, radix) = match token.strip_prefix("0x") {
            Some(digits) => (digits, 16),
            None => (token, if token.starts_with('0') { 8 } else { 10 }),
        };
        let value = i128::from_str_radix(digits, radix).map_err(|_| format!("expected a number at `{}`", self.rest))?;
        self.rest = rest;
        Ok(Expression::Literal(sign * value))
    }
}
