//! Reads the protocol's frames. A malformed one is reported, and reading goes on at the next header.

use lsp_server::{ErrorCode, Message, ResponseError};
use serde::Serialize;
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};

const LENGTH_HEADER: &str = "content-length:";

/// A message, or the error response for a frame that holds none.
pub type Frame = Result<Message, Box<ErrorResponse>>;

/// Unlike in [`lsp_server::Response`], `id` may be null.
#[derive(Serialize)]
pub struct ErrorResponse {
    jsonrpc: &'static str,
    id: Value,
    error: ResponseError,
}

/// `None` at the end of the stream.
pub fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Frame>> {
    let mut body_length = None;
    let body_length = loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a frame with too short a length, the rest of its body precedes the header.
        match (line.rsplit_once(LENGTH_HEADER), body_length) {
            (Some((_, value)), _) => body_length = value.trim().parse::<u64>().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    let mut body = Vec::new();
    input.take(body_length).read_to_end(&mut body)?;
    Ok(Some(parse_body(&String::from_utf8_lossy(&body))))
}

fn parse_body(body: &str) -> Frame {
    let build_error = |id, code: ErrorCode, error: serde_json::Error| {
        let error = ResponseError { code: code as i32, message: error.to_string(), data: None };
        Box::new(ErrorResponse { jsonrpc: "2.0", id, error })
    };
    let value: Value = serde_json::from_str(&replace_lone_surrogates(body))
        .map_err(|error| build_error(Value::Null, ErrorCode::ParseError, error))?;
    let id = value["id"].clone();
    serde_json::from_value(value).map_err(|error| build_error(id, ErrorCode::InvalidRequest, error))
}

/// An editor's buffer may hold half of a surrogate pair. U+FFFD has the same UTF-16 length, so positions stay valid.
fn replace_lone_surrogates(json: &str) -> String {
    let get_unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut replaced, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(offset) = rest.find('\\') {
        replaced += &rest[..offset];
        rest = &rest[offset..];
        let (length, replacement) = match (get_unit(rest), rest.get(6..).and_then(get_unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
            (Some(0xd800..0xe000), _) => (6, Some("\\ufffd")),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        replaced += replacement.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    replaced + rest
}

pub fn write_error(output: &mut impl Write, response: &ErrorResponse) -> io::Result<()> {
    let body = serde_json::to_string(response)?;
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = r#""\ud83c \ud83c\udfb2 \udfb2\ud83c \\ud83c \u00e9é""#;
        let text: String = serde_json::from_str(&replace_lone_surrogates(json)).unwrap();
        assert_eq!(text, "\u{fffd} 🎲 \u{fffd}\u{fffd} \\ud83c éé");
    }
}
