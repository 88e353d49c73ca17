//! The head of a NumPy `.npy` array, after which its elements follow as plain bytes.

use std::io::{self, Read, Write};

use npyz::WriterBuilder;

use crate::Problem;
use crate::error::refuse;

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own heads for plain arrays take about a hundred bytes.
const MAX_HEAD_BYTES: usize = 4096;

#[derive(Clone)]
pub struct Head {
    /// As NumPy spells it: byte order, kind and size, such as `<i8`.
    pub dtype: String,
    pub shape: Vec<u64>,
    pub fortran_order: bool,
    header: npyz::NpyHeader,
}

/// The elements of an array as they are stored, whatever their type.
pub type Numbers<'a> = Box<dyn Iterator<Item = io::Result<f64>> + 'a>;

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
        let shape = head.shape().to_vec();
        Ok(Self { dtype: dtype.to_string(), shape, fortran_order, header: head })
    }

    pub fn elements(&self) -> u64 {
        self.shape.iter().product()
    }

    pub fn element_bytes(&self) -> u64 {
        self.header.dtype().num_bytes().unwrap_or(0).min(8) as u64
    }

    /// Streams an array of booleans, integers or floats of any byte order.
    pub fn numbers<'a>(&self, from: impl Read + 'a, name: &str) -> Result<Numbers<'a>, Problem> {
        let file = npyz::NpyFile::with_header(self.header.clone(), io::BufReader::new(from));
        macro_rules! read {
            ($type:ty, $widen:expr) => {
                Box::new(file.data::<$type>().map_err(damaged)?.map(|value| value.map($widen)))
            };
        }
        Ok(match &self.dtype[1..] {
            "b1" => read!(bool, f64::from),
            "u1" => read!(u8, f64::from),
            "i1" => read!(i8, f64::from),
            "u2" => read!(u16, f64::from),
            "i2" => read!(i16, f64::from),
            "u4" => read!(u32, f64::from),
            "i4" => read!(i32, f64::from),
            "u8" => read!(u64, |value| value as f64),
            "i8" => read!(i64, |value| value as f64),
            "f4" => read!(f32, f64::from),
            "f8" => read!(f64, f64::from),
            _ => refuse!(
                "`{name}` holds {}, which is not read; save it with .astype(np.float32)",
                self.dtype
            ),
        })
    }

    /// Every element, with the checksum after them checked.
    pub fn all(&self, from: &mut impl Read, name: &str) -> Result<Vec<f64>, Problem> {
        let mut values = Vec::new();
        for value in self.numbers(&mut *from, name)? {
            values.push(value.map_err(damaged)?);
        }
        reach_checksum(from)?;
        Ok(values)
    }

    /// Whole numbers, which may be stored as floats.
    pub fn integers(&self, from: &mut impl Read, name: &str) -> Result<Vec<i64>, Problem> {
        let values = self.all(from, name)?;
        if let Some(value) = values.iter().find(|value| value.fract() != 0.0) {
            refuse!("`{name}` holds values such as {value}, not integers; save ALE's action codes");
        }
        Ok(values.into_iter().map(|value| value as i64).collect())
    }
}

/// An archive checks a member's checksum only once it has been read to its end.
pub fn reach_checksum(member: &mut impl Read) -> Result<(), Problem> {
    member.read(&mut [0]).map(drop).map_err(damaged)
}

/// A failure to read an array, which is not always the file's fault.
pub fn unread(cause: io::Error) -> Problem {
    if cause.kind() != io::ErrorKind::OutOfMemory {
        return damaged(cause);
    }
    let fix = "save np.ascontiguousarray(frames), which is read a frame at a time";
    Problem::Unusable(format!("its frames do not fit in memory; {fix}"))
}

pub fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::Unusable(format!(
        "the archive is damaged or cut short ({cause}); copy or save it again"
    ))
}

/// Writes the head of an array in C order. Its elements are then written as bytes, in bulk.
pub fn write_head<T: npyz::Serialize + ?Sized>(
    out: &mut impl Write,
    dtype: &str,
    shape: &[u64],
) -> io::Result<()> {
    let dtype = npyz::DType::Plain(dtype.parse().map_err(io::Error::other)?);
    npyz::WriteOptions::<T>::new().dtype(dtype).shape(shape).writer(out).begin_nd().map(drop)
}
