//! A letter with its scripts: which of them belong to its name, and which may be indices.

use crate::conventions::Convention;
use crate::syntax::queries::{self, INVISIBLE, ROUND, Trees, is_separator, write_latex};
use crate::syntax::{Kind, Operator, Tree};

#[derive(Clone, Debug)]
pub struct Name<'t> {
    pub base: &'t str,
    pub upright: bool,
    pub sub: Option<&'t Tree>,
    /// The `i` of `x^{(i)}`, or the `t` of the iterate `x^t`.
    pub upper: Option<&'t Tree>,
    /// A superscript such as `*` or `new`.
    pub mark: Option<&'t Tree>,
    pub primes: usize,
}

/// The base, and whether it has a subscript: `f` may be a value where `f_X` is a function.
pub type Stem<'t> = (&'t str, bool);

impl<'t> Name<'t> {
    pub const BLANK: Name<'static> = Name { base: "", upright: false, sub: None, upper: None, mark: None, primes: 0 };

    #[inline]
    pub fn plain(letter: &'t Tree) -> Option<Name<'t>> {
        Some(Name { base: letter.name()?, upright: matches!(letter.kind, Kind::Word(_)), ..Name::BLANK })
    }

    /// `None` for a power or a transpose. `is_iterate` tells the bases whose superscripts count steps.
    pub fn of(tree: &'t Tree, is_iterate: &impl Fn(&str) -> bool) -> Option<Name<'t>> {
        let inner = || Name::of(&tree.parts[0], is_iterate);
        match &tree.kind {
            Kind::Letter(_) | Kind::Word(_) => Name::plain(tree),
            &INVISIBLE if tree.parts.len() == 1 => inner(),
            Kind::Prime => inner().map(|name| Name { primes: name.primes + 1, ..name }),
            Kind::Sub => {
                inner().filter(|name| name.sub.is_none()).map(|name| Name { sub: Some(&tree.parts[1]), ..name })
            }
            Kind::Sup => {
                let (name, script) = (inner()?, &tree.parts[1]);
                // Plain text writes the power `x^(n-1)` without braces.
                let braced = tree.span.end > script.span.end || script.span.start <= tree.span.start;
                match &script.parts[..] {
                    _ if is_mark(script) && name.mark.is_none() => Some(Name { mark: Some(script), ..name }),

                    _ if name.mark.is_none() && is_policy(name.base, script) => {
                        Some(Name { mark: Some(script), ..name })
                    }
                    _ if name.upper.is_some() => None,
                    [only]
                        if script.kind == queries::SQUARE
                            && (is_count(only) || matches!(only.kind, Kind::Number(_))) =>
                    {
                        Some(Name { upper: Some(only), ..name })
                    }
                    [only] if script.kind == ROUND && braced && is_mark(only) => {
                        Some(Name { mark: Some(script), ..name })
                    }
                    [only]
                        if script.kind == ROUND
                            && braced
                            && (is_count(only) || matches!(only.kind, Kind::Number(_))) =>
                    {
                        Some(Name { upper: Some(only), ..name })
                    }
                    _ if is_count(script) && is_iterate(name.base) => Some(Name { upper: Some(script), ..name }),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn stem(&self) -> Stem<'t> {
        (self.base, self.sub.is_some())
    }

    /// A letter with no script at all.
    pub fn is_plain(&self) -> bool {
        self.sub.is_none() && self.upper.is_none() && self.mark.is_none() && self.primes == 0
    }

    /// `W^{(2)}`
    pub fn is_numbered(&self) -> bool {
        self.mark.is_none() && self.upper.is_some_and(|upper| matches!(upper.kind, Kind::Number(_)))
    }

    /// The name of `tree` with its superscript as a part of it, and no index.
    pub fn with_number_as_mark(self, tree: &'t Tree) -> Self {
        let layers = std::iter::successors(Some(tree), |tree| tree.parts.first());
        let mark = layers.filter(|layer| layer.kind == Kind::Sup).map(|layer| &layer.parts[1]).next();
        Name { mark, upper: None, ..self }
    }

    /// The items of the subscript: two in `x_{ij}` and in `x_{i,1}`, and one in `x_{2i}`, `x_{i+1}` and `x_{max}`.
    pub fn subscripts(&self) -> Trees<'t> {
        let Some(sub) = self.sub else { return Trees::new() };
        let is_word = |parts: &[Tree]| {
            parts.len() > 2
                && parts.iter().any(|part| part.name().is_some_and(|name| !Convention::Counter.contains(name)))
        };
        let is_multiple = |parts: &[Tree]| {
            queries::is_number(&parts[0], "2") && Convention::MultipliedIndex.contains_some(parts[1].name())
        };
        match (&sub.kind, &sub.parts[..]) {
            (&INVISIBLE, parts)
                if parts
                    .iter()
                    .filter(|part| is_separator(part))
                    .all(|part| part.kind == Kind::Separator(crate::syntax::Separator::Comma)) =>
            {
                queries::list_items(parts)
            }
            (Kind::Product, parts)
                if !is_word(parts)
                    && !is_multiple(parts)
                    && !parts.iter().any(|part| matches!(part.kind, Kind::Operator(Operator::Divide) | ROUND)) =>
            {
                parts.iter().filter(|part| !matches!(part.kind, Kind::Operator(_))).collect()
            }
            _ => Trees::from([sub]),
        }
    }

    /// The name in LaTeX, with these items as its subscript.
    pub fn get_spelling(&self, fixed: &[&Tree]) -> String {
        let mut text = match self.upright && self.base.len() > 1 {
            true => queries::to_latex(&Tree::leaf(Kind::Word(self.base.to_owned().into()), Default::default())),
            false => self.base.to_owned(),
        };
        let has_commas =
            self.sub.is_some_and(|sub| sub.kind == INVISIBLE) && fixed.iter().any(|item| !item.parts.is_empty());
        for (position, item) in fixed.iter().enumerate() {
            text += if position == 0 {
                "_{"
            } else if has_commas {
                ","
            } else {
                ""
            };
            write_latex(item, &mut text);
        }
        text += if fixed.is_empty() { "" } else { "}" };
        if let Some(mark) = self.mark {
            text += "^{";
            write_latex(mark, &mut text);
            text += "}";
        }
        text.extend(std::iter::repeat_n('\'', self.primes));
        text
    }
}

/// `t`, `t + 1` or `k - 1`
pub fn is_count(tree: &Tree) -> bool {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Sum, [counter, shift]) => {
            is_count(counter) && matches!(queries::strip_sign(shift).kind, Kind::Number(_))
        }
        _ => tree.name().is_some_and(|name| Convention::Counter.contains(name)),
    }
}

fn is_mark(script: &Tree) -> bool {
    match &script.kind {
        Kind::Letter(name) => matches!(&**name, "*" | "+" | "-" | "\\dagger" | "\\bullet" | "\\#"),
        Kind::Word(word) => word.len() > 1,
        // `D^{a = v}`
        Kind::Chain => !queries::any(script, &|node| Convention::Index.contains_some(node.name())),
        Kind::Product if script.parts.len() <= 3 => {
            let letters: Option<String> = script.parts.iter().map(Tree::name).collect();
            matches!(letters.as_deref(), Some("old" | "new" | "opt" | "obs" | "ML" | "MAP" | "LS" | "OLS" | "**"))
        }
        _ => false,
    }
}

/// `V^π`
fn is_policy(base: &str, script: &Tree) -> bool {
    Convention::ValueFunction.contains(base)
        && script.kind != Kind::Sub
        && queries::is_named(queries::strip_scripts(script), "\\pi")
}
