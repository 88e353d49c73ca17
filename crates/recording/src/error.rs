use std::path::{Path, PathBuf};

const REMEDY: &str = "restore it from a copy, or save what is intact with `onlooker repair`";

/// A file that cannot be read, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub problem: Problem,
}

/// The cause of an [`Error`], worded with its fix.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("cannot be read: {0}; check the name and your rights to it")]
    Io(#[from] std::io::Error),
    #[error(
        "this is not an Onlooker recording; give an .olr, .npz, .gif or video file, \
         a folder of PNG frames, or a data set that docs/exchange.md lists"
    )]
    NotARecording,
    #[error(
        "the recording has format version {found}, and this Onlooker reads up to {newest}; \
         update Onlooker to open it"
    )]
    Newer { found: u16, newest: u16 },
    #[error("the recording's header is damaged or cut short ({0}); {REMEDY}")]
    Header(String),
    #[error("the recording is damaged at frame {frame} ({cause}); {REMEDY}")]
    Damaged { frame: u64, cause: String },
    /// A file of another program that cannot be imported as it is.
    #[error("{0}")]
    Unusable(String),
}

impl Problem {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }
}

impl From<onlooker_scene::FrameError> for Problem {
    fn from(error: onlooker_scene::FrameError) -> Self {
        Self::Unusable(format!("{error}; crop or scale the pictures first"))
    }
}

/// Returns a [`Problem::Unusable`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Problem::Unusable(format!($($message)*))) };
}
pub(crate) use refuse;
