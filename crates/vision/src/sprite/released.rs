//! The first release's names, for programs written against it.

use super::Clips;
pub use super::{AppearanceModel as Looks, ClipFrame as Shot, fit::fit as study};

/// [`Clips`], as first released.
pub trait Footage: Sync {
    type Error: Send;

    fn is_lossy(&self) -> bool;

    fn reels(&self) -> usize;

    fn show(&self, reel: usize, watch: &mut dyn FnMut(Shot)) -> Result<(), Self::Error>;
}

impl<F: Footage> Clips for F {
    type Error = F::Error;

    fn is_lossy(&self) -> bool {
        Footage::is_lossy(self)
    }

    fn count(&self) -> usize {
        self.reels()
    }

    fn show(&self, clip: usize, watch: &mut dyn FnMut(Shot)) -> Result<(), F::Error> {
        Footage::show(self, clip, watch)
    }
}
