//! Where the player had best be, for what lies beyond a plan's horizon: near a reward, at a place
//! where it has not lately been, or at a kind that it has never touched (Tsividis et al. 2021).
//! Each spreads its pull over the open ground, as in a Dijkstra map.

use crate::gait::{Gait, gait};
use crate::game::{Setup, World};
use crate::language::{AXES, Aspect, Pair, Relation, Term, Whom, swept};
use crate::touches::{Touches, places_of};

/// The most cells along a side of the player's range, and their least side in pixels.
const MOST_CELLS: i32 = 48;
const LEAST_SIDE: i32 = 4;
/// What a second is worth, in awards: at a reward, at an untouched kind, and at a new place.
const REWARD: f32 = 0.3;
const STRANGER: f32 = 0.2;
const NEW_PLACE: f32 = 0.08;
/// What a second of touching a stranger costs one that does not explore.
const WARINESS: f32 = 1.0;
/// What is left of a pull one cell further off.
const FADE: f32 = 0.96;
/// A place is no longer new after the first many seconds there, and new again after the second.
const STAY_SECONDS: [f32; 2] = [0.3, 40.0];
/// The scroll of so many seconds tells on which side the new ground lies.
const DRIFT_SECONDS: f32 = 10.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Goals {
    /// The player's character. With none there is nowhere to head for.
    player: Option<usize>,
    corner: Pair,
    side: i32,
    cells: Pair,
    /// For each cell: 1 if the player can be there, the time lately spent near it, and its pull.
    open: Vec<f32>,
    stays: Vec<f32>,
    pulls: Vec<f32>,
    /// What gives points at the player's touch, and the kinds of whose touch nothing is known.
    rewards: Vec<Whom>,
    strangers: Vec<usize>,
    /// Whether it heads for those, or keeps clear of them.
    explores: bool,
    /// The cells in which the player scores.
    ends: Vec<usize>,
    /// On each axis along which the stick scrolls the world: its mean push of late.
    drifts: [Option<f32>; 2],
    rate: f32,
}

impl Goals {
    pub fn new(setup: &Setup, rate: f32, explores: bool) -> Self {
        let Some(touches) = Touches::of(setup) else { return Self::default() };
        let (range, spans) = (touches.range, touches.range.map(|[least, most]| most - least));
        let side = LEAST_SIDE.max(spans[0].max(spans[1]) / MOST_CELLS + 1);
        let (corner, cells) = (range.map(|ends| ends[0]), spans.map(|span| span / side + 1));
        let places = |cell: i32| {
            let [x, y] = [corner[0] + cell % cells[0] * side, corner[1] + cell / cells[0] * side];
            (0..side.min(16).pow(2)).map(move |at| [x + at % side.min(16), y + at / side.min(16)])
        };
        let is_open = |cell| places(cell).any(|place| touches.is_free(place, false));
        let open = Vec::from_iter((0..cells[0] * cells[1]).map(|cell| f32::from(is_open(cell))));
        let is_end =
            |cell: &i32| places(*cell).take(1).any(|place| touches.award_at(place).is_some());
        let scrolls = |axis| {
            let all = setup.rules.characters.iter().flat_map(|known| known.running());
            let mut usual = all.filter(|rule| rule.aspect == Aspect::Move(axis) && rule.is_final());
            usual.any(|rule| matches!(gait(rule, axis), Some((Gait::Steered(false), _))))
        };
        Self {
            drifts: AXES.map(|axis| scrolls(axis).then_some(0.0)),
            player: Some(touches.player),
            corner,
            side,
            cells,
            stays: vec![0.0; open.len()],
            pulls: vec![0.0; open.len()],
            rewards: touches.rewards().into_iter().map(|(whom, _)| whom).collect(),
            strangers: touches.strangers(),
            ends: (0..open.len() as i32).filter(is_end).map(|cell| cell as usize).collect(),
            open,
            explores,
            rate,
        }
    }

    fn cell(&self, place: Pair) -> usize {
        let [x, y] = AXES.map(|axis| {
            ((place[axis] - self.corner[axis]) / self.side).clamp(0, self.cells[axis] - 1)
        });
        (y * self.cells[0] + x) as usize
    }

    /// Notes where the player is, and what it touches.
    pub fn see(&mut self, setup: &Setup, world: &World) {
        let Some(player) = self.player.filter(|at| !world.crowds[*at].bodies.is_empty()) else {
            return;
        };
        for (axis, drift) in self.drifts.iter_mut().enumerate() {
            let push = world.inputs.stick(axis, 0) as f32;
            *drift = drift.map(|old| old + (push - old) / (DRIFT_SECONDS * self.rate).max(1.0));
        }
        let view = world.view(setup, player, 0);
        self.strangers.retain(|other| {
            !self.explores || view.value(Term::Between(Whom::Kind(*other), Relation::Touching)) == 0
        });
        let (here, width) = (self.cell(view.body.position), self.cells[0] as usize);
        let kept = 1.0 - (1.0 / (STAY_SECONDS[1] * self.rate)).min(1.0);
        for (y, row) in self.stays.chunks_mut(width).enumerate() {
            for (x, stay) in row.iter_mut().enumerate() {
                // Places nearby count too, so that one which cannot be reached loses its pull in time.
                let away =
                    (x.abs_diff(here % width).pow(2) + y.abs_diff(here / width).pow(2)) as f32;
                *stay = *stay * kept + 1.0 / (self.rate * (1.0 + away * away / 4.0));
            }
        }
    }

    /// Spreads the pull of the goals as they now stand.
    pub fn aim(&mut self, setup: &Setup, world: &World) {
        let Some(player) = self.player else { return };
        let mut pulls = Vec::from_iter(
            self.stays.iter().map(|stay| NEW_PLACE / (1.0 + stay / STAY_SECONDS[0])),
        );
        self.ends.iter().for_each(|cell| pulls[*cell] = REWARD);
        let strangers = self
            .strangers
            .iter()
            .filter(|_| self.explores)
            .map(|other| (Whom::Kind(*other), STRANGER));
        for (whom, worth) in self.rewards.iter().map(|whom| (*whom, REWARD)).chain(strangers) {
            for cell in places_of(setup, world, player, &whom).map(|place| self.cell(place)) {
                pulls[cell] = pulls[cell].max(worth);
            }
        }
        self.pulls = pulls;
        for _ in 0..MOST_CELLS {
            if !self.spread() {
                break;
            }
        }
    }

    /// Sweeps once each way, and says whether that changed much. A wall hands on no pull.
    fn spread(&mut self) -> bool {
        let (width, count, mut has_changed) = (self.cells[0] as usize, self.pulls.len(), false);
        for at in (0..count).chain((0..count).rev()) {
            let beside = [
                (at % width > 0).then(|| at - 1),
                (at % width + 1 < width).then_some(at + 1),
                at.checked_sub(width),
                Some(at + width).filter(|below| *below < count),
            ];
            let pull = FADE
                * beside
                    .into_iter()
                    .flatten()
                    .map(|other| self.pulls[other] * self.open[other])
                    .fold(0.0, f32::max);
            has_changed |= pull > 1.05 * self.pulls[at];
            self.pulls[at] = self.pulls[at].max(pull);
        }
        has_changed
    }

    /// What a second is worth where the player is.
    pub fn worth(&self, setup: &Setup, world: &World) -> f32 {
        let Some((player, own)) =
            self.player.and_then(|at| Some((at, world.crowds[at].bodies.first()?)))
        else {
            return 0.0;
        };
        let area = |character: usize, place: Pair| [place, setup.rules.characters[character].size];
        let touches = |other: &usize| {
            world.crowds[*other].bodies.iter().any(|body| {
                swept(area(player, own.position), [0; 2], area(*other, body.position)) < 0
            })
        };
        let onward = |axis: usize| {
            self.drifts[axis]
                .map_or(0.0, |drift| drift.signum() * world.inputs.stick(axis, 0) as f32)
        };
        self.pulls[self.cell(own.position)] + NEW_PLACE * (onward(0) + onward(1))
            - WARINESS * f32::from(!self.explores && self.strangers.iter().any(touches))
    }
}
