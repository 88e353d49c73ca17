//! Data sets that keep a table of steps beside PNG frames: Atari-HEAD's trials and the Atari Grand
//! Challenge's trajectories.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use onlooker_files::table::{self, Table};
use onlooker_recording::import::{Align, Contents, Import, extension};
use onlooker_recording::{ActionSet, Header};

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
            let is_pictures =
                |place: &PathBuf| place.is_dir() || place.ends_with(&archive) && place.is_file();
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
            let is_header = |line: String| line.contains("frame") && line.contains("action");
            text.lines().take(3).map(str::to_lowercase).any(is_header)
        })
    }

    /// What Atari-HEAD's `meta_data.csv` says of this trial, whose name starts with its number.
    fn is_blended(&self) -> bool {
        let name = self.table.file_name().unwrap_or_default().to_string_lossy();
        let says = |folder: &Path| {
            let table =
                Table::read(&folder.join("meta_data.csv"), &[&["trial_id"], &["frame_averaging"]])
                    .ok()?;
            let (trial, blended) =
                (table.require(&["trial_id"]).ok()?, table.require(&["frame_averaging"]).ok()?);
            let row =
                table.rows().find(|row| name.split(['_', '.']).next() == Some(row.text(trial)))?;
            Some(["true", "1"].contains(&row.text(blended).to_lowercase().as_str()))
        };
        let table = std::path::absolute(&self.table).unwrap_or_default();
        table.ancestors().skip(1).take(3).find_map(says) == Some(true)
    }

    /// Reads the steps, and keeps of `import` the picture that each row names.
    pub fn read(&self, import: &mut Import) -> Result<Contents> {
        let shown = self.table.display().to_string();
        let text = without_gaze(&table::read_text(&self.table)?);
        let table = Table::parse(&shown, &text, &[inputs_csv::FRAME, inputs_csv::ACTION])?;
        let (frame, names) = (table.require(inputs_csv::FRAME)?, import.names());
        // Atari-HEAD numbers its frames after a prefix, as in `RZ_2394668_17`.
        let number = |name: &str| {
            name.rsplit(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u64>().ok()
        };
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
        let about = &mut contents.about;
        (about.action_set, about.frame_skip, contents.align) =
            (Some(ActionSet::Full), Some(1), Some(Align::TakenOn));
        // Atari-HEAD waits for the player at each frame, and keeps how long that took.
        let column = table.column(&["duration"])?;
        let times = Vec::from_iter(rows.iter().filter_map(|row| row.number(column?).ok()));
        let rate = Some(1e3 * times.len() as f64 / times.iter().sum::<f64>())
            .filter(|rate| (0.01..=1e4).contains(rate));
        (about.frame_rate, about.slowed) = (rate.or(Some(Header::CONSOLE_RATE)), rate.is_some());
        if self.is_blended() {
            let news = "its pictures each blend two frames, so whatever moves leaves a ghost";
            contents.warnings.push(news.into());
        }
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
    let header = text.lines().take(3).find(|line| {
        table::plain_name(line.rsplit(',').next().unwrap_or_default()) == "gazepositions"
    });
    let Some(width) = header.map(|header| header.matches(',').count()) else { return text.into() };
    text.lines().map(|line| Vec::from_iter(line.split(',').take(width)).join(",") + "\n").collect()
}
