//! Where the formats get their bytes: from a file, a mapping or a stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, Take};

use tenure_ir::{DType, Layout, Result, Tuple, cancel, ensure, error};
use tenure_memory::{Allocator, Array, Buffer, Mapping};

use crate::Supply;
use crate::elements::{self, ByteOrder, PIECE};
use crate::failure::unreadable;

/// A size that cannot be checked beforehand is believed up to this multiple of the bytes that have
/// really been seen, so that a small input cannot lie its way to a large allocation.
pub const TRUSTED_GROWTH: u64 = 8;

/// Bytes that hold headers and arrays.
pub trait Source: Read {
    /// The bytes still to come, if that is known.
    fn left(&self) -> Option<u64>;

    /// The array that comes next. The caller has checked its size against [`Self::left`].
    fn array(&mut self, dtype: DType, order: ByteOrder, layout: Layout) -> Result<Array>;

    /// Passes over `len` bytes, which the caller has checked likewise.
    fn skip(&mut self, len: u64) -> Result<()>;
}

/// Counts the rest of a reader's bytes, and keeps none.
pub fn drain(reader: &mut dyn Read) -> Result<u64> {
    // `io::copy` would put its buffers on the stack.
    let (mut reader, mut len) = (BufReader::new(reader), 0);
    loop {
        match reader.fill_buf().map_err(unreadable)?.len() {
            0 => return Ok(len),
            filled => {
                cancel::poll(filled);
                reader.consume(filled);
                len += filled as u64;
            }
        }
    }
}

/// A file, up to the length that it had when it was opened.
pub struct Bounded<'a>(pub Supply<'a>, pub Take<BufReader<File>>);

impl Read for Bounded<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.1.read(out)
    }
}

impl Source for Bounded<'_> {
    fn left(&self) -> Option<u64> {
        Some(self.1.limit())
    }

    fn array(&mut self, dtype: DType, order: ByteOrder, layout: Layout) -> Result<Array> {
        elements::read(self.0, &mut self.1, dtype, order, layout)
    }

    fn skip(&mut self, len: u64) -> Result<()> {
        self.1.seek_relative(len as i64).map_err(unreadable)
    }
}

/// A mapped file, whose arrays stay in it if kernels can read them as they lie.
pub struct Mapped<'a> {
    allocator: Allocator<'a>,
    mapping: Mapping,
    position: usize,
}

impl<'a> Mapped<'a> {
    pub fn new(allocator: Allocator<'a>, mapping: Mapping) -> Self {
        Self { allocator, mapping, position: 0 }
    }
}

impl Read for Mapped<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        (&self.mapping[self.position..]).read(out).inspect(|count| self.position += count)
    }
}

impl Source for Mapped<'_> {
    fn left(&self) -> Option<u64> {
        Some((self.mapping.len() - self.position) as u64)
    }

    fn array(&mut self, dtype: DType, order: ByteOrder, layout: Layout) -> Result<Array> {
        let native = order == ByteOrder::Little || dtype.size() == 1;
        let pool = self.allocator.pool();
        if native
            && let Some(array) = Array::mapped(pool, &self.mapping, self.position, dtype, &layout)
        {
            self.position += array.storage().len();
            return Ok(array);
        }
        elements::read(self.allocator.into(), self, dtype, order, layout)
    }

    fn skip(&mut self, len: u64) -> Result<()> {
        self.position += len as usize;
        Ok(())
    }
}

/// A stream, whose length shows only when it ends. No byte is read before it is needed.
pub struct Unbounded<'a, R> {
    supply: Supply<'a>,
    reader: R,
    received: u64,
}

impl<'a, R: Read> Unbounded<'a, R> {
    pub fn new(supply: Supply<'a>, reader: R) -> Self {
        Self { supply, reader, received: 0 }
    }

    /// Reads ahead until enough has arrived to believe that `len` bytes will.
    fn earn_trust(&mut self, len: u64) -> Result<Deposit> {
        let mut pieces = Vec::new();
        // Whole pieces never pass the end of the array, as a fraction of it is enough.
        while len > (PIECE as u64).max(self.received.saturating_mul(TRUSTED_GROWTH)) {
            cancel::poll(PIECE);
            let mut piece = self.supply.retrying(|allocator| allocator.scratch(PIECE))?;
            self.read_exact(&mut piece).map_err(unreadable)?;
            pieces.push(Cursor::new(Piece(piece)));
        }
        pieces.reverse();
        Ok(Deposit(pieces))
    }
}

impl<R: Read> Read for Unbounded<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.reader.read(out).inspect(|&count| self.received += count as u64)
    }
}

impl<R: Read> Source for Unbounded<'_, R> {
    fn left(&self) -> Option<u64> {
        None
    }

    fn array(&mut self, dtype: DType, order: ByteOrder, layout: Layout) -> Result<Array> {
        let (supply, start, len) = (self.supply, self.received, elements::byte_len(dtype, &layout));
        let result = self.earn_trust(len).and_then(|deposit| {
            elements::read(supply, &mut deposit.chain(&mut *self), dtype, order, layout.clone())
        });
        result.map_err(|cause| match cause.kind() {
            tenure_ir::ErrorKind::Format => error!(
                Format,
                "truncated: {dtype} {} takes {len} bytes, but the stream ends after {}",
                Tuple(layout.shape()),
                self.received - start
            ),
            _ => cause,
        })
    }

    fn skip(&mut self, len: u64) -> Result<()> {
        let missing = if len == 0 { 0 } else { len - drain(&mut self.take(len))? };
        ensure!(missing == 0, Format, "truncated: the stream ends at least {missing} bytes early");
        Ok(())
    }
}

/// What was read ahead, last piece first. Each is freed as soon as it has been read.
struct Deposit(Vec<Cursor<Piece>>);

struct Piece(Buffer);

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Read for Deposit {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.last_mut().map_or(Ok(0), |piece| piece.read(out))?;
        self.0.pop_if(|piece| piece.position() == PIECE as u64);
        Ok(count)
    }
}
