//! Makes the page of a blind test, and its key.

use anyhow::Result;
use onlooker_files::hash;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_report::{GENERATOR_TAG, data_url};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::film::Camera;
use super::key::{ANSWERS, Key, Origin, Who};
use super::stages::{self, CLIP_SECONDS, Span};
use super::tells;
use crate::judge::trajectory::Trajectory;

/// The most clips of the teacher that are shown as such.
const REFERENCE_CLIPS: usize = 3;

#[derive(Debug, Clone)]
pub struct BlindTest {
    /// One HTML file that needs no other.
    pub page: String,
    pub key: Key,
    /// What was done to the recorded frames, so that only the play tells who played.
    pub changes: Vec<String>,
}

/// Why some play makes no fair test, and what would.
#[derive(Debug, Clone)]
pub struct Unfit(pub String);

impl BlindTest {
    /// Draws up to `each` clips from the teacher's sessions and as many from the model's.
    pub(crate) fn new(
        trackers: [&TrackerModel; 2],
        sides: [(&[Source], &[Trajectory]); 2],
        each: usize,
        seed: u64,
    ) -> Result<Result<Self, Unfit>> {
        let (pairs, left) =
            stages::pairs(sides.map(|side| side.1), each, &mut ChaCha8Rng::seed_from_u64(seed));
        if pairs.is_empty() {
            return Ok(Err(Unfit(format!(
                "the sides have no {CLIP_SECONDS} seconds of live play at one stage of a game; give longer play"
            ))));
        }
        let clip = |side: usize, span: &Span| (&sides[side].0[span.session], span.frames.clone());
        let mut clips =
            [0, 1].map(|side| Vec::from_iter(pairs.iter().map(|pair| clip(side, &pair[side]))));
        clips[0].extend(left.iter().take(REFERENCE_CLIPS).map(|span| clip(0, span)));
        let camera = Camera::new(trackers, [&clips[0], &clips[1]])?;
        let (mut films, marks): (Vec<_>, Vec<_>) = camera.films()?.into_iter().unzip();
        let reference = pairs.len()..clips[0].len();
        if let Some(tell) =
            tells::find([&marks[..reference.start], &marks[reference.end..]], camera.width())
        {
            return Ok(Err(Unfit(format!(
                "{tell}, which gives them away; record both sides alike, or try another `seed=N`"
            ))));
        }

        let reference = Vec::from_iter(films.drain(reference).map(|film| data_url(&film)));
        let origins =
            [Who::Teacher, Who::Model].into_iter().zip(&clips).flat_map(|(player, clips)| {
                clips[..pairs.len()].iter().map(move |(source, frames)| Origin {
                    player,
                    recording: source.name(),
                    first_frame: source.start() + frames.start,
                })
            });
        let mut shown = Vec::from_iter(films.iter().zip(origins));
        // An order that the seed gave could be worked out from the page.
        shown.sort_by_cached_key(|(film, _)| hash::of_bytes(film));
        let (urls, origins): (Vec<_>, Vec<_>) =
            shown.into_iter().map(|(film, origin)| (data_url(film), origin)).unzip();
        let test = hash::of_bytes(urls.concat().as_bytes())[..16].to_owned();
        let data = serde_json::json!({
            "format": ANSWERS.name, "version": ANSWERS.version, "test": test,
            "clips": urls, "reference": reference, "changes": camera.changes,
        });
        let page = include_str!("page.html")
            .replace("<!--generator-->", GENERATOR_TAG)
            .replace("/*test*/ null", &data.to_string());
        Ok(Ok(Self { page, key: Key::new(test, origins), changes: camera.changes }))
    }
}
