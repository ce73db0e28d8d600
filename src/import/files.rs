//! Reads a model, and finds the files that it names.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{Result, cause, require};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    // A device or a pipe might never end, and nor might a kernel's file that claims to be empty.
    require!(metadata.is_file(), "not a regular file");
    require!(metadata.len() > 0, "the file is empty");
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize)?;
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    require!(
        !super::text::opening(&bytes).starts_with("version https://git-lfs"),
        "a Git LFS pointer; fetch the file with `git lfs pull`"
    );
    Ok(bytes)
}

/// A folder's entries, by their names in lower case.
type Listing = HashMap<String, Vec<OsString>>;

/// The place that a file's references start from.
pub struct Folder {
    path: PathBuf,
    listings: Mutex<HashMap<PathBuf, Listing>>,
}

impl Folder {
    pub fn holding(file: &Path) -> Self {
        Self {
            path: Path::new(".").join(file.parent().unwrap_or(file)),
            listings: Mutex::default(),
        }
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        read(&self.find(name)?)
    }

    /// Takes a name as Windows would: with either slash, in any letter case. A full path from
    /// another machine stands for the longest end of it that is in this folder.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        let name = name.replace('\\', "/");
        let has_drive = name.get(1..3) == Some(":/");
        require!(has_drive || !name.contains("://") && !name.starts_with("//"), "not a local file");
        let exact = self.path.join(&name);
        if exact.exists() {
            return Ok(exact);
        }
        let parts: Vec<_> = name.split('/').filter(|part| !part.is_empty()).collect();
        let starts = if has_drive || name.starts_with('/') { parts.len() } else { 1 };
        for start in 0..starts {
            if let Some(path) = self.in_any_case(&parts[start..])? {
                return Ok(path);
            }
        }
        Err(cause!("no such file"))
    }

    fn in_any_case(&self, parts: &[&str]) -> Result<Option<PathBuf>> {
        let mut listings = self.listings.lock().expect("nothing panics under this lock");
        let mut path = self.path.clone();
        for part in parts {
            if path.join(part).exists() {
                path.push(part);
                continue;
            }
            let listing = listings.entry(path.clone()).or_insert_with(|| list(&path));
            match listing.get(&part.to_lowercase()).map_or(&[][..], Vec::as_slice) {
                [] => return Ok(None),
                [only] => path.push(only),
                several => return Err(cause!("it could mean any of {several:?}")),
            }
        }
        Ok(Some(path))
    }
}

fn list(folder: &Path) -> Listing {
    let mut listing = Listing::new();
    for name in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name())
    {
        listing.entry(name.to_string_lossy().to_lowercase()).or_default().push(name);
    }
    listing
}
