//! The header of a .npy file: a signature, a version, a length and a Python dictionary.
//!
//! Only the dictionaries of structured dtypes nest, and those are refused at their first bracket,
//! so the parser is a flat loop.

use std::io::Read;

use tenure_ir::{DType, Dims, Error, Kind, Result, Tuple, ensure, error};

use crate::elements::ByteOrder;
use crate::failure::unreadable;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The most that version 1 can hold. The header of a plain array takes a few hundred bytes at most.
pub const MAX_LEN: usize = u16::MAX as usize;

/// NumPy pads the header so that the elements start at a multiple of this.
const ALIGN: usize = 64;

#[derive(Debug, PartialEq, Eq)]
pub struct Header {
    pub dtype: DType,
    pub order: ByteOrder,
    pub fortran_order: bool,
    pub shape: Dims,
}

impl Header {
    /// Reads a header of any version, and stops at the first element.
    pub fn read(reader: &mut dyn Read) -> Result<Self> {
        let mut fill = |bytes: &mut [u8]| {
            reader.read_exact(bytes).map_err(|cause| unreadable(cause).about("header"))
        };
        let (mut start, mut len) = ([0; 8], [0; 4]);
        fill(&mut start)?;
        let [magic @ .., major, minor] = start;
        ensure!(magic == MAGIC, Format, "not in .npy format");
        match (major, minor) {
            (1, 0) => fill(&mut len[..2])?,
            (2 | 3, 0) => fill(&mut len)?,
            _ => return Err(error!(Format, "version {major}.{minor} of .npy is not supported")),
        }
        let len = u32::from_le_bytes(len) as usize;
        ensure!(
            len <= MAX_LEN,
            Format,
            "the header claims {len} bytes, and the limit is {MAX_LEN}"
        );
        let mut text = vec![0; len];
        fill(&mut text)?;
        Parser(&text).header()
    }

    /// The header in version 1, which every NumPy reads.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let code = type_code(self.dtype).ok_or_else(|| {
            error!(
                DType,
                "NumPy's files cannot hold {}. Use saveAll with a name that ends in \
                 .safetensors, or cast to float32.",
                self.dtype
            )
        })?;
        let order = match (self.dtype.size(), self.order) {
            (1, _) => '|',
            (_, ByteOrder::Little) => '<',
            (_, ByteOrder::Big) => '>',
        };
        let text = format!(
            "{{'descr': '{order}{code}', 'fortran_order': {}, 'shape': {}, }}",
            if self.fortran_order { "True" } else { "False" },
            Tuple(&self.shape)
        );
        let before_text = MAGIC.len() + 4;
        let len = (before_text + text.len() + 1).next_multiple_of(ALIGN) - before_text;
        let padded = format!("{text:0$}\n", len - 1);
        Ok([MAGIC, &[1, 0], &(len as u16).to_le_bytes(), padded.as_bytes()].concat())
    }
}

/// NumPy's code for a dtype, such as `f4`, if it has one.
fn type_code(dtype: DType) -> Option<String> {
    let letter = match dtype.kind() {
        Kind::Bool => 'b',
        Kind::Signed => 'i',
        Kind::Unsigned => 'u',
        Kind::Float if dtype == DType::BFloat16 => return None,
        Kind::Float => 'f',
    };
    Some(format!("{letter}{}", dtype.size()))
}

fn parse_descr(descr: &[u8]) -> Result<(DType, ByteOrder)> {
    let (order, code) = match descr {
        [b'>', code @ ..] => (ByteOrder::Big, code),
        [b'<' | b'|' | b'=', code @ ..] | code => (ByteOrder::Little, code),
    };
    let has_code = |&dtype: &DType| type_code(dtype).is_some_and(|known| known.as_bytes() == code);
    if let Some(dtype) = DType::ALL.into_iter().find(has_code) {
        return Ok((dtype, order));
    }
    let (what, way_out) = match code {
        [b'O', ..] => ("pickled Python objects", "Save arrays of numbers instead."),
        [b'c', ..] => ("complex numbers", "Save the real and imaginary parts as two arrays."),
        [b'S' | b'U', ..] => ("strings", "Save arrays of numbers instead."),
        [b'M' | b'm', ..] => ("dates or durations", "Cast them to int64 before saving."),
        b"f12" | b"f16" => ("long doubles", "Cast them to float64 before saving."),
        b"V2" => ("raw bytes", "If they are bfloat16, save them as safetensors."),
        _ => ("elements of this type", "Use booleans, integers or floats."),
    };
    Err(error!(Format, "cannot load {what} (dtype '{}'). {way_out}", descr.escape_ascii()))
}

/// The part of the dictionary that is still to be read.
struct Parser<'a>(&'a [u8]);

impl<'a> Parser<'a> {
    fn header(mut self) -> Result<Header> {
        let (mut descr, mut fortran_order, mut shape) = (None, None, None);
        self.list("{", "}", |parser| {
            let key = parser.string()?;
            parser.expect(":")?;
            match key {
                b"descr" => descr = Some(parser.descr()?),
                b"fortran_order" => fortran_order = Some(parser.boolean()?),
                b"shape" => shape = Some(parser.shape()?),
                _ => {
                    return Err(error!(Format, "bad header: unknown key '{}'", key.escape_ascii()));
                }
            }
            Ok(())
        })?;
        if !self.0.trim_ascii().is_empty() {
            return Err(self.expected("the end"));
        }
        let missing = |key| error!(Format, "bad header: '{key}' is missing");
        let (dtype, order) = descr.ok_or_else(|| missing("descr"))?;
        let fortran_order = fortran_order.ok_or_else(|| missing("fortran_order"))?;
        Ok(Header { dtype, order, fortran_order, shape: shape.ok_or_else(|| missing("shape"))? })
    }

    fn descr(&mut self) -> Result<(DType, ByteOrder)> {
        ensure!(
            !self.accept("["),
            Format,
            "cannot load a structured dtype. Save each field as an array of its own."
        );
        parse_descr(self.string()?)
    }

    fn shape(&mut self) -> Result<Dims> {
        let mut shape = Dims::new();
        self.list("(", ")", |parser| parser.size().map(|size| shape.push(size)))?;
        Ok(shape)
    }

    /// Items between brackets, separated by commas. One more comma may follow the last.
    fn list(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        while !self.accept(close) {
            item(self)?;
            if !self.accept(",") {
                return self.expect(close);
            }
        }
        Ok(())
    }

    fn size(&mut self) -> Result<usize> {
        let text = self.0.trim_ascii_start();
        let (digits, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_digit()).count());
        let size = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
        let size = size.ok_or_else(|| self.expected("a size"))?;
        // Python 2 marked its long integers.
        self.0 = rest.strip_prefix(b"L").unwrap_or(rest);
        Ok(size)
    }

    fn boolean(&mut self) -> Result<bool> {
        let value = self.accept("True");
        if value || self.accept("False") { Ok(value) } else { Err(self.expected("True or False")) }
    }

    fn string(&mut self) -> Result<&'a [u8]> {
        if let [quote @ (b'\'' | b'"'), rest @ ..] = self.0.trim_ascii_start()
            && let Some(len) = rest.iter().position(|c| c == quote)
        {
            self.0 = &rest[len + 1..];
            return Ok(&rest[..len]);
        }
        Err(self.expected("a string"))
    }

    fn accept(&mut self, token: &str) -> bool {
        let rest = self.0.trim_ascii_start().strip_prefix(token.as_bytes());
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn expected(&self, what: &str) -> Error {
        let rest = self.0.trim_ascii();
        let excerpt = rest[..rest.len().min(24)].escape_ascii();
        error!(Format, "bad header: expected {what} at \"{excerpt}\"")
    }
}
