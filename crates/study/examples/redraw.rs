//! Draws each frame of a recording again from what the tracker reports, and prints how much of the
//! median frame matches. Only pixels that differ from the empty background count.

use anyhow::{Context, Result};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_scene::Role;

/// One frame in so many is drawn. A prime, so that flicker is met in every phase.
const SPACING: u64 = 23;

fn main() -> Result<()> {
    for file in std::env::args().skip(1) {
        let source = Source::open(file.as_ref())?;
        let model = TrackerModel::fit(std::slice::from_ref(&source), &TrackerOptions::default())?;
        let art = model.art().context("nothing to draw with")?;
        let (seen, empty, mut shares) = (model.observe(&source)?, art.empty().to_rgb(), Vec::new());
        source.read_range(0..u64::MAX, |number, step| {
            if number.is_multiple_of(SPACING) {
                let mut scene = seen.tracks.scenes[number as usize].clone();
                // What flickers is reported on every frame, but shows only on some.
                scene
                    .objects
                    .retain(|it| it.sighted || seen.tracks.kinds[it.kind].role == Role::Display);
                let (real, drawn) = (
                    step.frame.to_rgb(),
                    art.render(&scene, &seen.statuses[number as usize]).to_rgb(),
                );
                let pixels = real.chunks(3).zip(drawn.chunks(3)).zip(empty.chunks(3));
                let counted: Vec<_> = pixels.filter(|((real, _), empty)| real != empty).collect();
                let right = counted.iter().filter(|((real, drawn), _)| real == drawn).count();
                shares.push(right as f64 / counted.len().max(1) as f64);
            }
            Ok(())
        })?;
        shares.sort_by(f64::total_cmp);
        println!("{file}: {:.1}%", 100.0 * shares.get(shares.len() / 2).unwrap_or(&0.0));
    }
    Ok(())
}
