//! Tracks as CSV and as MOTChallenge text, written scene by scene.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::{Kind, Layout, Object, Rect, Role, Scene, Status};

/// The first line of [`write_csv`]'s rows.
pub const CSV_HEADER: &str =
    "frame,id,entity,role,controlled,x,y,left,top,width,height,symbol,sighted,buttons,pointer";

/// Writes one row for each object. Frames count from 0.
pub fn write_csv(
    out: &mut impl Write,
    frame: u64,
    scene: &Scene,
    kinds: &[Kind],
) -> io::Result<()> {
    write_rows(out, frame, scene, kinds, |out, _| writeln!(out))
}

/// What [`write_labelled_csv`] adds to [`CSV_HEADER`].
pub const LABEL_COLUMNS: &str = ",label,value";

/// Like [`write_csv`], with each object's label, and the number that a counter shows.
pub fn write_labelled_csv(
    out: &mut impl Write,
    frame: u64,
    (scene, status): (&Scene, &Status),
    (kinds, layout): (&[Kind], &Layout),
) -> io::Result<()> {
    write_rows(out, frame, scene, kinds, |out, kind| {
        write!(out, ",{},", cell(layout.labels.get(kind).unwrap_or(&kinds[kind].name)))?;
        layout.value(kind, status).map_or(Ok(()), |value| write!(out, "{value}"))?;
        writeln!(out)
    })
}

fn write_rows<W: Write>(
    out: &mut W,
    frame: u64,
    scene: &Scene,
    kinds: &[Kind],
    end_row: impl Fn(&mut W, usize) -> io::Result<()>,
) -> io::Result<()> {
    let pointer = scene.action.pointer.map(|at| at.to_string()).unwrap_or_default();
    for &Object { id, kind: index, position: [x, y], bounds, symbol, sighted } in &scene.objects {
        let (kind, Rect { left, top, width, height }) = (&kinds[index], bounds);
        let role = if kind.role == Role::Moving { "moving" } else { "display" };
        write!(out, "{frame},{id},{},{role},{},", cell(&kind.name), u8::from(kind.controlled))?;
        write!(out, "{x},{y},{left},{top},{width},{height},{symbol},{},", u8::from(sighted))?;
        write!(out, "{},{pointer}", scene.action.buttons)?;
        end_row(out, index)?;
    }
    Ok(())
}

/// Writes one row for each moving object. `frame` counts from 0; the rows count frames and pixels
/// from 1, as MOTChallenge does.
pub fn write_mot(
    out: &mut impl Write,
    frame: u64,
    scene: &Scene,
    kinds: &[Kind],
) -> io::Result<()> {
    for object in scene.objects.iter().filter(|object| kinds[object.kind].role == Role::Moving) {
        let Rect { left, top, width, height } = object.bounds;
        let (frame, left, top) = (frame + 1, left + 1, top + 1);
        writeln!(out, "{frame},{},{left},{top},{width},{height},1,-1,-1,-1", object.id)?;
    }
    Ok(())
}

/// A user's text in a form that no spreadsheet takes for a formula.
pub fn defused(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// A user's text as a CSV cell, [`defused`] and quoted.
pub fn cell(text: &str) -> Cow<'_, str> {
    match defused(text) {
        Cow::Borrowed(text) if !text.contains([',', ';', '"', '\n', '\r']) => text.into(),
        text => format!("\"{}\"", text.replace('"', "\"\"")).into(),
    }
}
