//! Maps a ring that a player runs one way round, and asks for a route against that direction.

use onlooker_gas::{Error, Gas, Params, Point, Router, Walks, Ways};

fn main() -> Result<(), Error> {
    let place = |angle: f64| -> Point { [1500.0 * angle.cos(), 1500.0 * angle.sin(), 0.0] };
    let path: Vec<Point> = (0..20_000).map(|step| place(f64::from(step) / 40.0)).collect();
    let mut gas = Gas::new(Params::sgng())?;
    path.iter().for_each(|&input| gas.learn(input));
    println!("{} nodes and {} edges", gas.positions().len(), gas.edges().len());

    let walks = Walks::count(gas.positions(), &gas.edges(), &[&path], 10.0);
    for ways in [Ways::Walked, Ways::Learned] {
        let router = Router::new(&walks, ways);
        let ends = router.snap(place(1.0)).zip(router.snap(place(0.0)));
        match ends.and_then(|(from, to)| router.route(from.0, to.0)) {
            Some(route) => println!("{ways:?}: {:.0} units", route.length),
            None => println!("{ways:?}: no route"),
        }
    }
    Ok(())
}
