//! The experiments about what objects do.

mod cheats;
mod free_run;
mod games;
mod mechanics;
mod table_one;

use crate::{Experiment, Sort};

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment {
        name: "table-one",
        title: "Predicting Pong from pixels (Fink et al. 2007, Table I)",
        reads: &[Sort::Recording],
        settings: include_str!("../../table-one.toml"),
        run: table_one::run,
    },
    Experiment {
        name: "rules-games",
        title: "Rules of five games that have no profile",
        reads: &[],
        settings: include_str!("games.toml"),
        run: games::run,
    },
    Experiment {
        name: "rules-free-run",
        title: "How long the learned game keeps to the real one",
        reads: &[Sort::Recording],
        settings: include_str!("free_run.toml"),
        run: free_run::run,
    },
    Experiment {
        name: "mechanics",
        title: "Whether the learned game is the game",
        reads: &[Sort::Recording],
        settings: include_str!("mechanics.toml"),
        run: mechanics::run,
    },
    Experiment {
        name: "audit-cheats",
        title: "Telling a planted cheat from fair opponents",
        reads: &[],
        settings: include_str!("cheats.toml"),
        run: cheats::run,
    },
];
