//! Pairs as text that a person can edit: settings in TOML, and one pair a line.

use std::fmt::Write;

use onlooker_files::versioned::first_line;
use onlooker_scene::situation::State;
use onlooker_scene::{Action, Buttons, Role, Step};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::distance::LARGEST;
use super::layout::{Entity, Layout, NO_SYMBOL, encode_action};
use super::metric::Points;
use super::table::Table;
use super::{Distance, Pairs, PairsError, Params, Reduction, names};

/// [`Pairs`] as a table of a TOML document.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredPairs {
    reduce: Reduction,
    neighbours: usize,
    /// TOML's integers are signed, so the largest seeds are stored as negative numbers.
    seed: i64,
    #[serde(default)]
    distance: Distance,
    entity: Vec<StoredEntity>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredEntity {
    name: String,
    role: Role,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    animated: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    several: bool,
    pairs: Spanned<String>,
}

impl StoredPairs {
    /// A key to the lines, as TOML comments.
    pub const LEGEND: &str = "\
# Each line under `pairs` is a situation, an action and what followed. Edit, add or delete lines.
#   moving object   x,y,vx,vy   or - while it is hidden
#   display         its symbol's number
#   action          buttons such as none or up+fire, then @ and the pointer if there is one
#   prediction      move DX DY, stay, hidden or show SYMBOL, then xN to count it N times
";

    /// Reads the pairs. `document` is the text that this came from, to number its lines.
    pub fn read(self, document: &str) -> Result<Pairs, PairsError> {
        let entities = Vec::from_iter(self.entity.iter().map(|stored| Entity {
            name: stored.name.clone(),
            role: stored.role,
            animated: stored.animated && stored.role == Role::Moving,
            several: stored.several,
        }));
        let names = names(&entities);
        if let Some(at) = (0..names.len()).find(|at| names[..*at].contains(&names[*at])) {
            return Err(PairsError::RepeatedEntity(names[at].into()));
        }
        self.distance.check(&names)?;
        let table = |(subject, stored): (usize, &StoredEntity)| {
            let layout = Layout { entities: &entities, subject };
            let (mut points, mut steps) = (Points::new(layout.width()), Vec::new());
            for (at, line) in stored.pairs.get_ref().lines().enumerate() {
                let line = line.split('#').next().unwrap_or_default();
                if !line.trim().is_empty() {
                    steps.push(read_pair(layout, line, &mut points.values).map_err(|problem| {
                        PairsError::Line { line: first_line(document, &stored.pairs) + at, problem }
                    })?);
                }
            }
            Ok(Table::new(points, steps, &layout.metric(&self.distance)))
        };
        // Collected in order first, so that the same mistake is reported on every run.
        let tables = onlooker_scene::in_parallel(self.entity.par_iter().enumerate(), table)?;
        let Self { distance, reduce: reduction, neighbours, seed, .. } = self;
        let params = Params { distance, reduction, neighbours, seed: seed.cast_unsigned() };
        Ok(Pairs { params, entities, tables })
    }
}

impl From<&Pairs> for StoredPairs {
    fn from(Pairs { params, entities, tables }: &Pairs) -> Self {
        let stored = |(subject, entity): (usize, &Entity)| StoredEntity {
            name: entity.name.clone(),
            role: entity.role,
            animated: entity.animated,
            several: entity.several,
            pairs: Spanned::new(0..0, write_pairs(Layout { entities, subject }, &tables[subject])),
        };
        Self {
            reduce: params.reduction,
            neighbours: params.neighbours,
            seed: params.seed.cast_signed(),
            distance: params.distance.clone(),
            entity: entities.par_iter().enumerate().map(stored).collect(),
        }
    }
}

/// The heading of each column before the arrow.
fn headings(layout: Layout) -> Vec<String> {
    let heading = |(slot, entity): (usize, &Entity)| {
        let name = entity.name.replace(|c: char| c.is_whitespace() || c.is_control(), "_");
        if slot < layout.entities.len() { name } else { format!("nearest_{name}") }
    };
    layout.slots().enumerate().map(heading).chain(["action".into()]).collect()
}

fn write_pairs(layout: Layout, table: &Table) -> String {
    let headings = headings(layout);
    let least = layout.slots().map(|entity| entity.width() * 3 - 1).chain([9]);
    let widths = Vec::from_iter(least.zip(&headings).map(|(least, name)| least.max(name.len())));
    let mut text = String::from("# ");
    text.extend(headings.iter().zip(&widths).map(|(name, width)| format!("{name:width$} ")));
    text.push_str("=> prediction\n");
    for (at, (step, count)) in table.steps.iter().enumerate() {
        write_pair(&mut text, layout, &widths, table.points.row(at), *step, *count)
            .expect("a string accepts any text");
    }
    text
}

fn write_pair(
    text: &mut String,
    layout: Layout,
    widths: &[usize],
    mut row: &[f32],
    step: Step,
    count: u32,
) -> std::fmt::Result {
    text.push_str("  ");
    let pad = |text: &mut String, end: usize| {
        text.extend(std::iter::repeat_n(' ', end.saturating_sub(text.len()) + 1));
    };
    for (entity, width) in layout.slots().zip(widths) {
        let (lanes, end);
        ((lanes, row), end) = (row.split_at(entity.width()), text.len() + width);
        match lanes {
            [NO_SYMBOL] | [0.0, _, ..] => text.push('-'),
            [symbol] => write!(text, "{symbol}")?,
            _ => {
                lanes[1..].iter().try_for_each(|value| write!(text, "{value},"))?;
                text.pop();
            }
        }
        pad(text, end);
    }
    let end = text.len() + widths[widths.len() - 1];
    write!(text, "{}", Buttons(row[0] as u16))?;
    if !row[1].is_nan() {
        write!(text, "@{}", row[1])?;
    }
    pad(text, end);
    match step {
        Step::Hidden => write!(text, "=> hidden"),
        Step::STILL => write!(text, "=> stay"),
        Step::Move([dx, dy]) => write!(text, "=> move {dx} {dy}"),
        Step::Show(symbol) => write!(text, "=> show {symbol}"),
    }?;
    if count == 1 { writeln!(text) } else { writeln!(text, " x{count}") }
}

fn read_pair(layout: Layout, line: &str, row: &mut Vec<f32>) -> Result<(Step, u32), String> {
    let (situation, prediction) =
        line.split_once("=>").ok_or("a pair needs => between its action and its prediction")?;
    let situation = situation.replace(", ", ",");
    let cells = Vec::from_iter(situation.split_whitespace());
    if cells.len() != layout.slots().count() + 1 {
        let (found, wanted) = (cells.len(), headings(layout).join(", "));
        return Err(format!("there are {found} columns before =>; give these: {wanted}"));
    }
    for (entity, cell) in layout.slots().zip(&cells) {
        entity.encode(read_state(entity, cell)?.as_ref(), row);
    }
    encode_action(read_action(cells[cells.len() - 1])?, row);
    read_prediction(&prediction.to_ascii_lowercase()).ok_or_else(|| {
        format!(
            "cannot read the prediction {:?}; write move DX DY in whole pixels, stay, hidden or \
             show SYMBOL, then xN if it counts N times",
            prediction.trim()
        )
    })
}

fn read_state(entity: &Entity, cell: &str) -> Result<Option<State>, String> {
    let parse = || {
        let mut words = cell.split(',');
        let mut state = State { id: 0, kind: 0, position: [0.; 2], velocity: [0.; 2], symbol: 0 };
        if entity.role == Role::Moving {
            for number in state.position.iter_mut().chain(&mut state.velocity) {
                *number = words.next()?.parse().ok().filter(|n: &f32| n.abs() <= LARGEST)?;
            }
        }
        if entity.role == Role::Display || entity.animated {
            state.symbol = words.next()?.parse().ok()?;
        }
        words.next().is_none().then_some(state)
    };
    let form = match (entity.role, entity.animated) {
        (Role::Display, _) => "its symbol's number",
        (Role::Moving, false) => "x,y,vx,vy",
        (Role::Moving, true) => "x,y,vx,vy,symbol",
    };
    let unreadable = || format!("cannot read {cell:?} for {:?}; write {form} or -", entity.name);
    (cell != "-").then(|| parse().ok_or_else(unreadable)).transpose()
}

fn read_action(cell: &str) -> Result<Action, String> {
    let (buttons, pointer) = cell.split_once('@').map_or((cell, None), |(a, b)| (a, Some(b)));
    let pointer = pointer.map(str::parse).transpose();
    Ok(Action {
        buttons: buttons.parse::<Buttons>().map_err(|error| error.to_string())?,
        pointer: pointer.map_err(|_| format!("the pointer in {cell:?} must be a whole number"))?,
    })
}

fn read_prediction(text: &str) -> Option<(Step, u32)> {
    let mut words = Vec::from_iter(text.split([' ', '\t', ',']).filter(|word| !word.is_empty()));
    let count = match words.pop_if(|word| word.starts_with('x')) {
        Some(word) => word[1..].parse().ok().filter(|count| *count > 0)?,
        None => 1,
    };
    let step = match words[..] {
        ["hidden"] => Step::Hidden,
        ["stay"] => Step::STILL,
        ["move", dx, dy] => Step::Move([dx.parse().ok()?, dy.parse().ok()?]),
        ["show", symbol] => Step::Show(symbol.parse().ok()?),
        _ => return None,
    };
    Some((step, count))
}
