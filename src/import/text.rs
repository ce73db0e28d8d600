//! What the text formats share: their encoding, lines and numbers.

use std::borrow::Cow;
use std::str::FromStr;

use glam::Vec3;

use super::{Cause, Result, cause};

/// UTF-8, or what a byte-order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Enough of a file's start to tell its format by.
pub fn opening(bytes: &[u8]) -> Cow<'_, str> {
    decode(&bytes[..bytes.len().min(1 << 12)])
}

/// The length of the first line, without its end, which is LF, CRLF or CR.
pub fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())
}

/// The lines of the text that are not blank, trimmed.
#[derive(Clone)]
pub struct Lines<'a>(pub &'a str);

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = self.0.trim_ascii_start();
        let line;
        (line, self.0) = rest.split_at(line_length(rest.as_bytes()));
        (!line.is_empty()).then(|| line.trim_ascii_end())
    }
}

/// Takes the first word, and the blanks after it, off a trimmed line.
pub fn take_word<'a>(line: &mut &'a str) -> Option<&'a str> {
    let length = line.bytes().position(|byte| byte.is_ascii_whitespace());
    let (word, rest) = line.split_at(length.unwrap_or(line.len()));
    *line = rest.trim_ascii_start();
    (!word.is_empty()).then_some(word)
}

/// A trimmed line's first word in lower case, and the rest of the line.
pub fn keyword(mut line: &str) -> (Cow<'_, str>, &str) {
    let word = take_word(&mut line).unwrap_or_default();
    let is_lower = !word.bytes().any(|byte| byte.is_ascii_uppercase());
    (if is_lower { word.into() } else { word.to_ascii_lowercase().into() }, line)
}

pub fn number<T: FromStr>(word: &str) -> Result<T> {
    // Exporters that print in their user's language write decimal commas.
    let number = word.parse().or_else(|_| word.replace(',', ".").parse());
    number.map_err(|_| cause!("{:?} is not a number that belongs there", excerpt(word)))
}

/// Takes three numbers from `words`.
pub fn vector<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Vec3> {
    let mut next = || number(words.next().ok_or_else(|| cause!("it has fewer than 3 numbers"))?);
    Ok(Vec3::new(next()?, next()?, next()?))
}

/// No more of `text` than a message can quote.
pub fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(40)]
}

/// Says where `cause` lies. `line` is a part of `text`.
pub fn at_line(text: &str, line: &str, cause: Cause) -> Cause {
    let (before, after) =
        text.split_at(text.substr_range(line).expect("the line is in the text").start);
    let ends = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    let is_cut = !after.contains(['\n', '\r']);
    cause!("line {}: {cause}{}", ends + 1, if is_cut { "; the file may be truncated" } else { "" })
}

/// Cuts the text into pieces for threads to share, each after a line that `may_end` one.
pub fn pieces(mut text: &str, may_end: impl Fn(&str) -> bool) -> Vec<&str> {
    const BYTES_A_PIECE: usize = 1 << 20;
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let mut lines = Lines(&text[text.ceil_char_boundary(BYTES_A_PIECE)..]);
        // The first may be only the end of a line.
        lines.by_ref().skip(1).find(|line| may_end(line));
        pieces.push(&text[..text.len() - lines.0.len()]);
        text = lines.0;
    }
    pieces
}
