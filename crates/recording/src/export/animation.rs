use std::io::{self, Write};

use onlooker_scene::{Frame, Pixels, Rect};

use super::OneSize;

/// Streams a looping GIF that keeps every frame, and every colour where there are at most 256.
pub struct Gif<W: Write> {
    out: Option<W>,
    encoder: Option<gif::Encoder<W>>,
    hundredths: u16,
    size: OneSize,
    shown: Vec<u8>,
}

impl<W: Write> Gif<W> {
    /// Browsers slow down a GIF of over 50 frames a second, so faster play is shown at 50.
    pub fn new(out: W, frame_rate: f64) -> Self {
        let hundredths = ((100.0 / frame_rate).round() as u16).max(2);
        Self { out: Some(out), encoder: None, hundredths, size: OneSize::default(), shown: vec![] }
    }

    pub fn push(&mut self, frame: &Frame) -> io::Result<()> {
        self.size.admit(frame)?;
        let (width, height) = (frame.width() as u16, frame.height() as u16);
        if let Some(out) = self.out.take() {
            let mut encoder = gif::Encoder::new(out, width, height, &[]).map_err(io_error)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(io_error)?;
            self.encoder = Some(encoder);
        }
        let rgb = frame.to_rgb();
        let mut part = match frame.pixels() {
            Pixels::TrueColour(_) => gif::Frame::from_rgb_speed(width, height, &rgb, 20),
            Pixels::Indexed { palette, indices } => {
                let area = self.changed(&rgb, frame);
                let rows = indices.chunks(width.into()).skip(area.top as usize);
                let rows = rows.take(area.height as usize);
                let columns = area.left as usize..area.right() as usize;
                gif::Frame {
                    left: area.left as u16,
                    top: area.top as u16,
                    width: area.width as u16,
                    height: area.height as u16,
                    palette: Some(palette.as_flattened().to_vec()),
                    buffer: rows.flat_map(|row| &row[columns.clone()]).copied().collect(),
                    ..gif::Frame::default()
                }
            }
        };
        part.delay = self.hundredths;
        part.dispose = gif::DisposalMethod::Keep;
        self.shown = if frame.palette().is_empty() { Vec::new() } else { rgb };
        let encoder =
            self.encoder.as_mut().ok_or_else(|| io::Error::other("the GIF has failed"))?;
        encoder.write_frame(&part).map_err(io_error)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.map_or(Ok(()), |encoder| encoder.into_inner().map_err(io_error)?.flush())
    }

    /// The box around what differs from the frame before. A GIF frame needs one pixel at least.
    fn changed(&self, rgb: &[u8], frame: &Frame) -> Rect {
        if self.shown.is_empty() {
            return frame.bounds();
        }
        let stride = frame.width() * 3;
        let rows = rgb.chunks(stride).zip(self.shown.chunks(stride)).enumerate();
        let spans = rows.filter(|(_, (new, old))| new != old).filter_map(|(y, (new, old))| {
            let differs = |&at: &usize| new[at] != old[at];
            let (first, last) = ((0..stride).find(differs)? / 3, (0..stride).rfind(differs)? / 3);
            Some(Rect::new(first as i32, y as i32, (last + 1 - first) as i32, 1))
        });
        spans.reduce(Rect::union).unwrap_or(Rect::new(0, 0, 1, 1))
    }
}

fn io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
