//! How a situation and an action become one row of numbers.
//!
//! A row describes the world from one object's point of view. It has a slot for each kind: the
//! object itself for its own kind, and the nearest object for every other. Where its kind comes
//! in numbers, one more slot holds its nearest fellow. For Pong that is the paper's vector.

use onlooker_scene::situation::{Situations, State};
use onlooker_scene::{Action, Case, Role};

use super::distance::{Distance, Part};
use super::metric::{Metric, Points, Surcharges, Term};

/// A display's symbol while it is out of sight.
pub(super) const NO_SYMBOL: f32 = -1.0;

/// What training showed of one kind of object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Entity {
    pub name: String,
    pub role: Role,
    /// Whether it moves and has more than one symbol.
    pub animated: bool,
    /// Whether several were ever in sight at once.
    pub several: bool,
}

impl Entity {
    /// The kinds of some recordings, matched by name.
    pub fn survey(plays: &[&Situations]) -> Vec<Self> {
        let mut entities: Vec<Self> = Vec::new();
        for kind in plays.iter().flat_map(|play| &play.kinds) {
            if entities.iter().any(|entity| entity.name == kind.name) {
                continue;
            }
            let sights = || {
                let present =
                    plays.iter().filter_map(|play| Some((play, play.kind_named(&kind.name)?)));
                present
                    .flat_map(|(play, kind)| play.frames.iter().map(move |now| now.of_kind(kind)))
            };
            let mut symbols = sights().flatten().map(|state| state.symbol);
            let first = symbols.next();
            entities.push(Self {
                name: kind.name.clone(),
                role: kind.role,
                animated: kind.role == Role::Moving && symbols.any(|symbol| Some(symbol) != first),
                several: sights().any(|objects| objects.count() > 1),
            });
        }
        entities
    }

    /// A display has its symbol. A moving object has whether it shows, x, y, vx, vy and, if it is
    /// animated, its symbol.
    pub fn width(&self) -> usize {
        if self.role == Role::Display { 1 } else { 5 + usize::from(self.animated) }
    }

    pub fn encode(&self, state: Option<&State>, row: &mut Vec<f32>) {
        let lanes = match (self.role, state) {
            (Role::Display, None) => [NO_SYMBOL; 6],
            (Role::Display, Some(state)) => [state.symbol as f32; 6],
            (Role::Moving, None) => [0.0, f32::NAN, f32::NAN, f32::NAN, f32::NAN, f32::NAN],
            (Role::Moving, Some(&State { position: [x, y], velocity: [vx, vy], symbol, .. })) => {
                [1.0, x, y, vx, vy, symbol as f32]
            }
        };
        row.extend_from_slice(&lanes[..self.width()]);
    }
}

/// The rows of one kind's pairs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Layout<'a> {
    pub entities: &'a [Entity],
    pub subject: usize,
}

impl Layout<'_> {
    /// The kind of each slot. The buttons and the pointer follow them.
    pub fn slots(&self) -> impl Iterator<Item = &Entity> {
        let own = &self.entities[self.subject];
        self.entities.iter().chain(own.several.then_some(own))
    }

    pub fn width(&self) -> usize {
        self.slots().map(Entity::width).sum::<usize>() + 2
    }

    /// Appends the situation before each case's step, with the action that led to the step.
    pub fn encode(&self, play: &Situations, cases: &[Case], points: &mut Points) {
        let kinds = Vec::from_iter(self.slots().map(|entity| play.kind_named(&entity.name)));
        for case in cases {
            let (before, subject) = (&play.frames[case.frame - 1], case.subject(play));
            let [x, y] = subject.map_or([0.0; 2], |subject| subject.position);
            let away =
                |state: &State| (state.position[0] - x).abs() + (state.position[1] - y).abs();
            let nearest = |kind| {
                let others = before.of_kind(kind).filter(|state| Some(state.id) != case.id);
                others.min_by(|a, b| away(a).total_cmp(&away(b)))
            };
            for (slot, (entity, kind)) in self.slots().zip(&kinds).enumerate() {
                let state = if slot == self.subject { subject } else { kind.and_then(nearest) };
                entity.encode(state, &mut points.values);
            }
            encode_action(play.frames[case.frame].action, &mut points.values);
        }
    }

    /// The paper's distance over these rows.
    pub fn metric(&self, distance: &Distance) -> Metric {
        let mut metric = Metric::default();
        let mut start = 0;
        for entity in self.slots() {
            let weight = |part| distance.weight(Some(&entity.name), part);
            let term = |lane, part| Term { lane: start + lane, weight: weight(part) };
            if entity.role == Role::Moving {
                metric.codes.push(term(0, Part::Hidden));
                metric.lines.extend([term(1, Part::Position), term(2, Part::Position)]);
                metric.planes.push(term(3, Part::Velocity));
            }
            if entity.role == Role::Display || entity.animated {
                let listed = distance.between_symbols(&entity.name);
                add_code(&mut metric, term(entity.width() - 1, Part::Symbol), listed);
            }
            start += entity.width();
        }
        let weight = distance.weight(None, Part::Action);
        add_code(&mut metric, Term { lane: start, weight }, distance.between_actions());
        let weight = weight * distance.weight(None, Part::Pointer);
        metric.lines.push(Term { lane: start + 1, weight });
        metric
    }
}

pub(super) fn encode_action(action: Action, row: &mut Vec<f32>) {
    row.extend([action.buttons.0.into(), action.pointer.map_or(f32::NAN, f32::from)]);
}

/// Adds a lane whose codes are 1 apart unless listed. The search prunes by the least distance.
fn add_code(metric: &mut Metric, Term { lane, weight }: Term, listed: Vec<([f32; 2], f32)>) {
    let least = listed.iter().map(|(_, distance)| *distance).fold(1.0, f32::min);
    metric.codes.push(Term { lane, weight: weight * least });
    if !listed.is_empty() {
        let beyond = |distance| weight * (distance - least);
        let listed = listed.into_iter().map(|(pair, distance)| (pair, beyond(distance))).collect();
        metric.surcharges.push(Surcharges { lane, usual: beyond(1.0), listed });
    }
}

#[cfg(test)]
mod tests {
    use onlooker_scene::Buttons;

    use super::*;

    /// The distance between two rows of a ball and a score, under some settings.
    fn distance(settings: &str, ball: Option<State>) -> f32 {
        let entity =
            |name: &str, role| Entity { name: name.into(), role, animated: false, several: false };
        let entities = [entity("ball", Role::Moving), entity("score", Role::Display)];
        let row = |ball: Option<State>, symbol, buttons, pointer| {
            let mut row = Vec::new();
            entities[0].encode(ball.as_ref(), &mut row);
            entities[1].encode(Some(&State { symbol, ..ORIGIN }), &mut row);
            encode_action(Action { buttons, pointer: Some(pointer) }, &mut row);
            row
        };
        let metric = Layout { entities: &entities, subject: 0 };
        let metric = metric.metric(&toml::from_str(settings).unwrap());
        metric.distance(&row(Some(ORIGIN), 2, Buttons::UP, 10), &row(ball, 7, Buttons::DOWN, 30))
    }

    const ORIGIN: State = State { id: 1, kind: 0, position: [0.; 2], velocity: [0.; 2], symbol: 0 };

    #[test]
    fn the_distance_is_the_papers() {
        let ball = Some(State { position: [6., -2.], velocity: [3., 4.], ..ORIGIN });
        let check = |settings, ball, [position, velocity, symbol, action]: [f32; 4]| {
            assert_eq!(
                distance(settings, ball),
                position + velocity + symbol + action,
                "{settings}"
            );
        };
        check("", ball, [8., 5., 1., 21.]);
        check("", None, [200., 0., 1., 21.]);
        check("weights = ['ball.position=2', 'position=9', 'action=3']", ball, [16., 5., 1., 63.]);
        check("weights = ['velocity=0', 'score.symbol=4', 'pointer=0.5']", ball, [8., 0., 4., 11.]);
        check("actions = ['down,up=4']\nsymbols = ['score:2,7=0.25']", ball, [8., 5., 0.25, 24.]);
        check("actions = ['none,up=0']\nsymbols = ['score:2,3=9']", ball, [8., 5., 1., 21.]);
    }
}
