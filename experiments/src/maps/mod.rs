//! The experiments about where players go, after Tencé et al. (2013).

mod butterfly;
mod claims;
mod course;
mod evolution;
mod kmeans;
mod layout;
mod random;
mod rivals;
mod routes;
mod stability;
mod sweeps;
mod world;

pub(crate) use world::simulated_match;

use crate::{Experiment, Sort};

const MAP_DATA: &[Sort] = &[Sort::Recording, Sort::Traces, Sort::Reference];

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment {
        name: "sgng-maps",
        title: "SGNG's maps against reference points (figures 6 to 8)",
        reads: MAP_DATA,
        settings: include_str!("settings/maps.toml"),
        run: layout::run,
    },
    Experiment {
        name: "sgng-evolution",
        title: "SGNG's time evolution (figure 9)",
        reads: MAP_DATA,
        settings: include_str!("settings/evolution.toml"),
        run: evolution::run,
    },
    Experiment {
        name: "sgng-stability",
        title: "SGNG over ten hours, and a new wing (figure 10)",
        reads: MAP_DATA,
        settings: include_str!("settings/stability.toml"),
        run: stability::run,
    },
    Experiment {
        name: "sgng-players",
        title: "SGNG from different players (figure 11)",
        reads: MAP_DATA,
        settings: include_str!("settings/players.toml"),
        run: sweeps::run,
    },
    Experiment {
        name: "sgng-parameters",
        title: "SGNG's five parameters (figures 12 to 16)",
        reads: MAP_DATA,
        settings: include_str!("settings/parameters.toml"),
        run: sweeps::run,
    },
    Experiment {
        name: "sgng-teachers",
        title: "SGNG from several teachers (figure 17)",
        reads: MAP_DATA,
        settings: include_str!("settings/teachers.toml"),
        run: sweeps::run,
    },
    Experiment {
        name: "sgng-rate",
        title: "SGNG's input rate (figure 18)",
        reads: MAP_DATA,
        settings: include_str!("settings/rate.toml"),
        run: sweeps::run,
    },
    Experiment {
        name: "sgng-butterfly",
        title: "GNG against SGNG on the butterfly (figures 19 to 23)",
        reads: &[],
        settings: include_str!("settings/butterfly.toml"),
        run: butterfly::run,
    },
    Experiment {
        name: "sgng-gng",
        title: "GNG against SGNG on a map (figure 24)",
        reads: MAP_DATA,
        settings: include_str!("settings/gng.toml"),
        run: rivals::run,
    },
    Experiment {
        name: "sgng-options",
        title: "SGNG with node removal and a falling rate",
        reads: MAP_DATA,
        settings: include_str!("settings/options.toml"),
        run: sweeps::run,
    },
    Experiment {
        name: "sgng-routes",
        title: "Maps against k-means, and routes for unseen players",
        reads: &[Sort::Recording, Sort::Traces],
        settings: include_str!("settings/routes.toml"),
        run: routes::run,
    },
];
