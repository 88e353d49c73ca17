//! Undoing frame pooling: the colours that the maximum or the mean of two frames makes.

use onlooker_frame::Rgb;

use crate::sprite::AppearanceModel;

/// A colour is ground if it fills one part in so many of the background.
const GROUND_PARTS: usize = 16;

/// Each colour that is only another over the ground, with that other.
pub fn fit(model: &AppearanceModel) -> Vec<[u8; 2]> {
    let Some(background) = &model.background else { return Vec::new() };
    let mut areas = [0; 256];
    background.cells.iter().for_each(|&colour| areas[usize::from(colour)] += 1);
    let colours = || (0..=u8::MAX).zip(model.palette().iter().copied());
    let is_ground =
        |number: u8| GROUND_PARTS * areas[usize::from(number)] >= background.cells.len();
    let grounds: Vec<Rgb> =
        colours().filter(|(number, _)| is_ground(*number)).map(|(_, rgb)| rgb).collect();
    let is_grey = |[red, green, blue]: Rgb| red == green && green == blue;
    let makes = |blend: Rgb, own: Rgb, ground: Rgb| {
        let pooled = (0..3).all(|at| blend[at] == own[at].max(ground[at]));
        let mean = (0..3).all(|at| {
            (2 * i32::from(blend[at]) - i32::from(own[at]) - i32::from(ground[at])).abs() <= 1
        });
        // One grey is halfway between two others by chance.
        (pooled || mean) && blend != own && own != ground && !is_grey(blend)
    };
    let source = |(number, blend): (u8, Rgb)| {
        let own =
            colours().find(|&(_, own)| grounds.iter().any(|&ground| makes(blend, own, ground)))?;
        (!is_ground(number) && !is_ground(own.0)).then_some([number, own.0])
    };
    let blends: Vec<_> = colours().filter_map(source).collect();
    // Pooling makes one for nearly every sprite, and chance hardly ever two.
    if blends.len() < 2 { Vec::new() } else { blends }
}
