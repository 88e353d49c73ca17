//! What a source says of its own play: rewards, lives and ends. It knows better than the pictures.

use std::ops::Range;

use anyhow::Result;
use onlooker_recording::{End, Outcome, PlayerKind};
use onlooker_scene::{Layout, Meaning, Status};

use crate::sources::source::Source;

pub struct Reported<'a> {
    outcomes: &'a [Outcome],
    /// Whether the rewards are the game's points.
    pub has_points: bool,
    pub has_lives: bool,
    /// Whether wrappers may have clipped the rewards unsaid. `Record` listens beneath them.
    may_be_clipped: bool,
}

impl<'a> Reported<'a> {
    pub fn of(source: &'a Source) -> Result<Self> {
        let outcomes = source.outcomes()?;
        Ok(Self {
            has_points: !source.header().clipped_rewards
                && outcomes.iter().any(|outcome| outcome.reward.is_some()),
            has_lives: outcomes.iter().any(|outcome| outcome.lives > Some(0)),
            may_be_clipped: source.header().repeat_action_probability.is_none()
                && source.header().player == PlayerKind::Imported
                && outcomes
                    .iter()
                    .filter_map(|outcome| outcome.reward)
                    .all(|reward| [0.0, 1.0].contains(&reward)),
            outcomes,
        })
    }

    /// Rewards of only 0 and 1 are clipped if the screen has `shown` far more points than they sum to.
    pub fn doubt_points(&mut self, shown: i64) {
        let rewarded = self.points(0..self.outcomes.len() as u64);
        self.has_points &= !(self.may_be_clipped && rewarded > 0 && 4 * shown > 5 * rewarded + 8);
    }

    /// Whether the play is cut short with the frame before `end`.
    pub fn truncates(&self, end: u64) -> bool {
        let last = self.of_frames(end.saturating_sub(1)..end).first();
        last.is_some_and(|outcome| outcome.end == Some(End::Truncated))
    }

    fn of_frames(&self, frames: Range<u64>) -> &[Outcome] {
        self.outcomes.get(frames.start as usize..frames.end as usize).unwrap_or_default()
    }

    pub fn points(&self, frames: Range<u64>) -> i64 {
        self.of_frames(frames).iter().filter_map(|outcome| outcome.reward).sum::<f64>().round()
            as i64
    }

    /// The frames on which the lives fall. ALE's count means little else, above all at a start.
    pub fn losses(&self, frames: Range<u64>) -> impl Iterator<Item = u64> {
        let pairs = (frames.start + 1..).zip(self.of_frames(frames).windows(2));
        pairs.filter(|(_, pair)| falls(pair[0], pair[1])).map(|(frame, _)| frame)
    }

    /// Puts its points and lives in place of those that were read from one game's pictures.
    pub fn correct(&self, frames: Range<u64>, layout: &Layout, statuses: &mut [Status]) {
        let has = |meaning| layout.counters.iter().any(|counter| counter.meaning == meaning);
        let outcomes = self.of_frames(frames);
        let has_opponent = has(Meaning::Opponent)
            || self
                .outcomes
                .iter()
                .any(|outcome| outcome.reward < Some(0.0) && outcome.reward.is_some());
        let (mut gained, mut lost, mut has_fallen) = (0.0, 0.0, false);
        for (at, (outcome, status)) in outcomes.iter().zip(statuses).enumerate() {
            if self.has_points {
                gained += outcome.reward.unwrap_or(0.0).max(0.0);
                lost -= outcome.reward.unwrap_or(0.0).min(0.0);
                (status.score, status.is_score_hidden) = (Some(gained.round() as i64), false);
                status.opponent = has_opponent.then_some(lost.round() as i64);
            }
            if self.has_lives {
                status.life_lost = at > 0 && falls(outcomes[at - 1], *outcome);
                has_fallen |= status.life_lost;
                status.last_life = has_fallen && outcome.lives == Some(1);
                if !has(Meaning::Lives) {
                    status.lives = outcome.lives.map(i64::from);
                }
            }
        }
    }
}

fn falls(before: Outcome, after: Outcome) -> bool {
    before.lives.zip(after.lives).is_some_and(|(before, after)| after < before)
}
