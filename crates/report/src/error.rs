/// Why a picture could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot draw the plot: {0}")]
    Drawing(String),
    #[error("cannot encode the picture: {0}")]
    Encoding(#[from] image::ImageError),
    #[error("cannot encode the animation: {0}")]
    Animation(String),
}

impl Error {
    pub(crate) fn drawing(cause: impl ToString) -> Self {
        Self::Drawing(cause.to_string())
    }
}
