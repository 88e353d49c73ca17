//! How like the real game a learned one is, on play that it has not seen.

use anyhow::Result;
use onlooker_play::sources::source::Source;
use onlooker_scene::{Frame, Observations, Rgb, Status};
use serde::Serialize;

use crate::simulator::Follower;
use crate::{GameModel, Simulator};

/// The learned game is played for this long, on the real inputs over and over.
const COPY_MINUTES: f64 = 20.0;
/// How far ahead the pictures are compared: 8 steps of ALE's default view.
const AHEAD_SECONDS: f64 = 32.0 / 60.0;
const MOST_RUNS: usize = 200;
/// A changed pixel is matched by one of its colour within so many.
const REACH: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Pace {
    /// The player's, less the opponent's.
    pub points_a_minute: f64,
    pub games_a_minute: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fidelity {
    /// The share of the steps in which the tracker found a player.
    pub player_tracked: f64,
    pub real: Pace,
    pub copy: Pace,
    /// The mean F1 of the pixels that change in half a second from a real moment. It trusts no
    /// tracker, and a frozen picture gets 0. Absent where nothing ever changes.
    pub picture_ahead: Option<f64>,
}

/// The first and the last picture of one run.
type Run = [Frame; 2];

impl GameModel {
    /// The paces compare only where the play's inputs did not depend on its pictures.
    pub fn fidelity(&self, sources: &[Source], seed: u64) -> Result<Fidelity> {
        let (games, plays) = self.track_episodes(sources)?;
        let scenes = plays.iter().flat_map(|play| &play.tracks.scenes);
        let steps = scenes.clone().count();
        let trial =
            self.try_on(scenes.clone().map(|scene| scene.action).cycle(), COPY_MINUTES, seed)?;
        let gain = |play: &Observations| {
            let mut points = play.statuses.iter().filter_map(Status::points);
            points.next().zip(points.next_back()).map_or(0, |(first, last)| last - first)
        };
        let ends = plays.iter().filter(|play| play.statuses.last().is_some_and(|last| last.over));
        let minutes = steps as f64 / self.frame_rate() / 60.0;
        Ok(Fidelity {
            player_tracked: player_tracked(&plays),
            real: Pace {
                points_a_minute: plays.iter().map(gain).sum::<i64>() as f64 / minutes,
                games_a_minute: ends.count() as f64 / minutes,
            },
            copy: Pace {
                points_a_minute: trial.points_a_minute,
                games_a_minute: trial.games_a_minute,
            },
            picture_ahead: self.picture_ahead(&games, &plays, seed)?,
        })
    }

    /// How well it foretells some play, whatever its kinds: the sum of its picture ahead, of the share
    /// of the steps with a player, and of those of the awards and deaths that it foretells beyond chance.
    pub(crate) fn foresight(&self, sources: &[Source], seed: u64) -> Result<f64> {
        let (games, plays) = self.track_episodes(sources)?;
        let events = self.rules()?.report(&plays).events.events;
        let stakes = ["points", "deaths"].into_iter().filter_map(|name| events.get(name));
        let foretold = stakes.map(|score| {
            (score.right as f64 - score.right_by_chance) / (score.happened + 3) as f64
        });
        Ok(self.picture_ahead(&games, &plays, seed)?.unwrap_or(0.0)
            + player_tracked(&plays)
            + foretold.sum::<f64>())
    }

    fn picture_ahead(
        &self,
        games: &[Source],
        plays: &[Observations],
        seed: u64,
    ) -> Result<Option<f64>> {
        let steps: usize = plays.iter().map(|play| play.statuses.len()).sum();
        let ahead = ((AHEAD_SECONDS * self.frame_rate()).round() as usize).max(2);
        let (simulator, gap) = (Simulator::new(self.clone(), seed)?, ahead.max(steps / MOST_RUNS));
        let (mut real, mut copy) = (Vec::new(), Vec::new());
        for (game, play) in games.iter().zip(plays) {
            let mut follower = Follower::new(&simulator, play);
            for start in (gap..play.statuses.len().saturating_sub(ahead)).step_by(gap) {
                let (mut free, mut pictures) = (follower.at(start), Vec::new());
                game.read_range(start as u64 + 1..(start + ahead) as u64 + 1, |number, step| {
                    free.act(play.tracks.scenes[number as usize].action);
                    if [1, ahead].contains(&(number as usize - start)) {
                        pictures.push([step.frame.clone(), free.render()]);
                    }
                    Ok(())
                })?;
                if let Ok([[first, first_copy], [last, last_copy]]) = <[_; 2]>::try_from(pictures) {
                    real.push([first, last]);
                    copy.push([first_copy, last_copy]);
                }
            }
        }
        Ok(mean_f1(&real, &copy))
    }
}

fn player_tracked(plays: &[Observations]) -> f64 {
    let scenes = plays.iter().flat_map(|play| &play.tracks.scenes);
    let tracked = scenes.clone().filter(|scene| scene.player(&plays[0].tracks.kinds).is_some());
    tracked.count() as f64 / scenes.count() as f64
}

fn mean_f1(real: &[Run], copy: &[Run]) -> Option<f64> {
    let width = real.first()?[0].width();
    let backgrounds = [real, copy].map(median_background);
    let f1 = |(real, copy)| {
        let [real, copy] = [changes(real, &backgrounds[0]), changes(copy, &backgrounds[1])];
        match [matched(&real, &copy, width), matched(&copy, &real, width)] {
            [None, None] => None,
            [Some(recall), Some(precision)] if recall > 0.0 => {
                Some(2.0 * recall * precision / (recall + precision))
            }
            _ => Some(0.0),
        }
    };
    let scores = Vec::from_iter(real.iter().zip(copy).filter_map(f1));
    (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
}

fn median_background(runs: &[Run]) -> Vec<Rgb> {
    let pictures = Vec::from_iter(runs.iter().map(|[_, last]| last.to_rgb()));
    let median = |at: usize| {
        let mut values = Vec::from_iter(pictures.iter().filter_map(|rgb| rgb.get(at).copied()));
        let middle = values.len() / 2;
        *values.select_nth_unstable(middle).1
    };
    (0..pictures[0].len() / 3).map(|pixel| [0, 1, 2].map(|part| median(3 * pixel + part))).collect()
}

/// The last picture's colour wherever that is new and not the background's.
fn changes(run: &Run, background: &[Rgb]) -> Vec<Option<Rgb>> {
    let [first, last] = run.each_ref().map(Frame::to_rgb);
    let pixels = first.as_chunks::<3>().0.iter().zip(last.as_chunks().0).zip(background);
    pixels.map(|((old, new), usual)| (new != old && new != usual).then_some(*new)).collect()
}

/// The share of one picture's changes that the other has too. Absent where it has none.
fn matched(own: &[Option<Rgb>], other: &[Option<Rgb>], width: usize) -> Option<f64> {
    let is_matched = |&at: &usize| {
        let [column, row] = [at % width, at / width];
        let columns = column.saturating_sub(REACH)..(column + REACH + 1).min(width);
        let mut rows =
            other.chunks_exact(width).take(row + REACH + 1).skip(row.saturating_sub(REACH));
        rows.any(|row| row[columns.clone()].contains(&own[at]))
    };
    let changed = Vec::from_iter((0..own.len()).filter(|&at| own[at].is_some()));
    let count = changed.len() as f64;
    (count > 0.0).then(|| changed.into_iter().filter(is_matched).count() as f64 / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs in which a dot of some colour moves along a row by `stride`.
    fn runs(stride: usize, colour: u8) -> Vec<Run> {
        let dot = |column: usize| {
            let mut frame = Frame::filled(64, 8, [0; 3]).unwrap();
            frame.add_colours(&[[colour; 3]]).unwrap();
            frame.patch(4..5, column, &[1]).map(|()| frame).unwrap()
        };
        (0..9).map(|run| [dot(4 * run), dot(4 * run + stride)]).collect()
    }

    #[test]
    fn a_change_is_matched_by_its_colour_within_three_pixels() {
        for (stride, colour, f1) in
            [(10, 9, 1.0), (13, 9, 1.0), (14, 9, 0.0), (10, 8, 0.0), (0, 9, 0.0)]
        {
            assert_eq!(mean_f1(&runs(10, 9), &runs(stride, colour)), Some(f1), "{stride}");
        }
        assert_eq!(mean_f1(&runs(0, 9), &runs(0, 9)), None);
    }
}
