//! A judgement as a table and as curves.

use onlooker_report::{Figure, Page, Plot, Section, Table, format_number};

use super::features::CLIP_SECONDS;
use super::habits::{Habits, Shares};
use super::judgement::{Judgement, Standing};

impl Judgement {
    /// What the figures of [`Self::table`] mean.
    pub fn legend(&self) -> String {
        let legend = format!(
            "AUC is the higher of two classifiers' on {CLIP_SECONDS}-second clips of inputs, from sessions \
             that they were not trained on: 0.5 is no difference, and 1 is always told from the \
             teacher. Under the teacher stands the baseline: half of their sessions against the \
             rest. Distances from the teacher run from 0 to 1."
        );
        self.notes.iter().fold(legend, |text, note| text + " " + note)
    }

    /// One HTML file.
    pub fn to_page(&self) -> anyhow::Result<String> {
        let mut section = Section::new("Teacher and model");
        section.table(self.legend(), &self.table());
        section.figure("How long inputs are held, and where the player stays.", &self.figure())?;
        Ok(Page::new("Believability", vec![section]).to_html())
    }

    /// A row for each measure and a column for each player.
    pub fn table(&self) -> Table {
        let teacher = if self.held_out { "teacher" } else { "teacher, not held out" };
        let rivals = self.players[1..].iter().map(|player| &player.name[..]);
        let mut table = Table::new(["measure", teacher].into_iter().chain(rivals));
        let mut row = |name: &str, value: &dyn Fn(&Standing, &Habits) -> Option<f64>| {
            let values: Vec<_> = self.players.iter().map(|it| value(it, &it.habits)).collect();
            if values.iter().any(Option::is_some) {
                let cells = values.iter().map(|value| format_number(value.unwrap_or(f64::NAN)));
                table.push([name.to_owned()].into_iter().chain(cells));
            }
        };
        row("AUC", &|it, _| it.auc.or(Some(f64::NAN)));
        row("AUC, 95% low", &|it, _| Some(it.auc_interval?[0]));
        row("AUC, 95% high", &|it, _| Some(it.auc_interval?[1]));
        row("AUC of logistic regression", &|it, _| it.auc_logistic);
        row("AUC of trees", &|it, _| it.auc_trees);
        row("sessions", &|_, it| Some(it.sessions as f64));
        row("minutes", &|_, it| Some(it.minutes));
        row("score of a game", &|_, it| it.score);
        row("points a minute", &|_, it| it.points_a_minute);
        row("lives lost a minute", &|_, it| it.lives_lost_a_minute);
        row("share of balls returned", &|_, it| it.return_share);
        row("the same over the teacher's", &|it, _| it.return_ratio);
        row("points won a minute", &|_, it| Some(f64::from(it.rallies?.points_won) / it.minutes));
        row("points lost a minute", &|_, it| Some(f64::from(it.rallies?.points_lost) / it.minutes));
        let teacher = &self.players[0].habits;
        for name in teacher
            .changes_a_minute
            .keys()
            .filter(|_| teacher.rallies.is_none() && teacher.score.is_none())
            .take(12)
        {
            let label = format!("changes of {name} a minute");
            row(&label, &|_, it| it.changes_a_minute.get(name).copied().or(Some(0.0)));
        }
        row("presses a minute", &|_, it| Some(it.presses_a_minute));
        row("mean frames of a press", &|_, it| it.mean_hold);
        row("mean frames of a pause", &|_, it| it.mean_pause);
        for buttons in teacher.actions.keys() {
            let label = format!("share of frames with {buttons}");
            row(&label, &|_, it| it.actions.get(buttons).copied().or(Some(0.0)));
        }
        row("distance of hold times", &|it, _| Some(it.hold_distance));
        row("distance of action frequencies", &|it, _| Some(it.action_distance));
        row("distance of positions", &|it, _| Some(it.position_distance));
        table
    }

    /// The cumulative distributions of hold times, and of positions where they vary.
    pub fn figure(&self) -> Figure {
        let plot = |title: &str, unit: &str, pick: &dyn Fn(&Habits) -> &Shares| {
            let plot = Plot::new(title).x(unit).y("share up to there").y_range(0.0, 1.0);
            self.players.iter().fold(plot, |plot, player| {
                let steps = pick(&player.habits).iter().scan(0.0, |below, (&value, share)| {
                    *below += share;
                    Some([[value as f64, *below - share], [value as f64, below.min(1.0)]])
                });
                plot.line(&player.name, steps.flatten())
            })
        };
        let mut plots = vec![
            plot("Presses", "frames", &|it| &it.holds[0]).log_x(),
            plot("Pauses", "frames", &|it| &it.holds[1]).log_x(),
        ];
        for (axis, unit) in ["column", "row"].into_iter().enumerate() {
            if self.players.iter().any(|it| it.habits.positions[axis].len() > 2) {
                plots.push(plot("Positions", unit, &|it| &it.positions[axis]));
            }
        }
        Figure::new(plots)
    }
}
