//! The flags that choose what is drawn over the frames.

use anyhow::Result;
use onlooker_pipeline::overlay::Overlay;
use onlooker_pipeline::source::Source;
use onlooker_pipeline::watch::Lens;

use super::inputs::LensArgs;

#[derive(clap::Args)]
pub struct OverlayArgs {
    /// What to draw over the frames
    #[arg(long, value_name = "LAYERS", value_delimiter = ',')]
    overlay: Vec<Layer>,
    #[command(flatten)]
    pub lens: LensArgs,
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
        !self.overlay.is_empty()
    }

    /// The overlays that the flags ask for, tracking the source only if they need it.
    pub fn chosen(&self, source: &Source) -> Result<Overlay> {
        let mut overlay = Overlay::default();
        overlay.aspect = source.header().aspect;
        overlay.layers.inputs = self.overlay.contains(&Layer::Inputs);
        overlay.layers.difference = self.overlay.contains(&Layer::Difference);
        overlay.layers.tracks = self.overlay.contains(&Layer::Tracks);
        if overlay.layers.tracks {
            overlay.tracks =
                Lens::glance(std::slice::from_ref(source), &self.lens.options())?.track(source)?;
        }
        Ok(overlay)
    }
}
