//! Problems found in a document or its config, gathered so that one run reports them all.

use std::ops::Range;

/// The problems of one run.
#[derive(Debug, Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

/// One problem.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// Where it is.
    pub place: Place,
    /// What is wrong here.
    pub message: String,
    /// What to do about it. Like problems share a remedy, and are grouped by it.
    pub remedy: &'static str,
}

/// Whether a problem stops the build.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// One of the files that were read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(crate) usize);

/// Where a problem is.
#[derive(Debug, Clone)]
pub enum Place {
    /// A JSON pointer into the loaded document.
    Document(String),
    /// A range of bytes in the config.
    Config(Range<usize>),
    /// A JSON pointer into one file, as it is written.
    Value(FileId, String),
    /// A range of bytes in one file.
    Text(FileId, Range<usize>),
    /// The message says where.
    Nowhere,
}

impl Diagnostics {
    /// Records a problem that stops the build.
    pub fn error(&mut self, place: Place, message: impl Into<String>, remedy: &'static str) {
        self.add(Severity::Error, place, message.into(), remedy);
    }

    /// Records a problem that the build goes on with.
    pub fn warn(&mut self, place: Place, message: impl Into<String>, remedy: &'static str) {
        self.add(Severity::Warning, place, message.into(), remedy);
    }

    /// Whether any problem stops the build.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|found| found.severity == Severity::Error)
    }

    pub(crate) fn drop_warnings(&mut self) {
        self.0.retain(|found| found.severity == Severity::Error);
    }

    fn add(&mut self, severity: Severity, place: Place, message: String, remedy: &'static str) {
        self.0.push(Diagnostic { severity, place, message, remedy });
    }
}
