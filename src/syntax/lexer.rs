//! Pieces to tokens. Fonts go into names, and decoration goes away.

use super::environments::Environment;
use super::groups::separate_stacked_rows;
use super::limits::NESTING;
use super::marks::ends_with_opening_bar;
use super::pattern::skip_bracketed_length;
use super::scan::{Piece, intern_ascii, join_pieces, skip_option, skip_overlay, take_argument};
use super::table::{self, Action, Entry, Font};
use super::token::{Class, Side, Token};
use super::{BigOperator, Bracket, Formula, Macros, Operator, Relation, Sign, SourceMessage, Span, Text};

pub(super) struct Lexer<'f> {
    pub tokens: Vec<Token>,
    /// Whether the formula has a backslash, so that `x^10` has a one-digit exponent.
    pub is_latex: bool,
    /// Whether `~` is a space.
    is_tex: bool,
    pub formula: &'f mut Formula,
    pub names: &'f rustc_hash::FxHashSet<String>,
    pub environments: Vec<Environment>,
    depth: usize,
    error: Option<SourceMessage>,
}

pub(super) fn lex(
    pieces: &[Piece<'_>],
    is_latex: bool,
    macros: &Macros,
    formula: &mut Formula,
) -> Result<Vec<Token>, SourceMessage> {
    check_brace_depth(pieces)?;
    let (tokens, is_tex, names) = (Vec::with_capacity(pieces.len()), is_latex || macros.is_tex(), &macros.names);
    let mut lexer = Lexer { tokens, is_latex, is_tex, formula, names, environments: Vec::new(), depth: 0, error: None };
    lexer.lex_run(pieces, Font::Italic);
    lexer.error.map_or(Ok(lexer.tokens), Err)
}

/// Each brace that is never closed costs a scan to the end of the formula, so their number is bounded first.
fn check_brace_depth(pieces: &[Piece<'_>]) -> Result<(), SourceMessage> {
    let mut depth = 0_usize;
    let too_deep = pieces.iter().find(|piece| {
        depth = (depth + usize::from(piece.text == "{")).saturating_sub(usize::from(piece.text == "}"));
        depth > NESTING
    });
    too_deep.map_or(Ok(()), |brace| {
        Err(SourceMessage::new(format!("the formula is nested more than {NESTING} deep"), brace.span))
    })
}

impl Lexer<'_> {
    #[inline]
    pub fn push(&mut self, class: Class, text: impl Into<Text>, at: Piece<'_>) {
        let token = Token { class, text: text.into(), span: at.span, spaced: at.spaced, leads_row: false };
        let may_join =
            matches!(class, Class::Sub | Class::BigOperator(_) | Class::Relation(_) | Class::Dots | Class::Point);
        if may_join { self.join_token(token) } else { self.tokens.push(token) }
    }

    /// Adds a token that may make one with the last, or change it.
    fn join_token(&mut self, mut token: Token) {
        let class = token.class;
        // `∂_w` is `∇_w`.
        if let (Class::Sub, Some(last)) = (class, self.tokens.last_mut())
            && last.text == "\\partial"
        {
            last.text = "\\nabla".into();
        }
        let joined = match (self.tokens.last(), class) {
            (Some(last), Class::BigOperator(BigOperator::Max)) if last.text == "arg" => {
                Class::BigOperator(BigOperator::ArgMax)
            }
            (Some(last), Class::BigOperator(BigOperator::Min)) if last.text == "arg" => {
                Class::BigOperator(BigOperator::ArgMin)
            }
            (Some(last), Class::Relation(Relation::Independent)) if last.class == class => class,
            // `n > > k`
            (Some(last), Class::Relation(Relation::Less | Relation::Greater)) if last.class == class => {
                Class::Relation(Relation::Other)
            }
            (Some(last), Class::Dots) if last.class == class => class,
            (Some(last), Class::Point) if last.text == "const" || last.class == Class::Dots => return,
            _ => return self.tokens.push(token),
        };
        token.span = self.tokens.pop().map_or(token.span, |last| last.span.to(token.span));
        self.tokens.push(Token { class: joined, ..token });
    }

    pub fn last_class(&self) -> Option<Class> {
        self.tokens.last().map(|token| token.class)
    }

    pub fn lex_run(&mut self, mut pieces: &[Piece<'_>], mut font: Font) {
        self.depth += 1;
        while let Some(&first) = pieces.first().filter(|_| self.error.is_none()) {
            if self.depth > NESTING {
                self.error =
                    Some(SourceMessage::new(format!("the formula is nested more than {NESTING} deep"), first.span));
            } else if first.is_letter() {
                self.lex_letters(&mut pieces, font);
            } else if first.is_digit() {
                if !self.is_latex && font == Font::Italic && self.is_subscript(pieces) {
                    self.push(Class::Sub, "_", Piece { span: Span { end: first.span.start, ..first.span }, ..first });
                }
                pieces = &pieces[1..];
                self.lex_digit(first, font);
            } else if first.text == "~" && self.is_drawing(&pieces[1..]) {
                pieces = &pieces[1..];
                self.push(Class::Relation(Relation::Follows), "~", first);
            } else if first.text == "~" && self.is_tex {
                self.read_spaces(&mut pieces);
            } else if first.text == "(" && self.skip_bookdown_label(&mut pieces) {
            } else if first.text == "*" && self.is_double_star(pieces) {
                pieces.split_off(..2).into_iter().flatten().for_each(|&star| self.push(Class::Letter, "*", star));
            } else if first.text == "{" {
                self.lex_braces(&mut pieces, font);
            } else if self.is_vector_mark(pieces) {
                pieces = &pieces[1..];
                self.push(Class::Accent, "\\vec", first);
            } else {
                let all = pieces;
                match take_spelling(&mut pieces, self.is_latex) {
                    (_, Some(Entry { action: Action::Space, .. })) => {
                        pieces = all;
                        self.read_spaces(&mut pieces);
                    }
                    // In a run of ideographs, only the whole run can be a keyword.
                    (at, _) if at.text.starts_with(|first| ('\u{4e00}'..='\u{9fff}').contains(&first)) => {
                        self.lex_foreign(at, &mut pieces)
                    }
                    (at, Some(entry)) => self.apply_action(entry, at, &mut pieces, &mut font),
                    (at, None) if super::commands::has_rules(at.text) => {
                        self.push(Class::Unsupported, format!("this use of `{}`", at.text), at)
                    }
                    // Arrows and doubled punctuation are no prefix operators, so before a letter they are a font of the
                    // author's.
                    (at, None)
                        if at.text.starts_with(|first| matches!(first, '⁇'..='⁉' | '⇴'..='⇿'))
                            && pieces.first().is_some_and(|next| !next.spaced) =>
                    {
                        self.push(Class::Accent, at.text.to_owned(), at)
                    }
                    (at, None) if at.text.chars().all(char::is_alphabetic) => self.lex_foreign(at, &mut pieces),
                    (at, None) => self.push(Class::Unknown, at.text.to_owned(), at),
                }
            }
        }
        self.depth -= 1;
    }

    /// Takes a run of spaces off the front. A single `~` after an operand is left for `marks` to decide.
    fn read_spaces(&mut self, pieces: &mut &[Piece<'_>]) {
        let is_space = |piece: &&Piece<'_>| match piece.text {
            "~" => self.is_tex,
            text => text.len() > 1 && table::lookup_common(text).is_some_and(|entry| entry.action == Action::Space),
        };
        let (spaces, rest) = pieces.split_at(1 + pieces[1..].iter().take_while(is_space).count());
        *pieces = rest;
        match spaces {
            [tilde] if tilde.text == "~" && self.last_class().is_some_and(Class::ends_operand) => {
                self.push(Class::Tilde, "~", *tilde)
            }
            [first, _, _, ..] => self.push(Class::Gap, "\\quad", *first),
            _ => {}
        }
    }

    /// Whether `**` is a mark, as in `K_{**}`, and no power.
    fn is_double_star(&self, pieces: &[Piece<'_>]) -> bool {
        pieces.get(1).is_some_and(|next| next.text == "*") && self.last_class() == Some(Class::Open(Bracket::Invisible))
    }

    /// `→w` and `⇉X` mark a vector and a matrix, where the arrow can't be a relation.
    fn is_vector_mark(&self, pieces: &[Piece<'_>]) -> bool {
        let [arrow @ Piece { text: "→" | "⇉", .. }, next @ Piece { spaced: false, .. }, ..] = pieces else {
            return false;
        };
        let before = self.last_class();
        let lacks_left_side = !before.is_some_and(Class::ends_operand) || ends_with_opening_bar(&self.tokens);
        match next.text.chars().all(char::is_alphabetic) {
            true => arrow.spaced || arrow.text == "⇉" || lacks_left_side,
            false => lacks_left_side && before.is_some_and(|class| !class.is_spacing()),
        }
    }

    /// Whether a tilde here is that of `E_{x ~ p}`, which LaTeX would take for a space.
    fn is_drawing(&self, after: &[Piece<'_>]) -> bool {
        let is_open = |token: &&Token| {
            token.class != Class::Close(Bracket::Invisible) && !matches!(token.class, Class::Relation(_))
        };
        let inside = self.tokens.iter().rev().take(10).take_while(is_open).count();
        let is_mean = |three: &[Token]| {
            matches!(&*three[0].text, "E" | "\\mathbb{E}")
                && three[1].class == Class::Sub
                && three[2].class.get_depth_change() > 0
        };
        self.tokens[self.tokens.len() - inside..].windows(3).any(is_mean)
            && matches!(self.last_class(), Some(Class::Letter | Class::Close(_)))
            && after.first().is_some_and(|next| !matches!(next.text, "|" | "\\mid" | "\\sim"))
    }

    /// In plain text, the digits of `x1` and `log2(x)` are subscripts, but not those of `2x3` or `nx1`.
    fn is_subscript(&self, digits: &[Piece<'_>]) -> bool {
        let Some((last, earlier)) = self.tokens.split_last().filter(|(last, _)| last.span.end == digits[0].span.start)
        else {
            return false;
        };
        match (last.class, earlier) {
            (Class::Function, _) => {
                last.text == "log" && digits.iter().find(|piece| !piece.is_digit()).is_some_and(|next| next.text == "(")
            }
            (Class::Letter, [.., mark, _]) if mark.class == Class::Sub => true,
            (Class::Letter, [.., before]) if before.class.is_script() => false,
            (Class::Letter, [.., before]) if !last.spaced && matches!(before.class, Class::Digit | Class::Letter) => {
                !matches!(&*last.text, "x" | "e")
            }
            (class, _) => class == Class::Letter,
        }
    }

    fn lex_digit(&mut self, digit: Piece<'_>, font: Font) {
        let after_script =
            matches!(&self.tokens[..], [.., mark, last] if mark.class.is_script() && last.class == Class::Digit);
        match (digit.text, font) {
            ("1", Font::Bold) => self.push(Class::Letter, "\\mathbf{1}", digit),
            ("1", Font::Blackboard) => self.push(Class::Letter, "\\mathbb{1}", digit),
            _ => {
                let spaced = digit.spaced || after_script && self.is_latex;
                self.push(Class::Digit, intern_ascii(digit.text.as_bytes()[0].into()), Piece { spaced, ..digit });
            }
        }
    }

    fn apply_action(&mut self, entry: Entry, at: Piece<'_>, pieces: &mut &[Piece<'_>], font: &mut Font) {
        let has_starred_form = matches!(entry.action, Action::Font(_) | Action::Tag | Action::DropArgument);
        if has_starred_form && pieces.first().is_some_and(|next| next.text == "*") {
            *pieces = &pieces[1..];
        }
        if matches!(entry.action, Action::Font(_) | Action::Text | Action::DropArgument) {
            skip_overlay(pieces);
        }
        match entry.action {
            Action::Emit(Class::Letter) => self.emit_letter(entry.text, at, *font),
            Action::Emit(script @ (Class::Sub | Class::Sup)) if self.follows_relation() => {
                self.read_relation_script(script, at, pieces)
            }
            Action::Emit(Class::Unsupported) => self.push(Class::Unsupported, format!("`{}`", entry.text), at),
            Action::Emit(Class::Row) => {
                *pieces = &pieces[usize::from(pieces.first().is_some_and(|star| star.text == "*" && !star.spaced))..];
                skip_bracketed_length(pieces);
                self.push(Class::Row, entry.text, at);
            }
            Action::Emit(class) => self.push(class, entry.text, at),
            Action::Font(own) => {
                // Bold wins over the upright or italic inside it.
                let own = own.filter(|&own| *font != Font::Bold || own != Font::Upright);
                let start = self.tokens.len();
                self.lex_transparent(at, pieces, own.unwrap_or(*font));
                if at.text == "\\substack" {
                    separate_stacked_rows(self.tokens.get_mut(start..).unwrap_or_default());
                }
            }
            Action::Switch(own) => *font = own,
            Action::Text => self.text(at, pieces),
            Action::Sized(side) => self.lex_sized_delimiter(side, at, pieces),
            Action::Ignore | Action::Space | Action::Macro(_) => {}
            Action::Note => {
                skip_option(pieces);
                self.add_annotation(take_argument(pieces), true);
            }
            Action::DropArgument => {
                skip_option(pieces);
                take_argument(pieces);
                if at.text.ends_with("color") && pieces.first().is_some_and(|next| next.text == "{") {
                    self.lex_transparent(at, pieces, *font);
                }
            }
            Action::Tag => {
                let label = take_argument(pieces);
                self.formula.remarks.push((join_pieces(label), at.span));
                // `\tag{by symmetry}`
                if at.text == "\\tag"
                    && label.iter().skip(1).any(|piece| piece.spaced && piece.is_letter() || piece.text == "$")
                {
                    self.add_annotation(label, true);
                }
            }
            Action::Brace => self.lex_brace(at, pieces, *font),
            Action::Overset => self.lex_stacked(Class::Sup, at, pieces, *font),
            Action::Underset => self.lex_stacked(Class::Sub, at, pieces, *font),
            Action::Begin => self.begin_environment(at, pieces),
            Action::End => self.end_environment(at, pieces),
            Action::Negate => {
                let negated = match take_argument(pieces).first().map(|next| next.text) {
                    Some("=") => Relation::Unequal,
                    Some("\\in") => Relation::NotIn,
                    _ => Relation::Other,
                };
                self.push(Class::Relation(negated), "\\not", at);
            }
        }
    }

    /// `\left` or `\right`, and its bracket.
    fn lex_sized_delimiter(&mut self, side: Side, command: Piece<'_>, pieces: &mut &[Piece<'_>]) {
        let Some(next) = pieces.split_off_first() else { return };
        let at = Piece { span: command.span.to(next.span), ..command };
        let Some(Entry { action: Action::Emit(class), text }) = table::lookup(next.text) else {
            return match next.text {
                // Markdown has eaten the backslash.
                "{" => self.push(Class::Open(Bracket::Curly), "\\{", at),
                "}" => self.push(Class::Close(Bracket::Curly), "\\}", at),
                _ => self.push(Class::Unknown, next.text.to_owned(), *next),
            };
        };
        match class {
            Class::Point if side == Side::Left => self.push(Class::NullOpen, text, at),
            Class::Point => {}
            Class::Unsupported => self.push(class, format!("`{text}`"), at),
            Class::Bar(bracket, _) => self.push(Class::Bar(bracket, side), text, at),
            Class::Relation(Relation::Less) => self.push(Class::Open(Bracket::Angle), text, at),
            Class::Relation(Relation::Greater) => self.push(Class::Close(Bracket::Angle), text, at),
            _ => self.push(class, text, at),
        }
    }
}

/// Takes the longest spelling in the table off the front.
fn take_spelling<'s>(pieces: &mut &[Piece<'s>], is_latex: bool) -> (Piece<'s>, Option<Entry>) {
    let first = pieces[0];
    let is_mark = |piece: &Piece<'_>| {
        piece.text.len() == 1
            && matches!(
                piece.text.as_bytes()[0],
                b'=' | b'<' | b'>' | b'-' | b'+' | b'.' | b':' | b'!' | b'/' | b'*' | b'|' | b'_'
            )
    };
    let run = if is_mark(&first) {
        1 + pieces[1..].iter().take(3).take_while(|next| is_mark(next) && !next.spaced).count()
    } else {
        1
    };
    for length in (2..=run).rev() {
        let text: String = pieces[..length].iter().map(|piece| piece.text).collect();
        // `n!=1` is a factorial, and `a+-b` a sum, unless spaces set the sign apart.
        let apart = first.spaced && pieces.get(length).is_some_and(|next| next.spaced);
        let doubtful = text == "+-" && (is_latex || !apart) || text == "!=" && is_latex && !first.spaced;
        if let Some(entry) = table::lookup(&text).filter(|_| !doubtful) {
            let at = Piece { span: first.span.to(pieces[length - 1].span), ..first };
            *pieces = &pieces[length..];
            return (at, Some(entry));
        }
    }
    *pieces = &pieces[1..];
    let entry = match first.text {
        "\\*" => Some(Entry { action: Action::Emit(Class::Operator(Operator::Times)), text: "*" }),
        "\\-" => Some(Entry { action: Action::Emit(Class::Sign(Sign::Minus)), text: "-" }),
        text => table::lookup(text),
    };
    (first, entry)
}
