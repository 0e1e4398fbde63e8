//! Compares what holds for an API as a whole.

use wholeapi_model::words::variable_key;

use super::{Notes, Rule, settings};
use crate::ir::{Api, Server};
use crate::review::settings::of_api;
use crate::review::words;

pub fn compare(old: &Api, new: &Api) -> Notes {
    let mut notes = Notes::default();
    // The credential's variable and the store's folder are named after the server.
    let rule = match variable_key(&old.name) == variable_key(&new.name) {
        true => Rule::Reworded,
        false => Rule::Renamed,
    };
    notes.value("name", rule, &old.name, &new.name);
    servers(&old.server, &new.server, &mut notes);

    settings::compare("", &of_api(old), &of_api(new), &mut notes);
    notes
}

pub fn servers(old: &Server, new: &Server, notes: &mut Notes) {
    let [(old_origin, old_path), (new_origin, new_path)] = [old, new].map(origin_and_path);
    let rule = if old_origin != new_origin {
        Rule::HostChanged
    } else if old_path != new_path {
        Rule::Moved
    } else if old.variables.is_empty() && new.variables.is_empty() {
        return;
    } else {
        // A variable that a caller fills in may now lead elsewhere.
        Rule::NotUnderstood
    };
    notes.value("server", rule, words::server(old), words::server(new));
}

/// Where calls go while each variable has its default. A relative URL is all path.
pub fn origin_and_path(server: &Server) -> (String, String) {
    let fill = |url: String, (name, value): &(String, String)| url.replace(&format!("{{{name}}}"), value);
    let address = server.variables.iter().fold(server.url.clone(), fill);
    match url::Url::parse(&address) {
        Ok(url) => (url[..url::Position::BeforePath].into(), url[url::Position::BeforePath..].into()),
        Err(_) if address.contains("//") => (address, String::new()),
        Err(_) => (String::new(), address),
    }
}
