//! Tracks as CSV and as MOTChallenge text.

use std::io::{self, Write};
use std::ops::Range;

use onlooker_files::table::defused;
use onlooker_scene::situation::Situations;
use onlooker_scene::{Kind, Layout, Object, Rect, Role, Scene, Status};

const OBJECT_COLUMNS: &str = "frame,id,entity,role,controlled,x,y,left,top,width,height,symbol,\
                              sighted,buttons,pointer,label,value,camera_x,camera_y";
const SITUATION_COLUMNS: &str = "frame,entity,id,visible,x,y,vx,vy,symbol,action,pointer";

/// Writes one row for each object, scene by scene.
pub struct TracksWriter<W: Write> {
    out: csv::Writer<W>,
    layout: Layout,
}

impl<W: Write> TracksWriter<W> {
    pub fn new(out: W, layout: Layout) -> csv::Result<Self> {
        let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        out.write_record(OBJECT_COLUMNS.split(','))?;
        Ok(Self { out, layout })
    }

    /// Frames count from 0.
    pub fn write(
        &mut self,
        frame: u64,
        scene: &Scene,
        status: &Status,
        kinds: &[Kind],
    ) -> csv::Result<()> {
        let buttons = scene.action.buttons.to_string();
        for &Object { id, kind: index, position, bounds, symbol, sighted } in &scene.objects {
            let (kind, Rect { left, top, width, height }) = (&kinds[index], bounds);
            let role = if kind.role == Role::Moving { "moving" } else { "display" };
            let label = self.layout.labels.get(index).unwrap_or(&kind.name);
            self.out.serialize((
                (frame, id, defused(&kind.name), role, u8::from(kind.controlled)),
                (position, left, top, width, height, symbol, u8::from(sighted)),
                (&buttons, scene.action.pointer, defused(label), self.layout.value(index, status)),
                status.camera,
            ))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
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

/// Writes one row for each object in each of `frames`. A kind with nothing in sight gets one row
/// with `visible` 0. `action` and `pointer` are those that led to the frame.
pub fn write_situations(out: impl Write, play: &Situations, frames: &Range<u64>) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(SITUATION_COLUMNS.split(','))?;
    for (frame, situation) in (0..).zip(&play.frames).filter(|(frame, _)| frames.contains(frame)) {
        let (frame, buttons) = (frame.to_string(), situation.action.buttons.to_string());
        let pointer = situation.action.pointer.map(|at| at.to_string()).unwrap_or_default();
        for (index, kind) in play.kinds.iter().enumerate() {
            let name = defused(&kind.name);
            let mut row = |state: [&str; 7]| {
                let entity = [frame.as_str(), &name].into_iter();
                out.write_record(entity.chain(state).chain([buttons.as_str(), &pointer]))
            };
            if situation.of_kind(index).next().is_none() {
                row(["", "0", "", "", "", "", ""])?;
            }
            for state in situation.of_kind(index) {
                let [[x, y], [vx, vy]] =
                    [state.position, state.velocity].map(|pair| pair.map(|n| n.to_string()));
                row([&state.id.to_string(), "1", &x, &y, &vx, &vy, &state.symbol.to_string()])?;
            }
        }
    }
    out.flush()
}

#[cfg(test)]
mod tests {
    use onlooker_scene::Tracks;

    use super::*;

    #[test]
    fn situations_have_a_row_for_each_entity_in_each_frame() {
        let ball = |y| {
            let bounds = Rect::new(7, y, 1, 1);
            Object { id: 1, kind: 0, position: [7, y], bounds, symbol: 0, sighted: true }
        };
        let scene = |objects| Scene { action: Default::default(), objects };
        let tracks = Tracks {
            kinds: vec![Kind { name: "=a,b".into(), role: Role::Moving, controlled: false }],
            scenes: [vec![ball(3)], vec![ball(1)], vec![]].map(scene).into(),
            ..Tracks::default()
        };
        let mut text = Vec::new();
        write_situations(&mut text, &Situations::causal(&tracks), &(1..3)).unwrap();
        assert_eq!(
            String::from_utf8(text).unwrap(),
            "frame,entity,id,visible,x,y,vx,vy,symbol,action,pointer\n\
             1,\"'=a,b\",1,1,7,1,0,-2,0,none,\n\
             2,\"'=a,b\",,0,,,,,,none,\n"
        );
    }
}
