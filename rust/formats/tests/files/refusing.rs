//! A bad file gives an error that names it and the cause, and costs no memory to speak of.

use tenure_formats::{self as formats, load, stream};
use tenure_ir::ErrorKind;
use zip::CompressionMethod::{Deflated, Stored};

use crate::heap::largest_allocation;
use crate::support::*;

const DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";
// Where such an entry has each field.
const FLAGS: usize = 8;
const METHOD: usize = 10;
const COMPRESSED_SIZE: usize = 20;
const SIZE: usize = 24;

#[track_caller]
fn assert_refused(content: &[u8], cause: &str) {
    let sandbox = Sandbox::new();
    let (result, heap) = largest_allocation(|| sandbox.load_any(content));
    let error = result.unwrap_err();
    let (message, stats) = (error.to_string(), sandbox.pool.stats());
    assert_eq!(error.kind(), ErrorKind::Format, "{message}");
    assert!(message.starts_with(sandbox.path("input").to_str().unwrap()), "{message}");
    assert!(message.contains(cause), "'{cause}' is not in: {message}");
    assert_eq!(stats.live_bytes, 0);
    assert!(heap.max(stats.peak_bytes) < 1 << 18, "{heap} bytes of heap, {stats:?}");
}

fn npy_of_shape(shape: &str) -> Vec<u8> {
    npy(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}"), &[0; 8])
}

fn with_directory_field(mut archive: Vec<u8>, field: usize, value: &[u8]) -> Vec<u8> {
    let start = find(&archive, DIRECTORY_ENTRY) + field;
    archive[start..][..value.len()].copy_from_slice(value);
    archive
}

#[test]
fn dtypes_that_have_no_counterpart_are_named() {
    for (name, cause) in [
        ("objects.npy", "pickled Python objects"),
        ("structured.npy", "structured dtype"),
        ("strings.npy", "strings"),
        ("dates.npy", "dates"),
        ("bfloat16.npy", "safetensors"),
    ] {
        assert_refused(&fixture(&format!("refused/{name}")), cause);
    }
}

#[test]
fn files_of_other_kinds_are_named() {
    assert_refused(b"", "empty");
    assert_refused(b"<!DOCTYPE html>", "an HTML page that starts with \"<!DOCTYPE html>\"");
    assert_refused(b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull");
    assert_refused(&fixture("refused/list.pickle"), "Python pickle");
    assert_refused(&zip(Stored, &[("model/data.pkl", b"\x80\x02")]), "PyTorch checkpoint");
    assert_refused(&zip(Stored, &[("notes.txt", b"not an array")]), "zip archive of 'notes.txt'");
    assert_refused(&zip(Stored, &[("a.npy", b"not an array")]), "array 'a': not in .npy format");
    assert_refused(&zip(Stored, &[("xl/workbook.xml", b"<")]), "Excel workbook");
    assert_refused(b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.", "PyTorch");
    // Where safetensors would have its opening brace, these have one by chance.
    assert_refused(b"GGUF\x03\0\0\0{\0\0\0\0\0\0\0", "GGUF model");
    assert_refused(b"weights {1, 2}", "text that starts with");
    assert_refused(b"\x08\x09\x12\x07pytorch\x1a\x052.1.0", "ONNX model");
    assert_refused(b"\x89HDF\r\n\x1a\n\0\0\0\0", "HDF5");
    assert_refused(b"PAR1\x15\x04\x15\x10", "Parquet");
    assert_refused(b"\x1f\x8b\x08\0\0\0\0\0\0\x03", "gzip");
    assert_refused(b"<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied", "download failed");
    assert_refused(b"x,y\r\n1,2\r\n", "text that starts with \"x,y 1,2\"");
    assert_refused(b"\xff\xfex\0,\0y\0", "text that starts with \"x,y\"");
    assert_refused(br#"{"error": "Entry not found"}"#, "Entry not found");
    assert_refused(&[0; 600], "starts with zeros");
    assert_refused(b"\x01\x02\x03", "starts with \"\\x01\\x02\\x03\"");
}

#[test]
fn no_way_in_calls_a_file_what_it_is_not() {
    let sandbox = Sandbox::new();
    let (allocator, index) = (sandbox.allocator, sandbox.path("index.json"));
    std::fs::write(&index, r#"{"weight_map": {"x": "input"}}"#).unwrap();
    for (content, what) in [
        (zip(Stored, &[("m/data/0", b"1234"), ("m/data.pkl", b"\x80\x02")]), "PyTorch"),
        (br#"{"architectures": []}"#.to_vec(), "JSON with no \"weight_map\""),
    ] {
        let path = sandbox.file(&content);
        for error in [
            load(allocator, &path).unwrap_err(),
            formats::list(allocator, &path).unwrap_err(),
            formats::load_metadata(allocator, &path).unwrap_err(),
            formats::load_safetensors(allocator, &path).unwrap_err(),
            formats::load_all(allocator, &index).unwrap_err(),
            stream::load(allocator.into(), &mut &content[..]).unwrap_err(),
            stream::load_all(allocator.into(), &mut &content[..]).unwrap_err(),
            stream::load_safetensors(allocator.into(), &mut &content[..]).unwrap_err(),
        ] {
            assert!(error.to_string().contains(what), "{error}");
        }
    }
}

#[test]
fn the_wrong_function_points_to_the_right_one() {
    let sandbox = Sandbox::new();
    for (error, way_out) in [
        (sandbox.load(&fixture("stored.npz")).unwrap_err(), "Use loadAll."),
        (sandbox.load(&fixture("common.safetensors")).unwrap_err(), "Use loadAll."),
        (sandbox.load_all(&fixture("version1.npy")).unwrap_err(), "Use load."),
    ] {
        assert_eq!(error.kind(), ErrorKind::Format);
        assert!(error.to_string().ends_with(way_out), "{error}");
    }
}

#[test]
fn a_missing_file_is_an_io_error() {
    let sandbox = Sandbox::new();
    let path = sandbox.path("missing.npy");
    let error = load(sandbox.allocator, &path).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(error.to_string().starts_with(path.to_str().unwrap()), "{error}");
}

#[test]
fn a_file_cut_anywhere_after_its_signature_is_truncated() {
    for name in ["version2.npy", "zip64.npz", "common.safetensors"] {
        let content = fixture(name);
        (9..content.len()).for_each(|len| assert_refused(&content[..len], "truncated"));
    }
}

#[test]
fn an_archive_inside_a_truncated_one_is_not_taken_for_it() {
    let outer = zip(Stored, &[("inner.npy", &fixture("stored.npz"))]);
    assert_refused(&outer[..outer.len() - 30], "truncated");
}

#[test]
fn an_archive_that_miscounts_its_members_does_not_lose_some() {
    let mut archive = fixture("stored.npz");
    let end_record = find(&archive, b"PK\x05\x06");
    for count in [end_record + 8, end_record + 10] {
        archive[count] -= 1;
    }
    assert_refused(&archive, "corrupt");
}

#[test]
fn a_damaged_name_neither_renames_a_member_nor_hides_one() {
    let member = fixture("version1.npy");
    let whole = zip(Stored, &[("a.npy", &member), ("b.npy", &member)]);
    let name = find(&whole, DIRECTORY_ENTRY) + 46;
    for (at, letter) in [(name + 3, b'P'), (name, b'b'), (30, b'c')] {
        let mut archive = whole.clone();
        archive[at] = letter;
        assert_refused(&archive, "in the directory, but");
    }
}

#[test]
fn a_damaged_array_without_a_suffix_does_not_pass_for_another_kind_of_member() {
    let member = fixture("version1.npy");
    let mut archive = zip(Stored, &[("bare", &member), ("b.npy", &member)]);
    let magic = find(&archive, &member);
    archive[magic] ^= 1;
    assert_refused(&archive, "array 'bare': corrupt");
}

#[test]
fn a_npy_header_cannot_lie() {
    assert_refused(&npy_of_shape("(1000000000,)"), "takes 4000000000 bytes, but only 8 follow");
    assert_refused(&npy_of_shape("(4294967296, 4294967296)"), "too many elements");
    assert_refused(&npy_of_shape("(99999999999999999999,)"), "expected a size");
    assert_refused(&npy_of_shape("(-1,)"), "expected a size at \"-1,)}\"");
    assert_refused(&npy_of_shape(&format!("({})", "1,".repeat(65))), "64 axes at most, not 65");
    assert_refused(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "the limit is 65535");
    assert_refused(b"\x93NUMPY\x04\x00\x02\x00\x00\x00{}", "version 4.0");
}

#[test]
fn a_malformed_npy_header_says_where() {
    assert_refused(&npy("{'descr': '<f4', 'shape': ()}", b""), "'fortran_order' is missing");
    assert_refused(&npy("{'fortran_order': 1}", b""), "expected True or False at \"1}\"");
    assert_refused(&npy("{'strides': (4,)}", b""), "unknown key 'strides'");
    assert_refused(&npy("{'descr", b""), "expected a string");
    assert_refused(&npy_of_shape("(1 2)"), "expected ')' at \"2)}\"");
    assert_refused(&npy_of_shape("(2,)} {"), "expected the end");
}

#[test]
fn an_archive_cannot_lie_about_sizes() {
    let (member, huge) = (npy_of_shape("(500000000,)"), 2_100_000_000u32.to_le_bytes());
    for method in [Stored, Deflated] {
        let archive = zip(method, &[("a.npy", &member)]);
        assert_refused(&archive, "array 'a': truncated");
        let archive = with_directory_field(archive, SIZE, &huge);
        assert_refused(&archive, "array 'a': the archive claims 2100000000 bytes");
        assert_refused(&with_directory_field(archive, COMPRESSED_SIZE, &huge), "the members claim");
    }
}

#[test]
fn a_changed_element_fails_the_checksum() {
    let member = fixture("version1.npy");
    let mut archive = zip(Stored, &[("a.npy", &member)]);
    let last = find(&archive, &member) + member.len() - 1;
    archive[last] ^= 1;
    assert_refused(&archive, "array 'a': corrupt: Invalid checksum");
}

#[test]
fn encrypted_and_otherwise_compressed_members_are_refused() {
    let archive = || zip(Stored, &[("a.npy", &fixture("version1.npy"))]);
    assert_refused(&with_directory_field(archive(), FLAGS, &[1]), "Password");
    assert_refused(
        &with_directory_field(archive(), METHOD, &[98]),
        "compression method not supported",
    );
}

#[test]
fn a_name_cannot_stand_for_two_arrays() {
    let member = fixture("version1.npy");
    assert_refused(&zip(Stored, &[("a.npy", &member), ("a", &member)]), "two arrays are named 'a'");
    let entry = r#""a":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}"#;
    assert_refused(&safetensors(&format!("{{{entry},{entry}}}"), b""), "two arrays are named 'a'");
}

#[test]
fn a_safetensors_header_cannot_lie() {
    let file = |dtype: &str, shape: &str, offsets: &str| {
        let a = r#""a":{"dtype":"U8","shape":[4],"data_offsets":[0,4]}"#;
        let b = format!(r#""b":{{"dtype":"{dtype}","shape":{shape},"data_offsets":{offsets}}}"#);
        safetensors(&format!("{{{a},{b}}}"), &[0; 8])
    };
    assert!(Sandbox::new().load_all(&file("U8", "[4]", "[4,8]")).is_ok());
    assert_refused(&file("U8", "[4000000000]", "[4,4000000004]"), "truncated");
    assert_refused(&file("U8", "[4000000000]", "[4,8]"), "its offsets are 4 and 8");
    assert_refused(&file("U8", "[4]", "[8,4]"), "its offsets are 8 and 4");
    assert_refused(&file("U8", "[6]", "[2,8]"), "array 'b': it starts at 2, not 4");
    assert_refused(&file("U8", "[2]", "[6,8]"), "array 'b': it starts at 6, not 4");
    assert_refused(&file("U8", "[2]", "[4,6]"), "take 6 bytes, but 8 follow");
    assert_refused(&file("U8", "[4294967296,4294967296]", "[4,4]"), "too many elements");
    assert_refused(&file("U8", &format!("{:?}", [1; 65]), "[4,5]"), "64 axes at most");
    assert_refused(&file("U8", "[-4]", "[4,8]"), "bad header");
    assert_refused(&file("F8_E4M3", "[4]", "[4,8]"), "dtype 'F8_E4M3'");
    assert_refused(b"\xff\xff\xff\xff\xff\xff\xff\xff{}", "the limit is 100000000");
    assert_refused(b"\x00\x00\x00\x05\x00\x00\x00\x00{}", "truncated");
}
