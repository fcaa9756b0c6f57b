//! Weights that lie in other files, which must be in the model's folder.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use tenure_formats::Supply;
use tenure_formats::elements::{self, ByteOrder};
use tenure_formats::failure::unreadable;
use tenure_ir::{Result, ensure, error};
use tenure_memory::Array;

use super::proto::Tensor;
use super::tensors::stored_form;

/// The files beside one model.
pub(crate) struct Folder<'a> {
    model: Option<&'a Path>,
    /// The last that was read: its name in the model, and its length.
    open: Option<(String, File, u64)>,
}

impl<'a> Folder<'a> {
    /// With no `model`, it has no files.
    pub(crate) fn of(model: Option<&'a Path>) -> Self {
        Self { model, open: None }
    }

    /// The raw data of an external tensor.
    pub(crate) fn read(&mut self, supply: Supply, tensor: &Tensor) -> Result<Array> {
        let entry = |key: &str| {
            tensor
                .external
                .iter()
                .find(|entry| entry.key == key)
                .map(|entry| String::from_utf8_lossy(&entry.value))
        };
        let number = |key: &str| {
            let text = entry(key).map(|text| {
                text.parse::<u64>().map_err(|_| error!(Format, "its {key} is '{text}'"))
            });
            text.transpose()
        };
        let (name, (dtype, layout)) = (entry("location").unwrap_or_default(), stored_form(tensor)?);
        let (offset, bytes) = (number("offset")?.unwrap_or(0), elements::byte_len(dtype, &layout));
        if self.open.as_ref().is_none_or(|open| open.0 != name) {
            let file =
                File::open(self.find(&name)?).map_err(|cause| unreadable(cause).about(&name))?;
            let len = file.metadata().map_err(unreadable)?.len();
            self.open = Some((name.to_string(), file, len));
        }
        let (_, file, len) = self.open.as_mut().expect("it has been opened");
        ensure!(
            number("length")?.is_none_or(|length| length == bytes),
            Format,
            "its length is not {bytes} bytes"
        );
        ensure!(
            offset.checked_add(bytes).is_some_and(|end| end <= *len),
            Format,
            "'{name}' has {len} bytes, and so not {bytes} from byte {offset} on. It may be cut short, or be \
             a Git LFS pointer."
        );
        file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
        elements::read(supply, file, dtype, ByteOrder::Little, layout)
    }

    /// The real path of a file, which is under the model's folder. In the Hugging Face cache the model
    /// and its data are both links, and so it may also be in the folder to which the model leads.
    fn find(&self, name: &str) -> Result<PathBuf> {
        let model = self.model.ok_or_else(|| {
            error!(Format, "it is in the file '{name}', which a stream cannot reach. Load the model from a folder.")
        })?;
        let outside = || error!(Format, "it is in '{name}', which is outside the model's folder");
        let is_plain = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
        if name.is_empty() || !Path::new(name).components().all(is_plain) {
            return Err(outside());
        }
        let folder = model
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let real = fs::canonicalize(folder.join(name))
            .ok()
            .filter(|real| real.is_file())
            .ok_or_else(|| {
                error!(
                    Format,
                    "it is in '{name}', and the model's folder has no such file. Copy that too."
                )
            })?;
        let (folder, model) = (
            fs::canonicalize(folder).map_err(unreadable)?,
            fs::canonicalize(model).map_err(unreadable)?,
        );
        if real.starts_with(folder) || real.parent() == model.parent() {
            Ok(real)
        } else {
            Err(outside())
        }
    }
}
