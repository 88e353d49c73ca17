//! The games in stored play. A source's own marks are believed, and the detector finds the rest.

use anyhow::Result;
use onlooker_scene::{Meaning, Observations, Role, Scene, in_parallel};
use serde::Serialize;

use super::detector::{Detector, Episode};
use super::pending::{Moment, Sighting, pending_death, pending_points};
use super::reported::Reported;
use crate::sources::source::Source;
use crate::sources::tracker::{OnlineTracker, TrackerModel};

/// The moments that are remembered: from ten to twenty minutes of play.
const KEPT_FRAMES: usize = 36_000;
/// Kinds come busiest first. The rest are seldom cues, and would take memory.
const MOST_KINDS: usize = 12;
/// The share of the play for which a score may be hidden, a second or more at a time.
const MOST_HIDDEN: f64 = 0.15;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScoreFrom {
    Rewards,
    #[default]
    Pixels,
}

/// What was played in one source.
pub struct Reading {
    pub episodes: Vec<Episode>,
    pub score_from: ScoreFrom,
    /// The frames on which a life was seen to be lost.
    pub losses: Vec<u64>,
    /// For each frame, whether anything but the player moved. Nothing does while a serve waits.
    pub busy: Vec<bool>,
    /// The latest frames of live play, and which of their kinds is the player.
    pub moments: Vec<Moment>,
    pub player: Option<usize>,
}

impl TrackerModel {
    /// Each game of a source, with its score and lost lives.
    pub fn read_episodes(&self, source: &Source) -> Result<Reading> {
        let kinds = self.online().kinds().to_vec();
        let moving = (0..kinds.len()).filter(|&kind| kinds[kind].role == Role::Moving);
        let moving = Vec::from_iter(moving.take(MOST_KINDS));
        // `first` is the frame of the oldest moment.
        let (mut moments, mut first, mut losses) = (Vec::new(), 0, Vec::new());
        let (mut episodes, mut reported) = (Vec::new(), Reported::of(source)?);
        let (mut busy, mut last) = (Vec::new(), Scene::default());
        let (layout, mut hidden) = (self.online().layout(), Vec::new());
        let score = layout.counters.iter().find(|counter| counter.meaning == Meaning::Score);
        let mut settle = |found: &[Episode], moments: &[Moment], first: u64| {
            for episode in &found[episodes.len()..] {
                let before = moments.get(..episode.end.saturating_sub(first) as usize);
                let settled =
                    with_pending(*episode, before.unwrap_or_default(), source.header().pace());
                episodes.push(if reported.truncates(episode.end) {
                    Episode { score: settled.score, ..*episode }
                } else {
                    settled
                });
            }
        };
        let online = self.detect(source, |frame, online| {
            settle(online.detector().earlier(), &moments, first);
            if moments.len() == 2 * KEPT_FRAMES {
                moments.drain(..KEPT_FRAMES);
                first += KEPT_FRAMES as u64;
            }
            let (scene, status) = (online.scene(), online.status());
            busy.push(scene.objects.iter().any(|object| {
                let kind = &online.kinds()[object.kind];
                let has_moved = last.place(object.id).is_some_and(|was| was != object.position);
                has_moved && kind.role == Role::Moving && !kind.controlled
            }));
            last.clone_from(scene);
            // Many games draw no 0.
            let is_blank = score.is_some_and(|score| layout.value(score.kind, status).is_none());
            hidden.push(is_blank && status.score.is_some_and(|points| points != 0));
            let sighting = |&kind: &usize| {
                let object = scene.of_kind(kind)?;
                Some(Sighting { position: object.position, symbol: object.symbol })
            };
            let sightings = moving.iter().map(sighting).collect();
            moments.push(Moment::new(sightings, scene.action.buttons.direction(), status));
            losses.extend(status.life_lost.then_some(frame));
        })?;
        settle(&online.detector().episodes(), &moments, first);

        reported.doubt_points(episodes.iter().filter_map(|episode| episode.score).sum());
        if is_often_hidden(&episodes, &hidden, source.header().pace()) {
            episodes.iter_mut().for_each(|episode| episode.score = None);
        }
        let starts = Vec::from_iter(episodes.iter().skip(1).map(|episode| episode.start));
        if reported.has_lives {
            losses =
                episodes.iter().flat_map(|game| reported.losses(game.start..game.end)).collect();
        }
        for (at, episode) in episodes.iter_mut().enumerate() {
            if reported.has_points {
                let next = starts.get(at).copied().or(source.frames()).unwrap_or(episode.end);
                episode.score = Some(reported.points(episode.start..next));
            }
            if reported.has_lives {
                episode.lives_lost =
                    Some(reported.losses(episode.start..episode.end).count() as u32);
            }
        }
        let is_live = |frame: u64| {
            let games = episodes.partition_point(|game| game.start <= frame);
            episodes[..games].last().is_some_and(|game| frame < game.end)
        };
        let live = (first..).zip(moments).filter(|(frame, _)| is_live(*frame));
        Ok(Reading {
            moments: live.map(|(_, moment)| moment).collect(),
            player: moving.iter().position(|&kind| kinds[kind].controlled),
            score_from: if reported.has_points { ScoreFrom::Rewards } else { ScoreFrom::Pixels },
            losses,
            busy,
            episodes,
        })
    }

    /// One source for each game of these, with nothing that came between the games.
    pub fn games(&self, sources: &[Source]) -> Result<Vec<Source>> {
        let games = |source: &Source| match source.is_marked()? {
            true => Source::split(std::slice::from_ref(source)),
            false => {
                let online = self.detect(&source.clone().with_progress(|_| {}), |_, _| {})?;
                let found = online.detector().episodes();
                source.parts(found.iter().map(|game| game.start..game.end).collect())
            }
        };
        Ok(in_parallel(sources, games)?.concat())
    }

    /// The same games with what was seen in each. Where a source has points and lives of its own,
    /// they stand in place of those that were read.
    pub fn observe_games(&self, sources: &[Source]) -> Result<(Vec<Source>, Vec<Observations>)> {
        let games = in_parallel(&Source::split(sources)?, |source| self.observe_each(source))?;
        Ok(games.into_iter().flatten().unzip())
    }

    fn observe_each(&self, source: &Source) -> Result<Vec<(Source, Observations)>> {
        let (mut scenes, mut statuses) = (Vec::new(), Vec::new());
        let online = self.detect(source, |_, online| {
            scenes.push(online.scene().clone());
            statuses.push(online.status().clone());
        })?;
        let (games, reported) = (online.detector().episodes(), Reported::of(source)?);
        let (layout, is_marked) = (online.layout(), source.is_marked()?);
        let parts = source.parts(games.iter().map(|game| game.start..game.end).collect())?;
        // From the back, so that each game's frames can be split off.
        let mut observed = Vec::new();
        for (game, part) in games.iter().zip(parts).rev() {
            scenes.truncate(game.end as usize);
            statuses.truncate(game.end as usize);
            let mut statuses = statuses.split_off(game.start as usize);
            statuses.iter_mut().for_each(|status| status.over = false);
            reported.correct(game.start..game.end, &layout, &mut statuses);
            // Without rewards, a marked end comes before its last point or life is drawn.
            if let [.., before, last] = &mut statuses[..]
                && game.finished
                && (reported.has_points || !is_marked)
            {
                last.life_lost |= is_marked && before.last_life;
                last.over = true;
            }
            let tracks = online.tracks(scenes.split_off(game.start as usize), source);
            observed.push((part, Observations { tracks, layout: layout.clone(), statuses }));
        }
        observed.reverse();
        Ok(observed)
    }

    /// Tracks a source, with a detector that knows from the start what answers its stick.
    fn detect(
        &self,
        source: &Source,
        mut each: impl FnMut(u64, &OnlineTracker),
    ) -> Result<OnlineTracker> {
        let mut online = self.online_for(source)?;
        let (pace, layout) = (source.header().pace(), online.layout());
        online.detector = Some(match source.is_marked()? {
            true => Detector::new(pace, &layout).believing_marks(),
            false => Detector::primed_on(pace, &layout, |frames, see| {
                source.clone().with_progress(|_| {}).read_range(0..frames, |_, step| {
                    see(&step.frame, online.action(&step.input));
                    Ok(())
                })
            })?,
        });
        online.follow(source, u64::MAX, |frame, online| {
            each(frame, online);
            Ok(())
        })
    }
}

/// Whether the score is out of sight so much, and as most games end, that points may pass unseen.
fn is_often_hidden(games: &[Episode], hidden: &[bool], frame_rate: f64) -> bool {
    let (mut unseen, mut endings, mut frames) = (0, 0, 0);
    for game in games.iter().filter_map(|game| hidden.get(game.start as usize..game.end as usize)) {
        // A game's end is seen only once the next one's score has shown for a moment.
        let game = &game[..game.len().saturating_sub(frame_rate as usize / 2)];
        let mut runs = game.split(|is_hidden| !is_hidden).map(<[bool]>::len);
        let is_long = |run: &usize| *run as f64 >= frame_rate;
        unseen += runs.clone().filter(is_long).sum::<usize>();
        endings += usize::from(runs.next_back().is_some_and(|run| is_long(&run)));
        frames += game.len();
    }
    2 * endings > games.len() && unseen as f64 > MOST_HIDDEN * frames as f64
}

/// A game with what its last frame has settled but not yet shown. `before` leads up to its end.
fn with_pending(mut game: Episode, before: &[Moment], frame_rate: f64) -> Episode {
    let points = pending_points(before, frame_rate);
    game.score = game.score.map(|score| score + points);
    // Play that stops just as a last life goes, or a point in a game with no lives, stops for that.
    if !game.finished
        && before.last().is_some_and(|last| last.last_life)
        && pending_death(before, frame_rate)
    {
        game.lives_lost = game.lives_lost.map(|lost| lost + 1);
        game.finished = true;
    }
    game.finished |= points != 0 && game.lives_lost.is_none();
    game
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_doubted_for_long_gaps_in_play_and_not_for_flicker_or_what_follows_a_game() {
        let doubted = |is_hidden: fn(u32) -> bool| {
            let game = Episode { end: 600, ..Episode::default() };
            is_often_hidden(&[game], &Vec::from_iter((0..1200).map(is_hidden)), 60.0)
        };
        assert!(doubted(|frame| frame % 300 >= 200));
        assert!(!doubted(|frame| frame % 300 < 100), "it shows again before the end");
        assert!(!doubted(|frame| frame % 2 == 0) && !doubted(|frame| frame > 590));
    }
}
