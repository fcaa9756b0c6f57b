//! An archive lists all its members, and loads those that are named, whatever the others are.

use tenure_formats::{Member, list, load_named, map_named, stream};
use tenure_ir::{DType, ErrorKind, Result};
use zip::CompressionMethod::Stored;

use crate::support::*;

/// What a path gives, a mapping and a stream.
fn load_each_way(content: &[u8], names: &[&str]) -> [Result<Named>; 3] {
    let (sandbox, names) = (Sandbox::new(), strings(names));
    let path = sandbox.file(content);
    [
        load_named(sandbox.allocator, &path, &names),
        map_named(sandbox.allocator, &path, &names),
        stream::load_named(sandbox.allocator.into(), &mut &content[..], &names),
    ]
}

fn listed(content: &[u8]) -> Vec<String> {
    let line = |Member { name, stored_dtype, shape, dtype }| {
        let verdict = dtype.map_or_else(|cause| cause.to_string(), |dtype| dtype.to_string());
        format!(
            "{name} {stored_dtype} {shape:?} {}",
            verdict.split(['(', '.']).next().unwrap().trim()
        )
    };
    let sandbox = Sandbox::new();
    let [by_path, by_stream] = [
        list(sandbox.allocator, &sandbox.file(content)),
        stream::list(sandbox.allocator.into(), &mut &content[..]),
    ]
    .map(|members| members.unwrap().into_iter().map(line).collect::<Vec<_>>());
    assert_eq!(by_path, by_stream);
    assert_eq!(sandbox.pool.stats().peak_bytes, 0, "no array was read");
    by_path
}

#[test]
fn a_listing_has_every_member_as_the_file_spells_it() {
    assert_eq!(
        listed(&fixture("mixed.npz")),
        [
            "words <U3 Some([2]) cannot load strings",
            "x <f4 Some([2, 3]) float32",
            "none |O Some([]) cannot load pickled Python objects",
            "days <M8[D] Some([3]) cannot load dates or durations",
            r#"table [("it's ]", '<f4'), ('y', [('z', '<i4', (2,))])] Some([2]) cannot load a structured dtype"#,
            "y >i2 Some([2, 3]) int16",
        ]
    );
    assert_eq!(
        listed(&fixture("mixed.safetensors")),
        [
            "x F32 Some([2, 3]) float32",
            "w F8_E4M3 Some([4]) cannot load floats of 8 bits or fewer",
            "y U8 Some([2, 3]) uint8",
        ]
    );
    let odd = zip(Stored, &[("meta.json", b"{}"), ("cut.npy", b"\x93NUMPY\x01")]);
    assert_eq!(listed(&odd)[0], "meta.json  None not in");
    assert!(listed(&odd)[1].starts_with("cut  None header: truncated"));
}

#[test]
fn named_arrays_load_in_the_order_asked() {
    for (file, dtype) in [("mixed.npz", DType::Int16), ("mixed.safetensors", DType::UInt8)] {
        let (x, y) = (sample(DType::Float32, &[2, 3]), sample(dtype, &[2, 3]));
        let both = [("y".to_owned(), y), ("x".to_owned(), x)];
        for expected in [&both[..], &both[..1], &both[1..], &[]] {
            for found in load_each_way(&fixture(file), &names(expected)) {
                assert_all_same(&found.unwrap(), expected);
            }
        }
    }
}

#[test]
fn loading_all_names_the_member_and_the_way_round_it() {
    for (file, member) in [("mixed.npz", "words"), ("mixed.safetensors", "w")] {
        let message = Sandbox::new().load_all(&fixture(file)).unwrap_err().to_string();
        for part in [&format!("array '{member}'"), "names to loadAll or mapAll", "listMembers"] {
            assert!(message.contains(part), "{message}");
        }
        for result in load_each_way(&fixture(file), &["x", member]) {
            let error = result.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Format);
            assert!(
                error.to_string().contains(&format!("array '{member}': cannot load")),
                "{error}"
            );
        }
    }
}

#[test]
fn a_name_that_the_file_lacks_is_answered_with_those_that_it_has() {
    for file in ["mixed.npz", "mixed.safetensors"] {
        for result in load_each_way(&fixture(file), &["x", "z"]) {
            let error = result.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Argument);
            assert!(
                error.to_string().contains("no array 'z'") && error.to_string().contains("'x'")
            );
        }
    }
}

#[test]
fn a_file_is_truncated_even_if_the_named_array_is_whole() {
    let content = fixture("mixed.safetensors");
    for result in load_each_way(&content[..content.len() - 1], &["x"]) {
        assert!(result.unwrap_err().to_string().contains("truncated"));
    }
}
