//! Data sets that keep a table of steps beside PNG frames: Atari-HEAD's trials and the Atari Grand
//! Challenge's trajectories.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use onlooker_files::table::{self, Table};
use onlooker_recording::import::{Contents, Import, extension};

use crate::sources::inputs_csv;

/// A table of steps, and the folder or archive of its pictures.
pub struct Log {
    pub table: PathBuf,
    pub pictures: PathBuf,
}

impl Log {
    /// The pair that `path` is either part of.
    pub fn find(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let stem = name.strip_suffix(".tar.bz2").or(name.strip_suffix(".txt")).unwrap_or(name);
        let real = std::path::absolute(path).ok()?;
        let across = |top: &str, name: &str| {
            let game = real.parent()?;
            Some(game.parent()?.parent()?.join(top).join(game.file_name()?).join(name))
        };
        let (table, archive) = (format!("{stem}.txt"), format!("{stem}.tar.bz2"));
        let beside = |name: &str| Some(path.with_file_name(name));
        if extension(path) == "txt" {
            let places = [beside(&archive), beside(stem), across("screens", stem)];
            let is_pictures = |it: &PathBuf| it.is_dir() || it.ends_with(&archive) && it.is_file();
            let pictures = places.into_iter().flatten().find(is_pictures)?;
            Some(Self { table: path.into(), pictures }).filter(Self::has_actions)
        } else if path.is_dir() || name == archive {
            let places = [beside(&table), across("trajectories", &table)].into_iter().flatten();
            places.map(|table| Self { table, pictures: path.into() }).find(Self::has_actions)
        } else {
            None
        }
    }

    /// Whether the table starts as either data set's does.
    fn has_actions(&self) -> bool {
        table::read_text(&self.table).is_ok_and(|text| {
            let is_header = |line: &str| line.contains("frame") && line.contains("action");
            text.lines().take(3).any(is_header)
        })
    }

    /// Reads the steps, and keeps of `import` the picture that each row names.
    pub fn read(&self, import: &mut Import) -> Result<Contents> {
        let shown = self.table.display().to_string();
        let text = without_gaze(&table::read_text(&self.table)?);
        let table = Table::parse(&shown, &text, &[inputs_csv::FRAME, inputs_csv::ACTION])?;
        let (frame, names) = (table.require(inputs_csv::FRAME)?, import.names());
        // Atari-HEAD numbers its frames after a prefix, as in `RZ_2394668_17`.
        let number =
            |name: &str| name.rsplit(|it: char| !it.is_ascii_digit()).next()?.parse::<u64>().ok();
        let places: HashMap<_, _> =
            names.iter().enumerate().filter_map(|(at, name)| Some((number(name)?, at))).collect();
        let place = |row: &table::Row| places.get(&number(row.text(frame))?).copied();
        let mut rows = Vec::from_iter(table.rows());
        let first = rows.iter().position(|row| place(row).is_some());
        let first = first.with_context(|| {
            format!(
                "no row of {shown} names a picture in {}; give the two as published",
                self.pictures.display()
            )
        })?;
        rows.truncate(rows.iter().rposition(|row| place(row).is_some()).unwrap_or(first) + 1);
        rows.drain(..first);
        let mut kept = Vec::new();
        for row in &rows {
            let missing = || {
                row.error(format!(
                    "frame {} has no picture; unpack or copy them all again",
                    row.text(frame)
                ))
            };
            let at = place(row).ok_or_else(missing)?;
            ensure!(
                kept.last() < Some(&at),
                row.error("its frame is out of order; sort the rows by frame")
            );
            kept.push(at);
        }
        import.keep(&kept);
        let mut contents = inputs_csv::steps(&table, &rows)?;
        for (count, what) in [
            (table.rows().len() - rows.len(), "rows at its ends have no picture"),
            (names.len() - rows.len(), "pictures have no row"),
        ] {
            contents
                .warnings
                .extend((count > 0).then(|| format!("{count} {what}, and are left out")));
        }
        Ok(contents)
    }
}

/// Atari-HEAD's last column is a list of any length, with no quotes around it.
fn without_gaze(text: &str) -> String {
    let header = text.lines().take(3).find(|line| line.contains(",gaze_positions"));
    let Some(width) = header.map(|header| header.matches(',').count()) else { return text.into() };
    text.lines().map(|line| Vec::from_iter(line.split(',').take(width)).join(",") + "\n").collect()
}
