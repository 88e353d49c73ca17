//! The table, plot and means of the comparison.

use std::collections::BTreeSet;

use anyhow::Result;
use onlooker_report::{Figure, Plot, Section, Table};
use serde_json::json;

use super::{Scored, Settings};
use crate::Outcome;

/// A heading, and each clip's figure under it.
type Column<'a> = (String, Box<dyn Fn(&Scored) -> Option<f64> + 'a>);

fn columns<'a>(labels: &BTreeSet<&'a String>) -> Vec<Column<'a>> {
    let mut columns: Vec<Column> = vec![
        ("sprite".into(), Box::new(|clip| Some(clip.sprite.f1))),
        ("difference".into(), Box::new(|clip| Some(clip.difference.f1))),
        ("median background".into(), Box::new(|clip| Some(clip.baseline_f1))),
    ];
    for &label in labels {
        columns.push((label.clone(), Box::new(move |clip| clip.others.get(label).copied())));
    }
    columns.push(("sprite switches".into(), Box::new(|clip| Some(clip.sprite.switches_per_1000))));
    columns
}

pub fn outcome(clips: Vec<Scored>, simulated: bool, settings: &Settings) -> Result<Outcome> {
    let columns = columns(&clips.iter().flat_map(|clip| clip.others.keys()).collect());
    let means = |clips: &[&Scored]| -> Vec<Option<f64>> {
        let mean = |(_, figure): &Column| {
            let figures: Vec<f64> = clips.iter().filter_map(|clip| figure(clip)).collect();
            (!figures.is_empty()).then(|| figures.iter().sum::<f64>() / figures.len() as f64)
        };
        columns.iter().map(mean).collect()
    };
    let all: Vec<&Scored> = clips.iter().collect();
    let mut sound = all.clone();
    sound.retain(|clip| clip.others.values().any(|&f1| f1 >= settings.sound_truth_f1));

    let headings = columns.iter().map(|column| column.0.as_str());
    let mut table = Table::new(["clip"].into_iter().chain(headings).chain(["controlled"]));
    let mut push = |name: String, figures: Vec<Option<f64>>, controlled: String| {
        let cells =
            figures.into_iter().map(|figure| figure.map_or(String::new(), |f| format!("{f:.3}")));
        table.push([name].into_iter().chain(cells).chain([controlled]));
    };
    for clip in &all {
        let controlled = clip.controlled.as_ref().map(|found| format!("object {}", found.true_id));
        push(clip.name.clone(), means(&[clip]), controlled.unwrap_or("none".into()));
    }
    push("mean".into(), means(&all), String::new());
    if !sound.is_empty() {
        push(format!("mean of {} with sound truth", sound.len()), means(&sound), String::new());
    }

    let keyed = |clips: &[&Scored]| -> serde_json::Map<_, _> {
        let keys = columns.iter().map(|column| column.0.replace(' ', "_"));
        keys.zip(means(clips)).map(|(key, mean)| (key, json!(mean))).collect()
    };
    let mut outcome = Outcome::new(&json!({
        "simulated": simulated,
        "clips": clips,
        "mean": keyed(&all),
        "mean_with_sound_truth": (!sound.is_empty()).then(|| keyed(&sound)),
    }))?;
    let data = if simulated { "simulated clips with exact truth" } else { "the given clips" };
    let protocol = format!(
        "F1 on {data}. A track matches a true box whose centre is within {} pixels, one to one. \
         The sprite tracker learns each clip's looks from that clip's pixels and inputs. \
         Switches of identity are for each 1,000 matches.",
        settings.reach
    );
    outcome.summary = format!("{protocol}\n\n{}", table.to_text());
    outcome.page.text(protocol);
    outcome.table(
        "f1",
        "F1 of each tracker, and the true object that the controlled kind follows",
        &table,
    );
    let mut plot = Plot::new("F1, worst clip first").x("clips").y("F1").y_range(0.0, 1.0);
    for (name, figure) in &columns[..columns.len() - 1] {
        let mut figures: Vec<f64> = clips.iter().filter_map(figure).collect();
        figures.sort_by(f64::total_cmp);
        plot = plot.line(name, (1..).zip(figures).map(|(rank, f1)| [f64::from(rank), f1]));
    }
    outcome.figure("f1", "Each tracker's clips in order of its own F1", &Figure::new([plot]))?;
    let mut animations = Section::new("The sprite tracker at work");
    for (clip, animation) in clips.iter().filter_map(|clip| Some((clip, clip.animation.as_ref()?)))
    {
        animations.picture(clip.name.as_str(), animation);
    }
    if clips.iter().any(|clip| clip.animation.is_some()) {
        outcome.page.folded(animations);
    }
    Ok(outcome)
}
