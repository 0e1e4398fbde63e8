//! Checks a JWT's signature with ring, which TLS has compiled already.
//!
//! jsonwebtoken's own check goes through one backend for the whole process. Choosing it, by feature
//! or at run time, is left to the application that embeds the server.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, DecodingKeyKind};
use ring::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey, VerificationAlgorithm};

pub(super) const ALGORITHMS: &str = "RSA, ES256, ES384 or EdDSA";

/// Whether `key` signed the token. A shared secret, or a key of another algorithm's family, signs nothing.
pub(super) fn is_by(token: &str, algorithm: Algorithm, key: &DecodingKey) -> bool {
    verify(token, algorithm, key).is_some()
}

fn verify(token: &str, algorithm: Algorithm, key: &DecodingKey) -> Option<()> {
    let (message, signed) = token.rsplit_once('.')?;
    let (message, signed) = (message.as_bytes(), BASE64_URL_SAFE_NO_PAD.decode(signed).ok()?);
    match key.kind() {
        DecodingKeyKind::RsaModulusExponent { n, e } => {
            let scheme = match algorithm {
                Algorithm::RS256 => &signature::RSA_PKCS1_2048_8192_SHA256,
                Algorithm::RS384 => &signature::RSA_PKCS1_2048_8192_SHA384,
                Algorithm::RS512 => &signature::RSA_PKCS1_2048_8192_SHA512,
                Algorithm::PS256 => &signature::RSA_PSS_2048_8192_SHA256,
                Algorithm::PS384 => &signature::RSA_PSS_2048_8192_SHA384,
                Algorithm::PS512 => &signature::RSA_PSS_2048_8192_SHA512,
                _ => return None,
            };
            RsaPublicKeyComponents { n, e }.verify(scheme, message, &signed).ok()
        }
        DecodingKeyKind::SecretOrDer(point) => {
            let scheme: &'static dyn VerificationAlgorithm = match (key.family(), algorithm) {
                (AlgorithmFamily::Ec, Algorithm::ES256) => &signature::ECDSA_P256_SHA256_FIXED,
                (AlgorithmFamily::Ec, Algorithm::ES384) => &signature::ECDSA_P384_SHA384_FIXED,
                (AlgorithmFamily::Ed, Algorithm::EdDSA) => &signature::ED25519,
                _ => return None,
            };
            UnparsedPublicKey::new(scheme, point).verify(message, &signed).ok()
        }
    }
}
