//! Path keys as documents write them, brought to one form of template.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// A path key, taken apart.
#[derive(Debug, Default)]
pub struct Template {
    /// Starts with `/`, and writes each variable as `{name}`.
    pub path: String,
    /// The variables of `path`, once each.
    pub variables: Vec<Variable>,
    /// The parts of the key's query.
    pub query: Vec<QueryPart>,
    /// Why no request can be made from it.
    pub fault: Option<&'static str>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// Whether its notation lets it span segments: `{+x}`, `{x+}`, `{*x}` or `{x=a/*}`.
    pub multi_segment: bool,
}

/// One `&`-separated part of the query in a path key.
#[derive(Debug)]
pub enum QueryPart {
    /// `name=value` or a bare `name`. The text is the whole part, encoded.
    Fixed { name: String, text: String },
    /// `name={variable}`, or a name in `{?a,b}`.
    Variable { name: String, variable: String },
}

const UNSAFE_IN_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\'');

impl Template {
    /// Reads a path key, given the names of the path parameters that the operation declares.
    pub fn parse(key: &str, declared: &[&str]) -> Template {
        let (key, fragment) = key.split_once('#').unwrap_or((key, ""));
        let key = key.trim();
        let mut template = Template::default();
        if declared.iter().any(|name| fragment.contains(&format!("{{{name}}}"))) {
            template.fault = Some("its path has a parameter after a `#`, which is never sent");
        }
        let mut rest = key.strip_prefix('/').unwrap_or(key);
        template.path.push('/');
        while let Some(next) = rest.chars().next() {
            let segment = rest.split(['/', '?']).next().unwrap_or_default();
            if next == '?' {
                template.read_query(&rest[1..]);
                break;
            } else if let Some((inside, after)) = braced(rest) {
                template.read_expression(inside, declared);
                rest = after;
            } else if let Some(name) = segment.strip_prefix(':')
                && template.path.ends_with('/')
                && declared.contains(&name)
            {
                template.add_variable(name, false);
                rest = &rest[segment.len()..];
            } else {
                if next == '{' || next == '}' || next.is_control() {
                    template.fault = Some("its path has a stray brace or a control character");
                }
                template.path.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        if template.segments().any(|segment| segment == "..") {
            template.fault = Some("its path has a `..` segment");
        }
        template
    }

    /// The segments that are not empty.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path.split('/').filter(|segment| !segment.is_empty())
    }

    /// The first segment that is neither a version nor a variable.
    pub fn topic(&self) -> String {
        let mut literal = self.segments().map(literal_text);
        let topic = literal.find(|text| !is_version(text) && text.contains(char::is_alphanumeric));
        topic.map_or("root".into(), |topic| topic.trim().into())
    }

    fn read_expression(&mut self, inside: &str, declared: &[&str]) {
        if declared.contains(&inside) && !inside.contains(['{', '/']) {
            return self.add_variable(inside, inside.ends_with('+'));
        }
        if let Some(names) = inside.strip_prefix(['?', '&']) {
            let names = names.split(',').map(|n| n.trim().trim_end_matches('*'));
            return self
                .query
                .extend(names.map(|name| QueryPart::Variable { name: name.into(), variable: name.into() }));
        }
        let (name, constraint) = inside.split_once([':', '=']).unwrap_or((inside, ""));
        let multi_segment = name.contains(['+', '*'])
            || ["path", "**", ".*", ".+"].contains(&constraint.trim())
            || constraint.contains("/*");
        match name.trim_matches(['+', '*', '?', ' ', '{', '}']) {
            name if name.is_empty() || name.contains(['{', '}', '/']) => {
                self.fault = Some("its path has a variable without a usable name");
                self.path.push_str("{_}");
            }
            name => self.add_variable(name, multi_segment),
        }
    }

    fn add_variable(&mut self, name: &str, multi_segment: bool) {
        self.path.extend(["{", name, "}"]);
        if !self.variables.iter().any(|known| known.name == name) {
            self.variables.push(Variable { name: name.into(), multi_segment });
        }
    }

    fn read_query(&mut self, query: &str) {
        for part in query.split('&').filter(|part| !part.is_empty()) {
            let (name, value) = part.split_once('=').unwrap_or((part, part));
            let name = name.trim_matches(['{', '}']).into();
            self.query.push(match braced(value) {
                Some((variable, "")) => QueryPart::Variable { name, variable: variable.into() },
                _ => {
                    if part.contains(['{', '}']) {
                        self.fault = Some("its path key has a variable inside a query value");
                    }
                    let text = utf8_percent_encode(part, UNSAFE_IN_QUERY).to_string();
                    QueryPart::Fixed { name, text }
                }
            });
        }
    }
}

/// What is inside the braces that `text` starts with, and what follows them.
fn braced(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('{')?;
    let mut depth = 1;
    let end = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    Some((&text[..end], &text[end + 1..]))
}

/// A segment with a space in place of each variable.
pub fn literal_text(segment: &str) -> String {
    let outside: Vec<_> = segment.split(['{', '}']).step_by(2).collect();
    outside.join(" ")
}

/// `v1`, `v2beta1`, `3.0`, `2010-04-01` and the like.
fn is_version(segment: &str) -> bool {
    let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    match segment.strip_prefix(['v', 'V']) {
        Some(number) => starts_with_digit(number),
        None => starts_with_digit(segment) && !segment.contains(char::is_alphabetic),
    }
}
