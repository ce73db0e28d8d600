//! The syntax that OBJ and MTL files share.

use std::borrow::Cow;

use crate::import::Result;
use crate::import::text::{self, Lines};

/// Whether the statement goes on in the next line.
pub fn continues(line: &str) -> bool {
    line.ends_with('\\') && !line.starts_with('#')
}

/// Gives `read` each statement in `piece`, a part of `text`: its keyword in lower case, and the rest.
pub fn for_each(
    text: &str,
    piece: &str,
    mut read: impl FnMut(&str, &str) -> Result<()>,
) -> Result<()> {
    let mut lines = Lines(piece);
    while let Some(line) = lines.next() {
        let (mut statement, mut last) = (Cow::Borrowed(line), line);
        while continues(last) {
            last = lines.next().unwrap_or_default();
            let joined = statement.to_mut();
            joined.pop();
            joined.extend([" ", last]);
        }
        if !line.starts_with('#') {
            let (keyword, rest) = text::keyword(statement.trim_ascii());
            read(&keyword, rest).map_err(|cause| text::at_line(text, line, cause))?;
        }
    }
    Ok(())
}

/// The words before any comment.
pub fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
}

/// A name may hold blanks, and a `#` as in `Material #25`. One that stands alone starts a comment.
pub fn name(rest: &str) -> &str {
    let comment = rest.split_ascii_whitespace().find(|&word| word == "#");
    let length =
        comment.and_then(|mark| rest.substr_range(mark)).map_or(rest.len(), |mark| mark.start);
    rest[..length].trim_ascii().trim_matches('"')
}
