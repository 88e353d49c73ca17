//! The page that shows what a model has learned.

use anyhow::Result;
use onlooker_bayes::{Data, Family, Fit};
use onlooker_report::{Figure, Page, Plot, Section, Table, format_number};

use super::{Account, Imitator};

/// Steps that are averaged into one point of a curve over time.
const BLUR: usize = 5;

impl Account {
    /// Curves of the belief (0) or the focus (1), for the named entries from `first` on.
    fn over_time(&self, title: &str, which: usize, first: usize, names: &[String]) -> Plot {
        let plot = Plot::new(title).x("step").y("probability").y_range(0.0, 1.0);
        names.iter().enumerate().fold(plot, |plot, (at, name)| {
            let point = |(nth, steps): (usize, &[[Vec<f64>; 2]])| {
                let sum: f64 = steps.iter().map(|step| step[which][first + at]).sum();
                [(nth * BLUR) as f64, sum / steps.len() as f64]
            };
            plot.line(name, self.course.chunks(BLUR).enumerate().map(point))
        })
    }
}

fn shares(rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let row = |row: &Vec<f64>| {
        let total = row.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        row.iter().map(|count| (count / total * 100.0).round() / 100.0).collect()
    };
    rows.iter().map(row).collect()
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

impl Imitator {
    /// The likelihood at each iteration, and the trials of the number of decisions.
    pub fn likelihood_figure(fit: &Fit) -> Figure {
        let plot = Plot::new("Log-likelihood of the training data").x("iteration").y("nats a step");
        let plot = fit.losses.iter().enumerate().fold(plot, |plot, (restart, losses)| {
            // The random start lies far below, and would flatten the rest.
            let points = losses.iter().enumerate().skip(usize::from(losses.len() > 2));
            let points = points.map(|(at, loss)| [at as f64, -loss]);
            match restart == fit.best {
                true => plot.line("kept", points),
                false => plot.line("other restarts", points).coloured([170, 178, 190]),
            }
        });
        let trials = || fit.trials.iter().map(|trial| [trial.decisions as f64, trial.log_loss]);
        let choice = Plot::new("Loss on a held-out fifth").x("decisions").y("nats a step");
        let choice = choice.line("tried", trials()).scatter("tried", trials());
        let choice = choice.rule_x("chosen", fit.model.decisions() as f64);
        Figure::new([plot].into_iter().chain((!fit.trials.is_empty()).then_some(choice)))
    }

    /// A whole HTML file about this model, as `fit` learned it from `data`.
    pub fn page(&self, title: &str, fit: &Fit, data: &Data) -> Result<String> {
        let (account, score) = (Account::of(&self.model, data)?, self.score(data)?);
        let mut learning = Section::new("Learning");
        learning.text(format!(
            "{} with {} decisions, learned from {} steps in {} sequences. On those same steps its \
             log loss is {} nats a step, and that of the previous action alone is {}.",
            if score.model == Family::LeHy { "Le Hy's model" } else { "CHAMELEON" },
            self.decisions.len(),
            score.steps,
            score.sequences,
            format_number(score.log_loss),
            format_number(score.baseline_log_loss),
        ));
        if let Some(delay) = self.senses.delay() {
            learning.text(format!("The player steers by what showed {delay} steps earlier."));
        }
        if let Some(power) = self.power() {
            learning.text(format!(
                "In play its odds are raised to the power {power}, and weighed to keep the teacher's rhythm."
            ));
        }
        learning.figure("The most likely restart is kept.", &Self::likelihood_figure(fit))?;
        let sections =
            vec![learning, self.decisions_section(&account)?, self.sensors_section(&account)?];
        Ok(Page::new(title, sections).to_html())
    }

    fn decisions_section(&self, account: &Account) -> Result<Section> {
        let (schema, names) = (&self.senses.schema, &self.decisions);
        let motors: Vec<&String> = schema.actions.motors().map(|motor| motor.1).collect();
        let labels: Vec<Vec<String>> =
            motors.iter().map(|name| schema.quantities[*name].labels()).collect();
        let acts: Vec<_> = account.values[schema.sensors().count()..]
            .iter()
            .map(|counts| shares(counts))
            .collect();
        let header = ["decision", "share of steps", "steps it lasts"].into_iter();
        let mut table = Table::new(header.chain(motors.iter().map(|name| name.as_str())));
        for (decision, name) in names.iter().enumerate() {
            let (follows, time) = (&account.follows[decision], &account.time);
            let steps: f64 = follows.iter().sum();
            let lasts = format_number(steps / (steps - follows[decision]).max(1.0));
            let habits = acts.iter().zip(&labels).map(|(acts, labels)| {
                let mut usual: Vec<_> =
                    acts[decision].iter().zip(labels).filter(|it| *it.0 >= 0.05).collect();
                usual.sort_by(|a, b| b.0.total_cmp(a.0));
                let usual = usual
                    .iter()
                    .take(3)
                    .map(|(share, label)| format!("{label} ({})", percent(**share)));
                usual.collect::<Vec<_>>().join(", ")
            });
            let share = percent(time[decision] / time.iter().sum::<f64>());
            table.push([name.clone(), share, lasts].into_iter().chain(habits));
        }
        let heat = |title: &str, columns: &[String], values| {
            Plot::heat_map(title, names.clone(), columns.to_vec(), values)
        };
        let maps =
            motors.iter().zip(&labels).zip(acts).filter(|((_, labels), _)| labels.len() <= 32);
        let maps = maps.take(6).map(|((name, labels), acts)| heat(name, labels, acts));
        let follows = heat("Next decision", names, shares(&account.follows));
        let course = account.over_time("Decisions over time", 0, 0, names);
        let mut section = Section::new("Decisions");
        section
            .table(
                "What the teacher did while the model believed it to be in each decision.",
                &table,
            )
            .figure("The share of each action in each decision.", &Figure::new(maps))?
            .heading("How they follow one another")
            .figure(
                "From the likeliest decision of one step (rows) to that of the next.",
                &follows.into(),
            )?
            .figure(
                "A stretch of the training data.",
                &Figure::from(course).panel_size(1080, 320),
            )?;
        Ok(section)
    }

    fn sensors_section(&self, account: &Account) -> Result<Section> {
        let (shape, reads) = (self.model.shape(), self.senses.names());
        let names: Vec<String> = (0..reads.len()).map(|sensor| self.sensor_name(sensor)).collect();
        let has_focus = self.model.family() == Family::Chameleon;
        let mut table = Table::new(["sensor", "reads", "values", "share of its level's focus"]);
        for (sensor, values) in shape.sensors().iter().enumerate() {
            let held: f64 = account.attends.iter().map(|row| row[sensor]).sum();
            let share = if has_focus {
                percent(held / account.time.iter().sum::<f64>())
            } else {
                "–".into()
            };
            table.push([&names[sensor], &reads[sensor], &values.to_string(), &share]);
        }
        let mut section = Section::new(if has_focus { "Sensors and focus" } else { "Sensors" });
        section.table("Each sensor's values are the combinations of what it reads.", &table);
        if has_focus {
            let (high, low) = names.split_at(shape.high().len());
            let by_decision: Vec<Vec<f64>> =
                account.attends.iter().map(|row| row[high.len()..].to_vec()).collect();
            let heat = Plot::heat_map(
                "Low-level focus",
                self.decisions.clone(),
                low.to_vec(),
                shares(&by_decision),
            );
            let course = Figure::new([
                account.over_time("High-level focus over time", 1, 0, high),
                account.over_time("Low-level focus over time", 1, high.len(), low),
            ]);
            section
                .figure(
                    "Which sensor holds the focus, over the same stretch.",
                    &course.columns(1).panel_size(1080, 320),
                )?
                .figure("The share of the focus in each decision.", &heat.into())?;
        }
        let mut schema = Section::new("The schema, to save and change for --schema");
        schema.code(self.senses.schema.to_text()?);
        section.folded(schema);
        Ok(section)
    }
}
