use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Why a game cannot be run, worded with its fix.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    #[error("cannot write in {} ({cause}); set TMPDIR to a folder that you can write in", folder.display())]
    NoScratch { folder: std::path::PathBuf, cause: String },
    #[error(
        "{core}: not a usable libretro core ({cause}); check the path, or name no core to use Stella"
    )]
    NotACore { core: String, cause: String },
    #[error(
        "{rom}: the ROM cannot be used ({cause}); give a ROM file, or a game's name such as pong"
    )]
    BadRom { rom: String, cause: String },
    #[error("{rom}: the core {core} rejected it; check that it is a ROM for that core's console")]
    Rejected { core: String, rom: String },
    #[error("{core}: {cause}; correct or remove that option")]
    BadOption { core: String, cause: String },
    #[error("{core}: the core {cause}; try another core or ROM")]
    Failed { core: String, cause: String },
    #[error(
        "a core needs a program to run in, but {cause}; install the `onlooker` program, or set \
         ONLOOKER_PROGRAM to its path"
    )]
    NoProgram { cause: String },
}

/// Paths travel as text, since a name need not be valid Unicode and an error must always arrive.
pub(crate) fn shown(path: impl Into<PathBuf>) -> String {
    path.into().display().to_string()
}
