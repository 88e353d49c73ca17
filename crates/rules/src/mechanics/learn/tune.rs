//! Settles by free runs what single steps cannot: just where a bounce begins, and whether an
//! entity keeps to the real game longer by its motion and events or by its decision list.

use onlooker_scene::{Observations, in_parallel};

use crate::lists::Rules;
use crate::mechanics::Game;
use crate::mechanics::horizon::Runs;
use crate::mechanics::model::{Effect, Mechanics, Motion, Rule, Trigger};

/// About how many runs judge one setting.
const RUNS: usize = 120;
/// Fewer would fit a margin to their own accidents.
const FEWEST_RUNS: usize = 30;
/// The shifts in pixels that are tried for each margin and limit.
const SHIFTS: [i32; 6] = [-1, 1, -2, 2, -3, 3];
/// A decision list is slower to run and harder to read, so it must keep up this many times as long,
/// and for this many frames.
const ADVANTAGE: f64 = 1.25;
const FEWEST_FRAMES: f64 = 90.0;

fn game(mechanics: &Mechanics, rules: &Rules, play: &Observations) -> Game {
    Game::new(mechanics, rules, &play.tracks.kinds, &play.layout, &play.tracks.scenery, 0)
}

/// Runs from some of the play, which is watched no further than they need.
fn runs<'a>(
    mechanics: &Mechanics,
    rules: &Rules,
    plays: &'a [Observations],
    kind: &str,
) -> Vec<Runs<'a>> {
    let starts = |play: &Observations| onlooker_scene::Horizon::starts(&play.tracks, kind).len();
    let mut total = 0;
    let enough = plays.iter().take_while(|play| {
        let more = total < 3 * RUNS;
        total += if more { starts(play) } else { 0 };
        more
    });
    let plays = Vec::from_iter(enough);
    let watch = |play: &'a Observations| {
        Ok::<_, ()>(Runs::new(&game(mechanics, rules, play), play, kind, total / RUNS + 1))
    };
    in_parallel(plays, watch).unwrap_or_default()
}

fn mean_length(runs: &[Runs], game: &Game) -> f64 {
    let lengths = |runs: &Runs| Ok::<_, ()>(Vec::from_iter(runs.lengths(game.setup())));
    let lengths = in_parallel(runs, lengths).unwrap_or_default().concat();
    lengths.iter().sum::<usize>() as f64 / lengths.len().max(1) as f64
}

/// Coordinate descent on the margins and limits of the rules of something that bounces.
pub(super) fn margins(mechanics: &mut Mechanics, rules: &Rules, plays: &[Observations]) {
    for at in 0..mechanics.entities.len() {
        let entity = &mechanics.entities[at];
        let bouncing = entity
            .rules
            .iter()
            .enumerate()
            .filter(|it| it.1.bounce().is_some() || it.1.effects.contains(&Effect::LoseLife));
        let knobs = bouncing.flat_map(|(rule, it)| {
            (0..if matches!(it.trigger, Trigger::Touches { .. }) { 2 } else { 1 })
                .map(move |axis| (rule, axis))
        });
        let knobs = Vec::from_iter(knobs);
        if entity.motion != Motion::Straight || entity.rules.iter().all(|it| it.bounce().is_none())
        {
            continue;
        }
        let runs = runs(mechanics, rules, plays, &entity.kind);
        let length = |mechanics: &Mechanics| mean_length(&runs, &game(mechanics, rules, &plays[0]));
        if runs.iter().map(Runs::count).sum::<usize>() < FEWEST_RUNS {
            continue;
        }
        let mut best = length(mechanics);
        for &(rule, axis) in knobs.iter().rev().chain(&knobs) {
            let from = mechanics.clone();
            for shift in SHIFTS {
                let mut tried = from.clone();
                match &mut tried.entities[at].rules[rule].trigger {
                    Trigger::Touches { margin, .. } => margin[axis] += shift,
                    Trigger::Reaches(_, limit) => *limit += shift,
                    _ => {}
                }
                let length = length(&tried);
                if length > best * 1.01 {
                    (best, *mechanics) = (length, tried);
                }
            }
        }
    }
}

pub(super) fn choose_exact(mechanics: &mut Mechanics, rules: &Rules, plays: &[Observations]) {
    // A list cannot remove a piece or keep to a maze, and makes no second object.
    let may_be_exact = |at: &usize| {
        let entity = &mechanics.entities[*at];
        let is_lone = entity.starts.len() <= 1
            && entity
                .rules
                .iter()
                .all(|it| !matches!(it.trigger, Trigger::Fewer { count: 2.., .. }));
        let has_part = entity.rules.iter().any(|it| {
            it.effects.contains(&Effect::Remove) || it.effects.contains(&Effect::LoseLife)
        });
        // What only flies straight or obeys the stick has no exceptions worth a list.
        let turns = |it: &Rule| it.bounce().is_some() || it.trigger == Trigger::EachFrame;
        let is_subtle =
            matches!(entity.motion, Motion::Follows { .. }) || entity.rules.iter().any(turns);
        is_subtle
            && is_lone
            && !has_part
            && !entity.exact
            && entity.heading.is_none()
            && entity.clearance.is_none()
            && !entity.restarts
    };
    let eligible = Vec::from_iter((0..mechanics.entities.len()).filter(may_be_exact));
    let mut listed = mechanics.clone();
    eligible.iter().for_each(|at| listed.entities[*at].exact = true);
    let length = |mechanics: &Mechanics, at: usize| {
        let runs = runs(mechanics, rules, plays, &mechanics.entities[at].kind);
        mean_length(&runs, &game(mechanics, rules, &plays[0]))
    };
    let is_better = |at: &usize| {
        let needed = (ADVANTAGE * length(mechanics, *at)).max(FEWEST_FRAMES);
        needed < onlooker_scene::Horizon::LONGEST as f64 && length(&listed, *at) > needed
    };
    for at in Vec::from_iter(eligible.into_iter().filter(is_better)) {
        mechanics.entities[at].exact = true;
    }
}
