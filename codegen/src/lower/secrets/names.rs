//! Whether a name is that of a secret. Its last word decides, so `token_count` and `secret_name` are not.

use std::fmt;

use crate::lower::text::words;

/// Endings that name a secret, whatever comes before them.
const SECRETS: &str = "password passwd pwd passphrase passcode secret credential cred jwt psk cvc cvv \
    cardnumber securitycode connectionstring authorizationheader authheader";
/// A key is a secret only if it is of one of these kinds. Most keys name things.
const SECRET_KEYS: &str = "access account api app auth authentication authorization client encryption license \
    master private sas secondary secret shared signing stream";
/// A token is a secret unless it keeps a place, tells requests apart, or stands for a thing.
const PLAIN_TOKENS: &str = "next prev previous page paging pagination continuation cursor sync delta skip scroll \
    resume start idempotency idempotent request change update lock sequence version cancellation \
    device payment purchase";
/// Words that only say that something is the value itself, as in `secretString`.
const CARRIERS: &str = "value data string content payload plaintext pem json base";
/// Words that end a schema's name and say nothing of what it is.
const WRAPPERS: &str = "response result output resource entity model dto object info detail spec property v";

/// The words of a name: in lower case, singular, and without numbers.
#[derive(Clone, Default)]
pub struct Name(pub Vec<String>);

impl Name {
    pub fn of(text: &str) -> Name {
        let stem = |word: String| {
            let word = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let is_plural = word.len() > 3 && !word.ends_with("ss");
            word.strip_suffix('s').filter(|_| is_plural).unwrap_or(word).to_owned()
        };
        Name(words(text).into_iter().map(stem).filter(|word| !word.is_empty()).collect())
    }

    /// The name of a field that says too little alone, after that of its schema: `card` and `number`.
    pub fn within(&self, holder: &str) -> Name {
        Name([Name::of(holder).without_last(WRAPPERS).0, self.0.clone()].concat())
    }

    pub fn is_secret(&self) -> bool {
        self.ends_in_secret() || self.clone().without_carriers().ends_in_secret()
    }

    /// Whether it says only that its field is the value of whatever holds it.
    pub fn is_carrier(&self) -> bool {
        self.is("key") || !self.0.is_empty() && self.0.iter().all(|word| among(CARRIERS, word))
    }

    pub fn is_digest(&self) -> bool {
        self.is("sha hash")
    }

    /// Whether it is one word of `list`.
    pub fn is(&self, list: &str) -> bool {
        self.0.len() == 1 && self.has(list)
    }

    /// Whether its last word ends in one of `list`, since some write `apikey` for `api_key`.
    pub fn ends_in(&self, list: &str) -> bool {
        self.0.last().is_some_and(|last| ends_in(list, last))
    }

    pub fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| among(list, word))
    }

    /// Whether it speaks of the kinds of token that are no secret.
    pub fn has_plain_token(&self) -> bool {
        self.0.iter().any(|word| word.starts_with("pagina") || word.starts_with("idempoten"))
            || self.has("page paging continuation cursor next")
    }

    pub fn without_carriers(self) -> Name {
        self.without_last(CARRIERS)
    }

    pub fn without_last(mut self, list: &str) -> Name {
        while self.0.pop_if(|word| among(list, word)).is_some() {}
        self
    }

    /// Its last words.
    pub fn tail(&self, count: usize) -> Name {
        Name(self.0[self.0.len().saturating_sub(count)..].to_vec())
    }

    fn ends_in_secret(&self) -> bool {
        let joined = self.0.concat();
        if let Some(kind) = joined.strip_suffix("token") {
            return !ends_in(PLAIN_TOKENS, kind) && !self.has_plain_token();
        }
        if let Some(kind) = joined.strip_suffix("key") {
            return (ends_in(SECRET_KEYS, kind) || ends_in(SECRETS, kind) || kind.ends_with("token"))
                && (self.has("private") || !self.has("public publishable ssh gpg"));
        }
        ends_in(SECRETS, &joined) || joined == "authorization"
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

fn ends_in(list: &str, text: &str) -> bool {
    list.split(' ').any(|entry| text.ends_with(entry))
}
