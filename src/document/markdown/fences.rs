//! Code fences, MyST directives, R Markdown chunks and Pandoc divs, which CommonMark alone can't nest.

use crate::document::constructs::{Construct, ConstructKind};
use crate::document::markup;
use crate::document::scanner::{Dialect, get_range};
use std::ops::Range;

/// Directives and divs inside one another.
const MAX_DEPTH: usize = 64;

/// The block structure of a Markdown text.
#[derive(Default)]
pub(super) struct Structure {
    pub constructs: Vec<Construct>,
    pub regions: Vec<(String, Range<usize>)>,
    /// The outermost directives and divs, in order.
    pub containers: Vec<Range<usize>>,
    /// The text with its fences and their code blanked, for a CommonMark parser.
    pub mask: Vec<u8>,
    pub has_myst_directive: bool,
}

struct Fence<'t> {
    /// From the marker to the end of the line.
    range: Range<usize>,
    marker: &'t str,
    info: &'t str,
    column: usize,
    is_quoted: bool,
}

/// What a fence holds.
enum Content<'t> {
    Code,
    /// Code in no known language.
    PlainCode,
    Math,
    Embedded(Dialect),
    Include(&'t str),
    /// Markdown, with its region's name and its title.
    Text(String, &'t str),
    HiddenText,
    /// `{NAME-start}` and `{NAME-end}` enclose the blocks between them.
    Gate(&'t str, bool),
}

struct Container<'t> {
    fence: Fence<'t>,
    region_name: Option<String>,
    content_start: usize,
}

fn get_line(source: &str, at: usize) -> &str {
    source[at..].split_inclusive('\n').next().unwrap_or_default()
}

fn strip_quotes(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

fn parse_fence<'t>(source: &'t str, line: &'t str) -> Option<Fence<'t>> {
    let unnumbered = strip_quotes(line).trim_start_matches(|c: char| c.is_ascii_digit());
    let item = ["- ", "* ", "+ ", ". ", ") "].iter().find_map(|bullet| unnumbered.strip_prefix(bullet));
    let text = strip_quotes(item.unwrap_or(line)).trim_end();
    let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~' | ':'))?;
    let (marker, info) = text.split_at(text.len() - text.trim_start_matches(mark).len());
    let prefix = &line[..get_range(line, text).start];
    (marker.len() >= 3 && !(mark == '`' && info.contains('`'))).then(|| Fence {
        range: get_range(source, text),
        marker,
        info: info.trim(),
        column: prefix.len() + 3 * prefix.matches('\t').count(),
        is_quoted: prefix.contains('>'),
    })
}

impl Fence<'_> {
    fn is_colon(&self) -> bool {
        self.marker.starts_with(':')
    }

    /// Pandoc closes a div with any three colons.
    fn closes_fence(&self, opening: &Fence<'_>) -> bool {
        self.info.is_empty()
            && (self.marker.starts_with(opening.marker) || self.is_colon() && opening.is_colon())
            && (self.column < opening.column + 4 || self.is_colon())
    }
}

/// `has_chunks` says that ```` ```{name} ```` names a knitr engine, and not a MyST directive.
pub(super) fn find_fences(source: &str, start: usize, has_chunks: bool) -> Structure {
    let mut structure = Structure { mask: source.as_bytes().to_vec(), ..Structure::default() };
    let (mut containers, mut gates) = (Vec::<Container<'_>>::new(), Vec::new());
    let (mut at, mut has_comment_end) = (start, true);
    while at < source.len() {
        let line = get_line(source, at);
        at += line.len();
        if has_comment_end && strip_quotes(line).starts_with("<!--") && !line.contains("-->") {
            let length = source[at..].find("-->");
            (at, has_comment_end) = (at + length.unwrap_or(0), length.is_some());
        }
        let Some(fence) = parse_fence(source, line) else { continue };
        if let Some(index) = containers.iter().rposition(|container| fence.closes_fence(&container.fence)) {
            structure.end_containers(&mut containers, index, fence.range.clone());
            structure.add(fence.range, ConstructKind::Skipped);
            continue;
        }
        let directive = fence.info.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let directive =
            directive.filter(|(name, _)| name.starts_with(char::is_alphabetic) && !name.contains([' ', '=']));
        let directive = directive.filter(|_| !has_chunks).map(|(name, argument)| (name, argument.trim()));
        let content = match directive {
            Some((name, argument)) => classify_directive(name, argument),
            None if fence.is_colon() && fence.info.is_empty() => continue,
            None if fence.is_colon() => classify_div(fence.info),
            None => classify_code(fence.info, get_line(source, at)),
        };
        structure.has_myst_directive |=
            directive.is_some_and(|(name, _)| name == "code-cell" || !markup::is_member("code", name));
        let options_end =
            if directive.is_some() || matches!(content, Content::Math) { skip_options(source, at) } else { at };
        match content {
            Content::Text(_, _) | Content::HiddenText if containers.len() < MAX_DEPTH => {
                let (region_name, title) = match content {
                    Content::Text(name, title) => (Some(name), Some(title).filter(|title| !title.is_empty())),
                    _ => (None, None),
                };
                if region_name.is_some() {
                    let title = title.map_or(fence.range.end..fence.range.end, |title| get_range(source, title));
                    structure.add(fence.range.start..title.start, ConstructKind::Skipped);
                    structure.add(title.end..options_end, ConstructKind::Skipped);
                }
                at = options_end;
                containers.push(Container { fence, region_name, content_start: at });
            }
            content => {
                let (content_end, closing_end) = find_closing(source, at, &fence);
                let end = closing_end.unwrap_or(content_end);
                let inside = options_end.min(content_end)..content_end;
                let kind = match content {
                    Content::Math => {
                        // The formula may start on the directive's own line.
                        let argument = directive.map(|(_, argument)| argument).filter(|argument| !argument.is_empty());
                        let argument = argument.map(|argument| get_range(source, argument));
                        let end = |argument: &Range<usize>| if options_end == at { content_end } else { argument.end };
                        ConstructKind::Displays(argument.map_or(inside, |argument| argument.start..end(&argument)))
                    }
                    Content::Embedded(dialect) => ConstructKind::Embedded(dialect, inside),
                    Content::Include(name) => ConstructKind::Include(get_range(source, name)),
                    Content::Gate(name, is_start) => {
                        let gate_start = if is_start { None } else { gates.pop() };
                        gates.extend(is_start.then_some(fence.range.start));
                        structure.regions.extend(gate_start.map(|start| (markup::get_region_name(name), start..end)));
                        ConstructKind::Skipped
                    }
                    _ if closing_end.is_none() => ConstructKind::UnclosedFence,
                    Content::Code => ConstructKind::Skipped,
                    _ => ConstructKind::PlainCode,
                };
                structure.add(fence.range.start..end, kind);
                at = end;
            }
        }
    }
    structure.end_containers(&mut containers, 0, source.len()..source.len());
    structure
}

impl Structure {
    fn add(&mut self, range: Range<usize>, kind: ConstructKind) {
        self.mask[range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        self.constructs.push(Construct { range, kind });
    }

    fn end_containers(&mut self, containers: &mut Vec<Container<'_>>, first_index: usize, closing: Range<usize>) {
        for (index, container) in containers.drain(first_index..).enumerate() {
            let range = container.fence.range.start..closing.end;
            self.containers.extend((first_index + index == 0).then(|| range.clone()));
            match container.region_name {
                Some(name) => self.regions.push((name, range)),
                None => {
                    let kind = ConstructKind::Hidden(container.content_start.min(closing.start)..closing.start);
                    self.constructs.push(Construct { range, kind });
                }
            }
        }
    }
}

/// Where the content of a fence ends, and where its closing fence does. The end of a quote closes a fence too.
fn find_closing(source: &str, mut at: usize, opening: &Fence<'_>) -> (usize, Option<usize>) {
    while at < source.len() {
        let line = get_line(source, at);
        if opening.is_quoted && !line.trim_start().starts_with('>') {
            return (at, Some(at));
        }
        if let Some(fence) = parse_fence(source, line).filter(|fence| fence.closes_fence(opening)) {
            return (at, Some(fence.range.end));
        }
        at += line.len();
    }
    (at, None)
}

/// Passes a directive's options: lines such as `:label: bayes`, or YAML between two `---` lines.
fn skip_options(source: &str, start: usize) -> usize {
    let mut lines =
        source[start..].split_inclusive('\n').map(|line| (strip_quotes(line).trim_end(), get_range(source, line).end));
    let is_option = |text: &str| {
        let name = text.strip_prefix(':').and_then(|rest| rest.split_once(':'));
        name.is_some_and(|(name, _)| name.starts_with(char::is_alphabetic) && !name.contains(' '))
    };
    if lines.clone().next().is_some_and(|(text, _)| text == "---") {
        lines.next();
        let last = lines.find(|(text, _)| *text == "---" || text.starts_with("```") || text.starts_with(":::"));
        return last.filter(|(text, _)| *text == "---").map_or(start, |(_, end)| end);
    }
    lines.take_while(|(text, _)| is_option(text)).last().map_or(start, |(_, end)| end)
}

fn classify_directive<'t>(name: &'t str, argument: &'t str) -> Content<'t> {
    match name {
        "math" => Content::Math,
        "include" => Content::Include(argument),
        "eval-rst" => Content::Embedded(Dialect::RestructuredText),
        "raw" if argument.contains("tex") => Content::Embedded(Dialect::Latex),
        "figure" | "glue:figure" | "image" => Content::Text("caption".into(), ""),
        _ if markup::is_member("code", name) => Content::Code,
        _ => match name.rsplit_once('-') {
            Some((name, side @ ("start" | "end"))) => Content::Gate(name, side == "start"),
            _ => Content::Text(
                markup::get_region_name(name),
                if name == "raw" || name == "only" { "" } else { argument },
            ),
        },
    }
}

/// `::: {#thm-name .class key=value}`, `::: class` and `:::class Title`.
fn classify_div(info: &str) -> Content<'_> {
    let words: Vec<_> = info.split(['{', '}', '[', ':', ' ']).filter(|word| !word.is_empty()).collect();
    let bare_class = words.first().copied().filter(|_| !info.starts_with('{'));
    let classes = bare_class.into_iter().chain(words.iter().filter_map(|word| word.strip_prefix('.')));
    let is_conditional = info.contains("when-") || info.contains("unless-");
    if classes.clone().any(|class| class == "hidden" || class == "content-hidden" && !is_conditional) {
        return Content::HiddenText;
    }
    let label_prefixes = words.iter().filter_map(|word| Some(word.strip_prefix('#')?.split_once('-')?.0));
    let name = label_prefixes.chain(classes.clone()).find(|name| markup::is_known_region(name));
    let title = bare_class.and_then(|class| info.strip_prefix(class)).filter(|title| title.contains('$'));
    Content::Text(markup::get_region_name(name.or(classes.clone().next()).unwrap_or("div")), title.unwrap_or(""))
}

/// A fence of backticks or tildes that is no MyST directive.
fn classify_code<'t>(info: &'t str, first_line: &'t str) -> Content<'t> {
    let language = info.trim_start_matches(['{', ' ']).split([' ', ',', '}']).next().unwrap_or_default();
    let get_option = |name: &str| {
        let inline = info.split_once(name).and_then(|(_, rest)| rest.trim_start().strip_prefix('='));
        let value = inline.or_else(|| first_line.strip_prefix("#|")?.trim().strip_prefix(name)?.strip_prefix(':'))?;
        Some(value.split([',', '}']).next()?.trim().trim_start_matches("c("))
    };
    let is_chunk = info.starts_with('{');
    let is_unknown_engine =
        is_chunk && language.starts_with(char::is_alphabetic) && !markup::is_member("code", language);
    match language {
        "math" | "katex" | "mathjax" | ".math" => Content::Math,
        "=latex" | "=tex" | "=beamer" => Content::Embedded(Dialect::Latex),
        "=html" => Content::Text("html".into(), ""),
        "admonish" => Content::Text("admonition".into(), ""),
        _ if language.starts_with("ad-") => Content::Text(markup::get_region_name(&language["ad-".len()..]), ""),
        _ if is_chunk && (markup::is_known_region(language) || markup::is_member("text-chunk", language)) => {
            let is_off =
                ["echo", "include"].iter().filter_map(|name| get_option(name)).any(|value| value.starts_with('F'));
            let name = get_option("type").map_or(language, |name| name.trim_matches(['"', '\'']));
            if is_off { Content::HiddenText } else { Content::Text(markup::get_region_name(name), "") }
        }
        // A child that an R expression names can't be followed.
        _ => match get_option("child")
            .filter(|name| is_chunk && (!info.contains("child") || name.starts_with(['"', '\''])))
        {
            Some(name) => Content::Include(name.trim_matches(['"', '\'', ')'])),
            None if is_unknown_engine || info.is_empty() => Content::PlainCode,
            None => Content::Code,
        },
    }
}
