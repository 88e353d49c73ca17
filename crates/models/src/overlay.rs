//! What is drawn over the frames of some play.

use anyhow::Result;
use onlooker_play::draw::overlay::{Expectation, Layers, Overlay};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};

use crate::GameModel;

/// With a model it has that one's tracks and predictions. Else it has tracks if told how to `track`.
pub fn overlay(
    source: &Source,
    layers: Layers,
    model: Option<&GameModel>,
    track: Option<&TrackerOptions>,
) -> Result<Overlay> {
    let layers = Layers { predictions: model.is_some(), ..layers };
    let mut overlay = Overlay { layers, aspect: source.header().aspect, ..Default::default() };
    let tracker = match (model, track) {
        (Some(model), _) => &model.tracker,
        (None, Some(options)) => {
            &TrackerModel::fit_appearance(std::slice::from_ref(source), options)?
        }
        (None, None) => return Ok(overlay),
    };
    let play = tracker.observe(source)?;
    if let Some(model) = model {
        overlay.expectations =
            model.predicting(&play, |model| Expectation::all(model, &play.tracks));
    }
    (overlay.labels, overlay.tracks) = (tracker.labels(), play.tracks);
    Ok(overlay)
}
