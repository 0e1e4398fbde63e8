//! Shows [`Diagnostics`] to a person: each in the file where it was written, and like ones as one.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indexmap::IndexMap;

use crate::diagnostics::{Diagnostic, Diagnostics, Place, Severity};
use crate::load::{FileId, METHODS, Source, Sources, pointer};

/// How many like warnings are listed after the first. Errors are all listed, up to a flood.
const LISTED_WARNINGS: usize = 3;
const LISTED_ERRORS: usize = 200;
/// How many characters of a line are shown on each side of a place. Minified JSON is one line.
const EXCERPT_REACH: usize = 60;
const MAX_MESSAGE: usize = 2000;

/// The problems of one run, ready to be shown. It is also the error of a run that failed.
#[derive(Default)]
pub struct Report {
    groups: IndexMap<(Severity, &'static str), Vec<Problem>>,
}

/// A diagnostic with its place looked up. All of its text is safe to print.
#[derive(Default)]
struct Problem {
    message: String,
    pointer: Option<String>,
    operation: Option<String>,
    position: Option<Position>,
}

struct Position {
    path: String,
    line: usize,
    column: usize,
    excerpt: String,
    marked: Range<usize>,
}

impl Report {
    /// Looks up the place of each diagnostic. `config` is the file that [`Place::Config`] means.
    pub fn new(diagnostics: Diagnostics, sources: &Sources, config: Option<FileId>) -> Self {
        let mut by_file: BTreeMap<FileId, Vec<(usize, Spot)>> = BTreeMap::new();
        let mut problems = Vec::new();
        for (index, Diagnostic { place, message, .. }) in diagnostics.0.iter().enumerate() {
            let mut operation = None;
            let spot = match place.clone() {
                Place::Document(at) => {
                    operation = operation_at(&at);
                    sources.trace(&at).map(|(file, at)| (file, Spot::Pointer(at)))
                }
                Place::Value(file, at) => Some((file, Spot::Pointer(at))),
                Place::Text(file, range) => Some((file, Spot::Range(range))),
                Place::Config(range) => config.map(|file| (file, Spot::Range(range))),
                Place::Nowhere => None,
            };
            if let Some((file, spot)) = spot {
                by_file.entry(file).or_default().push((index, spot));
            }
            let message = printable(clip(message, MAX_MESSAGE));
            problems.push(Problem { message, operation, ..Problem::default() });
        }
        for (file, spots) in by_file {
            locate(sources.get(file), &spots, &mut problems);
        }
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (diagnostic, problem) in diagnostics.0.iter().zip(problems) {
            groups.entry((diagnostic.severity, diagnostic.remedy)).or_default().push(problem);
        }
        // Errors come last, where a terminal leaves them in sight.
        groups.sort_by_key(|(severity, _), _| *severity == Severity::Error);
        Self { groups }
    }

    /// A report of one error that has no place in a file.
    pub(crate) fn failure(message: String, remedy: &'static str) -> Self {
        let mut diagnostics = Diagnostics::default();
        diagnostics.error(Place::Nowhere, message, remedy);
        Self::new(diagnostics, &Sources::default(), None)
    }

    /// Every problem of this severity, each as one line with its place and remedy.
    pub fn lines(&self, severity: Severity) -> Vec<String> {
        let groups = self.groups.iter().filter(|((own, _), _)| *own == severity);
        groups
            .flat_map(|((_, remedy), problems)| problems.iter().map(move |problem| format!("{problem}. {remedy}")))
            .collect()
    }

    /// One line for each group of like problems.
    pub fn summaries(&self) -> impl Iterator<Item = String> {
        self.groups.iter().map(|((_, remedy), problems)| match problems.len() - 1 {
            0 => format!("{}. {remedy}", problems[0]),
            more => format!("{}, and {more} more like it. {remedy}", problems[0]),
        })
    }

    /// The report with ANSI colours. Its `Display` has none.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let groups = self.groups.iter().map(|(&(severity, remedy), problems)| group(severity, remedy, problems));
        groups.map(|group| renderer.render(&[group]) + "\n\n").collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(&Renderer::plain()).trim_end())
    }
}

/// A build script that returns this error is reported through `Debug`, so that must read well.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position { path, line, column, .. }) = &self.position {
            write!(f, "{path}:{line}:{column}: ")?;
        }
        f.write_str(self.message.trim_end_matches('.'))?;
        match &self.operation {
            Some(operation) if !self.message.contains(operation) => write!(f, " (in {operation})"),
            _ => Ok(()),
        }
    }
}

/// The first of like problems with its excerpt, and the rest in a list.
fn group<'a>(severity: Severity, remedy: &'a str, problems: &'a [Problem]) -> Group<'a> {
    let (level, listed) = match severity {
        Severity::Error => (Level::ERROR, LISTED_ERRORS),
        Severity::Warning => (Level::WARNING, LISTED_WARNINGS),
    };
    let (first, rest) = (&problems[0], &problems[1..]);
    let mut group = Group::with_title(level.primary_title(&first.message));
    if let Some(at) = &first.position {
        let mark = AnnotationKind::Primary.span(at.marked.clone());
        let snippet = Snippet::source(&at.excerpt).line_start(at.line).annotation(mark);
        // A snippet works out its own column, which is wrong unless it starts where its line does.
        group = if at.excerpt[..at.marked.start].chars().count() + 1 == at.column {
            group.element(snippet.path(&at.path))
        } else {
            group.element(Origin::path(&at.path).line(at.line).char_column(at.column)).element(snippet)
        };
    }
    for (name, text) in [("at", &first.pointer), ("in", &first.operation)] {
        group = group.elements(text.as_ref().map(|text| Level::NOTE.with_name(name).message(text)));
    }
    if !rest.is_empty() {
        let list: String = rest.iter().take(listed).map(|problem| format!("\n{problem}")).collect();
        let cut = if rest.len() > listed { "\n…" } else { "" };
        group = group.element(Level::NOTE.message(format!("{} more like this:{list}{cut}", rest.len())));
    }
    group.element(Level::HELP.message(remedy))
}

/// A place within one file.
enum Spot {
    Pointer(String),
    Range(Range<usize>),
}

/// Fills in the positions of the problems in one file, reading it once however many they are.
fn locate(source: &Source, spots: &[(usize, Spot)], problems: &mut [Problem]) {
    let pointers = spots.iter().filter_map(|(_, spot)| match spot {
        Spot::Pointer(at) => Some(at.as_str()),
        Spot::Range(_) => None,
    });
    let found = source.locate(&pointers.collect::<Vec<_>>());
    let mut ranges = Vec::new();
    for (index, spot) in spots {
        let (at, range) = match spot {
            Spot::Pointer(at) => found[at.as_str()].clone(),
            Spot::Range(range) => ("", range.clone()),
        };
        problems[*index].pointer = (!at.is_empty()).then(|| printable(clip(at, MAX_MESSAGE)));
        ranges.push((*index, range));
    }
    ranges.sort_by_key(|(_, range)| range.start);

    let text = &source.text;
    let (mut offset, mut line, mut column) = (0, 1, 1);
    for (index, range) in ranges {
        let start = text.floor_char_boundary(range.start.min(text.trim_end().len()));
        for character in text[offset..start].chars() {
            (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        offset = start;
        let end = text.ceil_char_boundary(range.end).max(start);
        let (excerpt, marked) = excerpt(text, start..end);
        let path = printable(&source.path.to_string_lossy());
        problems[index].position = Some(Position { path, line, column, excerpt, marked });
    }
}

/// The part of a line around `range`, and where `range` is in it.
fn excerpt(text: &str, range: Range<usize>) -> (String, Range<usize>) {
    let before = &text[text.floor_char_boundary(range.start.saturating_sub(EXCERPT_REACH))..range.start];
    let before = before.rsplit('\n').next().unwrap_or_default();
    let rest = clip(&text[range.start..], 2 * EXCERPT_REACH - before.chars().count().min(EXCERPT_REACH));
    let rest = rest.split('\n').next().unwrap_or_default();
    let (marked, after) = rest.split_at(range.len().min(rest.len()));
    let [before, marked, after] = [before, marked, after].map(|part| printable(&part.replace('\t', "  ")));
    (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len())
}

/// The route of the operation that `at` points into.
fn operation_at(at: &str) -> Option<String> {
    let keys: Vec<String> = pointer::keys(at).take(4).collect();
    let (path, method) = match &keys[..] {
        [paths, path, more, method] if paths == "paths" && more == "additionalOperations" => (path, method),
        [paths, path, method, ..] if paths == "paths" && METHODS.contains(&method.as_str()) => (path, method),
        _ => return None,
    };
    Some(printable(clip(&format!("{} {path}", method.to_uppercase()), MAX_MESSAGE)))
}

fn clip(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

/// `text` with whatever could start a line, steer a terminal, reorder what it shows or pass for a
/// space spelt out.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{a0}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}
