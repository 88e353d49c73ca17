//! A game of two paddles and a ball. The player's paddle follows Up and Down, and is absolute on
//! the left stick's x axis.
//!
//! | Setting | Default | Meaning |
//! |---|---|---|
//! | `opponent` | `fair` | `fair`, `extrapolating`, `noisy` or `cheat` |
//! | `delay` | 1 | Frames from a picture to the opponent's first move in answer to it |
//! | `speed` | 3 | The opponent's longest move |
//! | `serve` | `random` | With `carried`, the hidden ball flies on, so its return can be worked out |
//! | `wait` | 60 | The frames without a ball before each serve |
//! | `pauses` | `none` | Now and then the game stops, with its picture `frozen`, the ball `hidden`, or all `blank` |
//! | `seed` | 0 | Of the serves and the noise |

use crate::opponent::Opponent;
use crate::{Game, Output, Pad, Picture, Settings};

const TOP: i32 = 30;
const BOTTOM: i32 = 190;
const PADDLE: [i32; 2] = [4, 16];
const BALL: [i32; 2] = [2, 4];
const PADDLE_COLUMNS: [i32; 2] = [16, 140];
/// The columns at which the ball touches each paddle.
const FACES: [i32; 2] = [PADDLE_COLUMNS[0] + PADDLE[0], PADDLE_COLUMNS[1] - BALL[0]];
const LOWEST: i32 = BOTTOM - PADDLE[1];
const SERVE_COLUMN: i32 = 80;
/// The joypad's ids for Up and Down.
const UP_DOWN: [u64; 2] = [4, 5];
pub(crate) const BALL_ROWS: [i32; 2] = [TOP, BOTTOM - BALL[1]];
/// The mean frames from one pause to the next, and the shortest and longest pause.
const PAUSE_GAP: i32 = 300;
const PAUSE_FRAMES: [i32; 2] = [20, 200];

/// Seeded random numbers (Knuth's 64-bit linear congruential generator).
pub(crate) struct Dice(u64);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub fn within(&mut self, least: i32, most: i32) -> i32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        least + (self.0 >> 33) as i32 % (most - least + 1)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ball {
    pub at: [i32; 2],
    pub velocity: [i32; 2],
}

impl Ball {
    /// One frame's flight between the walls.
    pub fn fly(&mut self) {
        if !(BALL_ROWS[0]..=BALL_ROWS[1]).contains(&(self.at[1] + self.velocity[1])) {
            self.velocity[1] *= -1;
        }
        self.at = [0, 1].map(|axis| self.at[axis] + self.velocity[axis]);
    }

    /// For a ball that is flying left.
    pub fn frames_to_computer(&self) -> i32 {
        (FACES[0] - self.at[0]) / self.velocity[0]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pauses {
    None,
    Frozen,
    Hidden,
    Blank,
}

/// The game itself, for programs that want its pictures without a libretro host.
pub struct Paddles {
    ball: Ball,
    /// Frames until the ball shows.
    wait: i32,
    serve_wait: i32,
    pauses: Pauses,
    /// Frames until play goes on.
    pause: i32,
    is_carried: bool,
    paddles: [i32; 2],
    /// How far Up and Down have taken the player's paddle.
    nudge: i32,
    /// The ids of the buttons that do that, as `up=` and `down=` set them.
    buttons: [u64; 2],
    /// False with `stick=0`.
    has_stick: bool,
    speed: i32,
    opponent: Opponent,
    dice: Dice,
}

impl Paddles {
    pub const SIZE: [usize; 2] = [160, 200];
    /// The ground, the ball and walls, the computer and the player, as `0xRRGGBB`.
    pub const COLOURS: [u32; 4] = [0x103020, 0xffffff, 0xff4040, 0x80c0ff];

    /// A game with the `key=value` settings of a ROM. Absent if one of them is wrong.
    pub fn new(rom: &str) -> Option<Self> {
        let settings = Settings::of(rom);
        let word = |key, default| settings.0.get(key).map_or(default, String::as_str);
        let number = |key, default| word(key, default).parse::<u64>().ok();
        let seed = number("seed", "0")?;
        let serve_wait = number("wait", "60")?.clamp(1, 36_000) as i32;
        Some(Self {
            ball: Ball { at: [SERVE_COLUMN, 100], velocity: [2, 1] },
            wait: 0,
            serve_wait,
            pauses: match word("pauses", "none") {
                "none" => Pauses::None,
                "frozen" => Pauses::Frozen,
                "hidden" => Pauses::Hidden,
                "blank" => Pauses::Blank,
                _ => return None,
            },
            pause: 0,
            is_carried: ["random", "carried"]
                .iter()
                .position(|it| *it == word("serve", "random"))?
                == 1,
            paddles: [100, 100],
            nudge: 0,
            buttons: [0, 1]
                .map(|at| settings.number(["up", "down"][at]).unwrap_or(UP_DOWN[at]) % 16),
            has_stick: settings.number("stick") != Some(0),
            speed: number("speed", "3")?.min(100) as i32,
            opponent: Opponent::new(
                word("opponent", "fair"),
                number("delay", "1")?,
                serve_wait,
                Dice::new(!seed),
            )?,
            dice: Dice::new(seed),
        })
    }

    /// Plays one frame.
    pub fn advance(&mut self, pad: Pad) {
        if self.pauses != Pauses::None && self.pause == 0 && self.dice.within(1, PAUSE_GAP) == 1 {
            self.pause = self.dice.within(PAUSE_FRAMES[0], PAUSE_FRAMES[1]);
        }
        self.pause = (self.pause - 1).max(0);
        if self.pause > 0 {
            return;
        }
        let [up, down] = self.buttons.map(|id| i32::from(pad.buttons >> id & 1));
        self.nudge = (self.nudge + 4 * (down - up)).clamp(TOP - LOWEST, 0);
        self.paddles[1] = (LOWEST + self.nudge
            - i32::from(self.has_stick) * i32::from(pad.sticks[0]) / 160)
            .clamp(TOP, LOWEST);
        let (drawn, hidden) = (self.wait == 0, self.wait > 0);
        let aim =
            self.opponent.aim(drawn.then_some(self.ball.at), hidden.then_some(self.ball.at[1]));
        let gap = aim.map_or(0, |row| row - self.level_with(0));
        self.paddles[0] = (self.paddles[0] + gap.clamp(-self.speed, self.speed)).clamp(TOP, LOWEST);
        if hidden {
            self.wait -= 1;
            return;
        }
        let side = usize::from(self.ball.velocity[0] > 0);
        let offset = self.ball.at[1] - self.level_with(side);
        if self.ball.at[0] == FACES[side] && offset.abs() < (PADDLE[1] + BALL[1]) / 2 {
            let steepness = 1 + offset.abs() / 3;
            self.ball.velocity =
                [-self.ball.velocity[0], if offset < 0 { -1 } else { 1 } * steepness];
        }
        self.ball.fly();
        if !(4..=154).contains(&self.ball.at[0]) {
            self.prepare_serve();
        }
    }

    /// The row of a ball that faces the middle of a paddle.
    fn level_with(&self, side: usize) -> i32 {
        self.paddles[side] + (PADDLE[1] - BALL[1]) / 2
    }

    fn prepare_serve(&mut self) {
        let mut pick =
            |options: &[i32]| options[self.dice.within(0, options.len() as i32 - 1) as usize];
        let velocity = [pick(&[-2, 2]), pick(&[-2, -1, 1, 2])];
        if self.is_carried {
            (0..self.serve_wait).for_each(|_| self.ball.fly());
        } else {
            self.ball.at[1] = self.dice.within(TOP + 10, BOTTOM - 14);
        }
        (self.ball.at[0], self.ball.velocity, self.wait) =
            (SERVE_COLUMN, velocity, self.serve_wait);
    }

    /// The latest frame, as places in [`Self::COLOURS`].
    pub fn picture(&self) -> Vec<u8> {
        let [width, height] = Self::SIZE;
        let mut pixels = vec![0; width * height];
        let shown = if self.pause > 0 { self.pauses } else { Pauses::None };
        if shown == Pauses::Blank {
            return pixels;
        }
        let mut fill = |[left, top]: [i32; 2], [wide, high]: [i32; 2], colour: u8| {
            for y in top..top + high {
                pixels[y as usize * width + left as usize..][..wide as usize].fill(colour);
            }
        };
        fill([PADDLE_COLUMNS[0], self.paddles[0]], PADDLE, 2);
        fill([PADDLE_COLUMNS[1], self.paddles[1]], PADDLE, 3);
        if self.wait == 0 && shown != Pauses::Hidden {
            fill(self.ball.at, BALL, 1);
        }
        fill([0, TOP - 10], [width as i32, 10], 1);
        fill([0, BOTTOM], [width as i32, 10], 1);
        pixels
    }
}

impl Game for Paddles {
    fn step(&mut self, pads: [Pad; 2]) -> Output {
        self.advance(pads[0]);
        let pixels = self.picture().into_iter().map(|at| Self::COLOURS[usize::from(at)]).collect();
        Output::Draw(Picture { width: Self::SIZE[0], pixels })
    }
}
