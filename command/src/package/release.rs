//! What every format says of a set of servers: their label, and a name and version that each format takes.

use wholeapi_codegen::Label;

use super::server::{Os, Server};
use super::{Arguments, Format};
use crate::Error;

/// The longest name that is made from an API's.
const LONGEST_NAME: usize = 60;
/// The most characters of a title or description in the MCP registry.
const LONGEST_TEXT: usize = 100;

pub struct Release {
    /// One for each platform, in the order of the platforms. There is at least one.
    pub servers: Vec<Server>,
    pub name: String,
    pub version: String,
    pub author: String,
    pub registry_name: Option<String>,
}

/// Something that an installer asks its user for, and gives the server as a variable.
pub struct Setting {
    pub key: String,
    pub variable: String,
    pub title: String,
    pub description: String,
    pub is_secret: bool,
    pub is_required: bool,
}

impl Release {
    pub fn new(arguments: &Arguments) -> Result<Self, Error> {
        let servers = one_for_each_platform(arguments)?;
        let label = &servers[0].label;
        let name = arguments.name.clone().unwrap_or_else(|| name_for(label));
        if !is_name(&name, arguments.format) {
            let example = if arguments.format == Format::Image { "ghcr.io/acme/billing" } else { "@acme/billing-mcp" };
            return Err(format!("--name takes a name in lower case, such as billing-mcp or {example}").into());
        }
        let version = match &arguments.version {
            Some(given) => given.strip_prefix('v').unwrap_or(given).to_owned(),
            None => version_for(label),
        };
        if !is_version(&version) {
            return Err(format!("--version takes one such as 1.2.0 or 1.2.0-beta.1, and `{version}` is not").into());
        }
        let author = arguments.author.clone().unwrap_or_else(|| label.name.clone());
        Ok(Self { servers, name, version, author, registry_name: arguments.registry_name.clone() })
    }

    pub fn label(&self) -> &Label {
        &self.servers[0].label
    }

    pub fn title(&self) -> String {
        self.label().name.chars().take(LONGEST_TEXT).collect()
    }

    pub fn description(&self) -> String {
        format!("An MCP server for {}", self.label().name).chars().take(LONGEST_TEXT).collect()
    }

    pub fn variable(&self, suffix: &str) -> String {
        format!("WHOLEAPI_{}_{suffix}", self.label().key)
    }

    /// The address and the secrets. A server takes an empty address or credential for none.
    pub fn settings(&self) -> Vec<Setting> {
        let setting = |suffix: &str, title: &str, description: &str, is_required| Setting {
            key: suffix.to_lowercase(),
            variable: self.variable(suffix),
            title: title.into(),
            description: description.into(),
            is_secret: suffix != "BASE_URL",
            is_required,
        };
        let Label { address, other_secrets, .. } = self.label();
        let default = address.as_ref().map(|url| format!(" Leave it empty for {url}")).unwrap_or_default();
        let about_address = format!("The API's base URL, with its path prefix.{default}");
        let mut settings = vec![
            setting("BASE_URL", "Address", &about_address, address.is_none()),
            setting("TOKEN", "Credential", "Your token or key for the API, if it needs one.", false),
        ];
        let another = "Another secret that the API wants along with the credential.";
        settings.extend(other_secrets.iter().map(|place| setting(&format!("SECRET_{place}"), place, another, true)));
        settings
    }
}

fn one_for_each_platform(arguments: &Arguments) -> Result<Vec<Server>, Error> {
    let mut servers = arguments.servers.iter().map(|path| Server::read(path)).collect::<Result<Vec<_>, _>>()?;
    servers.sort_by_key(Server::platform);
    for [one, next] in servers.array_windows() {
        let both = format!("{} and {}", one.path.display(), next.path.display());
        if one.label != next.label {
            return Err(format!("{both} were built from different documents or configs").into());
        } else if one.platform() == next.platform() {
            return Err(format!("{both} are both for {}; give one server for each platform", one.platform()).into());
        }
    }
    servers.retain(|server| arguments.format != Format::Image || server.os == Os::Linux);
    match servers.is_empty() {
        true => Err("an image needs a server that was built on Linux".into()),
        false => Ok(servers),
    }
}

fn name_for(label: &Label) -> String {
    let slug: String = label.key.to_lowercase().replace('_', "-").chars().take(LONGEST_NAME).collect();
    format!("{}-mcp", slug.trim_end_matches('-').trim_end_matches("-mcp"))
}

/// `v2` gives 2.0.0, and `2026-01-31` gives 2026.1.31.
fn version_for(label: &Label) -> String {
    let numbers = label.version.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
    Vec::from_iter(numbers.chain([0; 3]).take(3).map(|number| number.to_string())).join(".")
}

fn is_name(name: &str, format: Format) -> bool {
    let is_letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_word = |word: &str| {
        word.starts_with(is_letter)
            && word.ends_with(is_letter)
            && word.chars().all(|c| is_letter(c) || "._-".contains(c))
    };
    match (format, name.split_once('/')) {
        (_, None) => is_word(name),
        (Format::Image, Some((host, path))) => host.splitn(2, ':').chain(path.split('/')).all(is_word),
        (_, Some((scope, own))) => scope.strip_prefix('@').is_some_and(is_word) && is_word(own),
    }
}

/// A semantic version without build metadata, which an image's tag cannot hold.
fn is_version(version: &str) -> bool {
    let is_number = |part: &str| part.parse::<u32>().is_ok_and(|number| number.to_string() == part);
    let is_word = |part: &str| {
        part.contains(|c: char| !c.is_ascii_digit()) && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let (core, pre_release) = version.split_once('-').unwrap_or((version, "0"));
    core.split('.').map(is_number).eq([true; 3]) && pre_release.split('.').all(|part| is_number(part) || is_word(part))
}
