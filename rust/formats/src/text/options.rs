//! What a caller says of a table's text.

/// Whatever is `None` is found from the text. Errors name these as `dev.tenure.TextFormat` does.
#[derive(Clone, Debug)]
pub struct Options {
    /// An ASCII character. A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// A point or a comma. The other may then group thousands.
    pub decimal_mark: Option<u8>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// How many lines at the start are not read at all.
    pub skipped_lines: u64,
    /// How many rows just below the header are not read. With any, the first row is the header.
    pub skipped_rows: usize,
    /// What a comment line starts with, unless this is empty. By default that is `#`, and a line
    /// that could as well be a row is refused.
    pub comment: Option<String>,
    /// The cells that stand for a missing value, besides the usual ones.
    pub missing: Vec<String>,
    /// The name of the text's encoding. A byte-order mark overrides it.
    pub charset: String,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            separator: None,
            decimal_mark: None,
            header: None,
            skipped_lines: 0,
            skipped_rows: 0,
            comment: None,
            missing: Vec::new(),
            charset: "UTF-8".into(),
        }
    }
}
