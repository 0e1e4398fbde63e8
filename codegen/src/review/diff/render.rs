//! A diff for a terminal, a pull request or a program.

use serde_json::{Value, json};

use super::{Change, Diff, Verdict};
use crate::report::printable;

/// GitHub drops a job summary of more than 1 MiB.
const MARKDOWN_SIZE: usize = 1_000_000;

impl Diff {
    /// The changes by verdict and operation, and then their counts.
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        for changes in self.by_verdict() {
            lines.push(heading(changes));
            for changes in by_operation(changes) {
                lines.push(format!("  {}", subject(&changes[0]).join("  ")));
                lines.extend(changes.iter().map(|change| format!("    {} {}", change.place, change.message)));
            }
            lines.push(String::new());
        }
        lines.push(self.counts());
        Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
    }

    /// The same as Markdown, in which no text of a document can be markup, a link or a mention.
    pub fn markdown(&self) -> String {
        let mut page = format!("## API changes\n\n{}\n", self.counts());
        for changes in self.by_verdict() {
            page += &format!("\n### {}\n\n", heading(changes));
            for changes in by_operation(changes) {
                let subject = subject(&changes[0]).into_iter().map(code);
                let mut entry = format!("- {}\n", Vec::from_iter(subject).join(" "));
                for Change { place, message, .. } in changes {
                    entry += &format!("  - {} {}\n", code(place), prose(message));
                }
                if page.len() + entry.len() > MARKDOWN_SIZE {
                    return page + "\nThe rest does not fit here. The text and JSON formats list every change.";
                }
                page += &entry;
            }
        }
        page.trim_end().into()
    }

    /// The same as one JSON object.
    pub fn json(&self) -> Value {
        let [breaking, newly_exposed, compatible] = Verdict::ALL.map(|verdict| self.count(verdict));
        json!({
            "counts": {"breaking": breaking, "newly_exposed": newly_exposed, "compatible": compatible},
            "changes": self.changes,
        })
    }

    fn by_verdict(&self) -> impl Iterator<Item = &[Change]> {
        self.changes.chunk_by(|a, b| a.verdict == b.verdict)
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.changes.iter().filter(|change| change.verdict == verdict).count()
    }

    fn counts(&self) -> String {
        let counts = Verdict::ALL.map(|verdict| format!("{} {}", self.count(verdict), verdict.name()));
        match self.changes.is_empty() {
            true => "No changes.".into(),
            false => counts.join(", ") + ".",
        }
    }
}

fn by_operation(changes: &[Change]) -> impl Iterator<Item = &[Change]> {
    changes.chunk_by(|a, b| (&a.operation, &a.route) == (&b.operation, &b.route))
}

fn heading(changes: &[Change]) -> String {
    let (initial, rest) = changes[0].verdict.name().split_at(1);
    format!("{}{rest} ({})", initial.to_uppercase(), changes.len())
}

fn subject(change: &Change) -> Vec<&str> {
    let names = change.operation.as_deref().unwrap_or("the whole API");
    [names].into_iter().chain(change.route.as_deref()).collect()
}

/// Plain words stay as they are. Escapes would not do for the rest, since GitHub finds mentions
/// and addresses after it has read them.
fn prose(text: &str) -> String {
    match text.chars().all(|c| c.is_alphanumeric() || " ,'\"".contains(c)) {
        true => text.into(),
        false => code(text),
    }
}

fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", printable(text))
}
