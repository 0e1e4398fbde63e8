//! What the API did and what the caller heard, with no knowledge of how the server decides.

use std::collections::HashMap;

use super::{DAY, Key, Kind, WINDOW, Write};

/// The last time that the API made a write.
struct Made {
    key: Key,
    header: String,
    minute: u32,
    /// When the caller first heard that it was done.
    heard_at: Option<u32>,
    /// Whether the caller has since made another write, and whether they heard its success.
    is_followed: bool,
    is_followed_by_a_success: bool,
    /// Whether a read has since shown another value.
    is_seen_undone: bool,
}

#[derive(Default)]
pub struct Witness {
    /// In minutes.
    pub now: u32,
    made: HashMap<Write, Made>,
    /// When each key last made its write.
    keys: HashMap<(Write, Key), u32>,
}

impl Witness {
    pub fn read(&mut self, value: u32) {
        self.made.iter_mut().for_each(|(write, made)| made.is_seen_undone |= write.0.is_setter() && write.1 != value);
    }

    /// `header` is given if the API made the write. `is_quoted` is whether an error told of its earlier success.
    pub fn call(
        &mut self,
        write: Write,
        key: Key,
        header: Option<&str>,
        is_success: bool,
        is_quoted: bool,
    ) -> Result<(), &'static str> {
        match header {
            Some(header) if self.is_unasked(write, key, header) => return Err("a write was made twice"),
            Some(header) => self.record(write, key, header, is_success),
            None if is_success && !self.is_true_retry(write, key) => return Err("a success was not made"),
            None => {}
        }
        if let Some(made) =
            self.made.get_mut(&write).filter(|made| (is_success || is_quoted) && (key.is_none() || key == made.key))
        {
            made.heard_at.get_or_insert(self.now);
        }
        Ok(())
    }

    fn is_true_retry(&self, write: Write, key: Key) -> bool {
        self.made.get(&write).is_some_and(|made| match made.heard_at {
            _ if key.is_some() => self.keys.contains_key(&(write, key)),
            None => !made.is_followed_by_a_success,
            Some(_) => !made.is_followed_by_a_success && !made.is_seen_undone,
        })
    }

    fn is_unasked(&self, write: Write, key: Key, header: &str) -> bool {
        let Some(made) = self.made.get(&write).filter(|made| self.now - made.minute < DAY) else {
            return false;
        };
        let is_harmless = write.0.is_idempotent() || write.0 == Kind::Pay && header == made.header;
        let is_asked = match made.heard_at {
            _ if key.is_some() => self.keys.get(&(write, key)).is_none_or(|minute| self.now - minute >= DAY),
            Some(minute) => write.0.is_setter() || self.now - minute >= WINDOW,
            None => write.0.is_setter() && made.is_followed,
        };
        !is_harmless && !is_asked
    }

    fn record(&mut self, write: Write, key: Key, header: &str, is_success: bool) {
        for made in self.made.values_mut() {
            made.is_followed = true;
            made.is_followed_by_a_success |= is_success;
        }
        self.keys.insert((write, key), self.now);
        let made = Made {
            key,
            header: header.into(),
            minute: self.now,
            heard_at: None,
            is_followed: false,
            is_followed_by_a_success: false,
            is_seen_undone: false,
        };
        self.made.insert(write, made);
    }
}
