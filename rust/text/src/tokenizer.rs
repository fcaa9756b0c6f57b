//! A tokenizer whose options are given with each call, so that threads can share it.

use tokenizers::utils::truncation::truncate_encodings;
use tokenizers::{
    AddedVocabulary, Encoding, Model, ModelWrapper, OffsetType, PostProcessor, PreTokenizer,
    Result, Token, Tokenizer, TruncationParams,
};

use crate::heap;

/// The most bytes in a string of the file, and in a piece of a Unigram model.
const MOST_STRING: usize = 1 << 20;
const MOST_PIECE: usize = 512;

pub(crate) struct Loaded {
    pub(crate) tokenizer: Tokenizer,
    /// The same added tokens, but it finds no special one in a text.
    plain: AddedVocabulary,
    /// The token that the file pads with.
    padding: Option<u32>,
    bytes: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) adds_special: bool,
    pub(crate) is_plain: bool,
    /// The most tokens, the added ones included.
    pub(crate) most: usize,
    /// A character that is dropped once special tokens have been looked for, and so can break one up.
    pub(crate) mark: Option<char>,
}

impl Loaded {
    pub(crate) fn parse(json: &[u8]) -> Result<Self> {
        let longest = longest_string(json);
        if longest > MOST_STRING {
            return Err(
                format!("a string has {longest} bytes, and the limit is {MOST_STRING}").into()
            );
        }
        // Unigram's tree, and a regular expression, can have a level for each byte of a string.
        stacker::grow((16 << 20) + 1024 * longest, || Self::build(json))
    }

    fn build(json: &[u8]) -> Result<Self> {
        let (loaded, bytes) = heap::measure(|| -> Result<Self> {
            let mut tokenizer = Tokenizer::from_bytes(json)?;
            if let ModelWrapper::Unigram(model) = tokenizer.get_model()
                && model.iter().any(|(piece, _)| piece.len() > MOST_PIECE)
            {
                return Err(format!("a piece has more than the limit of {MOST_PIECE} bytes").into());
            }
            // The cache of words belongs to each thread, and would outlive the tokenizer.
            let mut model = tokenizer.get_model().clone();
            model.resize_cache(0);
            let padding = tokenizer.get_padding().map(|padding| padding.pad_id);
            tokenizer.with_model(model).with_padding(None).with_truncation(None)?;
            let mut plain = tokenizer.get_added_vocabulary().clone();
            plain.set_encode_special_tokens(true);
            Ok(Self { tokenizer, plain, padding, bytes: 0 })
        });
        Ok(Self { bytes, ..loaded? })
    }

    /// What Java keeps of it, as JSON.
    pub(crate) fn describe(&self) -> String {
        let added = self.plain.get_added_tokens_decoder();
        let special: Vec<_> =
            added.values().filter(|token| token.special).map(|token| &token.content).collect();
        let known = self.tokenizer.get_model().get_vocab_size();
        let size = added.keys().map(|&id| id as usize + 1).fold(known, usize::max);
        serde_json::json!({ "bytes": self.bytes, "size": size, "special": special, "padding": self.padding }).to_string()
    }

    /// For each token: its number, its type, and where it starts and ends in its text's UTF-16.
    pub(crate) fn encode(
        &self,
        first: &str,
        second: Option<&str>,
        request: Request,
    ) -> Result<Vec<i32>> {
        let processor = self.tokenizer.get_post_processor().filter(|_| request.adds_special);
        let added = processor.map_or(0, |processor| processor.added_tokens(second.is_some()));
        let max_length = request.most.checked_sub(added);
        let max_length = max_length.ok_or_else(|| {
            format!("it adds {added} special tokens, which is more than the length allows")
        })?;
        let pair = second.map(|text| self.split(text, 1, request)).transpose()?;
        let limit = TruncationParams { max_length, ..Default::default() };
        let (mut one, mut other) =
            truncate_encodings(self.split(first, 0, request)?, pair, &limit)?;
        // Each piece that was cut off would be joined with each of the other text's.
        other
            .iter_mut()
            .chain([&mut one])
            .for_each(|encoding| encoding.set_overflowing(Vec::new()));
        let encoding = self.tokenizer.post_process(one, other, request.adds_special)?;

        let units = [first, second.unwrap_or_default()].map(units_before);
        let (ids, types, texts) =
            (encoding.get_ids(), encoding.get_type_ids(), encoding.get_sequence_ids());
        let token = |(n, &(start, end)): (usize, &(usize, usize))| {
            let units = &units[usize::from(texts[n] == Some(1))];
            let [start, end] = [start, end].map(|byte| units[byte.min(units.len() - 1)]);
            [ids[n] as i32, types[n] as i32, start, end]
        };
        Ok(encoding.get_offsets().iter().enumerate().flat_map(token).collect())
    }

    /// The library's own steps, with the request's two ways of keeping special tokens out.
    fn split(&self, text: &str, type_id: u32, request: Request) -> Result<Encoding> {
        let added =
            if request.is_plain { &self.plain } else { self.tokenizer.get_added_vocabulary() };
        let mut pieces = added.extract_and_normalize(self.tokenizer.get_normalizer(), text);
        if let Some(mark) = request.mark {
            pieces.normalize(|piece| {
                piece.filter(|c| c != mark);
                Ok(())
            })?;
        }
        if let Some(splitter) = self.tokenizer.get_pre_tokenizer() {
            splitter.pre_tokenize(&mut pieces)?;
        }
        let is_guarded = request.is_plain || request.mark.is_some();
        pieces.tokenize(|piece| self.tokens(piece.get(), is_guarded))?;
        pieces.into_encoding(None, type_id, OffsetType::Byte)
    }

    /// A model may have special tokens among its own pieces. If it `is_guarded`, it spells those out.
    fn tokens(&self, text: &str, is_guarded: bool) -> Result<Vec<Token>> {
        let (model, mut tokens) = (self.tokenizer.get_model(), Vec::new());
        for token in model.tokenize(text)? {
            let (start, end) = token.offsets;
            if !is_guarded
                || !self.plain.is_special_token(&token.value)
                || text.get(start..end) != Some(&token.value)
            {
                tokens.push(token);
                continue;
            }
            for (at, c) in token.value.char_indices() {
                let offsets = (start + at, start + at + c.len_utf8());
                tokens.extend(
                    model
                        .tokenize(&c.to_string())?
                        .into_iter()
                        .map(|part| Token { offsets, ..part }),
                );
            }
        }
        Ok(tokens)
    }
}

/// The most bytes between two quotes of some JSON.
fn longest_string(json: &[u8]) -> usize {
    let mut is_escaped = false;
    let is_quote = |&byte: &u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    json.split(is_quote).skip(1).step_by(2).map(<[u8]>::len).max().unwrap_or(0)
}

/// For each byte of `text`, and for its end, the UTF-16 units of the characters before it.
fn units_before(text: &str) -> Vec<i32> {
    let (mut units, mut count) = (Vec::with_capacity(text.len() + 1), 0);
    for c in text.chars() {
        units.resize(units.len() + c.len_utf8(), count);
        count += c.len_utf16() as i32;
    }
    units.push(count);
    units
}
