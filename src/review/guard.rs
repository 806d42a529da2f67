//! Admits only requests from the TA's own page. Other users of the machine, and other sites in the TA's browser, can
//! reach the port too.

use std::{fs::File, io::Read};

use oxhttp::model::{Method, Request};

use crate::error::{Result, fault};

/// Holds the random secret that every path of the page starts with.
pub struct Guard {
    pub secret: String,
}

impl Guard {
    pub fn new() -> Result<Self> {
        let mut seed = [0; 32];
        File::open("/dev/urandom")
            .and_then(|mut source| source.read_exact(&mut seed))
            .map_err(|cause| fault!("/dev/urandom: cannot read it: {cause}"))?;
        Ok(Self {
            secret: blake3::hash(&seed).to_hex()[..32].to_owned(),
        })
    }

    /// Returns the request's path after the secret, or `None` if the request is refused.
    pub fn admit<'r, B>(&self, request: &'r Request<B>) -> Option<&'r str> {
        let header = |name| {
            request
                .headers()
                .get(name)
                .map(|value| value.to_str().unwrap_or("?"))
        };
        let (secret, rest) = request.uri().path().strip_prefix('/')?.split_once('/')?;
        // Hashes compare in constant time.
        let has_secret = blake3::hash(secret.as_bytes()) == blake3::hash(self.secret.as_bytes());
        // Another name that resolves to this machine is another site. The port may be a tunnel's.
        let host = header("host")?;
        let name = host.rsplit_once(':').map_or(host, |(name, _)| name);
        let is_local = ["127.0.0.1", "localhost", "[::1]"].contains(&name);
        let is_own_origin =
            header("origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
        let opens_page = rest.is_empty() && header("sec-fetch-dest") == Some("document");
        let is_own_site = opens_page
            || header("sec-fetch-site").is_none_or(|site| ["same-origin", "none"].contains(&site));
        // No form of another site can send this type.
        let is_json =
            header("content-type").is_some_and(|kind| kind.starts_with("application/json"));
        let is_harmless = request.method() == Method::GET || is_json;
        (has_secret && is_local && is_own_origin && is_own_site && is_harmless).then_some(rest)
    }
}
