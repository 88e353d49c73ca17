//! Fitting an appearance model, in a few passes over clips of a game's play.

mod background;
mod blends;
mod bonds;
mod control;
mod counters;
mod doubts;
mod gauges;
mod kinds;
mod palette;
mod pieces;
mod player;
mod presence;
mod regions;
mod sample;
mod scrolling;
mod statistics;

use counters::{Candidate, Survey};
use onlooker_scene::{Action, Frame, in_parallel};
use pieces::History;
use sample::Sample;
use scrolling::Motion;

use super::colours::ColourSet;
use super::displays::Display;
use super::{AppearanceModel, Doubt};
use crate::Pace;
use crate::difference::PaddleHints;
use crate::numbers::line::CounterModel;

/// The symbols that a model keeps for each display.
const KEPT_SYMBOLS: usize = 48;

/// One frame of [`Clips`].
#[derive(Clone, Copy)]
pub struct ClipFrame<'a> {
    pub frame: &'a Frame,
    pub action: Action,
    /// Whether it does not follow on from the frame before.
    pub cut: bool,
    /// What its source says came with it, where that gives points and lives.
    pub reward: Option<f64>,
    pub lives: Option<u32>,
}

/// Play that can be shown again and again, the same each time. The clips are read in parallel.
pub trait Clips: Sync {
    type Error: Send;

    /// Whether it has passed through lossy video.
    fn is_lossy(&self) -> bool;

    /// Frames a second.
    fn frame_rate(&self) -> f64;

    /// How many clips there are.
    fn count(&self) -> usize;

    /// Hands each frame of one clip to `watch`.
    fn show(&self, clip: usize, watch: &mut dyn FnMut(ClipFrame)) -> Result<(), Self::Error>;
}

/// Learns the palette, background and kinds of object. `hints` pick out and name Pong's.
pub fn fit<C: Clips>(clips: &C, hints: Option<&PaddleHints>) -> Result<AppearanceModel, C::Error> {
    let Sample { stills, opening, palette } = Sample::of(clips)?;
    let palette = if clips.is_lossy() { palette::fit(&stills) } else { palette };
    let (lossy, pace) = (clips.is_lossy(), Pace::of(clips.frame_rate()));
    let mut model = AppearanceModel { lossy, pace, palette, ..AppearanceModel::default() };
    model.doubts.0 = Vec::from_iter(doubts::of_pictures(&stills, &model));
    if model.doubts().contains(&Doubt::NoSprites) {
        return Ok(model);
    }
    let mut large = background::fit(&stills, &mut model);
    if !model.lossy {
        model.blends = blends::fit(&model);
    }
    if !model.blends.is_empty() {
        large = background::fit(&stills, &mut model);
    }
    let proposals = counters::propose(&stills, opening.as_ref(), &model);
    let candidates = fit_scenery(clips, &mut model, &proposals, &large)?;
    pieces::keep_fixed(&stills, &mut model);
    let gauges = gauges::fit(&stills, &mut model);
    drop(stills);
    if !model.lossy {
        bonds::fit(clips, &mut model)?;
    }
    let statistics = statistics::gather(clips, &model)?;
    let is_told = counters::sides_are_told(&candidates);
    model.counters = counters::choose(candidates, Some(&|area| statistics.is_roamed(area)));
    model.counters.retain(|counter| gauges.iter().all(|gauge| !gauge.area.overlaps(counter.area)));
    model.counters.extend(gauges);
    let homes = kinds::fit(&statistics, &mut model);

    background::erase_sprites(&mut model);
    if let Some(hints) = hints {
        model.commit(hints, &homes);
        model.doubts.0.retain(|doubt| !matches!(doubt, Doubt::NoControl(_)));
    }
    if !is_told {
        counters::take_sides(&mut model);
    }
    collect_symbols(clips, &mut model)?;
    if hints.is_none() {
        model.name_by_labels();
    }
    Ok(model)
}

/// One pass for all that is not a sprite. It fits the scrolling and the pieces, and gives what the
/// `proposals` for counters showed.
fn fit_scenery<C: Clips>(
    clips: &C,
    model: &mut AppearanceModel,
    proposals: &[CounterModel],
    large: &[ColourSet],
) -> Result<Vec<Candidate>, C::Error> {
    let whole = model.bounds();
    let found = each_clip(clips, |clip| {
        let (mut picture, mut survey) =
            (model.picture(), Survey::new(proposals, whole, model.pace));
        let (mut history, mut motion) = (History::new(clip, model.pace), Motion::new(large));
        clips.show(clip, &mut |shown| {
            if shown.frame.bounds() != whole {
                return;
            }
            picture.push(shown.frame);
            survey.push(&picture, shown);
            // In lossy video no pixel keeps its colour.
            if !model.lossy {
                if !shown.cut && !history.cells.is_empty() {
                    motion.push(&picture, &history.cells);
                }
                history.push(&picture, shown.cut);
            }
        })?;
        Ok((survey, history, motion))
    })?;
    let (surveys, histories, motions): (_, _, Vec<_>) = found.into_iter().collect();
    let candidates = Survey::join(surveys);
    model.scrolls = scrolling::fit(&motions);
    // Which rows the play keeps to is not known yet, so this is a first choice.
    let taken: Vec<_> =
        counters::choose(candidates.clone(), None).iter().map(|counter| counter.area).collect();
    model.pieces = pieces::fit(histories, model, &taken);
    Ok(candidates)
}

/// What `work` finds in each clip, or the first error, in order on any number of threads.
fn each_clip<C: Clips, T: Send>(
    clips: &C,
    work: impl Fn(usize) -> Result<T, C::Error> + Sync,
) -> Result<Vec<T>, C::Error> {
    in_parallel(0..clips.count(), work)
}

fn collect_symbols<C: Clips>(clips: &C, model: &mut AppearanceModel) -> Result<(), C::Error> {
    let whole = model.scenery().bounds();
    let blank = || -> Vec<_> {
        let areas = model.display_areas(whole).enumerate();
        areas.filter_map(|(kind, area)| Some((kind, Display::new(area?, Vec::new())))).collect()
    };
    let mut known = blank();
    if known.is_empty() {
        return Ok(());
    }
    let found = each_clip(clips, |clip| {
        let (mut displays, mut picture) = (blank(), model.picture());
        clips.show(clip, &mut |shot| {
            picture.push(shot.frame);
            for (_, display) in displays.iter_mut().filter(|_| shot.frame.bounds() == whole) {
                display.update(&picture);
            }
        })?;
        Ok(displays)
    })?;
    for displays in found {
        for ((_, known), (_, display)) in known.iter_mut().zip(displays) {
            display.symbols.into_iter().for_each(|sprite| _ = known.number(sprite));
        }
    }
    for (kind, display) in known {
        model.kinds[kind].sprites.extend(display.symbols.into_iter().take(KEPT_SYMBOLS));
    }
    Ok(())
}
