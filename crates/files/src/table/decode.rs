use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::Error;

/// The largest text file that is read.
pub const MAX_BYTES: u64 = 256 << 20;

/// Reads and decodes a text file of at most [`MAX_BYTES`].
pub fn read_text(path: &Path) -> Result<String, Error> {
    read(path).map(|(text, _)| text)
}

/// The text, and the name of the encoding that it was taken to have.
pub(super) fn read(path: &Path) -> Result<(String, &'static str), Error> {
    let fail = |problem: String| Error::new(&path.display().to_string(), None, problem);
    let unreadable = |cause| fail(format!("cannot read it: {cause}; check the path"));
    let too_large = || fail(format!("it is over the limit of {} MB; split it", MAX_BYTES >> 20));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand.
    if file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > MAX_BYTES {
        return Err(too_large());
    }
    Ok(to_text(&bytes))
}

/// Text from UTF-8, UTF-16 or a code page such as Windows-1252, with `\n` ending its lines.
pub fn decode(bytes: &[u8]) -> String {
    to_text(bytes).0
}

fn to_text(bytes: &[u8]) -> (String, &'static str) {
    // The detector is slow, and learns nothing from ASCII.
    let sample = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + (1 << 20));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample], sample == bytes.len());
    // A western domain makes Windows-1252 the answer where the bytes leave it open.
    let (text, encoding, _) = detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes);
    // Files joined end to end keep a byte-order mark each, and DOS ends a file with Ctrl-Z.
    let mut text = text.trim_end_matches('\u{1a}').replace('\u{feff}', "");
    text = text.replace("\r\n", "\n");
    (text.replace('\r', "\n"), encoding.name())
}
