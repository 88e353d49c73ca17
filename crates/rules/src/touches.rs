//! What the rules say of the player's touching each kind, and of the places where it scores.

use crate::game::{Setup, World, padded};
use crate::language::{AXES, Amount, Aspect, Axis, CERTAIN, FINE, Feature, Pair, Rule, Term, Whom};

/// A rule's bounds on a place may leave no room between them, so they are taken this loosely.
const SLACK: i32 = 4;

pub(crate) struct Touches<'a> {
    setup: &'a Setup,
    /// The player's character, and the least and greatest of its places on each axis.
    pub player: usize,
    pub range: [Pair; 2],
}

/// How the player's shots fly, in pixels a frame.
pub(crate) struct Gun {
    pub axis: Axis,
    pub speed: f32,
    /// The characters that they score by, with the usual awards.
    pub targets: Vec<(usize, f32)>,
}

fn scores(rule: &Rule) -> bool {
    rule.aspect == Aspect::Points && rule.likeliest().plus > 0
}

fn award(rule: &Rule) -> f32 {
    (rule.likeliest().plus / FINE) as f32
}

/// In pixels a frame. A shot may set out in a set way, or in the way that something faces.
fn launch_speed(amount: Amount) -> f32 {
    let is_way = matches!(amount.term.and_then(Term::feature), Some(Feature::Direction(_)));
    ((amount.plus + amount.times * i32::from(is_way)) / FINE).abs() as f32
}

impl<'a> Touches<'a> {
    /// Absent where there is no player.
    pub fn of(setup: &'a Setup) -> Option<Self> {
        let player = setup.scripts.iter().position(|script| script.is_player)?;
        Some(Self { setup, player, range: setup.rules.characters[player].range? })
    }

    /// Each rule of a touch of one character's, with its owner and what is touched.
    fn touches(&self, at: usize) -> impl Iterator<Item = (usize, &'a Rule, Whom)> + Clone {
        self.setup.rules.characters.iter().enumerate().flat_map(move |(owner, known)| {
            known.running().filter_map(move |rule| match rule.contact()?.0 {
                whom if owner == at => Some((owner, rule, whom)),
                whom => (whom == Whom::Kind(at)).then_some((owner, rule, Whom::Kind(owner))),
            })
        })
    }

    /// Whether a rule of the player's touching another character passes a test, with its owner.
    fn any(&self, other: usize, test: impl Fn(usize, &Rule) -> bool) -> bool {
        self.touches(self.player).any(|(owner, rule, whom)| {
            self.setup.rules.members(&whom).contains(&other) && test(owner, rule)
        })
    }

    fn is_shot(&self, character: usize) -> bool {
        let parent = self.setup.rules.characters[character].parent;
        parent.is_some_and(|parent| parent.character == self.player)
    }

    fn others(&self) -> impl Iterator<Item = usize> {
        let characters = &self.setup.rules.characters;
        let is_other = |at: &usize| *at != self.player && !self.is_shot(*at);
        (0..characters.len()).filter(is_other).filter(|at| characters[*at].range.is_some())
    }

    /// What gives points at the player's touch and takes no life, with its usual award.
    pub fn rewards(&self) -> Vec<(Whom, f32)> {
        let touches = self.touches(self.player).map(|(_, rule, whom)| (rule, whom));
        let deaths = touches.clone().filter(|(rule, _)| rule.aspect == Aspect::Life);
        let each = |whom: Whom| {
            let kinds = self.setup.rules.members(&whom).iter().map(|kind| Whom::Kind(*kind));
            Vec::from_iter(kinds.chain((whom == Whom::Piece).then_some(whom)))
        };
        let mut rewards = Vec::new();
        for (rule, paying) in touches.filter(|(rule, _)| scores(rule)) {
            // A group that pays may hold a kind that kills, and one that kills a kind that pays.
            // So a rule that names a kind outweighs one of its group.
            let is_deadly = |one: &Whom| {
                let kills = |whom| whom == *one || paying != *one && each(whom).contains(one);
                deaths.clone().any(|(_, whom)| kills(whom))
            };
            let safe = each(paying).into_iter().filter(|one| !is_deadly(one));
            rewards.extend(safe.map(|one| (one, award(rule))));
        }
        rewards
    }

    /// The first kind of shot that scores, and sets out at a pixel a frame or more.
    pub fn gun(&self) -> Option<Gun> {
        (0..self.setup.scripts.len()).filter(|at| self.is_shot(*at)).find_map(|shot| {
            let launch = |rule: &Rule| match rule.aspect {
                Aspect::Launch(axis) => Some((axis, launch_speed(rule.likeliest()))),
                _ => None,
            };
            let launches = self.setup.rules.characters[shot].running().filter_map(launch);
            let (axis, speed) = launches.max_by(|a, b| a.1.total_cmp(&b.1))?;
            let mut targets = Vec::new();
            for (_, rule, whom) in self.touches(shot).filter(|(_, rule, _)| scores(rule)) {
                targets.extend(
                    self.setup.rules.members(&whom).iter().map(|target| (*target, award(rule))),
                );
            }
            (speed >= 1.0 && !targets.is_empty()).then_some(Gun { axis, speed, targets })
        })
    }

    /// The characters of whose touch nothing is known.
    pub fn strangers(&self) -> Vec<usize> {
        let tells = |_, rule: &Rule| {
            matches!(rule.aspect, Aspect::Points | Aspect::Life)
                || rule.aspect.is_motion() && 2 * rule.chance > CERTAIN
        };
        self.others().filter(|other| !self.any(*other, tells)).collect()
    }

    /// The characters that are best kept clear of: all but those known to pay, or to bounce off.
    pub fn hazards(&self) -> Vec<usize> {
        let rewards = self.rewards();
        let is_hazard = |&other: &usize| {
            let is_deadly = self.any(other, |_, rule| rule.aspect == Aspect::Life);
            let bounces = self.any(other, |owner, rule| {
                owner == other && AXES.into_iter().any(|axis| rule.reverses(axis))
            });
            let pays = |(whom, _): &(Whom, f32)| self.setup.rules.members(whom).contains(&other);
            !rewards.iter().any(pays) && (is_deadly || !bounces)
        };
        self.others().filter(is_hazard).collect()
    }

    /// Whether the walls leave the player room at a place. One who `shuns` them needs no rule for that.
    pub fn is_free(&self, place: Pair, shuns: bool) -> bool {
        let known = &self.setup.rules.characters[self.player];
        known
            .margins
            .or(shuns.then_some([0; 4]))
            .is_none_or(|room| !self.setup.walls.meets(padded([place, known.size], room)))
    }

    /// What the player scores for reaching a place.
    pub fn award_at(&self, place: Pair) -> Option<f32> {
        let is_there = |rule: &&Rule| {
            let is_beyond = rule
                .edges()
                .all(|(side, limit)| (place[side.axis] - limit) * side.sign() >= -SLACK);
            scores(rule) && rule.edge().is_some() && is_beyond
        };
        self.setup.rules.characters[self.player].running().find(is_there).map(award)
    }
}

/// Where the `player`'s corner is when it is centred on each of `whom`.
pub(crate) fn places_of<'a>(
    setup: &'a Setup,
    world: &'a World,
    player: usize,
    whom: &'a Whom,
) -> impl Iterator<Item = Pair> {
    let size = |character: usize| setup.rules.characters[character].size;
    let centred = move |[at, theirs]: [Pair; 2]| {
        AXES.map(|axis| at[axis] + (theirs[axis] - size(player)[axis]) / 2)
    };
    let bodies = setup.rules.members(whom).iter().flat_map(move |other| {
        world.crowds[*other].bodies.iter().map(move |body| centred([body.position, size(*other)]))
    });
    let pieces = setup
        .grid
        .boxes
        .iter()
        .zip(&*world.pieces)
        .filter(|(_, is_there)| *whom == Whom::Piece && **is_there);
    bodies.chain(pieces.map(move |(area, _)| centred(*area)))
}
