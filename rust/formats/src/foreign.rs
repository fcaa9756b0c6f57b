//! Naming the files that people mistake for arrays, and saying what to do with each.

use tenure_ir::{Error, error};

const PYTORCH: (&str, &str) = (
    "a pickled PyTorch checkpoint, which only Python can read",
    "Load it there with torch.load, and save its tensors with safetensors.torch.save_file.",
);
const CONVERT: &str = "Read it in Python, and save its arrays with numpy.savez or as safetensors.";
const DECOMPRESS: &str = "Decompress it first.";
const UNPACK: &str = "Unpack it first.";
const DECODE: &str = "Decode it with javax.imageio, and give its pixels to ND.array.";
const DOWNLOAD: &str = "If it was downloaded, the download failed. Check the address and the \
                        access rights, and fetch the file again.";

fn named((what, way_out): (&str, &str)) -> Error {
    error!(Format, "this is {what}. {way_out}")
}

/// The error for a file that starts as one of a known format does.
pub fn by_signature(start: &[u8]) -> Option<Error> {
    let at =
        |offset, signature| start.get(offset..).is_some_and(|rest| rest.starts_with(signature));
    let starts = |signature| at(0, signature);
    Some(named(match start {
        // Before it used zip, PyTorch began by pickling a ten-byte magic number.
        [0x80, 2..=5, ..]
            if start.windows(6).take(16).any(|six| six == b"\x8a\x0a\x6c\xfc\x9c\x46") =>
        {
            PYTORCH
        }
        [0x80, 2..=5, ..] => {
            ("a Python pickle, which only Python can read", "Save it there as safetensors.")
        }
        _ if starts(b"GGUF") => ("a GGUF model", "Use Gguf.load."),
        _ if at(4, b"TFL3") => ("a TensorFlow Lite model", CONVERT),
        _ if starts(b"MATLAB ") => ("a MATLAB file", CONVERT),
        _ if starts(b"\x89HDF\r\n\x1a\n") => ("an HDF5 file", CONVERT),
        [b'C', b'D', b'F', 1 | 2 | 5, ..] => ("a NetCDF file", CONVERT),
        _ if starts(b"PAR1") => ("a Parquet file", CONVERT),
        _ if starts(b"SQLite format 3\0") => ("an SQLite database", CONVERT),
        _ if starts(b"ARROW1") => (
            "an Arrow or Feather file",
            "Read it with Arrow, and convert its vectors with tenure-arrow.",
        ),
        [0xac, 0xed, 0, 5, ..] => ("a serialised Java object", "Read it with ObjectInputStream."),
        [0x1f, 0x8b, ..] => {
            ("compressed with gzip", "Decompress it first, or load it from a GZIPInputStream.")
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => ("compressed with bzip2", DECOMPRESS),
        _ if starts(b"\xfd7zXZ\0") => ("compressed with xz", DECOMPRESS),
        _ if starts(b"\x28\xb5\x2f\xfd") => ("compressed with Zstandard", DECOMPRESS),
        _ if starts(b"\x04\x22\x4d\x18") => ("compressed with LZ4", DECOMPRESS),
        _ if starts(b"7z\xbc\xaf\x27\x1c") => ("a 7-Zip archive", UNPACK),
        _ if at(257, b"ustar\0") || at(257, b"ustar  \0") => ("a tar archive", UNPACK),
        _ if starts(b"\x89PNG") => ("a PNG image", DECODE),
        [0xff, 0xd8, 0xff, ..] => ("a JPEG image", DECODE),
        // ONNX has no signature. Its protocol buffer starts with a small version number as field 1,
        // and goes on with the tag of one of the fields 2 to 8.
        [0x08, 1..=31, 0x12 | 0x1a | 0x22 | 0x28 | 0x32 | 0x3a | 0x42, ..] => {
            ("an ONNX model", "Use Onnx.load.")
        }
        _ if start.len() >= 16 && start.iter().all(|&byte| byte == 0) => (
            "a file that starts with zeros, as one does whose writing never finished",
            "Save, copy or download it again.",
        ),
        _ => return None,
    }))
}

/// The error for a file that starts with this text.
pub fn text(start: &str) -> Error {
    let lower = start.trim_ascii_start().to_ascii_lowercase();
    let is_markup = lower.starts_with('<');
    let (what, way_out) = if lower.starts_with("version https://git-lfs") {
        return named((
            "a Git LFS pointer, not the file that it stands for",
            "Run `git lfs pull`.",
        ));
    } else if is_markup && ["html", "<head", "<body"].iter().any(|tag| lower.contains(tag)) {
        ("an HTML page", DOWNLOAD)
    } else if is_markup {
        ("XML", DOWNLOAD)
    } else if start.contains("\"weight_map\"") {
        ("an index of shards inside other text", "Remove whatever is outside its outer braces.")
    } else {
        (
            "text",
            "Tenure loads .npy, .npz and safetensors files. Convert a table of numbers with \
             numpy.loadtxt and numpy.save.",
        )
    };
    named((&format!("{what} that starts with \"{}\"", excerpt(start)), way_out))
}

/// The error for a JSON object that is not an index of shards.
pub fn json(text: &str) -> Error {
    named((
        &format!("JSON with no \"weight_map\", which starts with \"{}\"", excerpt(text)),
        "Give the checkpoint's folder, its index of shards or its safetensors file.",
    ))
}

/// The error for a zip archive of which this member gives away the format.
pub fn by_member(name: &str) -> Option<Error> {
    Some(named(match name.rsplit('/').next()? {
        "data.pkl" => PYTORCH,
        "model.weights.h5" => ("a Keras model", CONVERT),
        "workbook.xml" => ("an Excel workbook", CONVERT),
        _ => return None,
    }))
}

/// The error for any other zip archive that holds no array.
pub fn zip(first_member: &str) -> Error {
    named((&format!("a zip archive of '{first_member}', with no .npy file in it"), UNPACK))
}

/// The first few words, on one line.
pub fn excerpt(text: &str) -> String {
    let words = text.split_ascii_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
    words.skip(1).take(48).collect()
}
