//! What the tests share: a place to work, sample arrays, and files put together by hand.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use tempfile::TempDir;
use tenure_formats::stream;
use tenure_ir::{DType, Layout, Result};
use tenure_memory::{Allocator, Array, Pool};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub type Named = Vec<(String, Array)>;

/// A pool and a directory that no other test uses.
pub struct Sandbox {
    pub pool: &'static Pool,
    pub allocator: Allocator<'static>,
    directory: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        tenure_cpu::register();
        let pool = Pool::host();
        Self { pool, allocator: Allocator::Pool(pool), directory: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(&self.directory).unwrap().count()
    }

    /// A file whose name says nothing of its format.
    pub fn file(&self, content: &[u8]) -> PathBuf {
        let path = self.path("input");
        // Some file systems flush a file that is rewritten in place, which would slow the fuzzing.
        _ = fs::remove_file(&path);
        fs::write(&path, content).unwrap();
        path
    }

    pub fn load(&self, content: &[u8]) -> Result<Array> {
        tenure_formats::load(self.allocator, &self.file(content))
    }

    pub fn load_all(&self, content: &[u8]) -> Result<Named> {
        tenure_formats::load_all(self.allocator, &self.file(content))
    }

    /// As [`Self::load_any`], from a stream.
    pub fn stream_any(&self, mut content: &[u8]) -> Result<Named> {
        if content.starts_with(b"\x93NUMPY") {
            Ok(vec![(String::new(), stream::load(self.allocator.into(), &mut content)?)])
        } else {
            stream::load_all(self.allocator.into(), &mut content)
        }
    }

    /// Loads by whichever function suits the content.
    pub fn load_any(&self, content: &[u8]) -> Result<Named> {
        if content.starts_with(b"\x93NUMPY") {
            Ok(vec![(String::new(), self.load(content)?)])
        } else {
            self.load_all(content)
        }
    }
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

/// What `sample` in the fixtures' script gives. It is counted in a pool of its own.
pub fn sample(dtype: DType, shape: &[usize]) -> Array {
    let layout = Layout::contiguous(shape).unwrap();
    let fill = |bytes: &mut [u8]| {
        for (position, element) in (0u64..).zip(bytes.chunks_mut(dtype.size())) {
            let float = position as f64 * 0.75 - 1.5;
            let bits = match dtype {
                DType::Bool => (position % 3 == 0).into(),
                DType::Float16 => f16::from_f64(float).to_bits().into(),
                DType::BFloat16 => bf16::from_f64(float).to_bits().into(),
                DType::Float32 => (float as f32).to_bits().into(),
                DType::Float64 => float.to_bits(),
                _ => (position + 1).wrapping_mul(0x0123_4567_89AB_CDEF),
            };
            element.copy_from_slice(&bits.to_le_bytes()[..dtype.size()]);
        }
        Ok(())
    };
    Array::build(Allocator::Pool(Pool::host()), dtype, layout, fill).unwrap()
}

/// What `common_arrays` in the fixtures' script gives. The first twelve are NumPy's dtypes.
pub fn common_arrays() -> Named {
    let dtypes = DType::REAL.into_iter().filter(|&dtype| dtype != DType::BFloat16);
    let rank_64 = [&[1; 63][..], &[2]].concat();
    let shapes = [("rank 0", &[][..]), ("empty", &[2, 0, 3]), ("rank 64", &rank_64)];
    let names =
        ["z", "", "a/b", "../up", "dir/", "x.npy", "quote\"\\", "line\nbreak", "größe 重み 🙂"];
    (dtypes.map(|dtype| (dtype.name(), sample(dtype, &[2, 3]))))
        .chain(shapes.map(|(name, shape)| (name, sample(DType::Float32, shape))))
        .chain(names.map(|name| (name, sample(DType::UInt8, &[2, 3]))))
        .map(|(name, array)| (name.to_owned(), array))
        .collect()
}

/// The bytes of the elements in row-major order, fetched one element at a time.
pub fn elements(array: &Array) -> Vec<u8> {
    let width = array.dtype().size();
    let element = |index| &array.storage()[array.layout().position(index) * width..][..width];
    (0..array.size()).flat_map(element).copied().collect()
}

#[track_caller]
pub fn assert_same(found: &Array, expected: &Array) {
    assert_eq!((found.dtype(), found.shape()), (expected.dtype(), expected.shape()));
    assert!(elements(found) == elements(expected), "the elements of {found:?} differ");
}

#[track_caller]
pub fn assert_all_same(found: &[(String, Array)], expected: &[(String, Array)]) {
    assert_eq!(names(found), names(expected));
    found.iter().zip(expected).for_each(|(found, expected)| assert_same(&found.1, &expected.1));
}

pub fn names(arrays: &[(String, Array)]) -> Vec<&str> {
    arrays.iter().map(|(name, _)| name.as_str()).collect()
}

pub fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

pub fn npy(header: &str, elements: &[u8]) -> Vec<u8> {
    let len = u16::try_from(header.len()).unwrap().to_le_bytes();
    [b"\x93NUMPY\x01\x00", &len[..], header.as_bytes(), elements].concat()
}

pub fn safetensors(header: &str, elements: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), elements].concat()
}

pub fn zip(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Where `part` first occurs.
pub fn find(content: &[u8], part: &[u8]) -> usize {
    content.windows(part.len()).position(|window| window == part).unwrap()
}
