//! YAML as a JSON value whose scalars are all strings.

use saphyr_parser::{Event, Parser};
use serde_json::Value;

const MAX_DEPTH: usize = 32;

/// The first document, or `None` if it is malformed. An alias is `null`: its anchor has already been read, and
/// expanding aliases could take exponential memory.
pub fn parse_yaml(text: &str) -> Option<Value> {
    // The items of each open collection. Those of a mapping are keys and values in turn.
    let mut collections: Vec<Vec<Value>> = Vec::new();
    for event in Parser::new_from_str(text) {
        let value = match event.ok()?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                collections.push(Vec::new());
                (collections.len() <= MAX_DEPTH).then_some(())?;
                continue;
            }
            Event::Scalar(text, ..) => Value::from(text),
            Event::Alias(_) => Value::Null,
            Event::SequenceEnd => Value::Array(collections.pop()?),
            Event::MappingEnd => {
                let mut items = collections.pop()?.into_iter();
                let entries = std::iter::from_fn(|| items.next().zip(items.next()));
                Value::Object(entries.filter_map(|(key, value)| Some((key.as_str()?.to_owned(), value))).collect())
            }
            _ => continue,
        };
        match collections.last_mut() {
            Some(items) => items.push(value),
            None => return Some(value),
        }
    }
    None
}
