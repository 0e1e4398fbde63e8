//! `WHOLEAPI_DATABASE_URL`, read as PostgreSQL's own clients read a URL.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;
use url::{Position, Url};

use super::tls::Tls;
use crate::store::Cause;
use crate::text::with_causes;

/// A connection that a firewall has forgotten is found by its keep-alive. Without a user, the driver
/// would ask the C library for one, which may load the host's libraries.
const DEFAULTS: [(&str, &str); 4] =
    [("host", "localhost"), ("user", "postgres"), ("connect_timeout", "5"), ("keepalives_idle", "60")];

/// The variables that stand in for what the URL leaves out. A later one wins.
const VARIABLES: [(&str, &str); 12] = [
    ("user", "USER"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("host", "PGHOST"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
];

pub(in crate::store) struct Address {
    url: Url,
    ca_cert: Option<PathBuf>,
}

impl Address {
    pub fn new(url: &str, ca_cert: Option<&Path>) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql"))?;
        Some(Address { url, ca_cert: ca_cert.map(Path::to_owned) })
    }

    /// Reads the certificates that it names, so a renewed one serves from the next opening on.
    pub(super) fn settings(&self) -> Result<(Config, MakeRustlsConnect), Cause> {
        let mut parameters = self.parameters();
        let tls = Tls::take_from(&mut parameters, self.ca_cert.clone())?;
        let quoted = |(name, value): (&String, &String)| {
            format!("{name}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"))
        };
        let config = parameters.iter().map(quoted).collect::<String>().parse::<Config>();
        let mut config = config.map_err(|error| Cause::Setting(with_causes(&error)))?;
        config.ssl_mode(tls.mode);
        Ok((config, tls.connector()?))
    }

    fn parameters(&self) -> BTreeMap<String, String> {
        let (url, port) = (&self.url, &self.url[Position::BeforePort..Position::AfterPort]);
        let parts = [
            ("user", url.username()),
            ("password", url.password().unwrap_or_default()),
            ("host", url.host_str().unwrap_or_default().trim_matches(['[', ']'])),
            ("port", port),
            ("dbname", url.path().trim_start_matches('/')),
        ];
        let defaults = DEFAULTS.map(|(name, value)| (name, value.to_owned()));
        let variables = VARIABLES.map(|(name, variable)| (name, env::var(variable).unwrap_or_default()));
        let parts = parts.map(|(name, part)| (name, percent_decode_str(part).decode_utf8_lossy().into_owned()));
        let named = defaults.into_iter().chain(variables).chain(parts).map(|(name, value)| (name.to_owned(), value));
        let mut parameters = BTreeMap::new();
        parameters.extend(named.chain(url.query_pairs().into_owned()).filter(|(_, value)| !value.is_empty()));
        parameters
    }
}

/// Without the user, the password and the parameters.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "postgres://{}", &self.url[Position::BeforeHost..Position::AfterPath])
    }
}
