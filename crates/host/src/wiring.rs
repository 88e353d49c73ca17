//! Makes Up and Down move a paddle on cores that read it from elsewhere.

use onlooker_scene::{Buttons, Pad};

/// What a core's paddle answers. Players, profiles and models all steer by Up and Down.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Wiring {
    #[default]
    Direct,
    /// Up and Down also press these.
    Buttons { up: Buttons, down: Buttons },
    /// The left stick's x is a knob, which each frame of Down turns by `turn`, within `ends`.
    /// Every other frame adds `wobble`, for Stella 8, which heeds a stick only while it moves.
    Stick { place: i16, turn: i16, ends: [i16; 2], wobble: i16, is_odd: bool },
}

impl Wiring {
    /// What the core must see for a player's pad. A stick off its centre sets the knob itself.
    pub fn apply(&mut self, pad: Pad) -> Pad {
        let down = pad.buttons.direction()[1];
        let buttons = Buttons(pad.buttons.0 & !(Buttons::LEFT | Buttons::RIGHT).0);
        match self {
            Self::Direct => pad,
            Self::Buttons { up: first, down: last } => Pad {
                buttons: buttons | [*first, Buttons::NONE, *last][(down + 1) as usize],
                ..pad
            },
            Self::Stick { place, turn, ends, wobble, is_odd } => {
                let turned = place
                    .saturating_add(turn.saturating_mul(down as i16))
                    .max(ends[0])
                    .min(ends[1]);
                *place = if pad.sticks[0] == 0 { turned } else { pad.sticks[0] };
                *is_odd = !*is_odd;
                let x = place.saturating_add(if *is_odd { *wobble } else { 0 });
                Pad { buttons, sticks: [x, pad.sticks[1], pad.sticks[2], pad.sticks[3]] }
            }
        }
    }
}
