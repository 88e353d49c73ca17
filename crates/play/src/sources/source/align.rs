//! Pairs the steps of imported play with its frames, so that input *t* led to frame *t*.

use anyhow::{Result, bail};
use onlooker_recording::Outcome;
use onlooker_recording::import::Align;
use onlooker_scene::Input;

/// One input and one outcome a frame. Either is empty where the source has none.
#[derive(Debug, Default, PartialEq)]
pub struct Aligned {
    pub inputs: Vec<Input>,
    pub outcomes: Vec<Outcome>,
    /// Which reading was taken, where nobody had said.
    pub warning: Option<String>,
}

pub fn align(
    mut inputs: Vec<Input>,
    mut outcomes: Vec<Outcome>,
    frames: usize,
    stated: Option<Align>,
) -> Result<Aligned> {
    let (steps, has_inputs) = (inputs.len().max(outcomes.len()), !inputs.is_empty());
    if has_inputs && !outcomes.is_empty() && inputs.len() != outcomes.len() {
        bail!(
            "it has {} actions but {} rewards or ends; give one of each a step",
            inputs.len(),
            outcomes.len()
        );
    }
    let (starts, has_outcomes) = (Outcome::episodes(&outcomes), !outcomes.is_empty());
    let spare = frames.checked_sub(steps).filter(|&spare| spare <= 1 || spare == starts.len());
    let Some(spare) = spare else {
        bail!(
            "it has {frames} frames but {steps} actions; give one action a frame, with at most one \
             more frame at the end of the play or of each episode"
        );
    };
    let reading = stated.unwrap_or(if spare > 0 { Align::TakenOn } else { Align::LedTo });
    inputs.resize(steps, Input::default());
    outcomes.resize(steps, Outcome::default());
    let mut aligned = Aligned::default();
    let ends = starts.iter().skip(1).copied().chain([steps as u64]);
    for (start, end) in starts.iter().zip(ends).map(|(&start, end)| (start as usize, end as usize))
    {
        let (mut inputs, mut outcomes) =
            (inputs[start..end].to_vec(), outcomes[start..end].to_vec());
        if spare == starts.len() || spare > 0 && end == steps {
            // The episode has one frame more than it has steps.
            let at =
                if reading == Align::TakenOn && spare == starts.len() { 0 } else { end - start };
            let Outcome { reward, lives, .. } = outcomes[at.saturating_sub(1)];
            let idle = Outcome { reward: reward.map(|_| 0.0), lives, ..Outcome::default() };
            outcomes.insert(at, idle);
            let last = outcomes[end - start - 1].end.take();
            outcomes[end - start].end = outcomes[end - start].end.or(last);
            inputs.push(Input::default());
        }
        if reading == Align::TakenOn {
            // Its last action led to a frame that is not there, and its first frame came of none.
            inputs.pop();
            inputs.insert(0, Input::default());
        }
        aligned.inputs.extend(inputs.into_iter().filter(|_| has_inputs));
        aligned.outcomes.extend(outcomes.into_iter().filter(|_| has_outcomes));
    }
    aligned.warning = (has_inputs && stated.is_none()).then(|| match reading {
        Align::TakenOn => format!(
            "it has {frames} frames for {steps} actions, so action t is read as taken on frame t, \
             as with `align=taken-on`"
        ),
        _ => "action t is read as the one that led to frame t; if it was taken on seeing frame t, \
              as in a Gymnasium loop, import it with `align=taken-on`"
            .into(),
    });
    Ok(aligned)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steps 1 to 4 with those codes and rewards, as each frame's code, reward and end.
    fn read(frames: usize, ends: &[u8], stated: Option<Align>) -> String {
        let inputs = (1..=4).map(|code| Input { code: Some(code), ..Input::default() }).collect();
        let outcome = |step: u8| Outcome::new(Some(step.into()), ends.contains(&step), false);
        let aligned = align(inputs, (1..=4).map(outcome).collect(), frames, stated).unwrap();
        assert_eq!(aligned.warning.is_some(), stated.is_none());
        let frame = |(input, outcome): (&Input, &Outcome)| {
            let end = if outcome.end.is_some() { "." } else { "" };
            format!("{}{}{end}", input.code.unwrap_or(0), outcome.reward.unwrap())
        };
        Vec::from_iter(aligned.inputs.iter().zip(&aligned.outcomes).map(frame)).join(" ")
    }

    #[test]
    fn no_action_crosses_an_end_and_no_reward_is_lost() {
        assert_eq!(read(4, &[2], None), "11 22. 33 44");
        assert_eq!(read(4, &[2, 4], Some(Align::TakenOn)), "01 12. 03 34.");
        assert_eq!(read(5, &[4], None), "00 11 22 33 44.");
        assert_eq!(read(5, &[4], Some(Align::LedTo)), "11 22 33 44 00.");
        assert_eq!(read(5, &[2], None), "01 12. 03 34 40");
        assert_eq!(read(6, &[2, 4], None), "00 11 22. 00 33 44.");
        assert!(align(vec![Input::default(); 4], Vec::new(), 6, None).is_err());
    }
}
