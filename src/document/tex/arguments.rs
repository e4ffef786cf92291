//! Takes commands and their arguments off the front of TeX source.

/// No title, name or macro body is this long, and a search that fails must not run through the file.
const MAX_ARGUMENT_LENGTH: usize = 8192;

/// The command at the start of the text: a backslash and its letters, or one other character.
pub fn take_command(text: &str) -> &str {
    let letters = text.bytes().skip(1).take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'@').count();
    &text[..text.ceil_char_boundary(1 + letters.max(1))]
}

/// Each command in the text, with its offset.
pub fn iter_commands(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find('\\')?;
        let name = take_command(&text[start..]);
        end = start + name.len();
        Some((start, name))
    })
}

/// The length of a command. Text within a formula may hold formulas of its own, and counts as part of its command.
pub fn get_command_length(text: &str) -> usize {
    let name = take_command(text);
    let mut rest = &text[name.len()..];
    if name.starts_with("\\text") || matches!(name, "\\mbox" | "\\hbox" | "\\intertext" | "\\shortintertext" | "\\tag")
    {
        let mut after = rest;
        if take_braced(&mut after).is_some_and(|inside| inside.matches('$').count() % 2 == 0 && !inside.contains("$$"))
        {
            rest = after;
        }
    }
    text.len() - rest.len()
}

/// The text after any spaces and comments.
pub fn skip_space(text: &str) -> &str {
    let mut rest = text.trim_ascii_start();
    while rest.starts_with('%') && text.len() - rest.len() < MAX_ARGUMENT_LENGTH {
        rest = rest[rest.find('\n').unwrap_or(rest.len())..].trim_ascii_start();
    }
    rest
}

/// Takes `open ... close` off the front, after any space, and gives the inside.
pub fn take_enclosed<'t>(rest: &mut &'t str, open: u8, close: u8, max_length: usize) -> Option<&'t str> {
    let text = skip_space(rest).strip_prefix(open as char)?;
    // Most searches that fail need not look at each byte.
    text[..text.floor_char_boundary(max_length)].find(close as char)?;
    let (mut depth, mut bytes) = (0, text.bytes().enumerate().take(max_length));
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'%' => drop(bytes.find(|(_, byte)| *byte == b'\n')),
            _ if byte == close && depth == 0 => {
                *rest = &text[at + 1..];
                return Some(&text[..at]);
            }
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}

pub fn take_braced<'t>(rest: &mut &'t str) -> Option<&'t str> {
    take_enclosed(rest, b'{', b'}', MAX_ARGUMENT_LENGTH)
}

pub fn take_optional<'t>(rest: &mut &'t str) -> Option<&'t str> {
    take_enclosed(rest, b'[', b']', MAX_ARGUMENT_LENGTH)
}

/// Takes one command or character.
pub fn take_token<'t>(rest: &mut &'t str) -> Option<&'t str> {
    let text = skip_space(rest);
    let length = if text.starts_with('\\') { take_command(text).len() } else { text.chars().next()?.len_utf8() };
    *rest = &text[length..];
    Some(&text[..length])
}

/// Takes the inside of a group, or else one token.
pub fn take_argument<'t>(rest: &mut &'t str) -> Option<&'t str> {
    if skip_space(rest).starts_with('{') { take_braced(rest) } else { take_token(rest).filter(|token| *token != "}") }
}

/// Takes `expected` off the front if it is the next token.
pub fn take_if(rest: &mut &str, expected: &str) -> bool {
    let mut after = *rest;
    let is_next = take_token(&mut after) == Some(expected);
    *rest = if is_next { after } else { rest };
    is_next
}

/// The text without its comments, and without the line ends that they hide.
pub fn strip_comments(text: &str) -> String {
    let (mut stripped, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['\\', '%']) {
        let is_comment = rest[at..].starts_with('%');
        let end = if is_comment { at } else { at + take_command(&rest[at..]).len() };
        stripped.push_str(&rest[..end]);
        // A comment ends the name of a command.
        stripped.extend((is_comment && stripped.ends_with(char::is_alphabetic)).then_some(' '));
        rest = if is_comment {
            rest[end..].split_once('\n').map_or("", |(_, next)| next.trim_start())
        } else {
            &rest[end..]
        };
    }
    stripped + rest
}
