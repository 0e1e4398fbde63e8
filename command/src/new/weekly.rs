//! The weekly workflow of a project whose document has a source.

use crate::fetch::Options;

/// The workflow, and the repository secrets that it needs to fetch the document as `fetch` did.
pub fn workflow(document: &str, fetch: &Options) -> (String, Vec<String>) {
    let (mut options, mut secrets) = (Vec::new(), Vec::new());
    if fetch.has_token() {
        options.push("--token-env API_TOKEN".to_owned());
        secrets.push("API_TOKEN".to_owned());
    }
    options.extend(fetch.header.iter().map(|(name, value)| format!("--header {}", quoted(&format!("{name}={value}")))));
    for (name, _) in &fetch.header_env {
        let secret = format!("API_{}", name.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        options.push(format!("--header-env {}", quoted(&format!("{name}={secret}"))));
        secrets.push(secret);
    }
    for (file, option, secret) in [
        (&fetch.ca_cert, "--ca-cert", "API_CA_CERT"),
        (&fetch.client_cert, "--client-cert", "API_CLIENT_CERT"),
        (&fetch.client_key, "--client-key", "API_CLIENT_KEY"),
    ] {
        if file.is_some() {
            options.push(format!("{option} <(printenv {secret})"));
            secrets.push(secret.into());
        }
    }

    let variables = secrets.iter().map(|name| format!("          {name}: ${{{{ secrets.{name} }}}}\n"));
    let env =
        if secrets.is_empty() { String::new() } else { format!("        env:\n{}", String::from_iter(variables)) };
    let workflow = include_str!("project/update.yml")
        .replace("@ENV@\n", &env)
        .replace("@OPTIONS@", &String::from_iter(options.iter().map(|option| format!(" {option}"))))
        .replace("@DOCUMENT@", &quoted(document));
    (workflow, secrets)
}

/// One word of the shell. The quotes also part `$` from `{{`, which GitHub would take for an expression.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''").replace("${{", "$''{{"))
}
