//! The computer's side of [`Paddles`](crate::Paddles): three fair opponents and a cheat.

use std::collections::VecDeque;

use crate::paddles::{BALL_ROWS, Ball, Dice};

const LONGEST_DELAY: u64 = 60;
const MIDDLE: i32 = (BALL_ROWS[0] + BALL_ROWS[1]) / 2;

#[derive(Clone, Copy)]
enum Style {
    /// Follows the ball, and waits while there is none.
    Fair,
    /// Works out where the ball will arrive, and where a hidden one has flown on to.
    Extrapolating,
    /// Follows with an aim that drifts, and wanders while there is no ball.
    Noisy,
    /// Follows the ball, and goes to the next serve before it is shown.
    Cheat,
}

pub(crate) struct Opponent {
    style: Style,
    delay: usize,
    serve_wait: i32,
    /// The frames that it has yet to notice, the latest last.
    unnoticed: VecDeque<Option<[i32; 2]>>,
    /// The ball as it last noticed it, and how many frames before now that was.
    known: Option<(Ball, i32)>,
    error: i32,
    haunt: i32,
    dice: Dice,
}

impl Opponent {
    /// It sees each frame `delay` frames after it was drawn, from 1.
    pub fn new(style: &str, delay: u64, serve_wait: i32, dice: Dice) -> Option<Self> {
        let style = match style {
            "fair" => Style::Fair,
            "extrapolating" => Style::Extrapolating,
            "noisy" => Style::Noisy,
            "cheat" => Style::Cheat,
            _ => return None,
        };
        let delay = (1..=LONGEST_DELAY).contains(&delay).then_some(delay as usize)?;
        let unnoticed = VecDeque::new();
        Some(Self {
            style,
            delay,
            serve_wait,
            unnoticed,
            known: None,
            error: 0,
            haunt: MIDDLE,
            dice,
        })
    }

    /// The row of the ball that it wants to face, given the frame just drawn. Only the cheat
    /// looks at `next_serve`.
    pub fn aim(&mut self, drawn: Option<[i32; 2]>, next_serve: Option<i32>) -> Option<i32> {
        self.unnoticed.push_back(drawn);
        let is_due = self.unnoticed.len() >= self.delay;
        let seen = is_due.then(|| self.unnoticed.pop_front()).flatten().flatten();
        self.remember(seen);
        let row = seen.map(|[_, row]| row);
        match self.style {
            Style::Fair => row,
            Style::Cheat => next_serve.or(row),
            Style::Extrapolating => self.foresee(),
            Style::Noisy => {
                if self.dice.within(0, 7) == 0 {
                    self.error = self.dice.within(-4, 4);
                }
                if self.dice.within(0, 29) == 0 {
                    self.haunt = self.dice.within(BALL_ROWS[0], BALL_ROWS[1]);
                }
                Some(row.map_or(self.haunt, |row| row + self.error))
            }
        }
    }

    fn remember(&mut self, seen: Option<[i32; 2]>) {
        self.known = match (seen, self.known) {
            (Some(at), Some((last, 0))) => {
                Some((Ball { at, velocity: [0, 1].map(|axis| at[axis] - last.at[axis]) }, 0))
            }
            (Some(at), _) => Some((Ball { at, velocity: [0; 2] }, 0)),
            (None, known) => known.map(|(ball, age)| (ball, age + 1)),
        };
    }

    fn foresee(&self) -> Option<i32> {
        let (mut ball, age) = self.known?;
        let frames = match ball.velocity[0] {
            _ if age > 0 => self.serve_wait + 1,
            0 => return None,
            1.. => return Some(MIDDLE),
            _ => ball.frames_to_computer(),
        };
        (0..frames).for_each(|_| ball.fly());
        Some(ball.at[1])
    }
}
