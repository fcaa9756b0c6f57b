//! Damaged files either load or are refused: no panic, no leak, no large allocation.
//!
//! The seed is fixed. `PROPTEST_CASES` asks for a longer run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tenure_formats::gguf::{self, Tensors};
use tenure_ir::{DType, ErrorKind};

use crate::heap::largest_allocation;
use crate::support::*;

/// Pieces of the headers' grammars and sizes on the edge, which random bytes would seldom spell.
const TOKENS: &[&[u8]] = &[
    b"",
    b"(",
    b")",
    b"[",
    b"]",
    b"{",
    b"}",
    b",",
    b":",
    b"'",
    b"\"",
    b"-",
    b"0",
    b"True",
    b">",
    b"b1",
    b"BOOL",
    b"999999999",
    b"18446744073709551615",
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
];

#[derive(Clone, Debug)]
enum Edit {
    Flip(Index, u8),
    Overwrite(Index, &'static [u8]),
    /// Replaces a number of bytes, and so moves the rest.
    Splice(Index, usize, &'static [u8]),
}

fn edit() -> impl Strategy<Value = Edit> {
    let place = any::<Index>;
    prop_oneof![
        (place(), 0..8u8).prop_map(|(at, bit)| Edit::Flip(at, bit)),
        (place(), select(TOKENS)).prop_map(|(at, token)| Edit::Overwrite(at, token)),
        (place(), 0..4usize, select(TOKENS)).prop_map(|(at, n, token)| Edit::Splice(at, n, token)),
    ]
}

fn apply(content: &mut Vec<u8>, edit: Edit) {
    let len = content.len();
    let (at, removed, token) = match edit {
        Edit::Flip(at, bit) => return content[at.index(len)] ^= 1 << bit,
        Edit::Overwrite(at, token) => (at.index(len), token.len(), token),
        Edit::Splice(at, removed, token) => (at.index(len), removed, token),
    };
    content.splice(at..len.min(at + removed), token.iter().copied());
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases: Config::default().cases.max(cases),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Damages `original`, and loads the file that `wrap` makes of it.
fn fuzz(original: &[u8], wrap: impl Fn(Vec<u8>) -> Vec<u8>) {
    let (sandbox, streams) = (Sandbox::new(), Sandbox::new());
    sandbox.load_any(&wrap(original.to_vec())).expect("the original loads");
    let outcome = runner(1000).run(&prop::collection::vec(edit(), 1..4), |edits| {
        let mut content = original.to_vec();
        edits.into_iter().for_each(|edit| apply(&mut content, edit));
        let content = wrap(content);
        let (result, heap) = largest_allocation(|| sandbox.load_any(&content));
        let streamed = streams.stream_any(&content);
        prop_assert_eq!(streamed.is_ok(), result.is_ok(), "a stream and a file disagree");
        prop_assert!(streams.pool.stats().peak_bytes < 1 << 20);
        match result {
            Ok(arrays) => {
                for (_, array) in arrays {
                    let bytes = elements(&array);
                    prop_assert!(array.dtype() != DType::Bool || bytes.iter().all(|&b| b <= 1));
                }
            }
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Format, "{}", error),
        }
        let stats = sandbox.pool.stats();
        prop_assert_eq!((stats.live_bytes, stats.scratch_bytes), (0, 0));
        prop_assert!(heap.max(stats.peak_bytes) < 1 << 18, "{} bytes of heap, {:?}", heap, stats);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn damaged_files() {
    for name in ["fortran.npy", "version3.npy", "zip64.npz", "big_endian.npz", "common.safetensors"]
    {
        fuzz(&fixture(name), |content| content);
    }
}

// Most damage to a whole file upsets a length and never reaches the parser. These keep it true.

#[test]
fn damaged_npy_headers() {
    let header = b"{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }";
    fuzz(header, |header| npy(&String::from_utf8_lossy(&header), &[7; 64]));
}

#[test]
fn damaged_safetensors_headers() {
    let header = br#"{"a":{"dtype":"I16","shape":[2,3],"data_offsets":[4,16]},
        "__metadata__":{"k":"v"},"b":{"dtype":"BOOL","shape":[4],"data_offsets":[0,4]}}"#;
    fuzz(header, |header| safetensors(&String::from_utf8_lossy(&header), &[7; 16]));
}

/// Each loop of the reader takes a byte of the file at least, so the cap on memory is one on time too.
#[test]
fn damaged_gguf_files() {
    let (sandbox, original) = (Sandbox::new(), fixture("small.gguf"));
    let load =
        |content: &[u8], tensors| gguf::load(sandbox.allocator, &sandbox.file(content), tensors);
    assert_eq!(load(&original, Tensors::Read).unwrap().tensors.len(), 3);
    for len in 0..original.len() - 32 {
        assert_eq!(
            load(&original[..len], Tensors::Read).err().map(|error| error.kind()),
            Some(ErrorKind::Format)
        );
    }
    let outcome = runner(5000).run(&prop::collection::vec(edit(), 1..4), |edits| {
        let mut content = original.clone();
        edits.into_iter().for_each(|edit| apply(&mut content, edit));
        let (result, heap) = largest_allocation(|| load(&content, Tensors::Read).map(drop));
        prop_assert_eq!(
            load(&content, Tensors::Map).is_ok(),
            result.is_ok(),
            "a mapping and a read disagree"
        );
        prop_assert!(
            result.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Format),
            "{:?}",
            result
        );
        let stats = sandbox.pool.stats();
        prop_assert!(
            stats.live_bytes == 0 && heap.max(stats.peak_bytes) < 1 << 16,
            "{} bytes of heap, {:?}",
            heap,
            stats
        );
        Ok(())
    });
    outcome.unwrap();
}
