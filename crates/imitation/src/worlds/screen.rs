//! What a player at a screen can measure, from tracks and past inputs.

use std::collections::VecDeque;

use anyhow::Result;
use onlooker_frame::Buttons;
use onlooker_gas::{Point, distance};
use onlooker_tracks::{Kind, Object, Role, Scene};

use crate::senses::{Cell, Column, Quantity, Readings, Schema, identifier};
use onlooker_sources::source::Source;
use onlooker_sources::tracker::TrackerModel;

/// The most kinds that have columns of their own. `nearest` covers the others too.
const MOST_KINDS: usize = 16;
/// With no more kinds than this, `nearest` only muddles them.
const FEW_KINDS: usize = 2;
/// Velocities are taken over this many frames, since many sprites move only every other one.
pub const VELOCITY_FRAMES: usize = 4;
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
const OUTCOMES: [&str; 4] = ["stick", "fire", "push.x", "push.y"];
const OWN: [&str; 5] = ["self.x", "self.y", "self.vx", "self.vy", "self.seen"];
const NODES: [&str; 4] = ["node.x", "node.y", "node.next_x", "node.next_y"];
const OF_KIND: [&str; 5] = ["x", "y", "vx", "vy", "distance"];
const PUSH_AT: usize = 2;
const OWN_AT: usize = OUTCOMES.len();
const NODES_AT: usize = OWN_AT + OWN.len();

/// Follows the scenes of one session, in training and in live play alike.
pub struct FeatureExtractor {
    /// The moving kinds that have columns.
    kinds: Vec<usize>,
    columns: Vec<Column>,
    /// The moving objects of the latest frames, the newest last.
    recent: VecDeque<Vec<Object>>,
    /// The player's object as last seen.
    own: Option<Object>,
}

impl FeatureExtractor {
    pub fn new(all: &[Kind]) -> Self {
        let moving = (0..all.len()).filter(|&kind| all[kind].role == Role::Moving);
        let kinds: Vec<usize> =
            moving.filter(|&kind| !all[kind].controlled).take(MOST_KINDS).collect();
        let mut columns: Vec<Column> = OUTCOMES.map(Column::outcome).into();
        columns.extend(OWN.into_iter().chain(NODES).map(Column::sensed));
        let mut taken = vec!["self".to_owned(), "node".to_owned(), "push".to_owned()];
        let named = kinds.iter().map(|&kind| (&all[kind].name[..], false));
        for (name, is_spare) in named.chain([("nearest", (1..=FEW_KINDS).contains(&kinds.len()))]) {
            let mut name = identifier(name).replace('.', "_");
            while taken.contains(&name) {
                name.push('2');
            }
            columns.extend(
                OF_KIND
                    .map(|part| Column { is_spare, ..Column::sensed(&format!("{name}.{part}")) }),
            );
            taken.push(name);
        }
        Self { kinds, columns, recent: VecDeque::new(), own: None }
    }

    /// Readings with its columns and no rows.
    pub fn readings(&self) -> Readings {
        Readings {
            columns: self.columns.clone(),
            words: WORDS.map(Into::into).into(),
            sequences: Vec::new(),
        }
    }

    /// The row of the first step, before which nothing was seen.
    pub fn blank(&self) -> Vec<Cell> {
        vec![Cell::ABSENT; self.columns.len()]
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

        let mut row = vec![Cell::ABSENT; NODES_AT + NODES.len()];
        if let Some(own) = own {
            let ([x, y], [vx, vy]) =
                (gap(None, &own), seen.map_or([0.0; 2], |it| self.velocity(it)));
            row[OWN_AT..NODES_AT]
                .copy_from_slice(&[x, y, vx, vy, seen.iter().len() as f64].map(Cell::of));
        }
        for kind in self.kinds.iter().map(Some).chain([None]) {
            let is_wanted =
                |it: &Object| kind.map_or(Some(it.id) != own.map(|own| own.id), |&k| it.kind == k);
            row.extend(nearest(own, &is_wanted).map_or([Cell::ABSENT; 5], |object| {
                let ([x, y], [vx, vy]) = (gap(own, object), self.velocity(object));
                [x, y, vx, vy, (x * x + y * y).sqrt()].map(Cell::of)
            }));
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

    /// Whether anything but the player has moved in the latest frames.
    pub fn sees_movement(&self, among: impl Fn(&Object) -> bool) -> bool {
        let others = self.recent.back().into_iter().flatten();
        let mut others = others.filter(|it| Some(it.id) != self.own.map(|own| own.id) && among(it));
        others.any(|object| self.velocity(object) != [0.0; 2])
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

/// Fills in what the player did. The console's switches are no part of play.
pub fn note_input(row: &mut [Cell], buttons: Buttons) {
    row[1] = Cell::of_word(9 + usize::from(buttons.contains(Buttons::FIRE)));
    note_stick(row, buttons.direction());
}

fn note_stick(row: &mut [Cell], [x, y]: [i32; 2]) {
    row[0] = Cell::of_word((3 * (y + 1) + x + 1) as usize);
    row[PUSH_AT..OWN_AT].copy_from_slice(&[x, y].map(|push| Cell::of(push.into())));
}

/// Which way the stick is pushed along an axis: -1, 0 or 1.
pub fn push(row: &[Cell], axis: usize) -> i32 {
    row[PUSH_AT + axis].number().unwrap_or(0.0) as i32
}

/// Makes a row what it would be were the player further along an axis, faster along it, and
/// pushing this way. Its nodes are left to be sensed.
pub fn displace(row: &mut [Cell], axis: usize, offset: f64, speed: f64, pushed: i32) {
    let number = |cell: Cell| cell.number().map_or(f64::NAN, f64::from);
    let raise = |cell: &mut Cell, by: f64| *cell = Cell::of(number(*cell) + by);
    note_stick(row, [0, 1].map(|it| if it == axis { pushed } else { push(row, it) }));
    raise(&mut row[OWN_AT + axis], offset);
    raise(&mut row[OWN_AT + 2 + axis], speed);
    for thing in row[NODES_AT + NODES.len()..].chunks_mut(OF_KIND.len()) {
        raise(&mut thing[axis], -offset);
        thing[4] = Cell::of(number(thing[0]).hypot(number(thing[1])));
    }
}

/// The buttons for one value of the motor that reads `column`, if it is one that can be played.
pub fn buttons(column: &str, value: &str) -> Option<Buttons> {
    let pick = |options: [Buttons; 2]| match value.parse::<f64>() {
        Ok(push) if push != 0.0 => options[usize::from(push > 0.0)],
        _ => Buttons::NONE,
    };
    match &identifier(column)[..] {
        "stick" => Some(value.parse().unwrap_or_default()),
        "fire" => {
            Some(if value.eq_ignore_ascii_case("yes") { Buttons::FIRE } else { Buttons::NONE })
        }
        "push.x" => Some(pick([Buttons::LEFT, Buttons::RIGHT])),
        "push.y" => Some(pick([Buttons::UP, Buttons::DOWN])),
        _ => None,
    }
}

/// The stick as the motion and the button as the interaction, unless the schema says otherwise.
pub fn suggest(schema: &mut Schema) {
    if schema.actions.motors().next().is_none() {
        schema.actions.motion = vec!["stick".into()];
        schema.actions.interaction = vec!["fire".into()];
    }
    let values = Some(WORDS[9..].iter().map(|&word| word.into()).collect());
    let fire = Quantity { values, other: Some(false), ..Quantity::default() };
    schema.quantities.entry("fire".into()).or_insert(fire);
}

/// One row for each frame: the input that led to it, beside what the frames before it showed.
pub fn rows(tracker: &TrackerModel, source: &Source) -> Result<Vec<Cell>> {
    let mut online = tracker.online_for(source)?;
    let mut features = FeatureExtractor::new(online.kinds());
    let (mut rows, mut row) = (Vec::new(), features.blank());
    source.read(|step| {
        note_input(&mut row, online.see(&step.frame, &step.input).action.buttons);
        rows.append(&mut row);
        row = features.see(online.scene(), online.kinds());
        Ok(())
    })?;
    Ok(rows)
}

/// Whether the stick or the button is ever used.
pub fn has_inputs(rows: &[Cell], width: usize) -> bool {
    let mut idle = [Cell::ABSENT; OWN_AT];
    note_input(&mut idle, Buttons::NONE);
    rows.chunks(width).any(|row| row[..OWN_AT] != idle)
}
