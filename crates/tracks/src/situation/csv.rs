use std::io::{Result, Write};

use super::Situations;

const COLUMNS: [&str; 11] =
    ["frame", "entity", "id", "visible", "x", "y", "vx", "vy", "symbol", "action", "pointer"];

impl Situations {
    /// Writes one row for each object in each frame. A kind with nothing in sight gets one row
    /// with `visible` 0. `action` and `pointer` are those that led to the frame.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        self.write_csv_range(out, 0..u64::MAX)
    }

    /// Like [`Self::write_csv`], for some of the frames.
    pub fn write_csv_range(&self, out: impl Write, frames: std::ops::Range<u64>) -> Result<()> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(COLUMNS)?;
        for (frame, situation) in
            (0..).zip(&self.frames).filter(|(frame, _)| frames.contains(frame))
        {
            let (frame, buttons) = (frame.to_string(), situation.action.buttons.to_string());
            let pointer = situation.action.pointer.map(|at| at.to_string()).unwrap_or_default();
            for (index, kind) in self.kinds.iter().enumerate() {
                let name = crate::text::defused(&kind.name);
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
}
