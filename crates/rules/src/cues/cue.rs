//! The things that a character might react to, each as a small number for every frame.

use serde::Serialize;

use super::path::{Path, centre};
use crate::play::Play;

/// No cue has a value this large.
pub(crate) const VALUES: usize = 11;

/// Something that a player can see.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// How far another object is to one side of the character.
    GapInX,
    GapInY,
    /// Another object is in contact with it.
    Touch,
    /// Another object reverses.
    TurnInX,
    TurnInY,
    /// Another object comes into sight, or goes out of it.
    ComingOrGoing,
    Stick,
    Fire,
}

impl Cue {
    pub(crate) const OF_OBJECTS: [Self; 6] = [
        Self::GapInX,
        Self::GapInY,
        Self::Touch,
        Self::TurnInX,
        Self::TurnInY,
        Self::ComingOrGoing,
    ];
    pub(crate) const OF_INPUTS: [Self; 2] = [Self::Stick, Self::Fire];

    pub(crate) fn words(self, source: &str) -> String {
        match self {
            Self::GapInX => format!("how far {source} is to its left or right"),
            Self::GapInY => format!("how far {source} is above or below it"),
            Self::Touch => format!("touching {source}"),
            Self::TurnInX => format!("{source} turning back in x"),
            Self::TurnInY => format!("{source} turning back in y"),
            Self::ComingOrGoing => format!("{source} appearing or vanishing"),
            Self::Stick => "the stick".into(),
            Self::Fire => "the fire button".into(),
        }
    }

    /// The axis of a gap.
    pub(crate) fn gap_axis(self) -> Option<usize> {
        [Self::GapInX, Self::GapInY].iter().position(|gap| *gap == self)
    }

    /// What each frame shows of it. For a gap that is the other object's centre.
    pub(crate) fn signal(self, play: &Play, own: &Path, other: &Path) -> Vec<Option<i32>> {
        let mut heading = 0;
        let mut turn = |frame: usize, axis: usize| {
            let way = other.step(frame).map(|by| by[axis].signum());
            let turned = way.filter(|way| way * heading < 0);
            heading = way.map_or(0, |way| if way == 0 { heading } else { way });
            turned.map_or(0, |way| 1 + i32::from(way > 0))
        };
        let value = |frame: usize| {
            let buttons = play.scenes()[frame].action.buttons;
            Some(match self {
                Self::GapInX => centre(other.0[frame]?, 0),
                Self::GapInY => centre(other.0[frame]?, 1),
                Self::Touch => {
                    own.0[frame]?.bounds.grown(1).overlaps(other.0[frame]?.bounds).into()
                }
                Self::TurnInX => turn(frame, 0),
                Self::TurnInY => turn(frame, 1),
                Self::ComingOrGoing => {
                    let shows = [frame.saturating_sub(1), frame].map(|at| other.0[at].is_some());
                    if shows[0] == shows[1] { 0 } else { 1 + i32::from(shows[1]) }
                }
                Self::Stick => 3 * (buttons.direction()[0] + 1) + buttons.direction()[1] + 1,
                Self::Fire => buttons.contains(onlooker_scene::Buttons::FIRE).into(),
            })
        };
        (0..play.end).map(value).collect()
    }
}

/// Small gaps are told apart finely, and large ones coarsely.
pub(crate) fn gap_class(gap: Option<i32>) -> u8 {
    let Some(gap) = gap else { return 0 };
    let size = [1, 2, 4, 9].iter().filter(|least| gap.abs() >= **least).count() as i32;
    (5 + gap.signum() * size) as u8
}
