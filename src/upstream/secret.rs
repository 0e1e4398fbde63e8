//! Text that must not be shown, however an API spells it when it repeats it.

use std::sync::OnceLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fancy_regex::Regex;

/// Anything shorter could well be an ordinary word or number in an answer.
const SHORTEST_SCRUBBED: usize = 8;
pub(crate) const SCRUBBED: &str = "[credential]";

/// It has no `Debug` or `Display`, so that it cannot be shown by accident.
#[derive(Clone)]
pub(crate) struct Secret {
    text: String,
    /// The forms that it takes on the wire, the longest first.
    forms: Vec<Form>,
}

#[derive(Clone)]
struct Form {
    text: String,
    /// Its longest run of letters and digits, which no escaping changes.
    core: String,
    /// Whether it could be a field's name or part of one, as `password` could. There it is no secret.
    is_word: bool,
    /// Compiled only once an answer has held the core.
    spellings: OnceLock<Option<Regex>>,
}

impl Secret {
    pub fn new(text: &str) -> Secret {
        let text = text.trim();
        let bare = scheme_and_key(text).map_or(text, |(_, key)| key);
        let basic = [format!("{text}:"), text.into()].map(|pair| BASE64_STANDARD.encode(pair));
        let half = bare.split_once(':').map(|(user, password)| secret_half(user, password));
        let forms = basic.iter().map(String::as_str).chain([bare]).map(|form| Form::new(form, false));
        let forms = forms.chain(half.map(|half| Form::new(half, is_plain_word(half))));
        Secret { text: text.into(), forms: forms.filter(|form| form.text.len() >= SHORTEST_SCRUBBED).collect() }
    }

    pub fn expose(&self) -> &str {
        &self.text
    }

    /// Replaces it in `text`, and says whether it was there.
    pub(super) fn scrub(&self, text: &mut String) -> bool {
        let mut found = false;
        for form in &self.forms {
            if let Some(scrubbed) = form.scrubbed(text) {
                (*text, found) = (scrubbed, true);
            }
        }
        found
    }
}

/// The password of `user:password`, unless the user is a key and the password a filler, such as `X` or `api_token`.
fn secret_half<'a>(user: &'a str, password: &'a str) -> &'a str {
    let is_key = user.len() >= 20 && user.contains(|c: char| c.is_ascii_digit()) && !user.contains('@');
    let is_filler = match password {
        "" | "x" | "X" => true,
        "api_token" | "api_key" | "apikey" | "x-oauth-basic" => !user.contains('@'),
        _ => is_key && password.len() < SHORTEST_SCRUBBED,
    };
    if is_filler { user } else { password }
}

fn is_plain_word(password: &str) -> bool {
    password.len() <= 12 && password.bytes().all(|byte| byte.is_ascii_lowercase())
}

impl Form {
    fn new(text: &str, is_word: bool) -> Form {
        let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
        let core = runs.max_by_key(|run| run.len()).unwrap_or_default().into();
        Form { text: text.into(), core, is_word, spellings: OnceLock::new() }
    }

    fn scrubbed(&self, text: &str) -> Option<String> {
        if !text.contains(&self.core) {
            return None;
        }
        let pattern = self.spellings.get_or_init(|| Regex::new(&self.pattern()).ok()).as_ref();
        let scrubbed = pattern.and_then(|pattern| Some(pattern.try_replacen(text, 0, SCRUBBED).ok()?.into_owned()));
        // A secret of many kilobytes is past the size of a pattern.
        let scrubbed = scrubbed.unwrap_or_else(|| text.replace(&self.text, SCRUBBED));
        (scrubbed != text).then_some(scrubbed)
    }

    fn pattern(&self) -> String {
        match self.is_word {
            true => format!(r#"(?<!_){}(?!\w|":)"#, self.text),
            false => self.text.chars().map(spellings).collect(),
        }
    }
}

/// A pattern for a character as it is, and as URLs (to any depth), JSON and HTML escape it.
fn spellings(c: char) -> String {
    if c.is_ascii_alphanumeric() {
        return c.into();
    }
    let code = u32::from(c);
    let in_url: String = c.to_string().bytes().map(|byte| format!("%(?:25)*{byte:02x}")).collect();
    let in_form = if c == ' ' { r"|\+" } else { "" };
    format!(r"(?i:{in_url}|\\+u{code:04x}|&#x0*{code:x};|&#0*{code};|&[a-z]+;|\\*\x{{{code:x}}}{in_form})")
}

/// The two words of a credential that was given with its scheme, as in `token abc`.
pub(super) fn scheme_and_key(secret: &str) -> Option<(&str, &str)> {
    secret.split_once(' ').filter(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
}
