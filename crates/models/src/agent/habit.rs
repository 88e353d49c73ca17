//! The ways in which an agent may choose its actions.

use onlooker_scene::Buttons;

/// For how long Fire is down, and the stick on one side in a waggle and in a sweep, in seconds.
const TAP_SECONDS: f64 = 1.0 / 15.0;
const WAGGLE_SECONDS: f64 = 0.4;
const SWEEP_SECONDS: f64 = 2.0;

/// What a blind habit does with one axis of the stick, or with Fire.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lean {
    Free,
    /// Left or up.
    Back,
    /// Right, down, or Fire held.
    Onward,
    /// From side to side quickly, or Fire tapped.
    Waggle,
    Sweep,
}

/// How actions are chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Habit {
    /// By looking ahead in the learned game.
    Plan,
    /// By learned action values.
    Values,
    /// The same, but never into a death that the rules foresee.
    Shielded,
    /// With no look at the game, by the leans of x, y and Fire. With none it presses at random.
    Blind([Lean; 3]),
}

impl Habit {
    pub(super) fn is_blind(self) -> bool {
        matches!(self, Self::Blind(_))
    }

    pub(super) fn goes_by_values(self) -> bool {
        matches!(self, Self::Values | Self::Shielded)
    }

    /// All that differ in a game with these inputs.
    pub(super) fn all(allowed: &[Buttons]) -> Vec<Self> {
        let leans = |part: usize| {
            let has = |value: i32| allowed.iter().any(|buttons| buttons.parts()[part] == value);
            let all = [
                (Lean::Free, true),
                (Lean::Back, has(-1)),
                (Lean::Onward, has(1)),
                (Lean::Waggle, has(1)),
                (Lean::Sweep, has(-1) && has(1)),
            ];
            Vec::from_iter(all.into_iter().filter(|(_, suits)| *suits).map(|(lean, _)| lean))
        };
        let ([across, down, fires], mut all) =
            ([0, 1, 2].map(leans), vec![Self::Plan, Self::Values, Self::Shielded]);
        for (x, y) in across.iter().flat_map(|x| down.iter().map(move |y| (*x, *y))) {
            all.extend(fires.iter().map(|fire| Self::Blind([x, y, *fire])));
        }
        all
    }
}

/// What some leans hold in a step, at so many steps a second. Nothing if all are free.
pub(super) fn held(leans: [Lean; 3], step: u64, rate: f64) -> Option<Buttons> {
    let side = |seconds: f64| (step / ((seconds * rate).round() as u64).max(1) % 2) as i32;
    let parts = [0, 1, 2].map(|part| match leans[part] {
        Lean::Free => 0,
        Lean::Back => -1,
        Lean::Onward => 1,
        Lean::Waggle if part == 2 => side(TAP_SECONDS),
        Lean::Waggle => 2 * side(WAGGLE_SECONDS) - 1,
        Lean::Sweep => 2 * side(SWEEP_SECONDS) - 1,
    });
    (leans != [Lean::Free; 3]).then(|| Buttons::of_parts(parts))
}

impl std::fmt::Display for Habit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let leans = match self {
            Self::Plan => return out.write_str("plans"),
            Self::Values => return out.write_str("does what has paid before"),
            Self::Shielded => return out.write_str("does what has paid before, if it is safe"),
            Self::Blind([Lean::Free, Lean::Free, Lean::Free]) => {
                return out.write_str("presses at random");
            }
            Self::Blind(leans) => leans,
        };
        let names = [
            ["left", "right", "left and right"],
            ["up", "down", "up and down"],
            ["", "Fire", "Fire"],
        ];
        let words = leans.iter().zip(names).filter_map(|(lean, [back, onward, both])| match lean {
            Lean::Free => None,
            Lean::Back => Some(format!("holds {back}")),
            Lean::Onward => Some(format!("holds {onward}")),
            Lean::Waggle => Some(format!("taps {both}")),
            Lean::Sweep => Some(format!("sweeps {both}")),
        });
        out.write_str(&Vec::from_iter(words).join(", "))
    }
}
