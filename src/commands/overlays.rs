//! The flags that choose what is drawn over the frames.

use std::path::PathBuf;

use anyhow::Result;
use onlooker_models::{GameModel, overlay};
use onlooker_play::draw::overlay::{Layers, Overlay};
use onlooker_play::sources::source::Source;

use super::inputs::TrackerArgs;

#[derive(clap::Args)]
pub struct OverlayArgs {
    /// What to draw over the frames
    #[arg(long, value_name = "LAYERS", value_delimiter = ',')]
    overlay: Vec<Layer>,
    /// A model from `learn`, whose predictions are drawn against what happened
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub tracker: TrackerArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Layer {
    /// The frame's number, the buttons held and the pointer
    Inputs,
    /// What changed since the frame before, in place of the picture
    Difference,
    /// Each object's box, name and trail
    Tracks,
}

impl OverlayArgs {
    pub fn any(&self) -> bool {
        !self.overlay.is_empty() || self.model.is_some()
    }

    /// The overlays that the flags ask for, tracking the source only if they need it.
    pub fn chosen(&self, source: &Source) -> Result<Overlay> {
        self.prepare(source, &self.overlay, self.overlay.contains(&Layer::Tracks))
    }

    /// Overlays that can all be switched on later. Without flags, inputs and tracks are on.
    pub fn all(&self, source: &Source) -> Result<Overlay> {
        let usual = [Layer::Inputs, Layer::Tracks];
        self.prepare(source, if self.overlay.is_empty() { &usual } else { &self.overlay }, true)
    }

    fn prepare(&self, source: &Source, shown: &[Layer], track: bool) -> Result<Overlay> {
        let [inputs, difference, tracks] =
            [Layer::Inputs, Layer::Difference, Layer::Tracks].map(|layer| shown.contains(&layer));
        let layers = Layers { inputs, difference, tracks, ..Layers::default() };
        let model = self.model.as_deref().map(GameModel::open).transpose()?;
        overlay(source, layers, model.as_ref(), track.then_some(&self.tracker.options()))
    }
}
