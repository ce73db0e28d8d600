//! Saves the picture under a name that no file has.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use cullet::renderer::Picture;

use crate::files;

/// Writes `cullet-N.png` in the working folder, with the lowest free number.
pub fn save(picture: &Picture) -> Result<PathBuf> {
    let png = files::png(picture)?;
    let create = |number: u64| {
        let path = PathBuf::from(format!("cullet-{number:03}.png"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => None,
            file => Some((file, path)),
        }
    };
    let (file, path) = (1..=u64::MAX).find_map(create).context("every name is taken")?;
    file.and_then(|mut file| file.write_all(&png)).with_context(|| files::cannot_write(&path))?;
    Ok(path)
}
