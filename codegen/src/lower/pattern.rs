//! Translates ECMA-262 patterns into `fancy_regex` syntax.
//!
//! The two look alike and differ in meaning: in ECMA-262 `\d`, `\w` and `\b` are ASCII, `[` inside
//! a class is a plain character, and a brace that starts no count is a brace. A pattern that seems
//! to be in another dialect is refused, since a misread one would turn good calls away.

use std::fmt::Write;

use crate::ir::Pattern;

const DIGIT: &str = "0-9";
const WORD: &str = "0-9A-Z_a-z";
const SPACE: &str = r"\x09-\x0d\x20\xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";
const LINE_END: &str = r"\x0a\x0d\x{2028}\x{2029}";
const EVERYTHING: &str = r"\x00-\x{10ffff}";

/// An automaton has a copy of what is repeated for each round. This many plain classes compile quickly.
const MOST_UNROLLED: usize = 1_000;
/// A Unicode property such as `\p{L}` costs about as much as this many.
const PROPERTY_SIZE: usize = 100;
/// Each counted round takes room on a stack, which has a limit.
const MOST_COUNTED: usize = 100_000;

/// A pattern that compiles, or why there is none.
pub fn translate(source: &str) -> Result<Pattern, String> {
    let without_flags = source.trim_end_matches(['g', 'i', 'm', 's', 'u']);
    if without_flags.len() > 2 && source.starts_with('/') && without_flags.ends_with('/') {
        return Err("it is written between slashes".into());
    }
    let mut translator = Translator { rest: source, regex: String::new(), atom: 0, open_groups: Vec::new() };
    translator.sequence()?;
    fancy_regex::Regex::new(&translator.regex).map_err(|_| "it is too large, or does not compile")?;
    Ok(Pattern { source: source.into(), regex: translator.regex })
}

struct Translator<'p> {
    rest: &'p str,
    regex: String,
    /// Where the last character, class or group starts in `regex`.
    atom: usize,
    open_groups: Vec<usize>,
}

/// What can stand both inside and outside a class.
enum Atom {
    Character(char),
    /// A set of characters, already translated.
    Set(String),
}

impl<'p> Translator<'p> {
    fn sequence(&mut self) -> Result<(), String> {
        while let Some(next) = self.next() {
            match next {
                '(' => self.open_groups.push(self.regex.len()),
                ')' => self.atom = self.open_groups.pop().unwrap_or(0),
                '{' => {}
                _ => self.atom = self.regex.len(),
            }
            match next {
                '\\' => self.escape_outside_class()?,
                '[' => self.class()?,
                '(' => self.group()?,
                '{' => self.count()?,
                '.' => self.push(Atom::Set(format!("[^{LINE_END}]"))),
                '^' | '$' | '|' | ')' | '*' | '+' | '?' => self.regex.push(next),
                _ => self.push(Atom::Character(next)),
            }
        }
        Ok(())
    }

    fn group(&mut self) -> Result<(), String> {
        self.regex.push('(');
        let openers = ["?:", "?=", "?!", "?<=", "?<!", "?i)", "?i:"];
        if let Some(opener) = openers.into_iter().find(|opener| self.eat(opener)) {
            self.regex.push_str(opener);
            self.open_groups.pop_if(|_| opener.ends_with(')'));
        } else if self.eat("?<") || self.eat("?P<") {
            let name = self.until('>')?;
            self.regex.extend(["?<", name, ">"]);
        } else if self.rest.starts_with('?') {
            return Err("it has a kind of group that ECMA-262 lacks".into());
        }
        Ok(())
    }

    fn count(&mut self) -> Result<(), String> {
        let length = self.rest.find(|c: char| !c.is_ascii_digit() && c != ',' && c != ' ');
        let (count, after) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        if count.is_empty() || !after.starts_with('}') {
            self.atom = self.regex.len();
            self.push(Atom::Character('{'));
        } else if count.starts_with(',') || count.contains(' ') {
            return Err(format!("`{{{count}}}` is not a count in ECMA-262"));
        } else {
            if self.is_dear_to_unroll(count) {
                // With a look-ahead inside, `fancy_regex` counts the rounds and compiles the atom once.
                self.regex.insert_str(self.atom, "(?:(?=)");
                self.regex.push(')');
            }
            self.regex.extend(["{", count, "}"]);
            self.rest = &after[1..];
        }
        Ok(())
    }

    fn is_dear_to_unroll(&self, count: &str) -> bool {
        let rounds = count.split(',').filter_map(|number| number.parse::<usize>().ok()).max().unwrap_or(0);
        let atom = &self.regex[self.atom..];
        let size = if atom.contains(r"\p{") || atom.contains(r"\P{") { PROPERTY_SIZE } else { 1 };
        rounds <= MOST_COUNTED && rounds * size > MOST_UNROLLED
    }

    fn class(&mut self) -> Result<(), String> {
        let negated = self.eat("^");
        if self.eat("]") {
            let negation = if negated { "" } else { "^" };
            self.push(Atom::Set(format!("[{negation}{EVERYTHING}]")));
            return Ok(());
        }
        self.regex.push_str(if negated { "[^" } else { "[" });
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                self.push(first);
                continue;
            }
            let last = self.class_atom()?;
            let is_range = matches!((&first, &last), (Atom::Character(_), Atom::Character(_)));
            self.push(first);
            self.regex.push_str(if is_range { "-" } else { r"\x2d" });
            self.push(last);
        }
        self.regex.push(']');
        Ok(())
    }

    fn class_atom(&mut self) -> Result<Atom, String> {
        let is_posix = self.rest.strip_prefix("[:").is_some_and(|name| {
            let after = name.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            after.len() < name.len() && after.starts_with(":]")
        });
        if is_posix || self.rest.starts_with("&&[") {
            return Err("it has a kind of class that ECMA-262 lacks".into());
        }
        match self.next().ok_or("a class is not closed")? {
            '\\' if self.eat("b") => Ok(Atom::Character('\u{8}')),
            '\\' => self.escape(),
            character => Ok(Atom::Character(character)),
        }
    }

    fn escape_outside_class(&mut self) -> Result<(), String> {
        let (word, not_digit) = (format!("[{WORD}]"), |c: char| !c.is_ascii_digit());
        let translated = if self.eat("b") {
            format!("(?:(?<={word})(?!{word})|(?<!{word})(?={word}))")
        } else if self.eat("B") {
            format!("(?:(?<={word})(?={word})|(?<!{word})(?!{word}))")
        } else if self.eat("A") {
            // Not ECMA-262, but every dialect that has these means an anchor.
            "^".into()
        } else if self.eat("z") || self.eat("Z") {
            "$".into()
        } else if self.eat("k<") {
            format!(r"\k<{}>", self.until('>')?)
        } else if self.rest.starts_with(|c| matches!(c, '1'..='9')) {
            let length = self.rest.find(not_digit).unwrap_or(self.rest.len());
            let (group, rest) = self.rest.split_at(length);
            self.rest = rest;
            // A reference to a group that took no part matches the empty string.
            format!(r"(?({group})\{group}|)")
        } else {
            let atom = self.escape()?;
            self.push(atom);
            return Ok(());
        };
        self.regex.push_str(&translated);
        Ok(())
    }

    fn escape(&mut self) -> Result<Atom, String> {
        let letter = self.next().ok_or("it ends with a backslash")?;
        let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
        let set = |members| Ok(Atom::Set(format!("[{negation}{members}]")));
        let code = match letter {
            'd' | 'D' => return set(DIGIT),
            'w' | 'W' => return set(WORD),
            's' | 'S' => return set(SPACE),
            'p' | 'P' if self.eat("{") => {
                return Ok(Atom::Set(format!(r"\{letter}{{{}}}", self.until('}')?)));
            }
            't' => Some(0x09),
            'n' => Some(0x0a),
            'v' => Some(0x0b),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => Some(0),
            'c' => (self.next().filter(char::is_ascii_alphabetic)).map(|c| u32::from(c) % 32),
            'u' | 'x' if self.eat("{") => u32::from_str_radix(self.until('}')?, 16).ok(),
            'x' => self.hex(2),
            'u' => self.utf16(),
            _ => (!letter.is_ascii_alphanumeric()).then_some(letter.into()),
        };
        (code.and_then(char::from_u32).map(Atom::Character))
            .ok_or_else(|| format!(r"its escape `\{letter}` names no character"))
    }

    /// The code point of a `\u` escape, joined with the next if the two are a surrogate pair.
    fn utf16(&mut self) -> Option<u32> {
        let high = self.hex(4)?;
        if !(0xd800..0xdc00).contains(&high) || !self.eat(r"\u") {
            return Some(high);
        }
        let low = self.hex(4).filter(|low| (0xdc00..0xe000).contains(low))?;
        Some(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00))
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let (hex, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        u32::from_str_radix(hex, 16).ok()
    }

    fn push(&mut self, atom: Atom) {
        match atom {
            Atom::Set(set) => self.regex.push_str(&set),
            Atom::Character(c) if c.is_alphanumeric() || "_/:@,=".contains(c) => self.regex.push(c),
            Atom::Character(c) => _ = write!(self.regex, r"\x{{{:x}}}", u32::from(c)),
        }
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> Result<&'p str, String> {
        let (inside, rest) = (self.rest.split_once(end)).ok_or(format!("a `{end}` is missing"))?;
        self.rest = rest;
        Ok(inside)
    }
}
