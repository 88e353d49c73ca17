//! What never changes in a game: its rules, arranged by kind and question, and its scenery.

use onlooker_scene::{Kind, Layout, Meaning};

use super::terrain::{PieceGrid, Walls};
use crate::language::{AXES, Aspect, Axis, Character, Condition, FINE, Feature, Relation, Rule};
use crate::language::{Amount, CERTAIN, Common, Rules, Term};
use crate::play::scramble;

const STEERED_SHARE: f32 = 0.15;
/// Births less likely than this do not make up for those that a game starts with.
const SELDOM: i32 = CERTAIN / 1000;

#[derive(Debug)]
pub(crate) struct Setup {
    pub rules: Rules,
    pub kinds: Vec<Kind>,
    /// For each character.
    pub scripts: Vec<Script>,
    pub walls: Walls,
    pub grid: PieceGrid,
    pub has_opponent: bool,
}

/// One character's running rules.
#[derive(Debug, Default)]
pub(crate) struct Script {
    /// Its place among the tracker's kinds.
    pub kind: Option<usize>,
    pub is_player: bool,
    /// For each of [`Aspect::index`].
    pub lists: [Vec<Clause>; Aspect::COUNT],
    /// Each trigger that its rules have, and whether a rule of motion does.
    pub triggers: Vec<(Vec<Condition>, bool)>,
    /// In the order of deciding: y comes first if a rule for x asks what y will do.
    pub axes: [Axis; 2],
    /// Whether it turns back at the ends of its range, in place of vanishing.
    pub bounces: [bool; 2],
    /// Whether one that is back at once goes on from where it was, as rules that read its old velocity need.
    pub blinks: bool,
    pub has_events: bool,
    /// Whether its points or lives hang on what vanishes, and so are decided after all else has.
    pub awaits_leaving: bool,
    /// Whether it has no rules at all.
    pub is_idle: bool,
    pub keeps_history: bool,
    pub counts_hits: bool,
}

/// A rule, ready to run.
#[derive(Debug)]
pub(crate) struct Clause {
    pub rule: Rule,
    /// Its place among its character's rules.
    pub number: usize,
    /// The bit of its trigger, or 0.
    pub trigger: u64,
    /// Rules of different questions that are written alike draw alike. So two effects of one chance
    /// come together, and so do the x and y of one place.
    pub chance_salt: u64,
    pub odds_salt: u64,
    pub chance: f32,
    pub is_of_touch: bool,
    /// The likeliest of its odds, and the mean of their constants.
    pub likeliest: usize,
    /// The likeliest of those that follow the stick, if together they are not rare.
    pub steered: Option<usize>,
    pub mean: f32,
}

impl Setup {
    /// With `keeps_all`, objects keep whatever any rule could read.
    pub fn new(rules: &Rules, kinds: &[Kind], layout: &Layout, keeps_all: bool) -> Self {
        let mut scripts = Vec::from_iter(rules.characters.iter().map(|own| Script::of(own, kinds)));
        for (at, character) in rules.characters.iter().enumerate() {
            scripts[at].keeps_history |= keeps_all && character.most == 1;
            scripts[at].counts_hits |= keeps_all;
            for term in character.running().flat_map(Rule::terms) {
                let is_old = matches!(term, Term::Between(_, Relation::Gap(_, 3..)))
                    || term.feature().is_some_and(Feature::needs_history);
                let is_hit = matches!(term.feature(), Some(Feature::Hits | Feature::Rebound(_)));
                for owner in term.whom().map_or(vec![at], |whom| rules.members(&whom).into()) {
                    scripts[owner].keeps_history |= is_old;
                    scripts[owner].counts_hits |= is_hit;
                }
            }
        }
        Self {
            rules: rules.clone(),
            kinds: kinds.into(),
            scripts,
            walls: Walls::new(&layout.walls),
            grid: PieceGrid::new(&layout.pieces),
            has_opponent: layout
                .counters
                .iter()
                .any(|counter| counter.meaning == Meaning::Opponent),
        }
    }
}

impl Script {
    fn of(character: &Character, kinds: &[Kind]) -> Self {
        let kind = kinds.iter().position(|kind| kind.name == character.kind);
        let asks_y = |term| matches!(term, Term::Mine(Feature::Coming(1) | Feature::Turning(1)));
        let mut across = character.running().filter(|rule| rule.aspect == Aspect::Move(0));
        let renews = |rule: &Rule| {
            rule.aspect == Aspect::Appear && (rule.chance >= SELDOM || character.starts.is_empty())
        };
        let comes_back = character.longest_absence.is_some() || character.running().any(renews);
        let mut script = Self {
            kind,
            is_player: kind.is_some_and(|kind| kinds[kind].controlled) || character.dial.is_some(),
            axes: if across.any(|rule| rule.terms().any(asks_y)) { [1, 0] } else { [0, 1] },
            bounces: AXES.map(|axis| {
                let reverses = character.running().any(|rule| rule.reverses(axis));
                !comes_back || reverses && character.longest_absence.is_none()
            }),
            blinks: character.running().any(|rule| {
                rule.aspect == Aspect::Launch(0)
                    && rule.likeliest().term == Some(Term::Mine(Feature::Velocity(0)))
            }),
            is_idle: character.running().next().is_none(),
            ..Self::default()
        };
        for (number, rule) in character.rules.iter().enumerate().filter(|(_, rule)| !rule.is_off) {
            script.add(number, rule);
        }
        script
    }

    fn add(&mut self, number: usize, rule: &Rule) {
        let mut trigger = 0;
        if !rule.trigger.is_empty() {
            let known = self.triggers.iter().position(|(known, _)| *known == rule.trigger);
            self.triggers.extend(known.is_none().then(|| (rule.trigger.clone(), false)));
            let at = known.unwrap_or(self.triggers.len() - 1);
            self.triggers[at].1 |= rule.aspect.is_motion();
            trigger = 1 << at;
        }
        self.has_events |= !rule.aspect.is_motion() && !rule.aspect.is_of_birth();
        self.awaits_leaving |= matches!(rule.aspect, Aspect::Points | Aspect::Life)
            && rule.terms().any(|term| term.feature() == Some(Feature::Leaving));
        let list = &mut self.lists[rule.aspect.index()];
        let cause = if rule.trigger.is_empty() { &rule.conditions } else { &rule.trigger };
        let twins = list.iter().filter(|above| above.rule.conditions == rule.conditions).count();
        let twins = if rule.trigger.is_empty() { twins } else { 0 };
        let weights = Vec::from_iter(rule.odds.iter().map(|(weight, _)| *weight));
        let total: f32 = weights.iter().map(|weight| *weight as f32).sum();
        let sum: f32 = rule.odds.iter().map(|odds| odds.0 as f32 * odds.1.plus as f32).sum();
        let follows = |odds: &&(i32, Amount)| {
            matches!(odds.1.term, Some(Term::Common(Common::Stick(..)))) && odds.1.times > 0
        };
        let steered: f32 = rule.odds.iter().filter(follows).map(|odds| odds.0 as f32).sum();
        list.push(Clause {
            steered: rule
                .odds
                .iter()
                .position(|odds| follows(&odds))
                .filter(|_| steered >= STEERED_SHARE * total),
            number,
            is_of_touch: rule.contact().is_some(),
            trigger,
            chance_salt: salt(&format!("{cause:?} {} {twins}", rule.chance)),
            odds_salt: salt(&format!("{cause:?} {weights:?}")),
            chance: rule.chance as f32 / CERTAIN as f32,
            likeliest: rule.odds.iter().position(|odds| odds.1 == rule.likeliest()).unwrap_or(0),
            mean: sum / total / FINE as f32,
            rule: rule.clone(),
        });
    }
}

fn salt(text: &str) -> u64 {
    text.bytes().fold(0, |salt, byte| scramble(salt ^ u64::from(byte)))
}
