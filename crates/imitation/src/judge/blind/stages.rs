//! Picks clips of live play in pairs, one of each side at the same stage of a game.

use std::ops::Range;

use rand::Rng;
use rand::seq::SliceRandom;

use crate::judge::trajectory::Trajectory;

pub const CLIP_SECONDS: f64 = 8.0;
/// A game's first seconds may show the console starting, and its last the game ending.
const OPENING_SECONDS: f64 = 3.0;
const MARGIN_SECONDS: f64 = 1.0;
/// Something besides the player must move in this share of a clip, and in no pause for longer.
const LEAST_BUSY: f64 = 0.4;
const LONGEST_PAUSE_SECONDS: f64 = 2.5;
/// Two stages match if they differ by this share of the teacher's latest, or by this many points.
const TOLERANCE: (f64, f64) = (0.2, 2.0);

#[derive(Clone)]
pub struct Span {
    pub session: usize,
    pub frames: Range<u64>,
    /// Both scores half way through it, or with no score to go by the seconds played.
    stage: [f64; 2],
}

impl Span {
    fn overlaps(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.frames, &other.frames);
        self.session == other.session && own.start < theirs.end && theirs.start < own.end
    }
}

/// A clip of live play from each second that starts one.
fn offers(sessions: &[Trajectory]) -> Vec<Span> {
    let mut spans = Vec::new();
    for (session, own) in sessions.iter().enumerate() {
        let [length, opening, margin, pause] =
            [CLIP_SECONDS, OPENING_SECONDS, MARGIN_SECONDS, LONGEST_PAUSE_SECONDS]
                .map(|seconds| (seconds * own.frame_rate).ceil() as usize);
        for game in own.games() {
            for start in (opening..game.len().saturating_sub(length + margin)).step_by(margin) {
                let moments = &game[start..start + length];
                let busy = moments.iter().filter(|moment| moment.is_busy).count();
                let pauses =
                    moments.split(|moment| moment.is_busy).any(|still| still.len() > pause);
                let played = [start as f64 / own.frame_rate, 0.0];
                let stage = moments[length / 2].scores.map_or(played, |both| both.map(f64::from));
                if busy as f64 >= LEAST_BUSY * length as f64 && !pauses {
                    spans.push(Span {
                        session,
                        frames: moments[0].frame..moments[0].frame + length as u64,
                        stage,
                    });
                }
            }
        }
    }
    spans
}

/// Up to `each` pairs, and the teacher's clips that are left. No two clips overlap.
pub fn pairs(
    sides: [&[Trajectory]; 2],
    each: usize,
    random: &mut impl Rng,
) -> (Vec<[Span; 2]>, Vec<Span>) {
    let (mut teachers, mut models) = (offers(sides[0]), offers(sides[1]));
    teachers.dedup_by(|later, kept| later.overlaps(kept));
    teachers.shuffle(random);
    models.shuffle(random);
    let latest =
        teachers.iter().map(|span| span.stage[0].abs() + span.stage[1].abs()).fold(0.0, f64::max);
    // One of the teacher's is kept back for reference, unless it is the only one.
    let each = each.min(teachers.len() - usize::from(teachers.len() > 1));
    let (mut pairs, mut left) = (Vec::new(), Vec::new());
    for teacher in teachers {
        let gap =
            |span: &Span| (0..2).map(|at| (span.stage[at] - teacher.stage[at]).abs()).sum::<f64>();
        let nearest = models.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).cloned();
        match nearest.filter(|model| {
            pairs.len() < each && gap(model) <= TOLERANCE.1.max(TOLERANCE.0 * latest)
        }) {
            Some(model) => {
                models.retain(|other| !other.overlaps(&model));
                pairs.push([teacher, model]);
            }
            None => left.push(teacher),
        }
    }
    (pairs, left)
}
