//! The library's errors.

/// Why a call failed. The message names the file, the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Play or a model cannot be read: it is missing, damaged, or of another sort.
    #[error("{0}")]
    Read(String),
    /// A file cannot be written, or would replace another.
    #[error("{0}")]
    Write(String),
    /// A game cannot be found, installed or run.
    #[error("{0}")]
    Game(String),
    /// The play or the model is sound, but cannot serve this use.
    #[error("{0}")]
    Unsuitable(String),
}

/// The result of a call to this library.
pub type Result<T> = std::result::Result<T, Error>;

/// Makes an error of the `usual` variant, unless its cause shows that it is of another.
pub(crate) fn typed(usual: fn(String) -> Error) -> impl Fn(anyhow::Error) -> Error {
    move |error| {
        let variant = if error.is::<onlooker_recording::Error>() { Error::Read } else { usual };
        variant(format!("{error:#}"))
    }
}
