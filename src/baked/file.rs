//! Saving to and loading from the file system.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use super::container::{HEADER_BYTES, check_header};
use super::error::{Result, require, room_for};
use super::{Baked, FileError};

impl Baked {
    /// Reads a file, whatever its name ends in.
    ///
    /// # Errors
    /// It cannot be read, or [`Self::from_bytes`] refuses it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let loaded = read(path).and_then(|bytes| Self::from_bytes(&bytes));
        loaded.map_err(|cause| FileError { path: path.into(), cause })
    }

    /// Writes a file. Whatever happens, `path` afterwards holds all of it or what it held before.
    ///
    /// # Errors
    /// It cannot be written, or [`Self::to_bytes`] fails.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let saved = self.to_bytes().and_then(|bytes| replace(path, &bytes));
        saved.map_err(|cause| FileError { path: path.into(), cause })
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    // A device or a pipe might never end, or never open.
    require!(fs::metadata(path)?.is_file(), "not a regular file");
    let (file, mut header) = (File::open(path)?, Vec::new());
    let length_bytes = file.metadata()?.len();
    // So that a large file of the wrong kind or length is refused unread.
    (&file).take(HEADER_BYTES as u64).read_to_end(&mut header)?;
    check_header(&header, length_bytes)?;
    let mut bytes = room_for(length_bytes)?;
    header.chain(file).take(length_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // Renaming would put the file in the place of a link or a device.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    require!(path.is_file() || !path.exists(), "not a regular file");
    let folder = path.parent().unwrap_or(&path);
    // Made like any other file: by default a temporary one is for its owner's eyes only.
    let mut temporary = tempfile::Builder::new()
        .prefix(".cullet-")
        .suffix(".partial")
        .make_in(folder, |name| File::create_new(name))?;
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    temporary.persist(&path).map_err(|failure| failure.error)?;
    // Not every system can sync a folder. Without it, a power cut may bring the old file back.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
