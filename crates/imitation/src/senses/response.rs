//! How the player's object answers the stick.

use super::readings::{Cell, Readings};

/// For how many frames a push may go on moving the player.
pub const LAGS: usize = 10;

/// How far a push moves the player in its own frame and in each later one, by least squares.
/// None on an axis along which the player never pushes.
pub fn response(readings: &Readings, axis: &str) -> Option<[f64; LAGS]> {
    let [push, place] = ["push", "self"].map(|name| readings.column(&format!("{name}.{axis}")));
    let (push, place) = push.zip(place)?;
    let (mut products, mut moves) = ([[0.0; LAGS]; LAGS], [0.0; LAGS]);
    readings.for_each(|row, memory| {
        let number = |cell: Cell| cell.number().map(f64::from);
        let Some((now, before)) = number(row[place]).zip(number(memory.past(place, 1))) else {
            return;
        };
        let pushes: [f64; LAGS] =
            std::array::from_fn(|lag| number(memory.past(push, lag + 1)).unwrap_or(0.0));
        for (lag, own) in pushes.iter().enumerate() {
            moves[lag] += own * (now - before);
            products[lag].iter_mut().zip(pushes).for_each(|(sum, other)| *sum += own * other);
        }
    });
    // Gauss-Seidel, with the answer to a push never against it.
    let mut answers = [0.0; LAGS];
    for lag in (0..LAGS).cycle().take(200 * LAGS) {
        let explained: f64 = products[lag].iter().zip(answers).map(|(a, b)| a * b).sum();
        let change = (moves[lag] - explained) / (products[lag][lag] + 1.0);
        answers[lag] = f64::max(0.0, answers[lag] + change);
    }
    (products[0][0] > 0.0).then_some(answers)
}
