//! Random tokens, their hashes, and values sealed under the server's key.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::SystemRandom;
use ring::{digest, hkdf, hmac};
use serde::Serialize;
use serde::de::DeserializeOwned;
use subtle::ConstantTimeEq;

const SALT_LENGTH: usize = 16;

/// 256 random bits, as text that is safe in a URL, a cookie and a header.
pub(super) fn random() -> String {
    let random = ring::rand::generate::<[u8; 32]>(&SystemRandom::new());
    BASE64.encode(random.expect("the system has randomness").expose())
}

/// What the store keeps in place of a token. It is also PKCE's `S256` transformation.
pub(super) fn hash(text: &str) -> String {
    BASE64.encode(digest::digest(&digest::SHA256, text.as_bytes()))
}

/// Whether two secrets are equal, in a time that tells nothing of either.
pub(super) fn same(one: &str, other: &str) -> bool {
    hash(one).as_bytes().ct_eq(hash(other).as_bytes()).into()
}

/// The server's key. What is sealed or signed for one purpose is worthless for any other.
pub(super) struct Key(hkdf::Prk);

impl Key {
    pub fn new(secret: &str) -> Key {
        Key(hkdf::Salt::new(hkdf::HKDF_SHA256, b"wholeapi").extract(secret.as_bytes()))
    }

    /// Encrypts and authenticates a value.
    pub fn seal(&self, purpose: &str, value: &impl Serialize) -> String {
        self.seal_seeded(purpose, &random(), value)
    }

    /// Like [`seal`](Self::seal), but the same seed and value give the same text on every replica.
    pub fn seal_seeded(&self, purpose: &str, seed: &str, value: &impl Serialize) -> String {
        let mut bytes = serde_json::to_vec(value).expect("plain data serialises");
        // The salt covers the value, so no two values share a key.
        let salter: hmac::Key = self.derive(&[b"salt", seed.as_bytes()], hmac::HMAC_SHA256);
        let signature = hmac::sign(&salter, &bytes);
        let salt = &signature.as_ref()[..SALT_LENGTH];
        let (key, nonce) = self.single_use(purpose, salt);
        let sealed = key.seal_in_place_append_tag(nonce, Aad::empty(), &mut bytes);
        sealed.expect("the value is far below the cipher's limit");
        BASE64.encode([salt, &bytes].concat())
    }

    /// The value that this key sealed for this purpose, if `sealed` is one.
    pub fn open<T: DeserializeOwned>(&self, purpose: &str, sealed: &str) -> Option<T> {
        let mut bytes = BASE64.decode(sealed).ok()?;
        let (salt, encrypted) = bytes.split_at_mut_checked(SALT_LENGTH)?;
        let (key, nonce) = self.single_use(purpose, salt);
        serde_json::from_slice(key.open_in_place(nonce, Aad::empty(), encrypted).ok()?).ok()
    }

    /// A secret that follows from `text`, and that only this key can work out.
    pub fn sign(&self, purpose: &str, text: &str) -> String {
        let key: hmac::Key = self.derive(&[b"sign", purpose.as_bytes()], hmac::HMAC_SHA256);
        BASE64.encode(hmac::sign(&key, text.as_bytes()))
    }

    /// Strangers can make the server seal values without end, so each gets a key of its own:
    /// under a single key, random nonces would in time repeat.
    fn single_use(&self, purpose: &str, salt: &[u8]) -> (LessSafeKey, Nonce) {
        let key: UnboundKey = self.derive(&[b"seal", salt, purpose.as_bytes()], &CHACHA20_POLY1305);
        (LessSafeKey::new(key), Nonce::assume_unique_for_key([0; NONCE_LEN]))
    }

    fn derive<L: hkdf::KeyType, K: for<'a> From<hkdf::Okm<'a, L>>>(&self, info: &[&[u8]], kind: L) -> K {
        self.0.expand(info, kind).expect("a key is within HKDF's length").into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hash_is_the_pkce_transformation_of_rfc_7636() {
        let verifier = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
        assert_eq!(hash(verifier), "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM");
    }

    #[test]
    fn a_sealed_value_opens_only_whole_and_for_its_key_and_purpose() {
        let key = Key::new("one");
        let sealed = key.seal("credential", &"secret");
        let open = |key: &Key, purpose, sealed: &str| key.open::<String>(purpose, sealed);
        assert_eq!(open(&key, "credential", &sealed).as_deref(), Some("secret"));
        assert_eq!(open(&key, "client", &sealed), None);
        assert_eq!(open(&Key::new("two"), "credential", &sealed), None);
        for end in 0..sealed.len() {
            assert_eq!(open(&key, "credential", &sealed[..end]), None);
        }
        assert_ne!(key.seal("credential", &"secret"), sealed);
    }
}
