//! What a build script tells Cargo.

use std::io;
use std::path::{Path, PathBuf};

use crate::report::Report;

/// Declares the inputs and passes on the warnings. `awaited` is a file that counts as an input
/// even while it does not exist, and `folder` is ours to write in.
pub fn declare(inputs: &[PathBuf], warnings: &Report, awaited: Option<&Path>, folder: &Path) -> io::Result<()> {
    let lookout = awaited.filter(|path| !path.exists()).map(|path| lookout(path, folder));
    for path in inputs.iter().chain(&lookout.transpose()?) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    for warning in warnings.summaries() {
        println!("cargo::warning={warning}");
    }
    Ok(())
}

/// A path that Cargo sees change when `missing` appears.
///
/// A new config may hide operations, so it has to cause a rebuild. Cargo takes a missing input as
/// changed on every build, but in a folder that it watches, it follows a link once that has a target.
#[cfg(unix)]
fn lookout(missing: &Path, folder: &Path) -> io::Result<PathBuf> {
    let lookout = folder.join("lookout");
    let link = lookout.join("config");
    std::fs::create_dir_all(&lookout)?;
    if link.is_symlink() {
        std::fs::remove_file(&link)?;
    }
    std::os::unix::fs::symlink(std::path::absolute(missing)?, &link)?;
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1);
    for path in [&link, &lookout] {
        std::fs::set_times_nofollow(path, std::fs::FileTimes::new().set_modified(long_ago))?;
    }
    Ok(lookout)
}

#[cfg(not(unix))]
fn lookout(missing: &Path, _: &Path) -> io::Result<PathBuf> {
    Ok(missing.to_owned())
}
