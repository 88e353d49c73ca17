//! How well rules foretell a character on frames that they were not learned from.

use onlooker_scene::situation::Situations;
use onlooker_scene::{Baseline, Case, Forecast, Model, Tally};
use serde::Serialize;

use super::finding::{Exhibit, Finding};
use crate::Rules;
use crate::play::Play;
use crate::stats::{BLOCK, share, sign_flip};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Predictability {
    /// Of rules learned without the last fifth of each recording, on those fifths.
    pub accuracy: f64,
    /// The 95% interval of the accuracy.
    pub interval: [f64; 2],
    /// The accuracy of the best trivial guess.
    pub baseline: f64,
    pub samples: usize,
    /// Its effect is the accuracy less the baseline.
    #[serde(flatten)]
    pub finding: Finding,
}

/// How some rules did on the held-out steps of one kind.
#[derive(Default)]
pub(super) struct Marks {
    tally: Tally,
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    steps: f64,
    right: f64,
    /// For each baseline, the steps that it gets right.
    guessed: [f64; 3],
    first_mistake: Option<(usize, Case)>,
}

impl Marks {
    /// For each of the named kinds, over the frames after each play's end.
    pub fn of(rules: &Rules, plays: &[Play], names: &[&str]) -> Vec<Self> {
        let mut all = Vec::from_iter(names.iter().map(|_| Self::default()));
        for (recording, play) in plays.iter().enumerate() {
            let situations = Situations::causal(play.tracks);
            for (entity, forecast) in rules.entities().iter().zip(Forecast::of(rules, play.tracks))
            {
                let Some(at) = names.iter().position(|name| *name == entity.name) else { continue };
                let Self { tally, blocks } = &mut all[at];
                let first = blocks.len();
                blocks.resize_with(
                    first + (play.tracks.scenes.len() - play.end).div_ceil(BLOCK),
                    Block::default,
                );
                for (case, step) in forecast.steps.iter().filter(|(case, _)| case.frame >= play.end)
                {
                    let (block, outcome) = (
                        &mut blocks[first + (case.frame - play.end) / BLOCK],
                        case.outcome(&situations),
                    );
                    tally.count(&situations, case, *step);
                    block.steps += 1.0;
                    block.right += f64::from(*step == outcome);
                    for baseline in Baseline::ALL {
                        block.guessed[baseline as usize] +=
                            f64::from(baseline.guess(&situations, case) == outcome);
                    }
                    block.first_mistake =
                        block.first_mistake.or((*step != outcome).then_some((recording, *case)));
                }
            }
        }
        all
    }

    /// For each block, how many more steps these got right than other marks for the same steps.
    pub fn lead_over(&self, other: &Self) -> Vec<f64> {
        self.blocks.iter().zip(&other.blocks).map(|(own, other)| own.right - other.right).collect()
    }

    pub fn samples(&self) -> usize {
        self.tally.samples()
    }

    pub fn predictability(&self) -> Predictability {
        let (accuracy, interval) =
            share(&Vec::from_iter(self.blocks.iter().map(|it| [it.right, it.steps])));
        let (baseline, best) = (self.tally.baseline().unwrap_or(0.0), self.tally.best_baseline());
        let gains =
            Vec::from_iter(self.blocks.iter().map(|it| it.right - it.guessed[best as usize]));
        let worst =
            self.blocks.iter().max_by(|a, b| (a.steps - a.right).total_cmp(&(b.steps - b.right)));
        let exhibit = |(recording, case): (usize, Case)| {
            let caption = "The rules' first mistake in their worst second.".into();
            Exhibit { recording, frame: case.frame, lead: 20, id: case.id, caption }
        };
        let summary = format!(
            "rules foretell {:.1}% of its held-out steps ({:.1} to {:.1}); \"{}\" gets {:.1}%",
            100.0 * accuracy,
            100.0 * interval[0],
            100.0 * interval[1],
            best.name(),
            100.0 * baseline
        );
        let clips = Vec::from_iter(worst.and_then(|block| block.first_mistake).map(exhibit));
        let finding = Finding { summary, effect: accuracy - baseline, p: sign_flip(&gains), clips };
        Predictability { accuracy, interval, baseline, samples: self.samples(), finding }
    }
}
