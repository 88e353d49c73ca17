//! Output files that appear whole or not at all, and never replace a file unasked.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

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
            let from_writing = error.chain().next().is_some_and(|top| top.is::<std::io::Error>());
            if from_writing { error.context(self.cannot_write()) } else { error }
        })?;
        file.flush().with_context(|| self.cannot_write())?;
        self.publish(draft)?;
        Ok(filled)
    }

    /// A hidden file beside the output, with its extension, that vanishes unless it is published.
    pub fn draft(&self) -> Result<(File, TempPath)> {
        let suffix = format!(".{}", self.path.extension().unwrap_or_default().display());
        let draft = tempfile::Builder::new()
            .prefix(".onlooker-")
            .suffix(&suffix)
            .make_in(self.folder(), |path| File::create_new(path));
        Ok(draft.with_context(|| self.cannot_write())?.into_parts())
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
