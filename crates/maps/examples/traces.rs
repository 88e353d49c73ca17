//! Reads where players went from a table as a spreadsheet saves it, and resamples that.

use onlooker_files::table::Table;
use onlooker_maps::trace::{ReadOptions, Traces};

const SAVED: &str = "Player;T;X;Y\nred;0;0;0\nred;0,1;4,5;2\nred;0,2;9;3\nred;0,3;12;5\n";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let table = Table::parse("walk.csv", SAVED, &[&["x"], &["y"]])?;
    let traces = Traces::from_table(&table, ReadOptions::default())?;
    for (time, [x, y, _]) in traces.resample(20.0).in_time_order() {
        println!("{time:.2} s: {x:.2}, {y:.2}");
    }
    Ok(())
}
