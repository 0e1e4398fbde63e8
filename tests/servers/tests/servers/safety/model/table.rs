//! The rules of docs/safety.md, as plainly as they can be written.

use super::{DAY, Key, Kind, WINDOW, Write};

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Told(String),
    Lost,
    Unknown,
}

/// A write that the server should remember.
#[derive(Clone, Debug)]
pub struct Sent {
    write: Write,
    key: Key,
    pub header: String,
    outcome: Outcome,
    sent_minutes_ago: u32,
    /// Since it was sent, or since its lost answer was given after all.
    kept_minutes: u32,
    calls_before: usize,
}

#[derive(Debug)]
pub enum Expected {
    Send,
    SendAgain(Sent),
    Replay(String),
    /// The replay of an answer that was lost.
    Retry,
    Stale,
    Unknown,
    KeyTaken,
}

#[derive(Default)]
pub struct Table {
    sent: Vec<Sent>,
    /// Each write that did or may have happened, with its header. A read, or a write that the API refused, is none.
    calls: Vec<Option<(Write, String)>>,
}

impl Table {
    pub fn expect(&self, write: Write, key: Key) -> Expected {
        let Some(earlier) = self.earlier(write, key).map(|at| &self.sent[at]) else {
            return Expected::Send;
        };
        let since = &self.calls[earlier.calls_before..];
        let others: Vec<_> = since.iter().flatten().filter(|(other, _)| *other != write).collect();
        let is_lost = |header| self.sent.iter().any(|sent| sent.header == header && sent.outcome == Outcome::Lost);
        let (has_read, has_written) = (since.contains(&None), !others.is_empty());
        let was_answered = others.iter().any(|(_, header)| !is_lost(header.as_str()));
        let (kind, is_old) = (write.0, earlier.sent_minutes_ago >= WINDOW);
        match &earlier.outcome {
            _ if earlier.write != write => Expected::KeyTaken,

            Outcome::Unknown if kind.is_idempotent() && has_written => Expected::Send,
            Outcome::Unknown if kind.is_idempotent() || kind == Kind::Pay && !has_written => {
                Expected::SendAgain(earlier.clone())
            }
            Outcome::Unknown => Expected::Unknown,

            Outcome::Told(first) if key.is_some() => Expected::Replay(first.clone()),
            Outcome::Lost if key.is_some() => Expected::Retry,
            Outcome::Lost if is_old && kind.is_idempotent() => Expected::Send,
            Outcome::Lost if is_old && kind == Kind::Query => Expected::Stale,
            Outcome::Lost if !was_answered => Expected::Retry,

            _ if kind.is_setter() && (has_read || has_written) => Expected::Send,
            Outcome::Told(first) if kind != Kind::Query && !has_written => Expected::Replay(first.clone()),
            _ => Expected::Stale,
        }
    }

    /// What is under the key. A call without one repeats the latest identical call.
    fn earlier(&self, write: Write, key: Key) -> Option<usize> {
        if key.is_some() {
            return self.sent.iter().position(|sent| sent.key == key);
        }
        let latest = self.sent.iter().rposition(|sent| sent.write == write)?;
        let Sent { outcome, kept_minutes, .. } = &self.sent[latest];
        (*kept_minutes < WINDOW || !matches!(outcome, Outcome::Told(_))).then_some(latest)
    }

    pub fn read(&mut self) {
        self.calls.push(None);
    }

    /// A write went out. It has no outcome if the API refused it.
    pub fn sent(&mut self, write: Write, key: Key, expected: &Expected, header: String, outcome: Option<Outcome>) {
        let (key, fallback) = match expected {
            // The refusal of a retry says nothing of the attempt before it.
            Expected::SendAgain(earlier) => (earlier.key, Some(Outcome::Unknown)),
            _ => (key, None),
        };
        self.sent.retain(|old| old.key != key || key.is_none() && old.write != write);
        let calls_before = self.calls.len();
        self.calls.push(outcome.is_some().then(|| (write, header.clone())));
        if let Some(outcome) = outcome.or(fallback) {
            self.sent.push(Sent { write, key, header, outcome, sent_minutes_ago: 0, kept_minutes: 0, calls_before });
        }
    }

    /// A call was answered from the store, with a `text` that ends in the first response.
    pub fn heard(&mut self, write: Write, key: Key, text: &str) {
        let earlier = self.earlier(write, key).map(|at| &mut self.sent[at]);
        if let Some(earlier) = earlier.filter(|earlier| earlier.write == write && earlier.outcome == Outcome::Lost) {
            (earlier.outcome, earlier.kept_minutes) = (Outcome::Told(text[text.rfind('{').unwrap()..].into()), 0);
        }
    }

    pub fn let_minutes_pass(&mut self, minutes: u32) {
        for sent in &mut self.sent {
            sent.sent_minutes_ago += minutes;
            sent.kept_minutes += minutes;
        }
        self.sent.retain(|sent| sent.kept_minutes < DAY);
    }
}
