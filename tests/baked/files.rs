//! Saving replaces a file whole or not at all, and errors name the file.

use std::fs;
use std::io::Read;

use cullet::baked::Baked;

use crate::sample::{self, assert_identical};

#[test]
fn saving_never_writes_into_the_old_file_and_leaves_nothing_else() {
    let (folder, baked) = (tempfile::tempdir().unwrap(), sample::baked());
    let path = folder.path().join("scène.CULLET");
    fs::write(&path, "old").unwrap();
    let mut old = fs::File::open(&path).unwrap();

    baked.save(&path).unwrap();
    assert_identical(&Baked::load(&path).unwrap(), &baked);
    assert_eq!(fs::metadata(&path).unwrap().permissions(), old.metadata().unwrap().permissions());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    let mut text = String::new();
    old.read_to_string(&mut text).unwrap();
    assert_eq!(text, "old");
}

#[test]
fn a_failed_save_keeps_the_old_file() {
    let (folder, mut baked) = (tempfile::tempdir().unwrap(), sample::baked());
    let path = folder.path().join("scene.cullet");
    baked.save(&path).unwrap();
    baked.scene.lighting.haze = f32::NAN;
    assert_eq!(baked.save(&path).unwrap_err().path, path);
    assert_eq!(Baked::load(&path).unwrap().scene.lighting.haze, 0.01);
}

#[cfg(unix)]
#[test]
fn saving_follows_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["target", "link"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    sample::baked().save(&link).unwrap();
    assert!(link.is_symlink() && Baked::load(target).is_ok());
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let (folder, baked) = (tempfile::tempdir().unwrap(), sample::baked());
    let [cut, missing] = ["cut.cullet", "no/such.cullet"].map(|name| folder.path().join(name));
    fs::write(&cut, &baked.to_bytes().unwrap()[..100]).unwrap();
    for (error, path, cause) in [
        (Baked::load(&cut).unwrap_err(), &*cut, "truncated: it has 100 of"),
        (Baked::load(&missing).unwrap_err(), &missing, "os error"),
        (baked.save(&missing).unwrap_err(), &missing, "os error"),
        (Baked::load(&folder).unwrap_err(), folder.path(), "not a regular file"),
        (baked.save(&folder).unwrap_err(), folder.path(), "not a regular file"),
    ] {
        let message = error.to_string();
        assert!(
            message.starts_with(path.to_str().unwrap()) && message.contains(cause),
            "{message}"
        );
    }
}
