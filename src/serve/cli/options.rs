//! The options that every command of a server takes. No secret is ever an option's value.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::value_parser;
use url::Url;

use super::values::{Rate, Seconds, assignment};
use crate::guard::activity;
use crate::serve::settings::{CredentialSettings, Settings, TlsSettings};
use crate::tools::Surface;
use crate::tools::library::Handwritten;
use crate::upstream::ClientAuth;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Replaces every server URL of the document, path prefix included
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Replaces the scheme, host and port of every server URL, and keeps its path prefix
    #[arg(long, value_name = "URL")]
    origin: Option<String>,
    /// Sets a variable of the document's server URL
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    server_var: Vec<(String, String)>,
    /// Replaces the scheme, host and port of an outside endpoint
    #[arg(long, value_name = "NAME=URL", value_parser = assignment)]
    endpoint_origin: Vec<(String, String)>,

    /// The variable that holds the credential [default: WHOLEAPI_<NAME>_TOKEN]
    #[arg(long, value_name = "VAR", conflicts_with = "token_file")]
    token_env: Option<String>,
    /// The file that holds the credential, which is read again when it changes
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Prints the credential, and is run again when that expires. No shell is used
    #[arg(long, value_name = "CMD", conflicts_with_all = ["token_env", "token_file"])]
    token_command: Option<String>,
    /// Sends one more header, whose value is no secret. Repeatable
    #[arg(long, value_name = "HEADER=VALUE", value_parser = assignment)]
    header: Vec<(String, String)>,
    /// Sends one more header, whose secret value is in a variable. Repeatable
    #[arg(long, value_name = "HEADER=VAR", value_parser = assignment, value_delimiter = ',')]
    header_env: Vec<(String, String)>,
    /// The OAuth client for login. With --token-url, it gets tokens by itself, and the credential is its secret
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// Where --client-id gets its tokens
    #[arg(long, value_name = "URL", requires = "client_id")]
    token_url: Option<Url>,
    /// One more field of the request for a token, such as audience. Repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, requires = "client_id")]
    token_param: Vec<(String, String)>,
    /// How --client-id shows its secret to --token-url
    #[arg(long, value_name = "HOW", value_enum, default_value_t)]
    client_auth: ClientAuth,

    /// Also trusts the certificates in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// Shows the API the certificate in this PEM file
    #[arg(long, value_name = "FILE")]
    client_cert: Option<PathBuf>,
    /// The private key of --client-cert, unless that file holds it
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,

    /// Grants writes in an area, or one operation by its id; '*' grants all. Repeatable
    #[arg(long, value_name = "AREA")]
    allow_write: Vec<String>,
    /// Withholds destructive operations, even where writes are granted
    #[arg(long, value_parser = BoolishValueParser::new())]
    no_destructive: bool,
    /// Shows the fields and offers the operations that are guessed to hand out secrets
    #[arg(long, value_parser = BoolishValueParser::new())]
    allow_secrets: bool,
    /// For an operation whose document is wrong: checks no schema, and passes undeclared query parameters and media types. Repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    unchecked: Vec<String>,
    /// The scopes that the credential holds; operations that need others are hidden
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    scopes: Option<Vec<String>>,
    /// The kind of workspace that the credential belongs to
    #[arg(long, value_name = "NAME")]
    vertical: Option<String>,

    /// How the operations are offered
    #[arg(long, value_enum, default_value_t = Settings::default().tools)]
    tools: Surface,
    /// Adds run_script, with which an assistant makes many calls in JavaScript
    #[arg(long, value_parser = BoolishValueParser::new())]
    scripts: bool,
    /// Lets an assistant save new files in this folder, and upload those in it. Not with --http
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,

    /// Calls a second for each caller
    #[arg(long, value_name = "N|off", default_value_t = Rate(Settings::default().rate_limit))]
    rate_limit: Rate,
    /// Seconds to wait for a connection to the API
    #[arg(long, value_name = "SECONDS", default_value_t = Seconds(Settings::default().connect_timeout))]
    connect_timeout: Seconds,
    /// Seconds to wait for a whole answer
    #[arg(long, value_name = "SECONDS", default_value_t = Seconds(Settings::default().timeout))]
    timeout: Seconds,
    /// The most bytes of one answer, its notice included; a cursor reads the rest
    #[arg(long, value_name = "BYTES", default_value_t = Settings::default().answer_limit)]
    #[arg(value_parser = value_parser!(u32).range(100..=i32::MAX.into()))]
    answer_limit: u32,

    /// Keeps each call's input and output in the activity log, with sensitive fields masked
    #[arg(long, value_parser = BoolishValueParser::new())]
    log_payloads: bool,
    /// How many days the activity log keeps a call
    #[arg(long, value_name = "N", default_value_t = Settings::default().log.days)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    log_days: u16,
}

impl Options {
    pub fn settings(self, handwritten: Vec<Handwritten>) -> Settings {
        Settings {
            base_url: self.base_url,
            origin: self.origin,
            server_var: self.server_var,
            endpoint_origin: self.endpoint_origin,
            credential: CredentialSettings {
                token_env: self.token_env,
                token_file: self.token_file,
                token_command: self.token_command,
                header: self.header,
                header_env: self.header_env,
                client_id: self.client_id,
                token_url: self.token_url,
                token_param: self.token_param,
                client_auth: self.client_auth,
            },
            tls: TlsSettings { ca_cert: self.ca_cert, client_cert: self.client_cert, client_key: self.client_key },
            allow_write: self.allow_write,
            no_destructive: self.no_destructive,
            allow_secrets: self.allow_secrets,
            unchecked: self.unchecked,
            scopes: self.scopes,
            vertical: self.vertical,
            tools: self.tools,
            scripts: self.scripts,
            files: self.files,
            handwritten,
            rate_limit: self.rate_limit.0,
            connect_timeout: self.connect_timeout.0,
            timeout: self.timeout.0,
            answer_limit: self.answer_limit,
            log: activity::Settings { payloads: self.log_payloads, days: self.log_days },
        }
    }
}
