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
    let (text, encoding) = to_text(&bytes);
    let is_unprintable = |letter: char| matches!(letter, '\u{1}'..='\u{8}' | '\u{e}'..='\u{1f}');
    if text.contains("\0\0") || text.contains('\0') && text.contains(is_unprintable) {
        return Err(fail("it is not a text file; save it as plain text or CSV, in UTF-8".into()));
    }
    Ok((tidy(text), encoding))
}

/// Text from UTF-8, UTF-16 or a code page such as Windows-1252, with `\n` ending its lines.
pub fn decode(bytes: &[u8]) -> String {
    tidy(to_text(bytes).0)
}

fn to_text(bytes: &[u8]) -> (String, &'static str) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A western domain makes Windows-1252 the answer where the bytes leave it open.
    let (text, encoding, _) = detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes);
    (text.into_owned(), encoding.name())
}

fn tidy(text: String) -> String {
    // Files joined end to end keep a byte-order mark each, DOS ends a file with Ctrl-Z, and
    // UTF-16 without a mark pads each Latin letter with a zero.
    const PADDING: [char; 3] = ['\u{feff}', '\u{1a}', '\0'];
    if text.contains('\r') || text.contains(PADDING) {
        text.replace(PADDING, "").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}
