//! The part of shell syntax that RUN lines may use: quotes, `|`, `&&`, `<`, `>`, `>>`, `2>` and `2>&1`.
//!
//! Substitutions are made while words are split, so a path with spaces stays one word.

use std::iter::Peekable;
use std::str::Chars;

/// Where an output stream goes.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Sink {
    /// To the next command of the pipeline.
    Pipe,
    /// Into the failure report.
    #[default]
    Log,
    File {
        path: String,
        append: bool,
    },
}

pub(crate) struct Command {
    pub(crate) words: Vec<String>,
    pub(crate) stdin: Option<String>,
    pub(crate) stdout: Sink,
    pub(crate) stderr: Sink,
}

pub(crate) type Pipeline = Vec<Command>;

enum Token {
    Word(String),
    Operator(&'static str),
}

/// Splits `line` into the pipelines that `&&` joins. `substitute` gives the meaning of `%` and a letter.
pub(crate) fn parse(line: &str, substitute: &dyn Fn(char) -> Option<String>) -> Result<Vec<Pipeline>, String> {
    let tokens = tokenize(line, substitute)?;
    let pipelines = tokens.split(|token| matches!(token, Token::Operator("&&")));
    pipelines.map(|tokens| tokens.split(|token| matches!(token, Token::Operator("|"))).map(command).collect()).collect()
}

fn command(tokens: &[Token]) -> Result<Command, String> {
    let mut command = Command { words: Vec::new(), stdin: None, stdout: Sink::Pipe, stderr: Sink::Log };
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        let operator = match token {
            Token::Word(word) => {
                command.words.push(word.clone());
                continue;
            }
            Token::Operator("2>&1") => {
                command.stderr = command.stdout.clone();
                continue;
            }
            Token::Operator(operator) => *operator,
        };
        let Some(Token::Word(path)) = tokens.next() else { return Err(format!("`{operator}` needs a file name")) };
        let sink = Sink::File { path: path.clone(), append: operator.ends_with(">>") };
        match operator {
            "<" => command.stdin = Some(path.clone()),
            ">" | ">>" => command.stdout = sink,
            _ => command.stderr = sink,
        }
    }
    if command.words.is_empty() { Err("a command is empty".to_owned()) } else { Ok(command) }
}

fn tokenize(line: &str, substitute: &dyn Fn(char) -> Option<String>) -> Result<Vec<Token>, String> {
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() {
        if let Some(syntax) = ["||", ";", "<<", ">&", "1>", "`"].into_iter().find(|it| rest.starts_with(it)) {
            return Err(format!("`{syntax}` is not supported in RUN lines"));
        }
        if let Some(operator) =
            ["2>&1", "2>>", "2>", ">>", ">", "<", "&&", "|"].into_iter().find(|it| rest.starts_with(it))
        {
            tokens.push(Token::Operator(operator));
            rest = &rest[operator.len()..];
        } else if rest.starts_with('&') {
            return Err("`&` is not supported in RUN lines".to_owned());
        } else {
            let mut characters = rest.chars().peekable();
            tokens.push(Token::Word(word(&mut characters, substitute)?));
            rest = &rest[rest.len() - characters.map(char::len_utf8).sum::<usize>()..];
        }
        rest = rest.trim_start();
    }
    Ok(tokens)
}

fn word(characters: &mut Peekable<Chars<'_>>, substitute: &dyn Fn(char) -> Option<String>) -> Result<String, String> {
    let (mut word, mut quote) = (String::new(), None);
    while let Some(character) = characters.next_if(|&c| quote.is_some() || !(c.is_whitespace() || "|&;<>".contains(c)))
    {
        match (character, quote) {
            ('\'' | '"', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ('\\', None) => word.extend(characters.next()),
            ('\\', Some('"')) => word.push(characters.next_if(|c| matches!(c, '"' | '\\')).unwrap_or('\\')),
            ('%', _) => match characters.peek().and_then(|&letter| substitute(letter)) {
                Some(replacement) => {
                    characters.next();
                    word += &replacement;
                }
                None => word.push('%'),
            },
            _ => word.push(character),
        }
    }
    quote.map_or(Ok(word), |quote| Err(format!("a {quote} is not closed")))
}
