//! Plants a CHAMELEON model in data, learns it back, and scores both on new data.

use onlooker_bayes::{ActionKind, Baseline, Error, Family, Model, Motor, Params, Shape};

fn main() -> Result<(), Error> {
    let motors = ActionKind::ALL.map(|kind| Motor { kind, values: 3 }).into();
    let shape = Shape::new(vec![3, 3, 3], vec![4, 4, 4], motors)?;
    let truth = Model::random(Family::Chameleon, shape, 3, 1)?;
    let (training, held_out) = (truth.simulate(30, 1000, 2), truth.simulate(10, 1000, 3));

    let fit = Params::new(Family::Chameleon).fit(&training, &|_| {})?;
    println!("decisions chosen: {}", fit.model.decisions());
    println!("held-out nats a step");
    println!("  truth            {:.4}", truth.log_loss(&held_out)?);
    println!("  learned          {:.4}", fit.model.log_loss(&held_out)?);
    println!("  previous action  {:.4}", Baseline::fit(&training).log_loss(&held_out)?);
    Ok(())
}
