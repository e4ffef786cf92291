//! Parses a document's formulas, and joins them with their discourse, their roles and their scopes.

use super::caveats::{self, Caveat, CaveatContext};
use super::discourse::{self, FormulaContext};
use super::phrases::{SCOPES, WordClass, iter_words};
use super::prose::{FULL_STOP, PARAGRAPH_BREAK, ProseTokens};
use super::roles::{RoleContext, classify_statements};
use super::scopes::{self, Boundary, BoundaryKind, Location};
use super::{
    Discourse, DiscourseRole, FormulaBlock, Marker, Markers, Role, RowNote, ScopeKind, Statement, descriptions,
    predicates,
};
use crate::document::{BlockKind, Document};
use crate::syntax::{self, Cause, Formula, Kind, Relation, Tree};
use std::ops::Range;

/// The most formulas of one trailing clause.
pub const MAX_CLAUSE_LENGTH: usize = 8;

struct ParsedFormula {
    formula: Formula,
    range: Range<usize>,
    is_display: bool,
    leading_relation: Option<Relation>,
    directives: Vec<Tree>,
    is_silenced: bool,
    heading: Range<usize>,
}

#[derive(Default)]
struct ParsedDocument {
    formulas: Vec<ParsedFormula>,
    /// The prose before each formula, and after the last.
    prose: Vec<ProseTokens>,
    boundaries: Vec<Boundary>,
}

pub fn lower_document(document: &Document) -> Vec<FormulaBlock> {
    let ParsedDocument { formulas, prose, boundaries } = parse_blocks(document);
    let locations = scopes::locate_formulas(&boundaries, formulas.len());
    let contexts = formulas.iter().zip(&prose).map(|(parsed, before)| FormulaContext {
        before,
        is_display: parsed.is_display,
        has_relation: parsed.formula.statements.iter().any(|tree| tree.unqualified().links().next().is_some()),
        ends_sentence: document.text.get(parsed.range.clone()).is_some_and(ends_sentence),
    });
    let discourses = discourse::analyse_discourse(&contexts.collect::<Vec<_>>(), &prose[formulas.len()]);
    let trees: Vec<&[Tree]> = formulas.iter().map(|parsed| &parsed.formula.statements[..]).collect();
    let described = descriptions::extract_descriptions(&trees, &prose);
    let moments: Vec<_> = (0..trees.len()).map(|index| descriptions::describe_moments(&trees, &prose, index)).collect();
    let conclusions = find_conclusions(&discourses, &locations);
    let extents: Vec<_> = formulas.iter().map(|parsed| (parsed.range.clone(), parsed.is_display)).collect();
    let mut references = super::references::resolve_references(&document.text, &extents);
    let mut caveats: Vec<_> =
        (0..trees.len()).map(|index| collect_caveats(&trees, &prose, &discourses, index)).collect();
    let mut introduced: Vec<_> = (0..trees.len())
        .map(|index| {
            let is_declared = discourses[index].cue == Some(DiscourseRole::Define)
                && discourses[index].lead_in.contains(Marker::Introduction);
            descriptions::find_introduced(&trees, &prose, index, is_declared)
        })
        .collect();
    let mut variables: Vec<_> = (0..trees.len()).map(|index| find_named_variable(&trees, &discourses, index)).collect();
    let parts = formulas.into_iter().zip(described).zip(moments).enumerate();
    let mut blocks: Vec<FormulaBlock> = parts
        .map(|(index, ((parsed, described), moments))| {
            let Location { section, passage_start, scope } = &locations[index];
            let after =
                document.text.get(parsed.range.end..).unwrap_or_default().trim_start_matches(['$', '\\', ')', ' ']);
            let has_unit = !parsed.is_display && (after.starts_with('%') || starts_with_unit(&prose[index + 1]));
            let discourse = Discourse { leading_relation: parsed.leading_relation, has_unit, ..discourses[index] };
            let context = RoleContext {
                discourse,
                scope: scope.as_ref().map(|scope| scope.0),
                is_conclusion: conclusions[index],
            };
            let is_withheld = conclusions[index] && discourse.cue == Some(DiscourseRole::Result)
                || discourse.markers.contains(Marker::Denial)
                || discourse.lead_in.contains(Marker::Negation);
            FormulaBlock {
                notes: collect_notes(&parsed.formula),
                statements: classify_statements(parsed.formula.statements, &document.text, context),
                descriptions: described.into_iter().filter(|_| !is_withheld).map(Statement::new_clause).collect(),
                moments,
                caveats: std::mem::take(&mut caveats[index]),
                introduced: introduced[index].take(),
                variable: variables[index].take(),
                warnings: parsed.formula.warnings,
                range: parsed.range,
                is_display: parsed.is_display,
                directives: parsed.directives,
                is_silenced: parsed.is_silenced,
                discourse,
                heading: parsed.heading,
                passage_start: *passage_start,
                section_start: section.start,
                section_end: section.end,
                enclosing_scope: scope.as_ref().map(|(kind, range)| (*kind, range.start)),
                clauses: index..index,
                references: std::mem::take(&mut references[index]),
            }
        })
        .collect();
    assign_scopes(&mut blocks, &locations, &prose);
    assign_clauses(&mut blocks);
    blocks
}

fn collect_caveats(formulas: &[&[Tree]], prose: &[ProseTokens], discourses: &[Discourse], index: usize) -> Vec<Caveat> {
    let nearby = index.saturating_sub(MAX_CLAUSE_LENGTH)..formulas.len().min(index + MAX_CLAUSE_LENGTH);
    let sentence = nearby.filter(|&other| other != index && discourses[other].sentence == discourses[index].sentence);
    // What follows "$μ$ and $σ$" describes both.
    let is_listed = |&later: &usize| {
        prose[later].is_conjunction() && matches!(formulas[later], [symbol] if predicates::is_symbol(symbol))
    };
    let last = (index + 1..formulas.len()).take(MAX_CLAUSE_LENGTH).take_while(is_listed).last().unwrap_or(index);
    caveats::collect_caveats(&CaveatContext {
        statements: formulas[index],
        before: &prose[index],
        after: &prose[index + 1],
        predicate: &prose[last + 1],
        discourse: discourses[index],
        next: formulas.get(last + 1).copied().unwrap_or_default(),
        after_next: prose.get(last + 2),
        neighbours: sentence.flat_map(|other| formulas[other]).collect(),
    })
}

/// The `λ` of "dropping terms that do not depend on $λ$", if that is the formula before `index`.
fn find_named_variable(formulas: &[&[Tree]], discourses: &[Discourse], index: usize) -> Option<Tree> {
    let previous = index.checked_sub(1)?;
    let [symbol] = formulas[previous] else { return None };
    let is_named = discourses[previous].sentence == discourses[index].sentence
        && discourses[previous].lead_in.contains(Marker::Variable);
    (is_named && predicates::is_symbol(symbol)).then(|| symbol.clone())
}

fn starts_with_unit(prose: &ProseTokens) -> bool {
    let word = prose.iter().next().unwrap_or_default();
    iter_words(WordClass::Unit).any(|unit| word == unit || !unit.is_ascii() && word.starts_with(unit))
}

fn parse_blocks(document: &Document) -> ParsedDocument {
    let mut parsed = ParsedDocument::default();
    let (mut prose, mut last_line, mut starts_paragraph) = (ProseTokens::default(), None::<&str>, true);
    let (mut directives, mut is_silenced, mut heading) = (Vec::new(), false, 0..0);
    let is_formula = |kind: BlockKind| matches!(kind, BlockKind::Display | BlockKind::Inline);
    let starts: Vec<usize> =
        document.blocks.iter().filter(|block| is_formula(block.kind)).map(|block| block.range.start).collect();
    let mut regions = document.regions.iter().peekable();
    for block in &document.blocks {
        let (source, index) = (document.text.get(block.range.clone()).unwrap_or_default(), parsed.formulas.len());
        while let Some(region) = regions.next_if(|region| region.range.start <= block.range.start) {
            let end = starts.partition_point(|&start| start < region.range.end);
            let kind = SCOPES.get(&region.name).map(|kind| BoundaryKind::Region { kind, end });
            parsed.boundaries.extend(kind.map(|kind| Boundary { index, kind }));
        }
        let parse = || syntax::parse(source, block.range.start, document.get_macros_at(block.range.start));
        match block.kind {
            BlockKind::Prose | BlockKind::Heading(_) => {
                let mut tokens = ProseTokens::default();
                tokens.append_prose(source);
                if let BlockKind::Heading(level) = block.kind {
                    parsed.boundaries.push(Boundary { index, kind: BoundaryKind::Heading { level } });
                    (heading, last_line, starts_paragraph) = (block.range.clone(), Some(""), true);
                    [FULL_STOP, PARAGRAPH_BREAK].into_iter().for_each(|token| prose.push_token(token));
                } else {
                    prose.append_prose(source);
                    last_line = source.rsplit_once('\n').map(|(_, line)| line).or((index == 0).then_some(source));
                }
                // A figure that a paragraph mentions is not the paragraph's scope.
                let openers = tokens
                    .iter_paragraph_openers(starts_paragraph)
                    .filter_map(|word| SCOPES.get(word.trim_end_matches(char::is_numeric)));
                let kinds = openers.filter(|kind| !matches!(kind, ScopeKind::Figure | ScopeKind::Slide));
                parsed.boundaries.extend(kinds.map(|kind| Boundary { index, kind: BoundaryKind::Paragraph(kind) }));
                starts_paragraph &= block.kind != BlockKind::Prose || !tokens.has_words();
            }
            BlockKind::Given => directives.push(parse().into_tree()),
            BlockKind::Assume => is_silenced = true,
            BlockKind::Display | BlockKind::Inline => {
                let line = last_line.take();
                // A list marker or a relation may come before a formula that stands on its own line.
                let leading_relation = line.and_then(find_leading_relation);
                let starts_line =
                    leading_relation.is_some() || line.is_some_and(|line| !line.contains(char::is_alphabetic));
                let formula = parse();
                // A lone sign at the start of a line, as in a list of operators, states nothing.
                let is_fragment = matches!(&formula.statements[..], [Tree { kind: Kind::Error(source_message), .. }] if !matches!(source_message.cause, Cause::UnknownMacro(_)))
                    && leading_relation.is_none()
                    && !source.contains('=');
                parsed.formulas.push(ParsedFormula {
                    formula,
                    range: block.range.clone(),
                    is_display: block.kind == BlockKind::Display || starts_line && !is_fragment,
                    leading_relation,
                    directives: std::mem::take(&mut directives),
                    is_silenced: std::mem::take(&mut is_silenced),
                    heading: heading.clone(),
                });
                parsed.prose.push(std::mem::take(&mut prose));
                starts_paragraph = false;
            }
        }
    }
    parsed.prose.push(prose);
    parsed
}

fn ends_sentence(formula: &str) -> bool {
    let last_row = formula.rsplit_once("\\end{").map_or(formula, |(rows, _)| rows);
    [formula, last_row].iter().any(|text| {
        text.trim_end_matches(|c: char| c.is_whitespace() || c == '\\').ends_with('.')
            && !text.trim_end().ends_with("right.")
    })
}

fn find_leading_relation(line: &str) -> Option<Relation> {
    let line = line.trim_end();
    if ["=>", "=》", "⇒", "⟹", "⇔"].iter().any(|arrow| line.ends_with(arrow)) {
        return Some(Relation::Implies);
    }
    matches!(line.trim_start(), "=" | "＝").then_some(Relation::Equal)
}

fn collect_notes(formula: &Formula) -> Vec<RowNote> {
    let notes = formula.annotations.iter().map(|annotation| RowNote {
        offset: annotation.span.start,
        hypotheses: annotation.statements.clone(),
        has_ignored_text: annotation.has_unparsed_condition,
    });
    notes.collect()
}

/// For each formula, whether it is in the conclusion of a theorem: from its "then" on, or anywhere if it has none.
fn find_conclusions(discourses: &[Discourse], locations: &[Location]) -> Vec<bool> {
    let mut conclusions = vec![false; locations.len()];
    let indices: Vec<usize> = (0..locations.len()).collect();
    for run in indices.chunk_by(|&a, &b| locations[a].scope == locations[b].scope) {
        if matches!(locations[run[0]].scope, Some((ScopeKind::Theorem, _))) {
            let start = run.iter().position(|&index| discourses[index].cue == Some(DiscourseRole::Result));
            for (position, &index) in run.iter().enumerate() {
                conclusions[index] =
                    start.map_or(discourses[index].cue != Some(DiscourseRole::Case), |start| position >= start);
            }
        }
    }
    conclusions
}

/// Whether the formula restricts its sentence to a case, and whether to particular values.
fn find_restriction(block: &FormulaBlock) -> Option<bool> {
    let is_case = matches!(block.discourse.cue, Some(DiscourseRole::Case | DiscourseRole::Instance))
        && !matches!(block.enclosing_scope, Some((ScopeKind::Theorem, _)));
    let statements = block.statements.iter().filter(|statement| is_case && !predicates::is_list(&statement.tree));
    let links = statements
        .filter(|statement| matches!(statement.role, Role::Hypothesis | Role::Instance))
        .flat_map(|statement| statement.tree.links());
    let restrictions =
        links.filter(|link| link.relation.is_order() || matches!(link.relation, Relation::Equal | Relation::Unequal));
    restrictions.map(|link| link.relation == Relation::Equal).max()
}

fn assign_scopes(blocks: &mut [FormulaBlock], locations: &[Location], prose: &[ProseTokens]) {
    let count = blocks.len();
    // The first later formula that is outside the case that a sentence opens, and outside the example that it gives.
    let (mut case_end, mut general_start) = (count, count);
    // The first later formula whose sentence drops the hypotheses, and whether the next sentence draws a conclusion.
    let (mut release_start, mut is_continued) = (count, false);
    let mut end = count;
    for sentence in blocks.chunk_by_mut(|a, b| a.discourse.sentence == b.discourse.sentence).rev() {
        let start = end - sentence.len();
        let first_restriction = sentence.iter().position(|block| find_restriction(block).is_some());
        let has_values = sentence.iter().any(|block| find_restriction(block) == Some(true));
        // A trailing "when $y = 1$" is about its own sentence only.
        let is_trailing = first_restriction.is_some_and(|position| {
            sentence[..position]
                .iter()
                .flat_map(|block| &block.statements)
                .any(|statement| !predicates::is_symbol(&statement.tree) && !predicates::is_type(&statement.tree))
        });
        // "When $γ = 1$ the return is undiscounted" has its own main clause.
        let is_complete = !is_continued
            && prose[end].get_first_sentence().split(' ').filter(|word| word.starts_with(char::is_alphabetic)).count()
                > 1
            && prose[end].has_token(FULL_STOP);
        let own_case_end = if is_trailing || has_values && is_complete { end } else { case_end };
        for (block, location) in sentence.iter_mut().zip(&locations[start..end]) {
            let scope_end = location.scope.as_ref().map_or(location.section.end, |(_, range)| range.end);
            let is_in_theorem = matches!(block.enclosing_scope, Some((ScopeKind::Theorem, _)));
            let is_in_example = matches!(block.enclosing_scope, Some((ScopeKind::Example | ScopeKind::Solution, _)));
            let (cue, is_declared) = (
                block.discourse.cue,
                matches!(block.discourse.cue, Some(DiscourseRole::Define | DiscourseRole::Assume)),
            );
            let is_substituted = block.discourse.lead_in.contains(Marker::Substitution);
            for statement in &mut block.statements {
                let is_value = statement
                    .tree
                    .links()
                    .next()
                    .is_some_and(|link| link.relation == Relation::Equal && predicates::is_literal(link.right));
                statement.is_conditional |= first_restriction.is_some() && !is_declared;
                statement.scope_end = scope_end.min(match statement.role {
                    _ if is_value && is_complete && is_substituted && !is_in_example => end,
                    Role::Hypothesis if cue == Some(DiscourseRole::Case) && !is_in_theorem => own_case_end,
                    Role::Instance if is_in_example && first_restriction.is_none() => general_start,
                    Role::Instance => own_case_end,
                    _ if has_values && !is_declared => own_case_end,
                    _ if is_value && !is_in_theorem => general_start,
                    _ => count,
                });
                if statement.role == Role::Hypothesis || cue == Some(DiscourseRole::Assume) {
                    statement.scope_end = statement.scope_end.min(release_start);
                }
            }
            let description_end =
                if cue == Some(DiscourseRole::Assume) { release_start.min(general_start) } else { release_start };
            for description in &mut block.descriptions {
                // "If $A$ is symmetric" is a case, but "if the matrix $A$" gives a type.
                let is_case =
                    cue == Some(DiscourseRole::Case) && !is_in_theorem && !predicates::is_type(&description.tree);
                description.scope_end = scope_end.min(description_end).min(if is_case { own_case_end } else { count });
            }
        }
        let markers = sentence[0].discourse.markers;
        let starts_paragraph = prose[start].has_token(PARAGRAPH_BREAK)
            && prose[start].has_words()
            && !(sentence[0].discourse.lead_in.contains(Marker::Rewriting)
                && Markers::find_in(prose[start].get_last_paragraph().trim()).contains(Marker::Rewriting));
        is_continued = sentence.iter().any(|block| {
            block.discourse.lead_in.contains(Marker::Rewriting) || block.discourse.lead_in.contains(Marker::Consequence)
        });
        if markers.contains(Marker::Release) || Markers::find_in(prose[start].as_str()).contains(Marker::Release) {
            (release_start, general_start, case_end) = (start, start, start);
        }
        let starts_passage = locations[start].passage_start == start;
        if markers.contains(Marker::General) {
            general_start = start;
        }
        if markers.contains(Marker::General)
            || markers.contains(Marker::Contrast)
            || first_restriction.is_some()
            || starts_paragraph
            || starts_passage
        {
            case_end = start;
        }
        end = start;
    }
}

fn assign_clauses(blocks: &mut [FormulaBlock]) {
    for index in 0..blocks.len() {
        let own = &blocks[index];
        let is_clause = |later: &&FormulaBlock| {
            later.discourse.sentence == own.discourse.sentence
                && matches!(
                    later.discourse.cue,
                    Some(
                        DiscourseRole::Define
                            | DiscourseRole::Assume
                            | DiscourseRole::Case
                            | DiscourseRole::Instance
                            | DiscourseRole::Citation
                    )
                )
        };
        let is_main = own.is_display
            || !matches!(own.discourse.cue, Some(DiscourseRole::Define | DiscourseRole::Assume | DiscourseRole::Case));
        let length = blocks[index + 1..].iter().take(MAX_CLAUSE_LENGTH).take_while(is_clause).count();
        blocks[index].clauses = index + 1..index + 1 + if is_main { length } else { 0 };
    }
}
