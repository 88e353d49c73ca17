//! The head of a NumPy `.npy` array, after which its elements follow as plain bytes.

use std::io::{self, Read, Write};

use crate::Problem;
use crate::error::refuse;

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own heads for plain arrays take about a hundred bytes.
const MAX_HEAD_BYTES: usize = 4096;

#[derive(Debug, Clone)]
pub struct Head {
    /// As NumPy spells it: byte order, kind and size, such as `<i8`.
    pub dtype: String,
    pub shape: Vec<u64>,
    pub fortran_order: bool,
}

impl Head {
    pub fn read(from: &mut impl Read, name: &str) -> Result<Self, Problem> {
        let unreadable =
            || Problem::Unusable(format!("`{name}` is not a NumPy array; save the file again"));
        let mut bytes = vec![0; 12];
        from.read_exact(&mut bytes).map_err(|_| unreadable())?;
        let length = match *bytes.strip_prefix(MAGIC).ok_or_else(unreadable)? {
            [1, _, a, b, ..] => 10 + usize::from(u16::from_le_bytes([a, b])),
            [_, _, a, b, c, d] => 12 + u32::from_le_bytes([a, b, c, d]) as usize,
            _ => return Err(unreadable()),
        };
        if !(16..=MAX_HEAD_BYTES).contains(&length) {
            return Err(unreadable());
        }
        bytes.resize(length, 0);
        from.read_exact(&mut bytes[12..]).map_err(|_| unreadable())?;
        let text = String::from_utf8_lossy(&bytes[10..]);
        if text.contains("'|O'") {
            refuse!(
                "`{name}` is an object array (a pickle), which is never loaded since it can run \
                 code; save it as one plain array, as with np.stack({name})"
            );
        }
        // Nesting also makes the parser's time grow exponentially.
        if text.matches(['(', '[', '{']).count() > 3 {
            refuse!("`{name}` is a structured array; save it as a plain array of numbers");
        }
        let longest_number = text.split(|c: char| !c.is_ascii_digit()).map(str::len).max();
        let numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        if longest_number > Some(12) || numbers.map(|n: f64| n.max(1.0)).product::<f64>() > 1e18 {
            refuse!("`{name}` claims an impossible size; save the file again");
        }
        let head = npyz::NpyHeader::from_reader(&bytes[..]).map_err(|_| unreadable())?;
        let npyz::DType::Plain(dtype) = head.dtype() else { return Err(unreadable()) };
        let fortran_order = head.order() == npyz::Order::Fortran;
        Ok(Self { dtype: dtype.to_string(), shape: head.shape().to_vec(), fortran_order })
    }

    pub fn elements(&self) -> u64 {
        self.shape.iter().product()
    }

    /// Reads the elements of an integer array of any width and byte order, as they are stored.
    pub fn integers(&self, from: &mut impl Read, name: &str) -> Result<Vec<i64>, Problem> {
        let &[order, kind @ (b'i' | b'u'), size @ (b'1' | b'2' | b'4' | b'8')] =
            self.dtype.as_bytes()
        else {
            refuse!("`{name}` holds {}, not integers; save it with .astype(int)", self.dtype);
        };
        let size = usize::from(size - b'0');
        let mut from = io::BufReader::new(from);
        let mut values = Vec::new();
        for _ in 0..self.elements() {
            let mut bytes = [0; 8];
            from.read_exact(&mut bytes[..size]).map_err(damaged)?;
            if order == b'>' {
                bytes[..size].reverse();
            }
            let (value, spare) = (u64::from_le_bytes(bytes), 64 - 8 * size);
            values.push(match kind {
                b'i' => ((value << spare) as i64) >> spare,
                _ => value.try_into().unwrap_or(i64::MAX),
            });
        }
        reach_checksum(&mut from)?;
        Ok(values)
    }
}

/// An archive checks a member's checksum only once it has been read to its end.
pub fn reach_checksum(member: &mut impl Read) -> Result<(), Problem> {
    member.read(&mut [0]).map(drop).map_err(damaged)
}

pub fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::Unusable(format!(
        "the archive is damaged or cut short ({cause}); copy or save it again"
    ))
}

/// Writes the head of an array in C order.
pub fn write_head(out: &mut impl Write, dtype: &str, shape: &[u64]) -> io::Result<()> {
    let shape: String = shape.iter().map(|side| format!("{side},")).collect();
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let length = (10 + text.len() + 1).next_multiple_of(64) - 10;
    out.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    writeln!(out, "{text:<0$}", length - 1)
}
