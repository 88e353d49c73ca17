//! A summary as learning curves and as a page.

use std::collections::BTreeSet;

use anyhow::Result;
use onlooker_report::{Figure, Page, Plot, Section};

use crate::labels::shown;
use crate::measures::{Measure, mean};
use crate::people::grouped;
use crate::summary::Summary;

impl Summary {
    /// Each measure of each game, session by session.
    pub fn learning_curves(&self) -> Figure {
        let (groups, mut plots) = (grouped(&self.sessions), Vec::new());
        for game in BTreeSet::from_iter(groups.keys().map(|key| key[0])) {
            for measure in Measure::ALL {
                let (mut plot, mut has_points) =
                    (Plot::new(game).x("session").y(<&str>::from(measure)), false);
                for ([_, name, condition], sessions) in
                    groups.iter().filter(|(key, _)| key[0] == game)
                {
                    let points = (1u32..).zip(sessions).filter_map(|(number, session)| {
                        Some([number.into(), mean(&measure.of(session))?])
                    });
                    let points = Vec::from_iter(points);
                    has_points |= !points.is_empty();
                    plot = plot.line(format!("{} {condition}", shown(name)).trim_end(), points);
                }
                plots.extend(has_points.then_some(plot));
            }
        }
        Figure::new(plots).columns(2)
    }

    /// One HTML file, with the comparison first.
    pub fn to_page(&self) -> Result<String> {
        let mut sections = Vec::new();
        for sheet in self.sheets().into_iter().rev() {
            let mut section = Section::new(sheet.name[..1].to_uppercase() + &sheet.name[1..]);
            section.table(sheet.caption, &sheet.shown);
            if sheet.name == "participants" {
                self.warnings().into_iter().for_each(|warning| _ = section.text(warning + "."));
                section
                    .heading("Learning curves")
                    .figure("The mean of each session.", &self.learning_curves())?;
            }
            sections.push(section);
        }
        Ok(Page::new("Study", sections).to_html())
    }
}
