//! What is read straight off the play before any rule is learned, and the terms that suit it.

use std::collections::BTreeMap;

use onlooker_scene::{Object, Role, Scene};

use super::Play;
use crate::lists::dial::{Dial, Sighting};
use crate::lists::rounding::hindsight;
use crate::lists::rule::{Character, Start, narrow};
use crate::lists::term::{AXES, Axis, Control, Feature, Relation, Term};
use crate::lists::{MOST_KINDS, MOST_OBJECTS};

/// A kind's rules can speak of this many other kinds, the nearest first.
const MOST_OTHERS: usize = 10;
/// The simulated game starts where the usual kinds have all shown for this many frames.
const SETTLED: usize = 30;

pub(super) struct Survey {
    pub character: Character,
    /// Whether it nearly always comes one at a time.
    pub single: bool,
    /// On each axis, the share of its moves that differ from the one before and the one before that.
    pub unrest: [f32; 2],
    /// Each axis that is drawn coarsely, with the frames of each recording that show it short.
    pub shorts: Vec<(Axis, Vec<Vec<bool>>)>,
    controlled: bool,
    /// The share of the frames that show it.
    presence: f32,
}

/// The frames of some play, each with the objects of one kind.
fn sightings<'a>(
    play: &'a Play,
    name: &str,
) -> impl Iterator<Item = (&'a Scene, Vec<&'a Object>)> + use<'a> {
    let kind = play.tracks.kind_named(name);
    let own =
        move |scene: &'a Scene| scene.objects.iter().filter(|o| Some(o.kind) == kind).collect();
    play.scenes().iter().map(move |scene| (scene, own(scene)))
}

fn commonest<T: Copy>(counts: impl IntoIterator<Item = (T, usize)>) -> Option<T> {
    counts
        .into_iter()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map(|best| best.0)
}

/// The symbol that usually follows each. A counter is also set back now and then, so for a display
/// a change that undoes another counts for less.
fn successors(changes: &BTreeMap<i16, BTreeMap<i16, usize>>, role: Role) -> BTreeMap<i16, i16> {
    let successor = |(from, counts): (&i16, &BTreeMap<i16, usize>)| {
        let undoes = |to: &i16| {
            role == Role::Display && changes.get(to).is_some_and(|back| back.contains_key(from))
        };
        Some((
            *from,
            commonest(
                counts.iter().map(|(to, count)| (*to, count * if undoes(to) { 1 } else { 5 })),
            )?,
        ))
    };
    changes.iter().filter_map(successor).collect()
}

impl Survey {
    /// Every kind that shows, in the order of deciding: what the player steers, then the steadiest.
    pub fn all(plays: &[Play]) -> Vec<Self> {
        let mut surveys: Vec<Self> = Vec::new();
        let has_player =
            plays.iter().flat_map(|play| &play.tracks.kinds).any(|kind| kind.controlled);
        for kind in plays.iter().flat_map(|play| &play.tracks.kinds) {
            if surveys.iter().all(|known| known.character.name != kind.name) {
                let character = Character::new(kind.name.clone(), kind.role);
                surveys.extend(Self::of(
                    plays,
                    character,
                    kind.controlled,
                    kind.controlled || !has_player,
                ));
            }
        }
        surveys.sort_by(|a, b| b.presence.total_cmp(&a.presence));
        surveys.truncate(MOST_KINDS);
        let rank = |it: &Self| (it.character.role == Role::Display, !it.controlled, !it.single);
        let unrest = |it: &Self| it.unrest[0] + it.unrest[1];
        surveys.sort_by(|a, b| rank(a).cmp(&rank(b)).then(unrest(a).total_cmp(&unrest(b))));
        Self::choose_start(plays, &mut surveys);
        surveys
    }

    fn of(
        plays: &[Play],
        mut character: Character,
        controlled: bool,
        may_have_dial: bool,
    ) -> Option<Self> {
        let (mut sizes, mut changes) =
            (BTreeMap::new(), BTreeMap::<i16, BTreeMap<i16, usize>>::new());
        let (mut frames, mut shown, mut crowded, mut steps, mut unrest) = (0, 0, 0, 0, [0; 2]);
        for play in plays {
            let mut absence = None;
            let mut recent: [Vec<&Object>; 3] = Default::default();
            for (_, objects) in sightings(play, &character.name) {
                frames += 1;
                shown += usize::from(!objects.is_empty());
                crowded += usize::from(objects.len() > 1);
                if objects.is_empty() {
                    absence = absence.map(|frames: i32| frames + 1);
                } else if let Some(frames @ 1..) = absence.replace(0) {
                    character.longest_absence = character.longest_absence.max(Some(narrow(frames)));
                }
                for object in &objects {
                    *sizes.entry([object.bounds.width, object.bounds.height]).or_insert(0) += 1;
                    let range = character.range.get_or_insert([[i16::MAX, i16::MIN]; 2]);
                    for (range, at) in range.iter_mut().zip(object.position.map(narrow)) {
                        *range = [range[0].min(at), range[1].max(at)];
                    }
                    let past =
                        recent.each_ref().map(|old| old.iter().find(|old| old.id == object.id));
                    if let Some(last) = past[0].filter(|last| last.symbol != object.symbol) {
                        let [from, to] =
                            [last.symbol, object.symbol].map(|symbol| narrow(symbol as i32));
                        *changes.entry(from).or_default().entry(to).or_default() += 1;
                    }
                    if let [Some(a), Some(b), Some(c)] = past {
                        steps += 1;
                        for axis in AXES {
                            let [now, a, b, c] =
                                [object, a, b, c].map(|object| object.position[axis]);
                            unrest[axis] +=
                                usize::from(now - a != a - b) + usize::from(now - a != b - c);
                        }
                    }
                }
                recent.rotate_right(1);
                recent[0] = objects;
            }
        }
        character.size = commonest(sizes)?.map(|side| narrow(side.max(1)));
        character.successors = successors(&changes, character.role);
        let single = crowded * 20 <= shown;
        let mut shorts = Vec::new();
        if single && character.role == Role::Moving {
            let sighting = |(scene, objects): (&Scene, Vec<&Object>)| -> Sighting {
                (scene.action.buttons.direction(), objects.first().map(|object| object.position))
            };
            let paths =
                plays.iter().map(|play| sightings(play, &character.name).map(sighting).collect());
            let paths: Vec<Vec<Sighting>> = paths.collect();
            character.dial = may_have_dial.then(|| Dial::fit(&paths)).flatten();
            let places =
                Vec::from_iter(paths.iter().map(|path| path.iter().map(|seen| seen.1).collect()));
            let free = AXES
                .into_iter()
                .filter(|axis| character.dial.is_none_or(|dial| dial.axis != *axis));
            shorts.extend(free.filter_map(|axis| Some((axis, hindsight(&places, axis)?))));
        }
        let unrest = unrest.map(|count| count as f32 / (2 * steps).max(1) as f32);
        let controlled = controlled || character.dial.is_some();
        Some(Self {
            character,
            single,
            unrest,
            shorts,
            controlled,
            presence: shown as f32 / frames as f32,
        })
    }

    /// Notes the first settled scene of the play as the start of a simulated game.
    fn choose_start(plays: &[Play], surveys: &mut [Self]) {
        let Some(play) = plays.iter().find(|play| play.scenes().len() > 1) else { return };
        let kind_of = |survey: &Self| play.tracks.kind_named(&survey.character.name);
        let usual =
            Vec::from_iter(surveys.iter().filter(|it| it.presence > 0.5).filter_map(kind_of));
        let full = |scene: &Scene| usual.iter().all(|kind| scene.of_kind(*kind).is_some());
        let scenes = play.scenes();
        let settled = scenes.windows(SETTLED).position(|run| run.iter().rev().all(full));
        let frame = settled.map_or(scenes.len() / 2, |start| start + SETTLED - 1).max(1);
        for survey in surveys {
            let kind = kind_of(survey);
            let objects = scenes[frame].objects.iter().filter(|object| Some(object.kind) == kind);
            let start = |object: &Object| {
                let before = scenes[frame - 1].with_id(object.id).unwrap_or(object);
                Start {
                    position: object.position.map(narrow),
                    velocity: AXES
                        .map(|axis| narrow(object.position[axis] - before.position[axis])),
                    symbol: narrow(object.symbol as i32),
                }
            };
            survey.character.starts = objects.take(MOST_OBJECTS).map(start).collect();
        }
    }

    /// On each axis, whether a frame shows it short of its exact place.
    pub fn short(&self, recording: usize, frame: usize) -> [bool; 2] {
        AXES.map(|axis| {
            self.shorts.iter().any(|(coarse, shorts)| *coarse == axis && shorts[recording][frame])
        })
    }

    fn moves_along(&self, axis: Axis) -> bool {
        self.character.range.is_some_and(|range| range[axis][0] < range[axis][1])
    }
}

/// The terms in which the rules of one kind are sought.
pub(super) fn terms(plays: &[Play], surveys: &[Survey], subject: usize) -> Vec<Term> {
    let own = &surveys[subject];
    let is_moving = own.character.role == Role::Moving;
    let suits = |survey: &Survey, wanted: &Feature| match wanted {
        Feature::Position(_) | Feature::Ahead(_) => true,
        Feature::Pull | Feature::Setting => survey.character.dial.is_some(),
        Feature::Rounded(axis) => survey.shorts.iter().any(|coarse| coarse.0 == *axis),
        Feature::Leaving | Feature::Visible => false,
        _ => wanted.axis().is_none_or(|axis| survey.moves_along(axis)),
    };
    let mut terms =
        Vec::from_iter(Feature::all(8).into_iter().filter(|it| suits(own, it)).map(Term::Mine));
    terms.extend(Control::all(if own.controlled { 4 } else { 1 }).into_iter().map(Term::Input));
    for other in neighbours(plays, surveys, subject) {
        use Feature::*;
        let (survey, planned) = (&surveys[other], surveys[other].single && other < subject);
        let mut features = vec![SinceSymbol];
        if survey.character.role == Role::Moving {
            features.extend([SinceAppearing, SinceVanishing, Symbol, Beat(2)]);
            for axis in AXES {
                features.extend([Position(axis), Move(axis, 1), Direction(axis), SinceTurn(axis)]);
                features.extend([Coming(axis), Turning(axis)].into_iter().filter(|_| planned));
            }
            features.retain(|it| suits(survey, it));
            features.extend(planned.then_some(Leaving));
            terms.push(Term::Count(other));
        }
        terms.extend(features.into_iter().map(|theirs| Term::Theirs(other, theirs)));
        if is_moving && survey.character.role == Role::Moving {
            let is_known = |relation: &Relation| match *relation {
                Relation::ComingGap(_) => planned,
                Relation::FineGap(axis) => [own, survey].iter().any(|it| {
                    it.character.dial.is_some_and(|dial| dial.axis == axis && dial.grid > 1)
                }),
                _ => true,
            };
            let relations = Relation::all(0).into_iter().filter(is_known);
            terms.extend(relations.map(|relation| Term::Between(other, relation)));
            if own.single && survey.single && !own.controlled {
                let late = |axis| {
                    let names = [&own.character.name[..], &survey.character.name];
                    let delay = crate::cues::following_delay(plays, names, axis)?;
                    Some(Term::Between(other, Relation::Gap(axis, delay)))
                };
                terms.extend(
                    AXES.into_iter().filter(|axis| own.moves_along(*axis)).filter_map(late),
                );
            }
        }
    }
    terms
}

/// The kinds that the subject may heed: the player's first, then those that it comes close to.
fn neighbours(plays: &[Play], surveys: &[Survey], subject: usize) -> Vec<usize> {
    let mut closeness = vec![0.0f32; surveys.len()];
    for play in plays {
        let named = |kind: &onlooker_scene::Kind| {
            surveys.iter().position(|it| it.character.name == kind.name)
        };
        let places = Vec::from_iter(play.tracks.kinds.iter().map(named));
        for scene in play.scenes().iter().step_by(7) {
            for own in scene.objects.iter().filter(|own| places[own.kind] == Some(subject)) {
                for other in scene.objects.iter().filter(|other| other.id != own.id) {
                    let apart: i32 =
                        AXES.map(|a| (other.position[a] - own.position[a]).abs()).iter().sum();
                    if let Some(place) = places[other.kind] {
                        closeness[place] += 1.0 / (8.0 + apart as f32).powi(3);
                    }
                }
            }
        }
    }
    let mut others =
        Vec::from_iter((0..surveys.len()).filter(|at| *at != subject || !surveys[*at].single));
    let rank =
        |at: &usize| (surveys[*at].character.role == Role::Display, !surveys[*at].controlled);
    others.sort_by(|a, b| rank(a).cmp(&rank(b)).then(closeness[*b].total_cmp(&closeness[*a])));
    others.truncate(MOST_OTHERS);
    others
}
