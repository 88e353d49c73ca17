//! The learner of Fink, Denzinger and Aycock (2007): for each kind of object, pairs of a
//! situation and the step that followed it, consulted by the nearest-neighbour rule.

mod distance;
mod layout;
mod metric;
mod reduce;
mod table;
mod text;
mod tree;
mod trial;

pub use distance::{ActionDistance, BadSetting, Distance, SymbolDistance, Weight};
use layout::{Entity, Layout};
use metric::Points;
use onlooker_scene::situation::{Situation, Situations};
use onlooker_scene::{Action, Case, Horizon, Kind, Learned, Model, Object, Scene, Step, Tracks};
use rayon::prelude::*;
pub use reduce::Reduction;
use reduce::Training;
use table::Table;
pub use text::StoredPairs;
pub use trial::Trial;

/// The most neighbours that a reduction method may consult.
const MOST_NEIGHBOURS: usize = 100;

/// Why pairs could not be learned or read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PairsError {
    #[error("no object was followed over two frames; give a recording in which something moves")]
    NothingToLearn,
    #[error("there is no entity named {name:?}; choose from {known}")]
    UnknownEntity { name: String, known: String },
    #[error("two entities are named {0:?}; remove or rename one")]
    RepeatedEntity(String),
    #[error("the number of neighbours must be from 1 to {MOST_NEIGHBOURS}, not {0}")]
    Neighbours(usize),
    #[error("cross-validation needs at least two folds, not {0}")]
    Folds(usize),
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
}

/// How to learn pairs. The defaults are the paper's distance, with no reduction.
#[derive(Debug, Clone, PartialEq)]
pub struct Params {
    pub distance: Distance,
    pub reduction: Reduction,
    /// How many neighbours vote in the editing and decremental methods.
    pub neighbours: usize,
    pub seed: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self { distance: Distance::default(), reduction: Reduction::None, neighbours: 3, seed: 0 }
    }
}

impl Params {
    /// Learns a table of pairs for each kind of object, from the causal situations.
    pub fn fit(&self, recordings: &[Tracks]) -> Result<Pairs, PairsError> {
        let plays = Vec::from_iter(recordings.iter().map(Situations::causal));
        let plays = Vec::from_iter(&plays);
        let entities = self.survey(&plays)?;
        let table = |subject| {
            let layout = Layout { entities: &entities, subject };
            let Observations { points, steps, .. } = Observations::of(layout, &plays);
            let metric = layout.metric(&self.distance);
            let kept = Training::new(&points, &steps, &metric, self).reduce(self.reduction);
            Table::merging(&points, &steps, &kept, &metric)
        };
        let tables = (0..entities.len()).into_par_iter().map(table).collect();
        Ok(Pairs { params: self.clone(), entities, tables })
    }

    /// The kinds to learn, once these settings are known to suit them.
    fn survey(&self, plays: &[&Situations]) -> Result<Vec<Entity>, PairsError> {
        if !(1..=MOST_NEIGHBOURS).contains(&self.neighbours) {
            return Err(PairsError::Neighbours(self.neighbours));
        }
        let mut followed = plays.iter().flat_map(|play| play.frames.iter().rev().skip(1));
        if followed.all(|frame| frame.objects.is_empty()) {
            return Err(PairsError::NothingToLearn);
        }
        let entities = Entity::survey(plays);
        self.distance.check(&names(&entities))?;
        Ok(entities)
    }
}

fn names(entities: &[Entity]) -> Vec<&str> {
    entities.iter().map(|entity| entity.name.as_str()).collect()
}

/// Every step of one kind in some recordings, with the situation before it.
struct Observations<'a> {
    points: Points,
    steps: Vec<Step>,
    cases: Vec<(&'a Situations, Case)>,
}

impl<'a> Observations<'a> {
    fn of(layout: Layout, plays: &[&'a Situations]) -> Self {
        let (mut points, mut all) = (Points::new(layout.width()), Vec::new());
        for play in plays {
            if let Some(kind) = play.kind_named(&layout.entities[layout.subject].name) {
                let cases = Case::all(play, kind);
                layout.encode(play, &cases, &mut points);
                all.extend(cases.into_iter().map(|case| (*play, case)));
            }
        }
        let steps = all.iter().map(|(play, case)| case.outcome(play)).collect();
        Self { points, steps, cases: all }
    }
}

/// Situation-prediction pairs for each kind of object.
#[derive(Debug, Clone)]
pub struct Pairs {
    params: Params,
    entities: Vec<Entity>,
    tables: Vec<Table>,
}

impl Model for Pairs {
    fn entities(&self) -> Vec<Learned> {
        let learned = |(entity, table): (&Entity, &Table)| Learned {
            name: entity.name.clone(),
            size: table.steps.len(),
        };
        self.entities.iter().zip(&self.tables).map(learned).collect()
    }

    fn predict(&self, _: &Tracks, play: &Situations, cases: &[Vec<Case>]) -> Vec<Vec<Step>> {
        let of_entity = |(entity, cases): (usize, &Vec<Case>)| self.steps(entity, play, cases);
        cases.iter().enumerate().map(of_entity).collect()
    }
}

impl Pairs {
    /// How long a free run, in which every object follows the pairs, keeps one near the real one.
    pub fn horizon(&self, tracks: &Tracks, entity: &str) -> Horizon {
        let run = |(start, id): (usize, u32)| {
            let mut scenes = [start - 1, start].map(|frame| tracks.scenes[frame].clone());
            Horizon::length(tracks, start, id, |action| {
                scenes[0] = self.next_scene(&tracks.kinds, &scenes, action);
                scenes.swap(0, 1);
                scenes[1].place(id)
            })
        };
        Horizon { frames: Horizon::starts(tracks, entity).into_par_iter().map(run).collect() }
    }

    /// The scene that the pairs expect after two others. They do not say where an object appears,
    /// so one that has vanished stays out of sight.
    pub(crate) fn next_scene(
        &self,
        kinds: &[Kind],
        [before, now]: &[Scene; 2],
        action: Action,
    ) -> Scene {
        let frames =
            vec![Situation::after(Some(before), now), Situation { action, objects: vec![] }];
        let play = Situations { kinds: kinds.to_vec(), frames };
        let moved = |object: &Object| {
            let entity = self.entities.iter().position(|it| it.name == kinds[object.kind].name)?;
            let case = Case { frame: 1, kind: object.kind, id: Some(object.id) };
            match self.steps(entity, &play, &[case])[0] {
                Step::Hidden => None,
                Step::Move(by) => Some(Object {
                    position: [0, 1].map(|axis| object.position[axis] + by[axis]),
                    ..*object
                }),
                Step::Show(symbol) => Some(Object { symbol, ..*object }),
            }
        };
        Scene { action, objects: now.objects.iter().filter_map(moved).collect() }
    }

    /// A step for each of one entity's cases.
    fn steps(&self, entity: usize, play: &Situations, cases: &[Case]) -> Vec<Step> {
        let layout = Layout { entities: &self.entities, subject: entity };
        let batch = |cases: &[Case]| {
            let mut points = Points::new(layout.width());
            layout.encode(play, cases, &mut points);
            let step =
                |(at, case)| self.tables[entity].predict(points.row(at), case, self.params.seed);
            Vec::from_iter(cases.iter().enumerate().map(step))
        };
        cases.par_chunks(1024).flat_map_iter(batch).collect()
    }
}
