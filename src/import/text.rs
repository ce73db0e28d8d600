//! What the text formats share: their encoding, lines and numbers.

use std::borrow::Cow;

/// UTF-8, or what a byte-order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Enough of a file's start to tell its format by.
pub fn opening(bytes: &[u8]) -> Cow<'_, str> {
    decode(&bytes[..bytes.len().min(1 << 12)])
}
