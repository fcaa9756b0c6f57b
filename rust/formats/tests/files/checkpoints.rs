//! Indexes of shards as people have them, and the folders that they lie in.

use std::fs;

use tenure_formats::{list, load_all, load_named, save_all, save_sharded};
use tenure_ir::{DType, ErrorKind};

use crate::support::*;

const INDEX: &str = "model.safetensors.index.json";

fn arrays() -> Named {
    ["größe", "b", "c"].map(|name| (name.into(), sample(DType::Int64, &[2]))).into()
}

/// A folder with a shard for each array.
fn sharded() -> Sandbox {
    let sandbox = Sandbox::new();
    save_sharded(sandbox.allocator, &sandbox.path(INDEX), &arrays(), &[], 16).unwrap();
    sandbox
}

#[track_caller]
fn assert_folder_refused(sandbox: &Sandbox, parts: &[&str]) {
    let error = load_all(sandbox.allocator, &sandbox.path("")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Format);
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
}

#[test]
fn only_the_shards_that_are_needed_are_opened() {
    let sandbox = sharded();
    let (allocator, index) = (sandbox.allocator, sandbox.path(INDEX));
    fs::remove_file(sandbox.path("model-00002-of-00003.safetensors")).unwrap();
    let found = load_named(allocator, &index, &strings(&["c", "größe"])).unwrap();
    assert_all_same(&found, &[arrays().remove(2), arrays().remove(0)]);
    assert_eq!(load_all(allocator, &index).unwrap_err().kind(), ErrorKind::Io);

    let members = list(allocator, &index).unwrap();
    let readable: Vec<_> = members.iter().map(|it| (it.name.as_str(), it.dtype.is_ok())).collect();
    assert_eq!(readable, [("größe", true), ("b", false), ("c", true)]);
    let problem = members[1].dtype.as_ref().unwrap_err().to_string();
    assert!(
        problem.starts_with("shard 'model-00002-of-00003.safetensors': cannot open"),
        "{problem}"
    );
}

#[test]
fn an_index_loads_however_an_editor_saved_it() {
    let sandbox = sharded();
    let text = fs::read_to_string(sandbox.path(INDEX)).unwrap();
    let marked = format!("\u{feff}{text}");
    for content in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("{}{text}", "\r\n".repeat(40)).into_bytes(),
        text.replace("\"model-", "\"./model-").into_bytes(),
    ] {
        assert_all_same(&sandbox.load_all(&content).unwrap(), &arrays());
    }
    for (content, cause) in [
        (format!("// Exported.\n{text}"), "outside its outer braces"),
        (text.replace("48", "NaN"), "near `\"total_size\": NaN`"),
    ] {
        let message = sandbox.load_all(content.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let latin1: Vec<u8> = text.chars().map(|c| c as u8).collect();
    assert!(sandbox.load_all(&latin1).unwrap_err().to_string().contains("Save the index as UTF-8"));
}

#[test]
fn a_folder_loads_through_its_index_or_its_one_model_file() {
    let (shards, single, npz) = (sharded(), Sandbox::new(), Sandbox::new());
    save_all(shards.allocator, &shards.path("consolidated.safetensors"), &[]).unwrap();
    save_all(single.allocator, &single.path("Model.SafeTensors"), &arrays()).unwrap();
    save_all(npz.allocator, &npz.path("weights.npz"), &arrays()).unwrap();
    for sandbox in [shards, single, npz] {
        for bystander in ["config.json", "training_args.bin", "._model.safetensors"] {
            fs::write(sandbox.path(bystander), "{}").unwrap();
        }
        assert_all_same(&load_all(sandbox.allocator, &sandbox.path("")).unwrap(), &arrays());
    }
}

#[test]
fn a_folder_of_one_variant_loads_through_its_index() {
    let sandbox = sharded();
    let [half, brain] = ["fp16", "bf16"].map(|it| format!("model.safetensors.index.{it}.json"));
    fs::write(sandbox.path(&half), "not read beside a plain index").unwrap();
    assert_all_same(&load_all(sandbox.allocator, &sandbox.path("")).unwrap(), &arrays());
    fs::rename(sandbox.path(INDEX), sandbox.path(&half)).unwrap();
    assert_all_same(&load_all(sandbox.allocator, &sandbox.path("")).unwrap(), &arrays());

    save_all(sandbox.allocator, &sandbox.path("other-1-of-2.safetensors"), &[]).unwrap();
    assert_folder_refused(&sandbox, &["shards 'other-1-of-2.safetensors', but not their index"]);
    fs::copy(sandbox.path(&half), sandbox.path(&brain)).unwrap();
    assert_folder_refused(&sandbox, &["several checkpoints", &half, &brain]);
}

#[test]
fn a_folder_is_never_guessed_at() {
    let sandbox = Sandbox::new();
    assert_folder_refused(&sandbox, &["no index of shards"]);
    fs::write(sandbox.path("pytorch_model.bin"), fixture("refused/list.pickle")).unwrap();
    assert_folder_refused(&sandbox, &["pytorch_model.bin", "pickle"]);
    for name in ["a.safetensors", "b.safetensors"] {
        save_all(sandbox.allocator, &sandbox.path(name), &arrays()).unwrap();
    }
    assert_folder_refused(&sandbox, &["'a.safetensors', 'b.safetensors'"]);

    let sandbox = sharded();
    save_all(sandbox.allocator, &sandbox.path("model.safetensors"), &arrays()).unwrap();
    assert_folder_refused(&sandbox, &["'model.safetensors'", INDEX]);
    fs::write(sandbox.path(INDEX), r#"{"weight_map": {"b": "model.safetensors"}}"#).unwrap();
    assert_eq!(names(&load_all(sandbox.allocator, &sandbox.path("")).unwrap()), ["b"]);

    for name in ["model.safetensors", INDEX] {
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    for number in 1..=3 {
        assert_folder_refused(&sandbox, &["not their index"]);
        fs::remove_file(sandbox.path(&format!("model-0000{number}-of-00003.safetensors"))).unwrap();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_index_whose_name_is_not_utf8_finds_its_shards() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new();
    let index = sandbox.path("").join(OsStr::from_bytes(b"mod\xe8le.safetensors.index.json"));
    save_sharded(sandbox.allocator, &index, &arrays(), &[], 16).unwrap();
    assert_all_same(&load_all(sandbox.allocator, &index).unwrap(), &arrays());
}
