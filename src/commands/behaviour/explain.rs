use std::path::PathBuf;

use anyhow::{Context, Result};
use onlooker_models::GameModel;
use onlooker_models::explain::Explanation;

use super::PageArgs;
use crate::commands::inputs::{files_read, open_sources};
use crate::console;

/// Print the learned game in brief, and write a page with every rule, its evidence and clips
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker explain pong.toml
  onlooker explain pong.toml unseen.olr --entity computer -o computer.html")]
pub struct Args {
    /// A file that `learn` wrote
    model: PathBuf,
    /// Unseen play to measure the rules on, in place of the figures kept from learning
    #[arg(value_name = "RECORDING")]
    recordings: Vec<PathBuf>,
    /// Only this entity
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// After the summary, print every rule with its support and accuracy, as --entity does for one
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    page: PageArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs =
            [std::slice::from_ref(&self.model), &files_read(&self.recordings, &[])].concat();
        let page = self.page.claim(&inputs, "rules.html")?;
        let model = GameModel::open(&self.model)?;
        model.rules().with_context(|| format!("cannot explain {}", self.model.display()))?;
        let (sources, bar) = open_sources(&self.recordings, None, 1)?;
        let mut explanation = Explanation::of(&model, &sources)?;
        drop(bar);
        if let Some(name) = &self.entity {
            explanation = explanation.only(name)?;
        }
        match self.page.json {
            true => console::print_json(&explanation.to_json())?,
            false if self.all || self.entity.is_some() => console::print(explanation.to_text())?,
            false => console::print(explanation.summary())?,
        }
        if let count @ 1.. = explanation.unmeasured() {
            console::note(format_args!(
                "{count} of the rules changed after learning; name a recording to measure them all again"
            ));
        }
        if let Some(page) = page {
            let name = self.model.file_name().unwrap_or_default().display();
            page.write(explanation.to_page(&format!("The rules of {name}"))?)?;
            console::note(format_args!("wrote {}", page.path().display()));
        }
        Ok(())
    }
}
