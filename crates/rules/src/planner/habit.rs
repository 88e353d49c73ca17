//! A way of holding the controller that takes no model, for rewards that no rule foresees.

use onlooker_scene::Buttons;

/// For how long Fire is down, and the stick on one side in a waggle and in a sweep, in seconds.
const TAP_SECONDS: f64 = 1.0 / 15.0;
const WAGGLE_SECONDS: f64 = 0.4;
const SWEEP_SECONDS: f64 = 2.0;

/// What a habit does with one axis of the stick, or with Fire.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Lean {
    #[default]
    Free,
    /// Left or up.
    Back,
    /// Right, down, or Fire held.
    Onward,
    /// From side to side quickly, or Fire tapped.
    Waggle,
    Sweep,
}

/// The leans of x, y and Fire. A plan keeps to them unless the rules give it a reason not to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Habit {
    pub leans: [Lean; 3],
    /// Whether it is kept to with no plan at all.
    pub is_blind: bool,
    /// Whether learned action values stand in for its leans.
    pub is_valued: bool,
}

/// The x, y and Fire of an input.
pub(super) fn parts(buttons: Buttons) -> [i32; 3] {
    let [x, y] = buttons.direction();
    [x, y, buttons.contains(Buttons::FIRE).into()]
}

pub(super) fn pressing([x, y, fire]: [i32; 3]) -> Buttons {
    let held = [
        (x < 0, Buttons::LEFT),
        (x > 0, Buttons::RIGHT),
        (y < 0, Buttons::UP),
        (y > 0, Buttons::DOWN),
        (fire > 0, Buttons::FIRE),
    ];
    Buttons(held.into_iter().filter(|(is_held, _)| *is_held).map(|(_, button)| button.0).sum())
}

impl Habit {
    /// All that differ in a game with these inputs. The first leaves everything to the plan,
    /// and the last to the values.
    pub fn all(allowed: &[Buttons]) -> Vec<Self> {
        let leans = |part: usize| {
            let has = |value: i32| allowed.iter().any(|buttons| parts(*buttons)[part] == value);
            let all = [
                (Lean::Free, true),
                (Lean::Back, has(-1)),
                (Lean::Onward, has(1)),
                (Lean::Waggle, has(1)),
                (Lean::Sweep, has(-1) && has(1)),
            ];
            Vec::from_iter(all.into_iter().filter(|(_, suits)| *suits).map(|(lean, _)| lean))
        };
        let ([across, down, fires], mut all) = ([0, 1, 2].map(leans), Vec::new());
        for is_blind in [false, true] {
            for (x, y) in across.iter().flat_map(|x| down.iter().map(move |y| (*x, *y))) {
                all.extend(fires.iter().map(|fire| Self {
                    leans: [x, y, *fire],
                    is_blind,
                    is_valued: false,
                }));
            }
        }
        all.push(Self { is_blind: true, is_valued: true, ..Self::default() });
        all
    }

    /// What it holds in a frame, at so many frames a second.
    pub(super) fn at(&self, frame: usize, rate: f64) -> [i32; 3] {
        let side = |seconds: f64| (frame / ((seconds * rate).round() as usize).max(1) % 2) as i32;
        [0, 1, 2].map(|part| match self.leans[part] {
            Lean::Free => 0,
            Lean::Back => -1,
            Lean::Onward => 1,
            Lean::Waggle if part == 2 => side(TAP_SECONDS),
            Lean::Waggle => 2 * side(WAGGLE_SECONDS) - 1,
            Lean::Sweep => 2 * side(SWEEP_SECONDS) - 1,
        })
    }
}

impl std::fmt::Display for Habit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = [
            ["left", "right", "left and right"],
            ["up", "down", "up and down"],
            ["", "Fire", "Fire"],
        ];
        let words =
            self.leans.into_iter().zip(names).filter_map(
                |(lean, [back, onward, both])| match lean {
                    Lean::Free => None,
                    Lean::Back => Some(format!("holds {back}")),
                    Lean::Onward => Some(format!("holds {onward}")),
                    Lean::Waggle => Some(format!("taps {both}")),
                    Lean::Sweep => Some(format!("sweeps {both}")),
                },
            );
        let first = match (self.is_blind, self.leans == Self::default().leans) {
            _ if self.is_valued => "does what has paid before",
            (true, true) => "presses at random",
            (true, false) => "makes no plan",
            _ => "plans",
        };
        out.write_str(&Vec::from_iter([first.to_owned()].into_iter().chain(words)).join(", "))
    }
}
