//! Pairs the steps of imported play with its pictures, so that input *t* led to frame *t*.

use onlooker_recording::Outcome;
use onlooker_recording::import::Align;
use onlooker_scene::Input;

use super::joins::Stretch;

/// One frame of imported play.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub picture: u64,
    pub input: Input,
    pub outcome: Outcome,
}

/// There is an input and an outcome for each step. An action, its reward and its end stay together.
pub fn rows(
    stretches: &[Stretch],
    inputs: &[Input],
    outcomes: &[Outcome],
    align: Align,
) -> Vec<Row> {
    let mut rows = Vec::<Row>::new();
    for stretch in stretches {
        let mut steps = Vec::from_iter(stretch.steps.clone().map(|at| (inputs[at], outcomes[at])));
        let idle = |Outcome { reward, lives, .. }| {
            (Input::default(), Outcome { reward: reward.map(|_| 0.0), lives, ..Outcome::default() })
        };
        if align == Align::TakenOn {
            steps.insert(0, idle(steps[0].1));
        } else {
            steps.push(idle(steps[steps.len() - 1].1));
        }
        let last = stretch.pictures.len() - 1;
        let end = outcomes[stretch.steps.end - 1].end;
        if let Some(&(_, unseen)) = steps.get(last + 1) {
            // The picture that this came with was not saved, so the last one keeps the score whole.
            let kept = &mut steps[last].1;
            kept.reward = kept.reward.into_iter().chain(unseen.reward).reduce(|a, b| a + b);
            kept.lives = unseen.lives;
        }
        for (at, (picture, (input, outcome))) in stretch.pictures.clone().zip(steps).enumerate() {
            let outcome = Outcome { end: end.filter(|_| at == last), ..outcome };
            rows.push(Row { picture: picture as u64, input, outcome });
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steps 1 to 4 with those codes and rewards, and an end on 2, as each frame's code, reward and end.
    fn read(pictures: [usize; 2], align: Align) -> String {
        let inputs = [1, 2, 3, 4].map(|code| Input { code: Some(code), ..Input::default() });
        let outcomes =
            [1.0, 2.0, 3.0, 4.0].map(|step| Outcome::new(Some(step), step == 2.0, false));
        let stretches = [(0..2, 0..pictures[0]), (2..4, pictures[0]..pictures[1])];
        let stretches = stretches.map(|(steps, pictures)| Stretch { steps, pictures });
        let frame = |Row { input, outcome, .. }| {
            let end = if outcome.end.is_some() { "." } else { "" };
            format!("{}{}{end}", input.code.unwrap_or(0), outcome.reward.unwrap())
        };
        Vec::from_iter(rows(&stretches, &inputs, &outcomes, align).into_iter().map(frame)).join(" ")
    }

    #[test]
    fn no_action_crosses_an_end_and_no_reward_is_lost() {
        assert_eq!(read([2, 4], Align::LedTo), "11 22. 33 44");
        assert_eq!(read([2, 4], Align::TakenOn), "00 13. 00 37");
        assert_eq!(read([2, 5], Align::TakenOn), "00 13. 00 33 44");
        assert_eq!(read([3, 6], Align::TakenOn), "00 11 22. 00 33 44");
        assert_eq!(read([3, 5], Align::LedTo), "11 22 00. 33 44");
    }
}
