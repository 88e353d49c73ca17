//! The library's errors.

/// Why a call failed. The message names the file, the cause and the fix, and
/// [`source`](std::error::Error::source) gives the error that began it.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Play or a model cannot be read: it is missing, damaged, or of another sort.
    Read(Cause),
    /// A file cannot be written, or would replace another.
    Write(Cause),
    /// A game cannot be found, installed or run.
    Game(Cause),
    /// The play or the model is sound, but cannot serve this use.
    Unsuitable(Cause),
}

/// What went wrong. It displays as the whole message.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Cause(anyhow::Error);

impl Error {
    fn cause(&self) -> &Cause {
        let (Self::Read(cause) | Self::Write(cause) | Self::Game(cause) | Self::Unsuitable(cause)) =
            self;
        cause
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.cause().fmt(out)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause().0.root_cause())
    }
}

/// The result of a call to this library.
pub type Result<T> = std::result::Result<T, Error>;

/// Makes an error of the `usual` variant, unless its cause shows that it is of another.
pub(crate) fn typed(usual: fn(Cause) -> Error) -> impl Fn(anyhow::Error) -> Error {
    move |error| {
        let variant = if error.is::<onlooker_recording::Error>() { Error::Read } else { usual };
        variant(Cause(error))
    }
}
