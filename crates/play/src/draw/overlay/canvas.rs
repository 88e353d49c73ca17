//! A frame scaled up sharply, with room below it for text.

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_7X13;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{Dimensions, DrawTarget, Drawable, Pixel, Point, Size};
use embedded_graphics::primitives::{Line, PrimitiveStyle, Rectangle, StyledDrawable};
use embedded_graphics::text::{Baseline, Text};
use image::RgbImage;
use onlooker_scene::{Frame, Rect, Rgb};

/// The width and height of a character.
pub const LETTER: [i32; 2] = [7, 16];
const HAIRLINE: PrimitiveStyle<BinaryColor> = PrimitiveStyle::with_stroke(BinaryColor::On, 1);
const FOOTER: Rgb = [24, 26, 32];

/// A picture to show. Places on it are in its own pixels, unless they are said to be the frame's.
pub struct Canvas {
    image: RgbImage,
    /// Where the frame is.
    picture: Rect,
    frame_size: [i32; 2],
    footer_top: i32,
}

impl Canvas {
    /// The size that shows each row of a frame `zoom` times, above `lines` of text.
    ///
    /// Without a stated `aspect`, a frame of the Atari's width is 4:3 and others have square pixels.
    pub fn size_for(frame: &Frame, aspect: Option<f64>, zoom: u32, lines: u32) -> [u32; 2] {
        let height = frame.height() as u32 * zoom;
        let width = (f64::from(height) * aspect_of(frame, aspect) / 2.0).round() as u32 * 2;
        [width.clamp(2, 8192), height + footer_height(lines) as u32]
    }

    /// The aspect that is assumed for a frame of this width and height.
    pub fn aspect_for([width, height]: [usize; 2]) -> f64 {
        if width == 160 { 4.0 / 3.0 } else { width as f64 / height as f64 }
    }

    /// Draws the frame as large as fits at its aspect, above a footer of `lines` of text.
    pub fn new(frame: &Frame, aspect: Option<f64>, [width, height]: [u32; 2], lines: u32) -> Self {
        let footer_top = (height as i32 - footer_height(lines)).max(0);
        let aspect = aspect_of(frame, aspect);
        let high = footer_top.min(((f64::from(width) + 1.0) / aspect).round() as i32);
        let wide = ((f64::from(high) * aspect).round() as i32).min(width as i32);
        let picture = Rect::new((width as i32 - wide) / 2, (footer_top - high) / 2, wide, high);
        let stride = width as usize * 3;
        let mut bytes = vec![0; stride * height as usize];
        let mut row: (Option<usize>, Vec<Rgb>) = (None, Vec::new());
        for y in 0..high as usize {
            let source = y * frame.height() / high as usize;
            if row.0.replace(source) != Some(source) {
                let colour = |x| frame.colour(x * frame.width() / wide as usize, source);
                row.1 = (0..wide as usize).map(colour).collect();
            }
            let start = (picture.top as usize + y) * stride + picture.left as usize * 3;
            bytes[start..][..row.1.len() * 3].copy_from_slice(row.1.as_flattened());
        }
        bytes[footer_top as usize * stride..].as_chunks_mut().0.fill(FOOTER);
        let image = RgbImage::from_raw(width, height, bytes).expect("the buffer has this size");
        Self {
            image,
            picture,
            frame_size: [frame.width() as i32, frame.height() as i32],
            footer_top,
        }
    }

    pub fn image(&self) -> &RgbImage {
        &self.image
    }

    /// The top left corner of a line of the footer.
    pub fn footer_line(&self, line: u32) -> [i32; 2] {
        [8, self.footer_top + 5 + line as i32 * LETTER[1]]
    }

    /// Where a box of the frame's pixels is shown.
    pub fn place(&self, area: Rect) -> Rect {
        let Rect { left, top, width, height } = self.picture;
        let scale = |at: i32, shown: i32, side: i32| {
            (i64::from(at) * i64::from(shown) / i64::from(side)) as i32
        };
        let x = |x| left + scale(x, width, self.frame_size[0]);
        let y = |y| top + scale(y, height, self.frame_size[1]);
        Rect::new(
            x(area.left),
            y(area.top),
            x(area.right()) - x(area.left),
            y(area.bottom()) - y(area.top),
        )
    }

    /// The frame's pixel that is shown nearest to a place.
    pub fn frame_pixel(&self, [x, y]: [i32; 2]) -> [i16; 2] {
        let Rect { left, top, width, height } = self.picture;
        let along =
            |at: i32, shown: i32, side: i32| (at * side / shown.max(1)).clamp(0, side - 1) as i16;
        [along(x - left, width, self.frame_size[0]), along(y - top, height, self.frame_size[1])]
    }

    pub fn fill(&mut self, area: Rect, colour: Rgb) {
        let style = PrimitiveStyle::with_fill(BinaryColor::On);
        let Ok(()) = rectangle(area).draw_styled(&style, &mut Pen(&mut self.image, colour));
    }

    pub fn outline(&mut self, area: Rect, colour: Rgb) {
        let Ok(()) = rectangle(area).draw_styled(&HAIRLINE, &mut Pen(&mut self.image, colour));
    }

    pub fn line(&mut self, from: [i32; 2], to: [i32; 2], colour: Rgb) {
        let line = Line::new(from.into(), to.into());
        let Ok(()) = line.draw_styled(&HAIRLINE, &mut Pen(&mut self.image, colour));
    }

    /// Writes from a top left corner, with a shadow, and gives the place where the text ends.
    pub fn text(&mut self, text: &str, [x, y]: [i32; 2], colour: Rgb) -> [i32; 2] {
        let style = MonoTextStyle::new(&FONT_7X13, BinaryColor::On);
        let mut end = x;
        for (offset, colour) in [(1, [0; 3]), (0, colour)] {
            let text =
                Text::with_baseline(text, Point::new(x + offset, y + offset), style, Baseline::Top);
            let Ok(after) = text.draw(&mut Pen(&mut self.image, colour));
            end = after.x;
        }
        [end, y]
    }
}

fn footer_height(lines: u32) -> i32 {
    if lines == 0 { 0 } else { lines as i32 * LETTER[1] + 8 }
}

fn aspect_of(frame: &Frame, stated: Option<f64>) -> f64 {
    let assumed = Canvas::aspect_for([frame.width(), frame.height()]);
    stated.filter(|aspect| (0.1..10.0).contains(aspect)).unwrap_or(assumed)
}

fn rectangle(Rect { left, top, width, height }: Rect) -> Rectangle {
    Rectangle::new(Point::new(left, top), Size::new(width.max(0) as u32, height.max(0) as u32))
}

/// A bitmap font adds no shades, so a picture with text still fits a GIF's palette.
struct Pen<'a>(&'a mut RgbImage, Rgb);

impl Dimensions for Pen<'_> {
    fn bounding_box(&self) -> Rectangle {
        Rectangle::new(Point::zero(), Size::new(self.0.width(), self.0.height()))
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = std::convert::Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Self::Error> {
        for Pixel(at, _) in pixels {
            if let Some(pixel) = self.0.get_pixel_mut_checked(at.x as u32, at.y as u32) {
                pixel.0 = self.1;
            }
        }
        Ok(())
    }
}
