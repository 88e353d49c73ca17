//! What a player at a screen can measure, from tracks and past inputs.

use std::collections::VecDeque;

use anyhow::Result;
use onlooker_gas::{Point, distance};
use onlooker_play::sources::source::{ATARI_FRAME_RATE, Source};
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_rules::{Gait, Outlook, Ways};
use onlooker_scene::{Buttons, Input, Kind, Object, Role, Scene, Status};

use super::controls::{Controls, LAGS};
use super::{Tally, World};
use crate::senses::{Cell, Column, Quantity, ROUTES, Readings, Schema, identifier};

/// The most kinds that have columns of their own. `nearest` covers the others too.
const MOST_KINDS: usize = 16;
/// With no more kinds than this, `nearest` only muddles them.
const FEW_KINDS: usize = 2;
/// Velocities are taken over this many frames, since many sprites move only every other one.
const VELOCITY_FRAMES: usize = 4;
/// The stick by row and column, then the fire button.
const WORDS: [&str; 11] = [
    "up+left",
    "up",
    "up+right",
    "left",
    "none",
    "right",
    "down+left",
    "down",
    "down+right",
    "no",
    "yes",
];
const OUTCOMES: [&str; 5] = ["stick", "fire", "push.x", "push.y", "mouse"];
const OWN: [&str; 5] = ["self.x", "self.y", "self.vx", "self.vy", "self.seen"];
const DRIFTS: [&str; 2] = ["self.drift_x", "self.drift_y"];
const NODES: [&str; 4] = ["node.x", "node.y", "node.next_x", "node.next_y"];
/// The prospects of staying and of each push.
const PROSPECTS: [&str; 3] = ["danger", "points", "open"];
const STEPS: [&str; 5] = ["stay", "left", "right", "up", "down"];
const OF_KIND: [&str; 7] = ["x", "y", "vx", "vy", "distance", "meet", "time"];
const PUSH_AT: usize = 2;
const MOUSE_AT: usize = 4;
const OWN_AT: usize = OUTCOMES.len();
const DRIFTS_AT: usize = OWN_AT + OWN.len();
const NODES_AT: usize = DRIFTS_AT + DRIFTS.len();
const WAYS_AT: usize = NODES_AT + NODES.len();
const KINDS_AT: usize = WAYS_AT + ROUTES.len() + 1 + PROSPECTS.len() * STEPS.len();
/// A mouse's move in one step is taken as the nearest of these pixels.
const MOUSE_MOVES: [i16; 7] = [0, -1, 1, -3, 3, -8, 8];

/// The beats that firing at the right moment is worth.
const AIM: f64 = 2.0;

/// Steps this far apart have little to do with each other.
const STRETCH: usize = 90;

/// Buttons, and how far a mouse moves.
pub type Gesture = (Buttons, i16);

/// Follows the scenes of one session, in training and in live play alike.
pub struct FeatureExtractor {
    /// The moving kinds that have columns.
    kinds: Vec<usize>,
    columns: Vec<Column>,
    /// The moving objects of the latest frames, the newest last.
    recent: VecDeque<Vec<Object>>,
    /// The player's object as last seen.
    own: Option<Object>,
    controls: Controls,
    /// Where the model looks ahead, and for each of `kinds` whether its arrival is wanted.
    outlook: Option<Outlook>,
    is_awaited: Vec<bool>,
    /// The stick in the latest frames, the newest first.
    pushes: [[i32; 2]; LAGS],
    pointer: Option<i16>,
}

/// The kinds that have columns of their own.
pub fn sensed_kinds(all: &[Kind]) -> Vec<usize> {
    let is_sensed = |kind: &usize| all[*kind].role == Role::Moving && !all[*kind].controlled;
    (0..all.len()).filter(is_sensed).take(MOST_KINDS).collect()
}

impl FeatureExtractor {
    /// With a `schema`, it looks ahead only for what that reads.
    pub fn new(all: &[Kind], world: &World, schema: Option<&Schema>) -> Self {
        let kinds = sensed_kinds(all);
        let mut columns: Vec<Column> = OUTCOMES.map(Column::outcome).into();
        columns.extend(OWN.map(Column::sensed));
        columns.extend(DRIFTS.map(|name| Column { is_spare: true, ..Column::sensed(name) }));
        columns.extend(NODES.map(Column::sensed));
        columns.extend(ROUTES.into_iter().chain(["way.aimed"]).map(Column::sensed));
        for (part, step) in PROSPECTS.into_iter().flat_map(|part| STEPS.map(|step| (part, step))) {
            columns.push(Column {
                is_spare: step != STEPS[0],
                ..Column::sensed(&format!("{part}.{step}"))
            });
        }
        let mut taken = vec!["self".to_owned(), "node".to_owned(), "push".to_owned()];
        let named = kinds.iter().map(|&kind| (&all[kind].name[..], false));
        for (name, is_spare) in named.chain([("nearest", (1..=FEW_KINDS).contains(&kinds.len()))]) {
            let mut name = identifier(name).replace('.', "_");
            while taken.contains(&name) {
                name.push('2');
            }
            columns.extend(OF_KIND.map(|part| Column {
                is_spare: is_spare || part == "meet",
                ..Column::sensed(&format!("{name}.{part}"))
            }));
            taken.push(name);
        }
        let controls = world.controls.clone().unwrap_or_default();
        let reads = |columns: &[Column]| {
            columns.iter().any(|column| schema.is_none_or(|own| own.mentions(&column.name)))
        };
        let of_kinds = columns[KINDS_AT..].chunks(OF_KIND.len()).take(kinds.len());
        let is_awaited = Vec::from_iter(of_kinds.map(|own| reads(&own[5..])));
        let gait = controls.speeds.map(|speeds| Gait { speeds, shuns_walls: controls.shuns_walls });
        let frame_rate = world.frame_rate.unwrap_or(ATARI_FRAME_RATE);
        let outlook = world.game.as_ref().map(|game| Outlook::new(game, frame_rate, gait));
        let (recent, pushes) = Default::default();
        Self {
            kinds,
            columns,
            recent,
            own: None,
            controls,
            outlook,
            is_awaited,
            pushes,
            pointer: None,
        }
    }

    /// Readings with its columns and no rows.
    pub fn readings(&self) -> Readings {
        let main = self.controls.axis();
        let is_steered = |axis: &usize| self.controls.response[*axis].iter().any(|by| *by > 0.0);
        Readings {
            steered: [main, 1 - main]
                .into_iter()
                .filter(is_steered)
                .map(|it| OF_KIND[it])
                .collect(),
            columns: self.columns.clone(),
            words: WORDS.map(Into::into).into(),
            sequences: Vec::new(),
        }
    }

    /// The row of the first step, before which nothing was seen.
    pub fn blank(&self) -> Vec<Cell> {
        vec![Cell::ABSENT; self.columns.len()]
    }

    /// Where the mouse points along the player's axis.
    pub fn pointer(&self, input: &Input) -> Option<i16> {
        input.pointer.map(|place| place[self.controls.axis()])
    }

    /// Fills in the outcomes of the `row` that led to `scene`, and gives the next row.
    pub fn step(
        &mut self,
        row: &mut [Cell],
        (scene, status): (&Scene, &Status),
        kinds: &[Kind],
        pointer: Option<i16>,
    ) -> Vec<Cell> {
        let moved =
            pointer.zip(self.pointer).map_or(0, |(now, last)| i32::from(now) - i32::from(last));
        note_input(row, (scene.action.buttons, nearest_move(moved)));
        self.pointer = pointer;
        self.pushes.rotate_right(1);
        self.pushes[0] = scene.action.buttons.direction();
        self.outlook.iter_mut().for_each(|outlook| outlook.see(scene, status));
        self.see(scene, kinds)
    }

    /// How far the player has yet to move along an axis, by the inputs so far.
    fn drift(&self, own: &Object, axis: usize) -> f64 {
        match self.pointer.filter(|_| axis == self.controls.axis()) {
            Some(pointer) => {
                let middle = own.position[axis] + [own.bounds.width, own.bounds.height][axis] / 2;
                f64::from(i32::from(pointer) - middle)
            }
            None => self.controls.drift(axis, self.pushes.iter().map(|push| push[axis].into())),
        }
    }

    pub fn ways(&self) -> Option<&Ways> {
        self.outlook.as_ref()?.ways()
    }

    pub fn set_caution(&mut self, caution: f64) {
        self.outlook.iter_mut().for_each(|outlook| outlook.caution = caution as f32);
    }

    /// What some buttons are worth beside others, on the route of its own caution.
    pub fn advantage(&self, buttons: Buttons) -> f64 {
        self.ways().map_or(0.0, |ways| {
            let is_apt = Some(buttons.contains(Buttons::FIRE)) == ways.is_aimed;
            let of_push = ways.routes[2].advantage(buttons.direction(), self.controls.coasts);
            f64::from(of_push) + AIM * f64::from(is_apt)
        })
    }

    /// How far a push of so many steps, or one move of a mouse, takes the player along its axis in
    /// the end. With it comes how far a usual step does.
    pub fn reach(&self, (buttons, by): Gesture, steps: u32) -> [f64; 2] {
        let axis = self.controls.axis();
        let stride = self.controls.response[axis].iter().sum::<f64>().max(0.1);
        match self.pointer {
            Some(_) => [by.into(), MOUSE_MOVES[MOUSE_MOVES.len() - 1].into()],
            None => [stride * f64::from(steps) * f64::from(buttons.direction()[axis]), stride],
        }
    }

    /// Whether some buttons push the player on past an end of its travel.
    pub fn overshoots(&self, buttons: Buttons) -> bool {
        let (axis, [low, high]) = (self.controls.axis(), self.controls.travel.map(f64::from));
        let goal = self.own.map(|own| f64::from(own.position[axis]) + self.drift(&own, axis));
        goal.is_some_and(|goal| {
            [goal <= low, false, goal >= high][(buttons.direction()[axis] + 1) as usize]
        })
    }

    /// The row of the step that follows `scene`, without its nodes and outcomes.
    pub fn see(&mut self, scene: &Scene, kinds: &[Kind]) -> Vec<Cell> {
        let moving = scene.objects.iter().filter(|object| kinds[object.kind].role == Role::Moving);
        self.recent.drain(..self.recent.len().saturating_sub(VELOCITY_FRAMES));
        self.recent.push_back(moving.copied().collect());
        let objects = &self.recent[self.recent.len() - 1];
        let gap = |from: Option<Object>, to: &Object| {
            [0, 1]
                .map(|axis| f64::from(to.position[axis] - from.map_or(0, |own| own.position[axis])))
        };
        let nearest = |from: Option<Object>, wanted: &dyn Fn(&Object) -> bool| {
            let away = |object: &&Object| {
                gap(from, object).map(|side| (side * side) as i64).iter().sum::<i64>()
            };
            objects.iter().filter(|object| wanted(object)).min_by_key(away)
        };
        let seen = nearest(self.own, &|object| kinds[object.kind].controlled);
        let own = seen.copied().or(self.own);

        let mut row = vec![Cell::ABSENT; WAYS_AT];
        row.extend(self.ways().into_iter().flat_map(cells_of));
        row.resize(KINDS_AT, Cell::ABSENT);
        if let Some(own) = own {
            let ([x, y], [vx, vy]) =
                (gap(None, &own), seen.map_or([0.0; 2], |it| self.velocity(it)));
            let ([to_x, to_y], seen) =
                ([0, 1].map(|axis| self.drift(&own, axis)), seen.iter().len());
            row[OWN_AT..NODES_AT]
                .copy_from_slice(&[x, y, vx, vy, seen as f64, to_x, to_y].map(Cell::of));
        }
        for (nth, kind) in self.kinds.iter().map(Some).chain([None]).enumerate() {
            let is_wanted =
                |it: &Object| kind.map_or(Some(it.id) != own.map(|own| own.id), |&k| it.kind == k);
            let object = nearest(own, &is_wanted);
            row.extend(object.map_or([Cell::ABSENT; 5], |object| {
                let ([x, y], [vx, vy]) = (gap(own, object), self.velocity(object));
                [x, y, vx, vy, (x * x + y * y).sqrt()].map(Cell::of)
            }));
            let outlook = self.outlook.as_mut().filter(|_| self.is_awaited.get(nth) == Some(&true));
            let arrival = outlook
                .and_then(|outlook| outlook.arrival(object?, own?.bounds, self.controls.axis()));
            let cells = arrival.map(|arrival| [arrival.place, arrival.frames].map(Cell::of));
            row.extend(cells.unwrap_or([Cell::ABSENT; 2]));
        }
        self.own = own;
        row
    }

    /// Pixels a frame.
    fn velocity(&self, object: &Object) -> [f64; 2] {
        let sighting = |(at, objects): (usize, &Vec<Object>)| {
            Some((
                self.recent.len() - 1 - at,
                objects.iter().find(|old| old.id == object.id)?.position,
            ))
        };
        let (frames, then) =
            self.recent.iter().enumerate().find_map(sighting).unwrap_or((0, object.position));
        [0, 1].map(|axis| f64::from(object.position[axis] - then[axis]) / frames.max(1) as f64)
    }
}

/// Where the player is, if that is known.
pub fn own_place(row: &[Cell]) -> Option<Point> {
    Some([row[OWN_AT].number()?.into(), row[OWN_AT + 1].number()?.into(), 0.0])
}

/// The offset of the nearest other moving thing, if there is one.
pub fn nearest_offset(row: &[Cell]) -> Option<[f32; 2]> {
    let at = row.len() - OF_KIND.len();
    Some([row[at].number()?, row[at + 1].number()?])
}

/// Fills in the offsets of a map's two nearest nodes.
pub fn sense_nodes(row: &mut [Cell], nodes: &[Point]) {
    let Some(own) = own_place(row) else { return };
    let mut nearest = [(f64::INFINITY, [f64::NAN; 3]); 2];
    for (away, node) in nodes.iter().map(|&node| (distance(own, node), node)) {
        if away < nearest[0].0 {
            nearest = [(away, node), nearest[0]];
        } else if away < nearest[1].0 {
            nearest[1] = (away, node);
        }
    }
    let offsets = nearest.map(|(_, node)| [0, 1].map(|axis| Cell::of(node[axis] - own[axis])));
    row[NODES_AT..][..NODES.len()].copy_from_slice(offsets.as_flattened());
}

fn nearest_move(moved: i32) -> i16 {
    MOUSE_MOVES.into_iter().min_by_key(|it| (i32::from(*it) - moved).abs()).unwrap_or(0)
}

/// Fills in what the player did. The console's switches are no part of play.
fn note_input(row: &mut [Cell], (buttons, mouse): Gesture) {
    row[MOUSE_AT] = Cell::of(mouse.into());
    row[1] = Cell::of_word(9 + usize::from(buttons.contains(Buttons::FIRE)));
    row[0] = word_of(buttons.direction());
    row[PUSH_AT..MOUSE_AT].copy_from_slice(&buttons.direction().map(|push| Cell::of(push.into())));
}

fn word_of([x, y]: [i32; 2]) -> Cell {
    Cell::of_word((3 * (y + 1) + x + 1) as usize)
}

/// In the order of [`ROUTES`] and [`PROSPECTS`].
fn cells_of(Ways { prospects, routes, is_aimed, .. }: &Ways) -> impl Iterator<Item = Cell> {
    let parts = [
        prospects.map(|prospect| prospect.danger),
        prospects.map(|prospect| prospect.points),
        prospects.map(|prospect| prospect.is_open.into()),
    ];
    let routes = routes[..2].iter().flat_map(|route| [route.way, route.turn].map(word_of));
    let aimed = is_aimed.map_or(Cell::ABSENT, |is_aimed| Cell::of(is_aimed.into()));
    routes.chain([aimed]).chain(parts.into_iter().flatten().map(|number| Cell::of(number.into())))
}

/// One value of the motor that reads `column`, if that is one that can be played.
pub fn gesture(column: &str, value: &str) -> Option<Gesture> {
    let pick = |options: [Buttons; 2]| match value.parse::<f64>() {
        Ok(push) if push != 0.0 => options[usize::from(push > 0.0)],
        _ => Buttons::NONE,
    };
    let buttons = match &identifier(column)[..] {
        "stick" => value.parse().unwrap_or_default(),
        "fire" if value.eq_ignore_ascii_case("yes") => Buttons::FIRE,
        "fire" => Buttons::NONE,
        "push.x" => pick([Buttons::LEFT, Buttons::RIGHT]),
        "push.y" => pick([Buttons::UP, Buttons::DOWN]),
        "mouse" => return Some((Buttons::NONE, value.parse().unwrap_or(0))),
        _ => return None,
    };
    Some((buttons, 0))
}

/// The stick or the mouse as the motion and the button as the interaction, unless the schema says otherwise.
pub fn suggest(schema: &mut Schema, controls: &Controls) {
    if schema.actions.motors().next().is_none() {
        schema.actions.motion =
            vec![if controls.mouse.is_some() { "mouse" } else { "stick" }.into()];
        schema.actions.interaction = vec!["fire".into()];
    }
    let values = Some(WORDS[9..].iter().map(|&word| word.into()).collect());
    let fire = Quantity { values, other: Some(false), ..Quantity::default() };
    schema.quantities.entry("fire".into()).or_insert(fire);
}

/// One row for each frame: the input that led to it, beside what the frames before it showed.
pub fn rows(
    world: &World,
    tracker: &TrackerModel,
    source: &Source,
    schema: Option<&Schema>,
) -> Result<(Vec<Cell>, Tally)> {
    let mut online = tracker.online_for(source)?;
    let mut features = FeatureExtractor::new(online.kinds(), world, schema);
    let (mut rows, mut row, mut tally) = (Vec::new(), features.blank(), Tally::default());
    let (mut inputs, mut gained) = (Vec::new(), 0.0);
    source.read(|step| {
        let before = online.status().points();
        online.see(&step.frame, &step.input);
        let (status, pointer) = (online.status(), features.pointer(&step.input));
        let points = status.points().zip(before).filter(|_| !status.started);
        tally.add(
            points.map_or(0, |(now, before)| now - before),
            status.life_lost,
            features.ways(),
        );
        let buttons = online.scene().action.buttons;
        let earlier = inputs.len().checked_sub(STRETCH).map_or(buttons, |at| inputs[at]);
        gained += features.advantage(buttons) - features.advantage(earlier);
        inputs.push(buttons);
        if inputs.len().is_multiple_of(STRETCH) {
            tally.leaning = [tally.leaning[0] + gained, tally.leaning[1] + gained * gained];
            gained = 0.0;
        }
        let next = features.step(&mut row, (online.scene(), status), online.kinds(), pointer);
        rows.extend(std::mem::replace(&mut row, next));
        Ok(())
    })?;
    Ok((rows, tally))
}

/// Whether the stick or the button is ever used.
pub fn has_inputs(rows: &[Cell], width: usize) -> bool {
    let mut idle = [Cell::ABSENT; OWN_AT];
    note_input(&mut idle, Gesture::default());
    rows.chunks(width).any(|row| row[..OWN_AT] != idle)
}
