//! For each kind of object, a decision list (Rivest 1987): a short ordered list of rules in words.
//!
//! A rule has conditions on what can be seen, and an outcome for one aspect of the next step:
//! vanishing, appearing, the move along one axis, or the symbol. For each aspect the first rule
//! that holds decides. [`Rules`] print as text, and parse from it.

mod dial;
mod evidence;
mod learn;
mod rounding;
mod rule;
mod simulation;
mod term;
mod text;
mod world;

use dial::Dial;
pub use evidence::{Count, Evidence, Failure, Moment};
use onlooker_scene::situation::Situations;
use onlooker_scene::{Case, Learned, Model, Role, Scene, Step, Tracks};
use rule::{Amount, Aspect, Character, Rule};
pub use simulation::Simulation;
use term::{Feature, Term};
use text::Words;
pub use text::parse_within;
pub(crate) use text::tokens;
use world::{Body, KindMap, Shown, World};

use crate::play::Play;

const FEW_STEPS: usize = 8;
const MOST_KINDS: usize = 64;
const MOST_RULES: usize = 1000;
/// Dials whose paces differ by less than one part in this many are the same.
const SAME_GAIN: i32 = 50;
/// Of one kind, at the start of a simulated game.
const MOST_OBJECTS: usize = 256;

/// Why rules could not be learned or read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RulesError {
    #[error("no object was followed over two frames; give a recording in which something moves")]
    NothingToLearn,
    #[error("the most rules for a kind must be from 1 to {MOST_RULES}, not {0}")]
    MostRules(usize),
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
}

/// How to learn rules.
#[derive(Debug, Clone, PartialEq)]
pub struct Params {
    /// The most rules for one kind.
    pub most_rules: usize,

    /// Picks the steps that are kept of long play.
    pub seed: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self { most_rules: 40, seed: 0 }
    }
}

impl Params {
    /// Learns from all of the recordings.
    pub fn fit(&self, recordings: &[Tracks]) -> Result<Rules, RulesError> {
        self.refit(&Vec::from_iter(recordings.iter().map(Play::whole)), &[])
    }

    /// Learns from all of the recordings, and says how each rule holds up.
    ///
    /// A draft is learned without the last fifth of each recording. A rule's held-out count is
    /// that of the draft, on the steps of those fifths that the rule decides.
    pub fn fit_and_check(
        &self,
        recordings: &[Tracks],
    ) -> Result<(Rules, Vec<Vec<Evidence>>), RulesError> {
        let starts = Vec::from_iter(recordings.iter().map(Play::first_part));
        let draft = self.refit(&starts, &[]).ok();
        let wholes = Vec::from_iter(recordings.iter().map(Play::whole));
        let mut rules =
            self.refit(&wholes, draft.as_ref().map_or(&[], |draft| &draft.characters))?;
        let mut evidence = evidence::gather(&rules, &starts, draft.as_ref());
        if rules.prune(&evidence) {
            evidence = evidence::gather(&rules, &starts, draft.as_ref());
        }
        Ok((rules, evidence))
    }

    pub(crate) fn fit_to(&self, plays: &[Play]) -> Result<Rules, RulesError> {
        self.refit(plays, &[])
    }

    fn refit(&self, plays: &[Play], draft: &[Character]) -> Result<Rules, RulesError> {
        if !(1..=MOST_RULES).contains(&self.most_rules) {
            return Err(RulesError::MostRules(self.most_rules));
        }
        let mut followed = plays.iter().flat_map(|play| play.scenes().iter().rev().skip(1));
        if followed.all(|scene| scene.objects.is_empty()) {
            return Err(RulesError::NothingToLearn);
        }
        Ok(Rules { characters: learn::characters(plays, self, draft) })
    }
}

/// The rules of every kind of object in a game.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rules {
    /// In the order of deciding.
    characters: Vec<Character>,
}

impl Rules {
    /// Drops the rules of moves that rest on a few steps, and on held-out play were wrong as often and never right.
    /// Says whether there were any.
    fn prune(&mut self, evidence: &[Vec<Evidence>]) -> bool {
        let mut has_dropped = false;
        for (character, evidence) in self.characters.iter_mut().zip(evidence) {
            let mut evidence = evidence.iter();
            character.rules.retain(|rule| {
                let is_unproved = evidence.next().is_some_and(|it| {
                    it.held_out.right == 0 && it.support.right <= FEW_STEPS.min(it.held_out.steps)
                });
                let goes =
                    is_unproved && matches!(rule.aspect, Aspect::Move(_) | Aspect::Rounding(_));
                has_dropped |= goes;
                !goes
            });
        }
        has_dropped
    }

    /// The rules of one of [`Model::entities`], in order and in words.
    pub fn sentences(&self, entity: usize) -> Vec<String> {
        self.characters[entity]
            .rules
            .iter()
            .map(|rule| Words(&self.characters).rule(rule))
            .collect()
    }

    /// Whether the rules of one entity speak of another.
    pub fn reads(&self, entity: usize, other: usize) -> bool {
        let mut terms = self.characters[entity].rules.iter().flat_map(Rule::terms);
        terms.any(|it| matches!(it, Term::Theirs(of, _) | Term::Between(of, _) | Term::Count(of) if of == other))
    }

    /// How far a step of the stick turns the first dial, if there is one.
    pub fn dial_gain(&self) -> Option<f64> {
        self.characters.iter().find_map(|character| Some(character.dial?.gain.abs().into()))
    }

    /// Measures each dial again on play from another emulator, whose paddles may turn at another
    /// pace or by another stick. Exceptions to the dials are dropped.
    pub fn remeasure_dials(&mut self, tracks: &Tracks) {
        for character in &mut self.characters {
            let Some((old, kind)) = character.dial.zip(tracks.kind_named(&character.name)) else {
                continue;
            };
            let sighting = |it: &Scene| {
                (it.action.buttons.direction(), it.of_kind(kind).map(|it| it.position))
            };
            let is_unlike = |new: &Dial| {
                new.stick != old.stick || (new.gain - old.gain).abs() * SAME_GAIN > old.gain.abs()
            };
            let new = Dial::fit(&[tracks.scenes.iter().map(sighting).collect()]);
            let dial = new.filter(is_unlike).unwrap_or(old);
            // An exception that holds the object still at one place would trap every plan there.
            let (aspect, amount) = (Aspect::Move(dial.axis), Amount::of(Term::Mine(Feature::Pull)));
            character.rules.retain(|rule| rule.aspect != aspect);
            character.rules.push(Rule { conditions: Vec::new(), aspect, amount });
            character.dial = Some(dial);
        }
    }

    /// How each rule of each entity fares on some recordings. Nothing is counted as held out.
    pub fn evidence(&self, recordings: &[Tracks]) -> Vec<Vec<Evidence>> {
        evidence::gather(self, &Vec::from_iter(recordings.iter().map(Play::whole)), None)
    }
}

/// Rules that watch one recording, and make their plans before each frame.
struct Predictor<'a> {
    world: World,
    kind_map: KindMap,
    tracks: &'a Tracks,
    /// The frame that the plans are for.
    shown: Option<Vec<Shown>>,
}

impl<'a> Predictor<'a> {
    fn new(rules: &'a Rules, tracks: &'a Tracks) -> Self {
        let world = World::new(&rules.characters, &tracks.scenery);
        Self {
            world,
            kind_map: KindMap::new(&rules.characters, &tracks.kinds),
            tracks,
            shown: None,
        }
    }

    /// Takes in the frame before, and the input of this one. Frames must come in order from 0.
    fn advance(&mut self, frame: usize) {
        let scene = &self.tracks.scenes[frame];
        if let Some(before) = self.shown.replace(self.kind_map.shown(scene)) {
            self.world.check_plans(&before);
            self.world.see(&before);
        }
        self.world.press(scene.action);
    }
}

fn step(role: Role, body: &Body) -> Step {
    let plan = &body.plan;
    match role {
        _ if !plan.visible => Step::Hidden,
        Role::Display if !body.visible || plan.symbol != body.symbol => {
            Step::Show(plan.symbol as u32)
        }
        Role::Moving if body.visible => Step::Move(
            [0, 1].map(|axis| i32::from(plan.drawn()[axis]) - i32::from(body.drawn[axis])),
        ),
        _ => Step::STILL,
    }
}

impl Model for Rules {
    fn entities(&self) -> Vec<Learned> {
        let learned = |it: &Character| Learned { name: it.name.clone(), size: it.rules.len() };
        self.characters.iter().map(learned).collect()
    }

    fn predict(&self, tracks: &Tracks, _: &Situations, cases: &[Vec<Case>]) -> Vec<Vec<Step>> {
        let mut steps = Vec::from_iter(cases.iter().map(|cases| Vec::with_capacity(cases.len())));
        let mut predictor = Predictor::new(self, tracks);
        for frame in 0..tracks.scenes.len() {
            predictor.advance(frame);
            predictor.world.plan();
            for (entity, (cases, steps)) in cases.iter().zip(&mut steps).enumerate() {
                let bodies = predictor.world.bodies(entity);
                for case in cases[steps.len()..].iter().take_while(|case| case.frame == frame) {
                    let body = bodies.iter().find(|body| case.id.is_none_or(|id| id == body.id));
                    steps.push(
                        body.map_or(case.no_change(), |it| step(self.characters[entity].role, it)),
                    );
                }
            }
        }
        steps
    }
}
