/// Red, green and blue.
pub type Rgb = [u8; 3];

/// The grey level of a colour, by the weights of ITU-R BT.601.
pub fn grey([red, green, blue]: Rgb) -> u8 {
    ((299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) + 500) / 1000) as u8
}

/// Writes the index of each colour, adding new colours to the palette. False once it is full.
pub(crate) fn index_colours(palette: &mut Vec<Rgb>, colours: &[Rgb], indices: &mut [u8]) -> bool {
    let mut start = 0;
    for run in colours.chunk_by(|a, b| a == b) {
        let index = match palette.iter().position(|known| *known == run[0]) {
            Some(index) => index,
            None if palette.len() == 256 => return false,
            None => {
                palette.push(run[0]);
                palette.len() - 1
            }
        };
        indices[start..start + run.len()].fill(index as u8);
        start += run.len();
    }
    true
}
