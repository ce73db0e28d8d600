//! The header, the checksum and the tagged sections behind them.

use std::collections::HashMap;

use super::error::{Cause, Result, invalid, require};
use super::fields::{Reader, Writer};

/// The first bytes of every `.cullet` file. A transfer that takes it for text changes them.
pub const MAGIC: [u8; 8] = *b"\x89CULLET\n";
/// The version that is written. This one and all before it are read.
pub const VERSION: u32 = 1;

/// The magic, the version, the checksum and the file's length.
pub(super) const HEADER_BYTES: usize = 24;
const CHECKSUM: std::ops::Range<usize> = 12..16;
/// Far more than will ever be defined.
const MOST_SECTIONS: usize = 256;

/// Whether a file that starts with these bytes is a `.cullet` file of any version.
/// It takes the length of [`MAGIC`] to tell.
pub fn is_baked(first_bytes: &[u8]) -> bool {
    first_bytes.starts_with(&MAGIC)
}

/// A kind of section.
#[derive(Clone, Copy)]
pub(super) struct Section {
    pub tag: [u8; 4],
    /// For messages.
    pub name: &'static str,
}

/// Checks all that the header can tell about a file of that length, and returns the checksum.
pub(super) fn check_header(first_bytes: &[u8], present_bytes: u64) -> Result<u32> {
    if first_bytes.is_empty() || first_bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
        return Err(Cause::NotBaked);
    }
    let mut header = Reader::new(first_bytes.get(MAGIC.len()..).unwrap_or_default());
    let cut = |_| Cause::Truncated { present_bytes, expected_bytes: HEADER_BYTES as u64 };
    // Nothing after the version need stay as it is.
    let version: u32 = header.read().map_err(cut)?;
    if version > VERSION {
        return Err(Cause::Newer { version });
    }
    require!(version > 0, "there is no version 0");
    let (checksum, expected_bytes) = (header.read().map_err(cut)?, header.read().map_err(cut)?);
    if present_bytes < expected_bytes {
        return Err(Cause::Truncated { present_bytes, expected_bytes });
    }
    require!(present_bytes == expected_bytes, "it has {present_bytes} bytes, not {expected_bytes}");
    Ok(checksum)
}

pub(super) struct ContainerWriter(Writer);

impl ContainerWriter {
    pub fn new() -> Self {
        Self(Writer { bytes: vec![0; HEADER_BYTES] })
    }

    pub fn section(
        &mut self,
        section: Section,
        write: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        self.0.write(&section.tag)?;
        self.0.block(write).map_err(|cause| cause.within(section.name))
    }

    pub fn finish(self) -> Vec<u8> {
        let mut bytes = self.0.bytes;
        let length = (bytes.len() as u64).to_le_bytes();
        let header = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 4], &length].concat();
        bytes[..HEADER_BYTES].copy_from_slice(&header);
        let checksum = crc32fast::hash(&bytes[CHECKSUM.end..]);
        bytes[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }
}

/// The sections of a whole, undamaged file. Those that nobody asks for are passed over, which lets
/// a later release add some without a new version.
pub(super) struct Container<'a>(HashMap<[u8; 4], Reader<'a>>);

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        if check_header(bytes, bytes.len() as u64)? != crc32fast::hash(&bytes[CHECKSUM.end..]) {
            return Err(Cause::Checksum);
        }
        let (mut rest, mut sections) = (Reader::new(&bytes[HEADER_BYTES..]), HashMap::new());
        while !rest.remaining().is_empty() {
            let tag: [u8; 4] = rest.read()?;
            let name = tag.escape_ascii();
            let contents = rest.block().map_err(|cause| cause.within(format!("section {name}")))?;
            require!(sections.insert(tag, contents).is_none(), "there are two {name} sections");
            require!(sections.len() <= MOST_SECTIONS, "it has over {MOST_SECTIONS} sections");
        }
        Ok(Self(sections))
    }

    pub fn optional<T>(
        &self,
        section: Section,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let contents = self.0.get(&section.tag).map(|contents| contents.clone().whole(read));
        contents.transpose().map_err(|cause| cause.within(section.name))
    }

    pub fn required<T>(
        &self,
        section: Section,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<T> {
        self.optional(section, read)?.ok_or_else(|| invalid!("it has no {} section", section.name))
    }
}
