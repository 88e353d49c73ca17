//! Output files that appear whole or not at all, and never replace a file unasked.

use std::fs::File;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use tempfile::{TempDir, TempPath};

/// The hidden files and folders that this process may have left unpublished.
fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    drafts.retain(|draft| draft.exists());
    drafts
}

/// Removes every unpublished file and ends the process, as Ctrl-C should.
pub fn abandon(exit_code: i32) -> ! {
    // The lock is held to the end, so that no other thread starts another.
    let drafts = drafts();
    for draft in drafts.iter() {
        // Another thread may add to a folder while it is being emptied.
        let remove = || std::fs::remove_file(draft).or_else(|_| std::fs::remove_dir_all(draft));
        let _ = (0..100).any(|_| remove().is_ok() || !draft.exists());
    }
    std::process::exit(exit_code)
}

/// A hidden folder in `parent` that vanishes when it is dropped or [abandoned](abandon).
pub fn draft_folder(parent: &Path) -> std::io::Result<TempDir> {
    let mut drafts = drafts();
    let folder = tempfile::Builder::new().prefix(".onlooker-").tempdir_in(parent)?;
    drafts.push(folder.path().to_owned());
    Ok(folder)
}

/// Runs a change of several files to its end before anything is [abandoned](abandon).
pub fn uninterrupted<T>(change: impl FnOnce() -> T) -> T {
    let _drafts = drafts();
    change()
}

/// What to do where an output file is already there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Keep,
    Replace,
}

/// A path that a command may write. Claim it before the work, so that a refusal comes at once.
#[derive(Debug, Clone)]
pub struct Output {
    path: PathBuf,
    existing: Existing,
}

impl Output {
    /// Checks that `path` can be written, and makes its folder. It may not be one of `inputs`.
    pub fn claim(path: &Path, existing: Existing, inputs: &[PathBuf]) -> Result<Self> {
        let shown = path.display();
        if let Ok(real) = path.canonicalize() {
            if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
                bail!("{shown} is also an input; choose another name for the output");
            } else if !real.is_file() {
                bail!("{shown} is a folder or a device; give the name of a file to write");
            } else if existing == Existing::Keep {
                bail!(
                    "{shown} already exists; choose another name, or add `force=true` to replace it"
                );
            }
        }
        let output = Self { path: path.to_owned(), existing };
        std::fs::create_dir_all(output.folder()).with_context(|| output.cannot_write())?;
        output.draft()?;
        Ok(output)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the whole file.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|file| Ok(file.write_all(bytes.as_ref())?))
    }

    /// Writes the file through `fill`. Nothing is left behind or replaced if that fails.
    pub fn write_with<T>(&self, fill: impl FnOnce(&mut BufWriter<File>) -> Result<T>) -> Result<T> {
        let (file, draft) = self.draft()?;
        let mut file = BufWriter::new(file);
        let filled = fill(&mut file).map_err(|error| {
            // Errors from the inputs already name their own file.
            let top = error.chain().next().and_then(|top| top.downcast_ref::<std::io::Error>());
            match top.map(std::io::Error::kind) {
                Some(ErrorKind::InvalidInput) => {
                    error.context(format!("cannot write {}", self.path.display()))
                }
                Some(_) => error.context(self.cannot_write()),
                None => error,
            }
        })?;
        file.flush().with_context(|| self.cannot_write())?;
        self.publish(draft)?;
        Ok(filled)
    }

    /// A hidden file beside the output, with its extension, that vanishes unless it is published.
    pub fn draft(&self) -> Result<(File, TempPath)> {
        let suffix = format!(".{}", self.path.extension().unwrap_or_default().display());
        let mut drafts = drafts();
        let draft = tempfile::Builder::new()
            .prefix(".onlooker-")
            .suffix(&suffix)
            .make_in(self.folder(), |path| File::create_new(path));
        let (file, path) = draft.with_context(|| self.cannot_write())?.into_parts();
        drafts.push(path.to_path_buf());
        Ok((file, path))
    }

    pub fn publish(&self, draft: TempPath) -> Result<()> {
        let moved = match self.existing {
            Existing::Keep => draft.persist_noclobber(&self.path),
            Existing::Replace => draft.persist(&self.path),
        };
        moved.map_err(|failure| failure.error).with_context(|| self.cannot_write())
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
    }

    pub fn cannot_write(&self) -> String {
        format!(
            "cannot write {} (check the folder, its rights and free space)",
            self.path.display()
        )
    }
}
