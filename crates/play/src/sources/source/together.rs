//! Whether play is fit to be used, by itself and with other play.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use onlooker_scene::{Frame, Rgb, grey};

use super::Source;

/// Rates within this ratio are one. Consoles run at 50 to 60, and so does a GIF of their play.
const SAME_RATE: f64 = 1.25;
/// A game's looks are judged from this many frames, this far apart at most.
const GLIMPSES: u64 = 8;
const FURTHEST: u64 = 100;

impl Source {
    /// Frames a second, for whatever needs seconds. Refused where nobody has said.
    pub fn frame_rate(&self) -> Result<f64> {
        self.header.game_rate().with_context(|| {
            format!(
                "{} does not say how long a picture lasts; import it with `frame_skip=N`, which is \
                 4 for Gymnasium's ALE/*-v5 and 1 where no frame was skipped",
                self.path.display()
            )
        })
    }

    /// Refuses play whose steps are longer or shorter than those of `whose`, such as "the model".
    pub fn check_rate(&self, rate: f64, whose: &str) -> Result<()> {
        let own = self.frame_rate()?;
        ensure!(
            own.max(rate) <= SAME_RATE * own.min(rate),
            "{} has {own:.0} frames a second, but {whose} has {rate:.0}; give play of that rate, \
             or correct its own by importing it with `frame_skip=N`",
            self.path.display()
        );
        Ok(())
    }

    /// The rate that all the sources have. Absent where none states one.
    pub fn common_rate(sources: &[Self]) -> Result<Option<f64>> {
        let timed = sources.iter().find_map(|source| Some((source.header.game_rate()?, source)));
        let Some((rate, first)) = timed else { return Ok(None) };
        let whose = first.path.display().to_string();
        sources.iter().try_for_each(|source| source.check_rate(rate, &whose))?;
        Ok(Some(rate))
    }

    /// Refuses a copy among some sources, which would pass for fresh evidence.
    pub fn check_distinct(sources: &[Self]) -> Result<()> {
        let mut seen = BTreeSet::new();
        sources.iter().try_for_each(|source| {
            let shown = source.path.display();
            ensure!(
                seen.insert(source.sha256()?),
                "{shown} repeats an earlier recording; give each once"
            );
            Ok(())
        })
    }

    /// Refuses play whose actions were left unknown.
    pub fn check_actions(&self) -> Result<()> {
        self.open_question().map_or(Ok(()), |question| bail!("{}: {question}", self.path.display()))
    }

    /// Refuses play whose actions were left unknown, and play of more than one game.
    pub fn check_learnable(sources: &[Self]) -> Result<()> {
        sources.iter().try_for_each(Self::check_actions)?;
        let Some((first, others)) = sources.split_first() else { return Ok(()) };
        // Names that the files have of their own are compared where the tracker is fitted.
        let is_named =
            |source: &Self| source.header.emulation.is_some() && source.header.game.is_some();
        if others.is_empty() || sources.iter().all(is_named) {
            return Ok(());
        }
        // One game may change its looks from level to level, so any earlier file will do.
        let mut seen = vec![Looks::of(first)?];
        for source in others {
            let looks = Looks::of(source)?;
            ensure!(
                seen.iter().any(|other| other.may_be(&looks)),
                "{} and {} show different games, or one in different sizes or colours; learn from each apart",
                first.path.display(),
                source.path.display()
            );
            seen.push(looks);
        }
        Ok(())
    }
}

/// The colours of some frames, and where each has edges.
#[derive(Default)]
struct Looks {
    colours: BTreeSet<Rgb>,
    edges: Vec<Vec<bool>>,
}

impl Looks {
    fn of(source: &Source) -> Result<Self> {
        let gap = (source.frames.unwrap_or(0) / GLIMPSES).clamp(1, FURTHEST);
        let mut looks = Self::default();
        source.read_range(0..gap * GLIMPSES, |number, step| {
            if number % gap == gap - 1 {
                looks.see(&step.frame);
            }
            Ok(())
        })?;
        Ok(looks)
    }

    fn see(&mut self, frame: &Frame) {
        let rgb = frame.to_rgb();
        let pixels: &[Rgb] = rgb.as_chunks().0;
        // Scaling and compression make shades of their own, but no runs of them.
        let runs = pixels.chunk_by(|a, b| a == b).filter(|run| run.len() > 3);
        self.colours.extend(runs.map(|run| run[0]).filter(|&colour| colour != [0; 3]));
        let differs =
            |at: usize, back: usize| grey(pixels[at]).abs_diff(grey(pixels[at - back])) > 16;
        let edges =
            (frame.width()..pixels.len()).map(|at| differs(at, 1) || differs(at, frame.width()));
        self.edges.push(edges.collect());
    }

    /// Whether they share most of their colours, or much of their scenery.
    fn may_be(&self, other: &Self) -> bool {
        let overlap = |a: &[bool], b: &[bool]| {
            let count = |holds: fn(bool, bool) -> bool| {
                a.iter().zip(b).filter(|(a, b)| holds(**a, **b)).count()
            };
            a.len() == b.len() && 2 * count(|a, b| a && b) > count(|a, b| a || b)
        };
        let shared = self.colours.intersection(&other.colours).count();
        4 * shared >= 3 * self.colours.len().min(other.colours.len())
            || self.edges.iter().any(|a| other.edges.iter().any(|b| overlap(a, b)))
    }
}
