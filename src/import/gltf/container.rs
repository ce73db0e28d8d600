//! Finds a glTF file's JSON, and the bytes that its URIs name.

use base64::Engine;
use percent_encoding::percent_decode_str;

use super::schema::Document;
use crate::import::files::Folder;
use crate::import::{Result, cause, require, text};

const GLB_MAGIC: &[u8] = b"glTF";

/// Returns the document, and a GLB file's binary chunk.
pub fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>)> {
    let (json, binary) =
        if bytes.starts_with(GLB_MAGIC) { split_glb(bytes)? } else { (bytes, None) };
    // Some exporters pad the JSON chunk with zeros, not spaces.
    let document: Document = serde_json::from_str(text::decode(json).trim_end_matches('\0'))
        .map_err(|error| match error.is_eof() {
            true => cause!("its JSON is truncated: {error}"),
            false => cause!("not valid glTF: {error}"),
        })?;
    let version = &document.asset.version;
    require!(version.split('.').next() == Some("2"), "its glTF version is {version:?}, not 2");
    Ok((document, binary))
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let truncated = || cause!("the GLB file is truncated after {} bytes", bytes.len());
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk());
        word.map(|word| u32::from_le_bytes(*word) as usize).ok_or_else(truncated)
    };
    let (version, length) = (word(4)?, word(8)?);
    require!(version == 2, "its GLB version is {version}, not 2");
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at < length {
        let end = (at + 8).saturating_add(word(at)?);
        let chunk = bytes.get(at + 8..end).ok_or_else(truncated)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = end;
    }
    Ok((json.ok_or_else(|| cause!("the GLB file has no JSON chunk"))?, binary))
}

/// Reads a data URI, or a file relative to `folder`. No URI reaches the network.
pub fn read_uri(uri: &str, folder: &Folder) -> Result<Vec<u8>> {
    if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        if !kind.ends_with(";base64") {
            return Ok(percent_decode_str(data).collect());
        }
        let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
        return engine
            .decode(data.trim_end_matches('='))
            .map_err(|error| cause!("bad data URI: {error}"));
    }
    folder.read(&percent_decode_str(uri).decode_utf8_lossy())
}

/// What to call a URI in a message.
pub fn name_of(uri: &str) -> String {
    if uri.starts_with("data:") {
        return format!("{uri:.40}...");
    }
    percent_decode_str(uri).decode_utf8_lossy().into()
}
