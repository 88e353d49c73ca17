use anyhow::Result;
use clap::CommandFactory;

use crate::console;

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(onlooker completions bash)
  onlooker completions zsh > ~/.zfunc/_onlooker
  onlooker completions fish > ~/.config/fish/completions/onlooker.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "onlooker", &mut script);
        console::print(String::from_utf8(script)?.trim_end())
    }
}
