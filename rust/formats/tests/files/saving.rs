//! What is saved loads again, and a save that fails leaves things as they were.

use std::fs;

use tenure_formats::{load, load_all, save, save_all};
use tenure_ir::{DType, ErrorKind, Layout};
use tenure_memory::Array;

use crate::heap::largest_allocation;
use crate::support::*;

const ARCHIVES: [&str; 2] = ["out.npz", "out.safetensors"];

fn view(array: &Array, shape: &[usize], strides: &[isize], offset: usize) -> Array {
    array.view(Layout::strided(shape.into(), strides.into(), offset))
}

#[test]
fn a_npy_file_has_the_very_bytes_that_numpy_writes() {
    let sandbox = Sandbox::new();
    for name in ["version1.npy", "fortran.npy"] {
        let (content, path) = (fixture(name), sandbox.path("out.npy"));
        save(sandbox.allocator, &path, &sandbox.load(&content).unwrap()).unwrap();
        assert_eq!(fs::read(path).unwrap(), content);
    }
}

#[test]
fn every_dtype_shape_and_name_survives_in_order() {
    let sandbox = Sandbox::new();
    for path in ARCHIVES.map(|name| sandbox.path(name)) {
        for arrays in [common_arrays(), Vec::new()] {
            save_all(sandbox.allocator, &path, &arrays).unwrap();
            assert_all_same(&load_all(sandbox.allocator, &path).unwrap(), &arrays);
        }
    }
}

#[test]
fn views_save_the_elements_that_they_show() {
    let (sandbox, base) = (Sandbox::new(), sample(DType::Int32, &[24]));
    let views = [
        ("part", view(&base, &[2, 3], &[3, 1], 6)),
        ("transposed", view(&base, &[3, 2], &[1, 3], 6)),
        ("permuted", view(&base, &[3, 2, 4], &[4, 12, 1], 0)),
        ("reversed and stepped", view(&base, &[8], &[-3], 23)),
        ("broadcast", view(&base, &[5, 3], &[0, 1], 2)),
    ]
    .map(|(name, array)| (name.to_owned(), array));
    for path in ARCHIVES.map(|name| sandbox.path(name)) {
        save_all(sandbox.allocator, &path, &views).unwrap();
        assert_all_same(&load_all(sandbox.allocator, &path).unwrap(), &views);
    }
}

#[test]
fn a_large_view_is_saved_in_pieces() {
    let (sandbox, len) = (Sandbox::new(), 300_001);
    let reversed = view(&sample(DType::Int64, &[len]), &[len], &[-1], len - 1);
    let path = sandbox.path("out.npy");
    let (result, heap) = largest_allocation(|| save(sandbox.allocator, &path, &reversed));
    result.unwrap();
    assert!(heap.max(sandbox.pool.stats().reserved_bytes) < 1 << 20);
    assert_same(&load(sandbox.allocator, &path).unwrap(), &reversed);
}

#[test]
fn safetensors_aligns_every_array() {
    let sandbox = Sandbox::new();
    let arrays = [DType::UInt8, DType::BFloat16, DType::Int64]
        .map(|dtype| (dtype.name().to_owned(), sample(dtype, &[3])));
    save_all(sandbox.allocator, &sandbox.path("out.safetensors"), &arrays).unwrap();
    let content = fs::read(sandbox.path("out.safetensors")).unwrap();
    for (name, array) in &arrays {
        assert_eq!(find(&content, &elements(array)) % array.dtype().size(), 0, "{name}");
    }
    assert_all_same(&sandbox.load_all(&content).unwrap(), &arrays);
}

#[test]
fn any_other_name_gives_a_npz_file() {
    let sandbox = Sandbox::new();
    save_all(sandbox.allocator, &sandbox.path("weights"), &common_arrays()).unwrap();
    assert!(fs::read(sandbox.path("weights")).unwrap().starts_with(b"PK"));
}

#[test]
fn the_largest_names_and_shapes_that_can_be_saved_load() {
    let (sandbox, empty) = (Sandbox::new(), sample(DType::Int64, &[0]));
    let arrays = [
        ("n".repeat(65_531), sample(DType::Int8, &[2])),
        ("PK\x05\x06".repeat(8), view(&empty, &[1 << 58, 0], &[0, 1], 0)),
        ("model/data.pkl".into(), sample(DType::Int8, &[1; 64])),
        ("__MACOSX/a".into(), sample(DType::Int8, &[2])),
        ("back\\".into(), sample(DType::Int8, &[2])),
    ];
    for path in ARCHIVES.map(|name| sandbox.path(name)) {
        for arrays in arrays.chunks(1).chain([&arrays[..]]) {
            save_all(sandbox.allocator, &path, arrays).unwrap();
            assert_all_same(&load_all(sandbox.allocator, &path).unwrap(), arrays);
        }
    }
}

#[test]
fn each_header_in_a_npz_file_has_its_name_size_and_checksum() {
    let sandbox = Sandbox::new();
    // The lengths lie on both sides of the longest that the `zip` crate writes by itself.
    let names = [65_531, 2, 65_457, 65_458, 65_530].map(|len| "n".repeat(len - 2) + "é");
    let arrays = names.map(|name| (name, sample(DType::Int16, &[5])));
    save_all(sandbox.allocator, &sandbox.path("out.npz"), &arrays).unwrap();
    let content = fs::read(sandbox.path("out.npz")).unwrap();
    assert_all_same(&sandbox.load_all(&content).unwrap(), &arrays);
    let mut stream = &content[..];
    for (name, array) in &arrays {
        let mut member = zip::read::read_zipfile_from_stream(&mut stream).unwrap().unwrap();
        assert_eq!(member.name().unwrap(), format!("{name}.npy"));
        let mut npy = Vec::new();
        std::io::copy(&mut member, &mut npy).unwrap();
        assert_same(&sandbox.load(&npy).unwrap(), array);
    }
}

#[test]
fn bfloat16_is_sent_to_safetensors() {
    let sandbox = Sandbox::new();
    let arrays = [("w".into(), sample(DType::BFloat16, &[2]))];
    for result in [
        save(sandbox.allocator, &sandbox.path("out.npy"), &arrays[0].1),
        save_all(sandbox.allocator, &sandbox.path("out.npz"), &arrays),
    ] {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::DType);
        assert!(error.to_string().contains(".safetensors"), "{error}");
    }
    assert_eq!(sandbox.file_count(), 0);
}

#[test]
fn a_name_that_the_format_cannot_hold_leaves_the_old_file_and_no_draft() {
    let long = "n".repeat(65_532);
    for (file, name) in [
        ("out.npz", "first"),
        ("out.npz", "nul\0"),
        ("out.npz", &long),
        ("out.safetensors", "first"),
        ("out.safetensors", "__metadata__"),
    ] {
        let sandbox = Sandbox::new();
        let arrays = ["first", name].map(|name| (name.into(), sample(DType::Int8, &[2])));
        fs::write(sandbox.path(file), "old").unwrap();
        let error = save_all(sandbox.allocator, &sandbox.path(file), &arrays).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument, "{error}");
        assert_eq!(fs::read(sandbox.path(file)).unwrap(), b"old");
        assert_eq!(sandbox.file_count(), 1);
    }
}

#[test]
fn a_target_that_cannot_be_a_file_is_an_io_error() {
    let sandbox = Sandbox::new();
    for path in [sandbox.path("missing/out.npy"), sandbox.path("")] {
        let error = save(sandbox.allocator, &path, &sample(DType::Int8, &[2])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io);
        assert!(error.to_string().starts_with(path.to_str().unwrap()), "{error}");
    }
}

#[test]
#[ignore = "writes 4 GB twice, and loads it"]
fn files_past_4_gb_survive() {
    let (sandbox, row) = (Sandbox::new(), sample(DType::Int64, &[1 << 16]));
    let large = view(&row, &[(1 << 13) + 1, 1 << 16], &[0, 1], 0);
    let arrays = [("large".into(), large), ("after".into(), row.clone())];
    for path in ARCHIVES.map(|name| sandbox.path(name)) {
        save_all(sandbox.allocator, &path, &arrays).unwrap();
        let loaded = load_all(sandbox.allocator, &path).unwrap();
        fs::remove_file(path).unwrap();
        assert_eq!(loaded[0].1.shape(), arrays[0].1.shape());
        assert!(loaded[0].1.storage().chunks(8 << 16).all(|found| *found == **row.storage()));
        assert_same(&loaded[1].1, &row);
    }
}

#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_reader_of_the_old_file_sees_all_of_it() {
        let sandbox = Sandbox::new();
        let path = sandbox.file(b"old");
        let (mut reader, mut seen) = (fs::File::open(&path).unwrap(), String::new());
        save(sandbox.allocator, &path, &sample(DType::Int8, &[2])).unwrap();
        reader.read_to_string(&mut seen).unwrap();
        assert_eq!((seen.as_str(), sandbox.file_count()), ("old", 1));
    }

    #[test]
    fn permissions_are_those_that_a_plain_write_would_leave() {
        let (sandbox, array) = (Sandbox::new(), sample(DType::Int8, &[2]));
        let (plain, path) = (sandbox.file(b""), sandbox.path("out.npy"));
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        save(sandbox.allocator, &path, &array).unwrap();
        assert_eq!(mode(&path), mode(&plain));
        fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
        save(sandbox.allocator, &path, &array).unwrap();
        assert_eq!(mode(&path), 0o640);
    }

    #[test]
    fn saving_to_a_link_writes_where_it_points() {
        let (sandbox, array) = (Sandbox::new(), sample(DType::Int8, &[2]));
        symlink("step-9.npy", sandbox.path("latest.npy")).unwrap();
        save(sandbox.allocator, &sandbox.path("latest.npy"), &array).unwrap();
        assert!(sandbox.path("latest.npy").is_symlink());
        assert_same(&load(sandbox.allocator, &sandbox.path("step-9.npy")).unwrap(), &array);
    }
}
