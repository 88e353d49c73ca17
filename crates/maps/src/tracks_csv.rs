//! The table that `track` writes, read back as tracks.

use onlooker_files::table::{Error, Row, Table};
use onlooker_scene::{Kind, Object, Rect, Role, Scene, Tracks};

const NUMBERS: [&str; 8] =
    ["frame", "id", "controlled", "sighted", "left", "top", "width", "height"];
/// A day of Atari play.
const MOST_FRAMES: i64 = 5_184_000;

/// Absent for any other table. Only what a map needs is read.
pub fn read(table: &Table, frame_rate: f64) -> Result<Option<Tracks>, Error> {
    let find = |name: &str| table.header().iter().position(|own| own.eq_ignore_ascii_case(name));
    let columns: Option<Vec<usize>> = NUMBERS.into_iter().map(find).collect();
    let (Some(columns), Some(entity), Some(role)) = (columns, find("entity"), find("role")) else {
        return Ok(None);
    };
    let camera = ["camera_x", "camera_y"].map(find);
    let mut tracks = Tracks { frame_rate, ..Tracks::default() };
    for row in table.rows() {
        let number = |at: usize| bounded(row, columns[at]);
        let name = row.text(entity).strip_prefix('\'').unwrap_or(row.text(entity));
        let role = match &row.text(role).to_lowercase()[..] {
            "moving" => Role::Moving,
            "display" => Role::Display,
            _ => return Err(row.error("its `role` must be `moving` or `display`")),
        };
        let kind = tracks.kind_named(name).unwrap_or(tracks.kinds.len());
        if kind == tracks.kinds.len() {
            tracks.kinds.push(Kind { name: name.into(), role, controlled: number(2)? != 0 });
        }
        let frame = usize::try_from(number(0)?).map_err(|_| row.error("count frames from 0"))?;
        let bounds = Rect::new(number(4)?, number(5)?, number(6)?, number(7)?);
        let (id, position, sighted) =
            (number(1)? as u32, [bounds.left, bounds.top], number(3)? != 0);
        tracks.scenes.resize_with(tracks.scenes.len().max(frame + 1), Scene::default);
        let mut object = Object { id, kind, position, bounds, symbol: 0, sighted };
        let [across, down] = camera.map(|column| column.map_or(Ok(0), |at| bounded(row, at)));
        object.shift([across?, down?]);
        tracks.scenes[frame].objects.push(object);
    }
    if tracks.scenes.is_empty() {
        return Err(table.error("it has a header but no positions"));
    }
    Ok(Some(tracks))
}

fn bounded(row: Row, column: usize) -> Result<i32, Error> {
    match row.integer(column)? {
        number if number.unsigned_abs() <= MOST_FRAMES as u64 => Ok(number as i32),
        number => {
            Err(row.error(format!("{number} is past {MOST_FRAMES}; track less play at once")))
        }
    }
}
