//! Figures 11 to 18: one thing changes at a time, and all else stays as in the paper.

use anyhow::{Result, ensure};
use onlooker_gas::{Growth, Params};
use onlooker_report::format_number;
use serde::Deserialize;

use super::claims::{Claim, Expect, report};
use super::course::{Course, Measure, Runs, Series, Syllabus, numbers, show};
use super::world::{Teacher, World};
use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    runs: Runs,
    sweeps: Vec<Sweep>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sweep {
    figure: String,
    title: String,
    vary: Knob,
    values: Vec<f64>,
    claims: Vec<(Measure, Expect, String)>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Knob {
    Player,
    Teachers,
    Rate,
    WinnerStep,
    NeighbourStep,
    MaxAge,
    /// The errors depend on a game's units, so they are varied by factors.
    MaxErrorFactor,
    ErrorDecayFactor,
    /// For these three, 0 is off.
    ForgetAfter,
    SlowAfter,
    Literal,
}

/// One setting of a knob.
struct Variant {
    name: String,
    params: Params,
    player: Option<u64>,
    teachers: Option<u64>,
    rate: f64,
}

impl Variant {
    fn new(knob: Knob, value: f64, world: &World) -> Result<Self> {
        let (name, rate) = (format_number(value), Teacher::of(0).rate);
        let mut variant = Self { name, params: world.params, player: None, teachers: None, rate };
        let Self { name, params, .. } = &mut variant;
        let Growth::Sgng { max_error, error_decay, literal } = &mut params.growth else {
            unreachable!("every world starts from SGNG")
        };
        let mut scale = |setting: &mut f64| {
            *setting *= value;
            *name = format_number(*setting);
        };
        let wait = Some(value as u64).filter(|&inputs| inputs > 0);
        match knob {
            Knob::Player => variant.player = Some((value as u64).saturating_sub(1)),
            Knob::Teachers => variant.teachers = Some(value as u64),
            Knob::Rate => variant.rate = value,
            Knob::WinnerStep => params.winner_step = value,
            Knob::NeighbourStep => params.neighbour_step = value,
            Knob::MaxAge => params.max_age = value as u32,
            Knob::MaxErrorFactor => scale(max_error),
            Knob::ErrorDecayFactor => scale(error_decay),
            Knob::ForgetAfter => params.forget_after = wait,
            Knob::SlowAfter => params.slow_after = wait,
            Knob::Literal => *literal = value != 0.0,
        }
        match knob {
            Knob::ForgetAfter | Knob::SlowAfter | Knob::Literal if value == 0.0 => {
                variant.name = "off".into()
            }
            Knob::Literal => variant.name = "on".into(),
            _ => {}
        }
        ensure!((0.1..=100.0).contains(&variant.rate), "a rate must be from 0.1 to 100");
        ensure!((1..=64).contains(&variant.teachers.unwrap_or(1)), "teachers must be from 1 to 64");
        Ok(variant)
    }

    fn course(&self, world: &World, minutes: f64, seed: u64) -> Result<Course> {
        let mut teachers: Vec<_> = (0..self.teachers.unwrap_or(1))
            .map(|number| {
                let player = self
                    .teachers
                    .map(|_| seed.wrapping_mul(65).wrapping_add(number))
                    .or(self.player);
                world.positions(Teacher { seed, player, rate: self.rate })
            })
            .collect();
        let count = teachers.len();
        let in_turn = (0..count).cycle().map_while(|turn| teachers[turn].next());
        let rate = self.rate * count as f64;
        Syllabus { reference: &world.reference, minutes, rate, counts: &[] }
            .teach(self.params, in_turn)
    }
}

pub fn run(context: &Context) -> Result<Outcome> {
    let Settings { runs, sweeps } = context.settings()?;
    let (runs, world) = (runs.checked(context)?, World::main(context)?);
    let (mut claims, mut all, mut account) = (Vec::new(), Vec::new(), world.account.clone());
    for sweep in &sweeps {
        let mut series = Vec::new();
        for &value in &sweep.values {
            if matches!(sweep.vary, Knob::Player | Knob::Teachers) && value > world.players() as f64
            {
                continue;
            }
            let variant = Variant::new(sweep.vary, value, &world)?;
            let courses = runs.each_seed(context, &sweep.title, |seed| {
                variant.course(&world, runs.minutes, seed)
            })?;
            series.push(Series { name: variant.name, courses });
        }
        if series.len() < 2 {
            account +=
                &format!(" There are too few values or players to judge figure {}.", sweep.figure);
        }
        for (measure, expect, text) in sweep.claims.iter().filter(|_| series.len() >= 2) {
            let values: Vec<Vec<f64>> =
                series.iter().map(|series| series.results(*measure)).collect();
            claims.push(Claim::compare(&sweep.figure, text, *expect, measure.name(), &values));
        }
        all.push(series);
    }

    let results = sweeps.iter().zip(&all).map(|(sweep, series)| (&sweep.title, numbers(series)));
    let mut outcome = report(&account, runs.seeds, &claims, serde_json::Value::from_iter(results))?;
    for (sweep, series) in sweeps.iter().zip(&all).filter(|(_, series)| !series.is_empty()) {
        let is_papers = sweep.figure.parse::<u32>().is_ok();
        let title = if is_papers {
            format!("Figure {}: {}", sweep.figure, sweep.title)
        } else {
            sweep.title.clone()
        };
        let caption = format!("{title}, on the {}.", world.name);
        outcome.page.heading(&title);
        show(&mut outcome, &title, &caption, series, &Measure::USUAL)?;
    }
    Ok(outcome)
}
