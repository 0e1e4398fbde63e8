//! Writes the runtime's `tracing` events to standard error, for a server that has its process to itself.
//!
//! An event's message is one word for what happened, and its `reason` is the sentence for a person.

use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::text::printable;

/// The lines that may wait for a slow reader of standard error. Further ones are counted and dropped.
const BACKLOG: usize = 4096;

pub(super) static DROPPED_LINES: AtomicU64 = AtomicU64::new(0);
static WRITER: LazyLock<SyncSender<Output>> = LazyLock::new(spawn_writer);
static HAS_WRITER: AtomicBool = AtomicBool::new(false);

/// What is logged, and how.
#[derive(Clone, Copy)]
pub(super) enum Log {
    /// The reason of each warning and error.
    Sentences,
    /// An object for each event: `time`, `level`, `event`, and then its fields.
    #[cfg(feature = "host")]
    Json,
}

impl Log {
    /// Logs while `work` runs, unless the program has set a subscriber of its own.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        tracing::subscriber::set_global_default(self).ok();
        let outcome = work();
        if HAS_WRITER.load(Ordering::Relaxed) {
            let (done, written) = sync_channel(0);
            WRITER.try_send(Output::Flush(done)).ok();
            written.recv_timeout(Duration::from_secs(1)).ok();
        }
        outcome
    }

    fn level(self) -> LevelFilter {
        match self {
            Log::Sentences => LevelFilter::WARN,
            #[cfg(feature = "host")]
            Log::Json => LevelFilter::INFO,
        }
    }

    fn line(self, event: &Event) -> String {
        let mut fields = Fields(Map::with_capacity(10));
        fields.set("time", chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Millis, true));
        fields.set("level", event.metadata().level().as_str().to_ascii_lowercase());
        event.record(&mut fields);
        let line = Value::Object(fields.0);
        match self {
            Log::Sentences => printable(line["reason"].as_str().or(line["event"].as_str()).unwrap_or_default()).into(),
            #[cfg(feature = "host")]
            Log::Json => serde_json::to_string(&line).expect("a value is JSON"),
        }
    }
}

/// The runtime has no spans, so this needs none of what `tracing-subscriber` would compile for them.
impl Subscriber for Log {
    /// Libraries are left out, since their events quote requests.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event() && *metadata.level() <= self.level() && metadata.target().starts_with("wholeapi::")
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.level())
    }

    fn event(&self, event: &Event) {
        if WRITER.try_send(Output::Line(self.line(event))).is_err() {
            DROPPED_LINES.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

/// A field that is in the line even when it has no value. A plain `None` is left out.
#[cfg(feature = "host")]
pub(super) fn or_null(value: Option<impl ToString>) -> impl tracing::Value {
    tracing::field::display(value.map_or(NULL.into(), |value| value.to_string()))
}

const NULL: &str = "null";

struct Fields(Map<String, Value>);

impl Fields {
    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(if name == "message" { "event" } else { name }.into(), value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn std::fmt::Debug) {
        self.set(field.name(), Some(format!("{value:?}")).filter(|text| text != NULL));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field.name(), value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field.name(), value);
    }
}

enum Output {
    Line(String),
    /// Dropped once the lines before it are written.
    Flush(SyncSender<()>),
}

/// Standard error can block, so a thread of its own writes to it, many lines at a time.
fn spawn_writer() -> SyncSender<Output> {
    let (sender, receiver) = sync_channel(BACKLOG);
    HAS_WRITER.store(true, Ordering::Relaxed);
    std::thread::spawn(move || {
        while let Ok(first) = receiver.recv() {
            let (mut lines, mut waiting) = (String::new(), Vec::new());
            for output in std::iter::once(first).chain(receiver.try_iter().take(BACKLOG)) {
                match output {
                    Output::Line(line) => lines.extend([line.as_str(), "\n"]),
                    Output::Flush(done) => waiting.push(done),
                }
            }
            std::io::stderr().write_all(lines.as_bytes()).ok();
            drop(waiting);
            std::thread::sleep(Duration::from_millis(10));
        }
    });
    sender
}
