//! `private_key_jwt` (RFC 7523): a client proves who it is with a signature, and has no secret.

use super::web::hide;
use crate::base::json::{Json, json};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use oauth2::CsrfToken;
use ring::rand::SystemRandom;
use ring::signature::{
    ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, RSA_PKCS1_SHA256, RsaKeyPair,
};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject as _;
use std::time::SystemTime;

const LIFETIME_SECONDS: u64 = 60;

pub(crate) enum SigningKey {
    Rsa(Box<RsaKeyPair>),
    P256(Box<EcdsaKeyPair>),
}

impl SigningKey {
    /// None unless it is an RSA key, or a P-256 key in PKCS #8, with no passphrase.
    pub fn from_pem(pem: &[u8]) -> Option<Self> {
        let key = PrivateKeyDer::from_pem_slice(pem).ok()?;
        let der = key.secret_der();
        if let Ok(pair) = RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)) {
            return Some(Self::Rsa(Box::new(pair)));
        }
        let pair =
            EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, der, &SystemRandom::new());
        Some(Self::P256(Box::new(pair.ok()?)))
    }

    /// A JWT for one request to the authorization server `issuer`.
    pub(super) fn assertion(&self, client: &str, issuer: &str) -> Option<String> {
        let algorithm = match self {
            Self::Rsa(_) => "RS256",
            Self::P256(_) => "ES256",
        };
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs();
        let claims = json!({
            "iss": client,
            "sub": client,
            "aud": issuer,
            "jti": CsrfToken::new_random().secret(),
            "iat": now,
            "exp": now + LIFETIME_SECONDS
        });
        let encode = |part: &Json| URL_SAFE_NO_PAD.encode(part.compact());
        let header = json!({"alg": algorithm, "typ": "JWT"});
        let signed = format!("{}.{}", encode(&header), encode(&claims));
        let signature = URL_SAFE_NO_PAD.encode(self.sign(signed.as_bytes())?);
        hide("signature", &signature);
        Some(format!("{signed}.{signature}"))
    }

    fn sign(&self, message: &[u8]) -> Option<Vec<u8>> {
        let random = SystemRandom::new();
        match self {
            Self::Rsa(pair) => {
                let mut signature = vec![0; pair.public().modulus_len()];
                pair.sign(&RSA_PKCS1_SHA256, &random, message, &mut signature)
                    .ok()?;
                Some(signature)
            }
            Self::P256(pair) => Some(pair.sign(&random, message).ok()?.as_ref().to_vec()),
        }
    }
}
