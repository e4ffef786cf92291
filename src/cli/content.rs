//! A file's bytes with their decoded text, and the way back from an edited text to bytes.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Debug, thiserror::Error)]
pub enum EncodeError {
    #[error("saving it as {} would change other bytes", encoding.name())]
    Lossy { encoding: &'static Encoding },
    #[error("the fix has a character that {} can't encode", encoding.name())]
    Unmappable { encoding: &'static Encoding },
}

pub struct Content {
    pub bytes: Vec<u8>,
    /// Without a byte-order mark.
    pub text: String,
    /// Whether undecodable bytes were replaced by `�`.
    pub has_errors: bool,
    encoding: &'static Encoding,
}

impl Content {
    /// A byte-order mark overrides `encoding`.
    pub fn decode(bytes: Vec<u8>, encoding: &'static Encoding) -> Self {
        let (text, encoding, has_errors) = encoding.decode(&bytes);
        Content { text: text.into_owned(), bytes, has_errors, encoding }
    }

    pub fn has_utf8_mark(&self) -> bool {
        self.encoding == UTF_8 && Encoding::for_bom(&self.bytes).is_some()
    }

    /// `edited_text` in the file's encoding. It fails if bytes outside the edits would change.
    pub fn encode_edited(&self, edited_text: &str) -> Result<Vec<u8>, EncodeError> {
        let encoding = self.encoding;
        if self.encode(&self.text).as_ref() != Some(&self.bytes) {
            return Err(EncodeError::Lossy { encoding });
        }
        self.encode(edited_text).ok_or(EncodeError::Unmappable { encoding })
    }

    fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let mark_length = Encoding::for_bom(&self.bytes).map_or(0, |(_, length)| length);
        let mut bytes = self.bytes[..mark_length].to_vec();
        // encoding_rs has no UTF-16 encoder.
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let to_bytes = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            bytes.extend(text.encode_utf16().flat_map(to_bytes));
            return Some(bytes);
        }
        let (encoded, _, has_unmappable) = self.encoding.encode(text);
        bytes.extend_from_slice(&encoded);
        (!has_unmappable).then_some(bytes)
    }
}
