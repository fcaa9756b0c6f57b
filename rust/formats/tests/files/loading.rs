//! What Python writes loads right, in little memory.

use tenure_formats::{load_all, save_all};
use tenure_ir::{DType, ErrorKind};
use zip::CompressionMethod::Stored;

use crate::heap::largest_allocation;
use crate::support::*;

#[test]
fn every_header_version_loads() {
    for name in ["version1.npy", "version2.npy", "version3.npy"] {
        assert_same(
            &Sandbox::new().load(&fixture(name)).unwrap(),
            &sample(DType::Float32, &[2, 3]),
        );
    }
}

#[test]
fn complex_numbers_load_in_either_byte_order() {
    for (name, part) in
        [("npy", DType::Float32), ("npz", DType::Float64), ("safetensors", DType::Float32)]
    {
        let sandbox = Sandbox::new();
        let loaded = sandbox.load_any(&fixture(&format!("complex.{name}"))).unwrap().remove(0).1;
        assert_eq!(loaded.dtype(), part.to_complex());
        assert_same(&loaded.pairs(), &sample(part, &[2, 3, 2]));
    }
}

#[test]
fn headers_of_other_writers_load() {
    let expected = sample(DType::Int16, &[2, 3]);
    for header in [
        "{'descr': '<i2', 'fortran_order': False, 'shape': (2L, 3L), }\n",
        r#"{"shape":(2,3,),"fortran_order":False,"descr":"=i2"}"#,
        "{u'descr': u'<i2', u'fortran_order': False, u'shape': (2L, 3L)}",
        " { 'descr' : 'i2' ,\n 'fortran_order' : False , 'shape' : ( 2 , 3 ) } ",
    ] {
        assert_same(&Sandbox::new().load(&npy(header, &elements(&expected))).unwrap(), &expected);
    }
}

#[test]
fn a_dtype_may_be_spelled_as_a_letter_or_a_name() {
    for (dtype, spellings) in [
        (DType::Bool, ["|?", "bool"]),
        (DType::Int8, ["|b", "int8"]),
        (DType::UInt8, ["B", "ubyte"]),
        (DType::Int16, ["<h", "short"]),
        (DType::UInt16, ["=H", "uint16"]),
        (DType::Int32, ["<i", "intc"]),
        (DType::UInt32, ["<I", "uint32"]),
        (DType::Int64, ["<q", "int"]),
        (DType::UInt64, ["<Q", "uint64"]),
        (DType::Float16, ["<e", "half"]),
        (DType::Float32, ["<f", "float32"]),
        (DType::Float64, ["<d", "float"]),
    ] {
        let expected = sample(dtype, &[3]);
        for descr in spellings {
            let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': (3,)}}");
            assert_same(
                &Sandbox::new().load(&npy(&header, &elements(&expected))).unwrap(),
                &expected,
            );
        }
    }
}

#[test]
fn a_safetensors_header_may_start_with_white_space() {
    for space in [" ", "\r\n", "\t"] {
        let header = format!(r#"{space}{{"a":{{"dtype":"U8","shape":[],"data_offsets":[0,1]}}}}"#);
        assert_eq!(
            elements(&Sandbox::new().load_all(&safetensors(&header, &[7])).unwrap()[0].1),
            [7]
        );
    }
}

#[test]
fn members_that_are_plainly_no_arrays_are_passed_over() {
    let array = fixture("version1.npy");
    let content = zip(
        Stored,
        &[("meta.json", b"{}"), ("a.npy", &array), ("__MACOSX/._a.npy", b"\0\x05\x16\x07")],
    );
    assert_eq!(names(&Sandbox::new().load_all(&content).unwrap()), ["a"]);
}

#[test]
fn the_last_of_members_with_one_name_loads() {
    let arrays = Sandbox::new().load_all(&fixture("appended.npz")).unwrap();
    assert_all_same(&arrays, &[("a".into(), sample(DType::Int64, &[2, 3]))]);
}

#[test]
fn every_compression_that_python_reads_loads() {
    for name in ["bzip2.npz", "lzma.npz"] {
        let arrays = Sandbox::new().load_all(&fixture(name)).unwrap();
        assert_all_same(&arrays, &[("a".into(), sample(DType::Float32, &[2, 3]))]);
    }
}

#[test]
fn the_first_of_several_arrays_in_a_npy_file_loads() {
    let content = [fixture("version1.npy"), fixture("fortran.npy")].concat();
    assert_same(&Sandbox::new().load(&content).unwrap(), &sample(DType::Float32, &[2, 3]));
}

#[test]
fn fortran_order_loads_as_a_view() {
    let array = Sandbox::new().load(&fixture("fortran.npy")).unwrap();
    assert_same(&array, &sample(DType::Int16, &[2, 3, 4]));
    assert_eq!(array.layout().strides(), [1, 2, 6]);
}

#[test]
fn booleans_become_zero_or_one() {
    let header = r#"{"a":{"dtype":"BOOL","shape":[4],"data_offsets":[0,4]}}"#;
    for content in [fixture("loose_booleans.npy"), safetensors(header, &[0, 1, 2, 255])] {
        assert_eq!(elements(&Sandbox::new().load_any(&content).unwrap()[0].1), [0, 1, 1, 1]);
    }
}

#[test]
fn archives_load_with_every_dtype_shape_and_name_in_order() {
    for name in ["stored.npz", "deflated.npz"] {
        assert_all_same(&Sandbox::new().load_all(&fixture(name)).unwrap(), &common_arrays());
    }
}

#[test]
fn big_endian_elements_are_swapped() {
    let arrays = Sandbox::new().load_all(&fixture("big_endian.npz")).unwrap();
    assert_all_same(&arrays, &common_arrays()[..12]);
}

#[test]
fn zip64_archives_load() {
    let content = fixture("zip64.npz");
    assert!(find(&content, b"PK\x06\x06") > 0, "it has the zip64 end record");
    let expected = [("a", DType::Float32), ("b", DType::Int64)]
        .map(|(name, dtype)| (name.into(), sample(dtype, &[2, 3])));
    assert_all_same(&Sandbox::new().load_all(&content).unwrap(), &expected);
}

#[test]
fn a_member_that_really_grows_a_thousandfold_loads() {
    let arrays = Sandbox::new().load_all(&fixture("zeros.npz")).unwrap();
    assert!(arrays[0].1.contiguous_bytes() == Some(&vec![0; 1 << 20]));
}

#[test]
fn directories_in_an_archive_are_skipped_and_the_suffix_is_optional() {
    let array = fixture("version1.npy");
    let content = zip(Stored, &[("layer/", b""), ("layer/w.npy", &array), ("bare", &array)]);
    assert_eq!(names(&Sandbox::new().load_all(&content).unwrap()), ["layer/w", "bare"]);
}

#[test]
fn safetensors_loads_with_every_dtype_shape_and_name() {
    let mut arrays = Sandbox::new().load_all(&fixture("common.safetensors")).unwrap();
    let mut expected = common_arrays();
    expected.push(("bfloat16".into(), sample(DType::BFloat16, &[2, 3])));
    // The package chooses an order of its own.
    for list in [&mut arrays, &mut expected] {
        list.sort_by(|a, b| a.0.cmp(&b.0));
    }
    assert_all_same(&arrays, &expected);
}

#[test]
fn files_without_arrays_load() {
    for name in ["nothing.npz", "nothing.safetensors"] {
        assert!(Sandbox::new().load_all(&fixture(name)).unwrap().is_empty());
    }
}

#[test]
fn a_header_length_that_spells_a_pickle_signature_is_still_safetensors() {
    let header = format!("{:640}", r#"{"a":{"dtype":"U8","shape":[],"data_offsets":[0,1]}}"#);
    let content = safetensors(&header, &[7]);
    assert_eq!(content[..2], [0x80, 2]);
    assert_eq!(elements(&Sandbox::new().load_all(&content).unwrap()[0].1), [7]);
}

#[test]
fn loading_holds_one_copy() {
    const BYTES: usize = 4 << 20;
    let arrays = ["a", "b"].map(|name| (name.into(), sample(DType::Int64, &[BYTES / 8])));
    for name in ["large.npz", "large.safetensors"] {
        let sandbox = Sandbox::new();
        save_all(sandbox.allocator, &sandbox.path(name), &arrays).unwrap();
        // Taking the blocks beforehand leaves only other allocations for the heap to show.
        drop([(); 2].map(|()| sandbox.allocator.allocate(BYTES).unwrap()));
        let (loaded, heap) =
            largest_allocation(|| load_all(sandbox.allocator, &sandbox.path(name)));
        assert_eq!(loaded.unwrap()[1].1.contiguous_bytes(), arrays[1].1.contiguous_bytes());
        assert_eq!(sandbox.pool.stats().peak_bytes, 2 * BYTES);
        assert!(heap < BYTES / 16, "{name} took {heap} bytes of heap");
    }
}

#[test]
fn running_out_of_memory_is_not_blamed_on_the_file() {
    let arrays = ["a", "b"].map(|name| (name.into(), sample(DType::Int64, &[1 << 17])));
    for name in ["large.npz", "large.safetensors"] {
        let sandbox = Sandbox::new();
        save_all(sandbox.allocator, &sandbox.path(name), &arrays).unwrap();
        sandbox.pool.set_limit(3 << 19);
        let error = load_all(sandbox.allocator, &sandbox.path(name)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
        assert_eq!(sandbox.pool.stats().live_bytes, 0);
    }
}

#[test]
fn little_stack_is_enough_however_deeply_a_header_nests() {
    let nest = "[".repeat(20_000) + &"]".repeat(20_000);
    let entry = r#""dtype":"U8","shape":[0],"data_offsets":[0,0]"#;
    let cases = [
        (fixture("deflated.npz"), true),
        (fixture("zeros.npz"), true),
        (fixture("bzip2.npz"), true),
        (fixture("lzma.npz"), true),
        (fixture("common.safetensors"), true),
        (
            safetensors(&format!(r#"{{"__metadata__":{nest},"a":{{{entry},"x":{nest}}}}}"#), b""),
            true,
        ),
        (safetensors(&format!(r#"{{"a":{{"shape":{nest}}}}}"#), b""), false),
        (npy(&format!("{{'descr': {nest}}}"), b""), false),
        (npy(&format!("{{'shape': {}}}", "(".repeat(40_000)), b""), false),
    ];
    let (sandbox, arrays) = (Sandbox::new(), common_arrays());
    let body = move || {
        for (content, loads) in cases {
            assert_eq!(sandbox.load_any(&content).is_ok(), loads);
        }
        for name in ["out.npz", "out.safetensors"] {
            save_all(sandbox.allocator, &sandbox.path(name), &arrays).unwrap();
        }
    };
    // Frames are several times larger without optimisation, which is not how the library ships.
    let is_optimised = !cfg!(debug_assertions) || option_env!("TENURE_OPTIMISED").is_some();
    let stack = if is_optimised { 48 << 10 } else { 248 << 10 };
    std::thread::Builder::new().stack_size(stack).spawn(body).unwrap().join().unwrap();
}
