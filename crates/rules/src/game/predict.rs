//! What the very game that is played foretells of a real one: one step ahead, and many.

use onlooker_scene::situation::Situations;
use onlooker_scene::{
    Case, Horizon, Layout, Learned, Model, Observations, Role, Status, Step, Tracks,
};

use super::{Game, Plan, Watcher};
use crate::language::{AXES, Rules};

const AHEAD_SECONDS: [f64; 4] = [0.0, 0.25, 0.5, 1.0];
const MOST_RUNS: usize = 400;

/// The mean distance in pixels from a real object, after a free run on the real inputs. One that the
/// game has lost counts where it last was.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Ahead {
    pub frames: usize,
    pub error: f64,
    pub constant_velocity_error: f64,
}

/// Rules as a [`Model`] of one play, whose pieces and walls they may read.
pub struct Predictor<'a> {
    rules: &'a Rules,
    layout: &'a Layout,
    statuses: &'a [Status],
}

impl Rules {
    pub fn predictor<'a>(&'a self, play: &'a Observations) -> Predictor<'a> {
        Predictor { rules: self, layout: &play.layout, statuses: &play.statuses }
    }
}

impl Model for Rules {
    fn entities(&self) -> Vec<Learned> {
        let learned = |kind: &str| {
            let own = self.characters.iter().filter(|character| character.kind == kind);
            Learned { name: kind.into(), size: own.map(|own| own.running().count()).sum() }
        };
        self.kinds().into_iter().map(learned).collect()
    }

    /// With no pieces, and the tracks' scenery for walls.
    fn predict(&self, tracks: &Tracks, play: &Situations, cases: &[Vec<Case>]) -> Vec<Vec<Step>> {
        let layout = &Layout { walls: tracks.scenery.clone(), ..Layout::default() };
        Predictor { rules: self, layout, statuses: &[] }.predict(tracks, play, cases)
    }
}

impl Model for Predictor<'_> {
    fn entities(&self) -> Vec<Learned> {
        self.rules.entities()
    }

    fn predict(&self, tracks: &Tracks, _: &Situations, cases: &[Vec<Case>]) -> Vec<Vec<Step>> {
        let mut steps = Vec::from_iter(cases.iter().map(|cases| Vec::with_capacity(cases.len())));
        let (mut watcher, blank) =
            (Game::new(self.rules, &tracks.kinds, self.layout, 0).watcher(), Status::default());
        for (frame, scene) in tracks.scenes.iter().enumerate() {
            watcher.expect(scene.action, &blank);
            let is_paused = watcher.pause() > 0;
            for (cases, steps) in cases.iter().zip(&mut steps) {
                let now = cases[steps.len()..].iter().take_while(|case| case.frame == frame);
                steps.extend(now.map(|case| watcher.foretell(case, tracks, is_paused)));
            }
            watcher.see(scene, self.statuses.get(frame).unwrap_or(&blank));
        }
        steps
    }
}

impl Watcher {
    /// The step that its plans come to.
    fn foretell(&self, case: &Case, tracks: &Tracks, is_paused: bool) -> Step {
        let is_own = |character: usize| self.setup.scripts[character].kind == Some(case.kind);
        let is_display = tracks.kinds[case.kind].role == Role::Display;
        let characters = self.world.crowds.iter().zip(&self.setup.rules.characters).enumerate();
        let own = characters.filter(|(character, _)| is_own(*character)).map(|(_, own)| own);
        let mut bodies = own.flat_map(|(crowd, known)| {
            crowd.bodies.iter().map(move |body| {
                (body, body.plan.is_visible && !known.hides_at(body.plan.position()))
            })
        });
        let shown = case.id.and_then(|id| tracks.scenes[case.frame - 1].with_id(id));
        if is_paused {
            return shown.map_or(Step::Hidden, |_| Step::STILL);
        }
        let Some(shown) = shown else {
            let mut births =
                self.world.births.iter().filter(|_| self.frame > self.setup.rules.course.wait);
            let birth = births.find(|birth| is_own(birth.character)).map(|birth| birth.plan);
            let hidden = bodies.find(|(body, shows)| {
                *shows && !self.setup.kinds[case.kind].controlled && body.trail.is_some()
            });
            let new =
                |plan: Plan| if is_display { Step::Show(plan.symbol as u32) } else { Step::STILL };
            return birth.or(hidden.map(|(body, _)| body.plan)).map_or(Step::Hidden, new);
        };
        let Some((body, shows)) = bodies.find(|(body, _)| body.id == shown.id) else {
            return Step::STILL;
        };
        match body {
            _ if !shows => Step::Hidden,
            body if body.trail.as_ref().is_some_and(|trail| trail.will_blink()) => Step::STILL,
            body if !is_display => {
                Step::Move(AXES.map(|axis| body.plan.drawn()[axis] - shown.position[axis]))
            }
            body if body.plan.symbol != body.symbol => Step::Show(body.plan.symbol as u32),
            _ => Step::STILL,
        }
    }
}

impl Game {
    /// Shows `each` a game that runs on from each of some frames of a real one, in their order.
    pub fn forks(&self, play: &Observations, frames: &[usize], mut each: impl FnMut(usize, Self)) {
        let (mut watcher, mut watched) = (self.watcher(), 0);
        for (at, &frame) in frames.iter().enumerate() {
            for now in std::mem::replace(&mut watched, frame + 1)..=frame {
                watcher.watch(&play.tracks.scenes[now], &play.statuses[now]);
            }
            each(at, watcher.fork(&play.statuses[frame], frame as u64));
        }
    }

    /// How far off it has the moving objects of some real games, at some times ahead.
    pub fn ahead(&self, plays: &[Observations]) -> Vec<Ahead> {
        let rate = plays.first().map_or(0.0, |play| play.tracks.frame_rate);
        let mut spans =
            Vec::from(AHEAD_SECONDS.map(|seconds| ((seconds * rate).round() as usize).max(1)));
        spans.dedup();
        let (mut sums, longest) = (vec![[0.0; 3]; spans.len()], spans[spans.len() - 1]);
        let gap = plays.iter().map(|play| play.statuses.len()).sum::<usize>() / MOST_RUNS + 1;
        for play in plays {
            let Tracks { scenes, kinds, .. } = &play.tracks;
            let starts = Vec::from_iter((2..scenes.len().saturating_sub(longest)).step_by(gap));
            self.forks(play, &starts, |at, mut game| {
                let start = starts[at];
                let moving =
                    scenes[start].objects.iter().filter(|one| kinds[one.kind].role == Role::Moving);
                // Each that is still followed, with its move over two frames and its place in the game.
                let mut followed = Vec::from_iter(moving.filter_map(|one| {
                    let old = scenes[start - 2].place(one.id)?;
                    Some((one, AXES.map(|axis| one.position[axis] - old[axis]), one.position))
                }));
                for frames in 1..=longest {
                    let real = &scenes[start + frames];
                    game.step(real.action);
                    followed.retain(|(one, ..)| real.place(one.id).is_some());
                    for (one, _, place) in &mut followed {
                        *place = game
                            .objects()
                            .find(|own| own.id == one.id)
                            .map_or(*place, |own| own.position);
                    }
                    let Some(span) = spans.iter().position(|span| *span == frames) else {
                        continue;
                    };
                    for (one, by, place) in &followed {
                        let (truth, sum) =
                            (real.place(one.id).unwrap_or_default(), &mut sums[span]);
                        let miss =
                            |[x, y]: [i32; 2]| f64::from(x - truth[0]).hypot((y - truth[1]).into());
                        let steady =
                            AXES.map(|axis| one.position[axis] + by[axis] * frames as i32 / 2);
                        *sum = [sum[0] + 1.0, sum[1] + miss(*place), sum[2] + miss(steady)];
                    }
                }
            });
        }
        let mean = |(frames, [count, own, steady]): (usize, [f64; 3])| {
            (count > 0.0).then_some(Ahead {
                frames,
                error: own / count,
                constant_velocity_error: steady / count,
            })
        };
        spans.into_iter().zip(sums).filter_map(mean).collect()
    }

    /// How long it keeps an object of one kind near the real one, on the real inputs. Every object
    /// follows the rules, so a mistake about one can spoil another.
    pub fn horizon(&self, play: &Observations, kind: &str) -> Horizon {
        let (frames, ids): (Vec<_>, Vec<_>) =
            Horizon::starts(&play.tracks, kind).into_iter().unzip();
        let mut lengths = Vec::new();
        self.forks(play, &frames, |at, mut game| {
            lengths.push(Horizon::length(&play.tracks, frames[at], ids[at], |action| {
                game.step(action);
                game.objects().find(|object| object.id == ids[at]).map(|object| object.position)
            }));
        });
        Horizon { frames: lengths }
    }
}
