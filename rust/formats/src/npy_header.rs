//! The header of a .npy file: a signature, a version, a length and a Python dictionary.
//!
//! Only structured dtypes nest, and those are passed over by counting brackets, so the parser is a
//! flat loop.

use std::io::Read;

use tenure_ir::{Dims, Error, Result, Tuple, ensure, error};

use crate::failure::unreadable;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The most that version 1 can hold. The header of a plain array takes a few hundred bytes at most.
pub const MAX_LEN: usize = u16::MAX as usize;

/// NumPy pads the header so that the elements start at a multiple of this.
const ALIGN: usize = 64;

#[derive(Debug, PartialEq, Eq)]
pub struct Header {
    /// The dtype as the file spells it, which [`crate::descr`] reads.
    pub descr: String,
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
    pub fn to_bytes(&self) -> Vec<u8> {
        let text = format!(
            "{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}",
            self.descr,
            if self.fortran_order { "True" } else { "False" },
            Tuple(&self.shape)
        );
        let before_text = MAGIC.len() + 4;
        let len = (before_text + text.len() + 1).next_multiple_of(ALIGN) - before_text;
        let padded = format!("{text:0$}\n", len - 1);
        [MAGIC, &[1, 0], &(len as u16).to_le_bytes(), padded.as_bytes()].concat()
    }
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
        let descr = descr.ok_or_else(|| missing("descr"))?;
        let fortran_order = fortran_order.ok_or_else(|| missing("fortran_order"))?;
        Ok(Header { descr, fortran_order, shape: shape.ok_or_else(|| missing("shape"))? })
    }

    fn descr(&mut self) -> Result<String> {
        let text = self.0.trim_ascii_start();
        let is_structured = matches!(text, [b'[' | b'(', ..]);
        let descr = if is_structured { self.bracketed()? } else { self.string()? };
        Ok(String::from_utf8_lossy(descr).into_owned())
    }

    /// Everything from the bracket that comes next to its partner.
    fn bracketed(&mut self) -> Result<&'a [u8]> {
        let (text, mut depth) = (self.0.trim_ascii_start(), 0);
        self.0 = text;
        loop {
            match self.0.first() {
                None => return Err(self.expected("the end of a structured dtype")),
                Some(b'\'' | b'"') => {
                    self.string()?;
                    continue;
                }
                Some(b'[' | b'(') => depth += 1,
                Some(b']' | b')') => depth -= 1,
                Some(_) => {}
            }
            self.0 = &self.0[1..];
            if depth == 0 {
                return Ok(&text[..text.len() - self.0.len()]);
            }
        }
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
        let (text, mut escaped) = (self.0.trim_ascii_start(), false);
        // Python 2 marked its Unicode strings.
        if let [quote @ (b'\'' | b'"'), rest @ ..] = text.strip_prefix(b"u").unwrap_or(text)
            && let Some(len) = rest.iter().position(|c| {
                let ends = c == quote && !escaped;
                escaped = *c == b'\\' && !escaped;
                ends
            })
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
