//! What a CommonMark parser finds once the fences are masked: code, tables, footnotes and admonitions.

use super::fences::Structure;
use crate::document::constructs::{Construct, ConstructKind};
use crate::document::markup;
use pulldown_cmark::{Event, Options, Parser, Tag};
use rustc_hash::FxHashMap;

/// The openers of Python-Markdown's admonitions and tabs, whose content is indented as that of a list item.
const ADMONITION_MARKS: [&str; 4] = ["!!! ", "??? ", "???+ ", "=== "];

pub(super) fn add_commonmark_blocks(structure: &mut Structure, start: usize, has_indented_code: bool) {
    let (text, admonitions) = mask_admonitions(&String::from_utf8_lossy(&structure.mask[start..]));
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_DEFINITION_LIST;
    for (event, local_range) in Parser::new_ext(&text, options).into_offset_iter() {
        let range = start + local_range.start..start + local_range.end;
        let region_name = match event {
            Event::Code(_) => {
                structure.constructs.push(Construct { range, kind: ConstructKind::Skipped });
                continue;
            }
            Event::Start(Tag::CodeBlock(_)) => {
                let index = structure.containers.partition_point(|container| container.end <= range.start);
                let is_in_container = structure.containers.get(index).is_some_and(|found| found.start < range.start);
                // Many authors indent a formula, and the text of a directive.
                if has_indented_code && !is_in_container && !opens_display(&text[local_range.clone()]) {
                    let code_end = range.start + text[local_range].trim_end().len();
                    structure
                        .constructs
                        .push(Construct { range: range.start..code_end, kind: ConstructKind::PlainCode });
                }
                continue;
            }
            Event::Start(Tag::Table(_)) => Some("table"),
            Event::Start(Tag::FootnoteDefinition(_)) => Some("footnote"),
            Event::Start(Tag::Image { .. }) => Some("caption"),
            Event::Start(Tag::Item) => admonitions.get(&local_range.start).map(String::as_str),
            // The callouts of Obsidian and GitHub: `> [!theorem]`.
            Event::Start(Tag::BlockQuote(_)) => {
                let callout = text[local_range].strip_prefix('>').and_then(|rest| rest.trim_start().strip_prefix("[!"));
                callout.and_then(|rest| rest.split([']', '|', '\n']).next())
            }
            _ => None,
        };
        structure.regions.extend(region_name.map(|name| (markup::get_region_name(name), range)));
    }
}

/// The text with each admonition and Pandoc list item as a bullet item, and the type of each admonition by its offset.
fn mask_admonitions(text: &str) -> (String, FxHashMap<usize, String>) {
    let (mut masked, mut types) = (String::with_capacity(text.len()), FxHashMap::default());
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '\t']);
        match ADMONITION_MARKS.iter().find_map(|mark| content.strip_prefix(mark)) {
            Some(rest) => {
                masked.push_str(&line[..line.len() - content.len()]);
                let name = rest.split_whitespace().next().filter(|name| name.starts_with(char::is_alphabetic));
                types.insert(masked.len(), name.unwrap_or("tab").to_owned());
                masked.extend(["-   ", &content[4..]]);
            }
            None => {
                let marker_length = measure_pandoc_list_marker(content);
                masked.push_str(&line[..line.len() - content.len()]);
                masked.extend("- ".chars().chain(std::iter::repeat('x')).take(marker_length));
                masked.push_str(&content[marker_length..]);
            }
        }
    }
    (masked, types)
}

/// The length of a marker that CommonMark lacks, such as `a.`, `(iv)`, `#.` or `(@label)`. Zero if there is none.
fn measure_pandoc_list_marker(line: &str) -> usize {
    let marker = line.split(' ').next().unwrap_or_default();
    let is_counter = |counter: &str| {
        counter.len() == 1 && counter.starts_with(|c: char| c.is_ascii_alphabetic() || c == '#')
            || counter.starts_with('@')
            || !counter.is_empty()
                && counter.chars().all(|c| "ivx".contains(c) || marker.starts_with('(') && c.is_ascii_digit())
    };
    let counter = marker.strip_prefix('(').unwrap_or(marker).strip_suffix(['.', ')']);
    if counter.is_some_and(is_counter) { marker.len() } else { 0 }
}

fn opens_display(indented: &str) -> bool {
    let opens = |line: &str| ["$$", "\\[", "\\begin{"].iter().any(|mark| line.trim_start().starts_with(mark));
    indented.lines().any(opens)
}
