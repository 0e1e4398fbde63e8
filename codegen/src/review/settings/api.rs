//! What holds for an API as a whole.

use super::{Rules, Settings, WORDS, always, either};
use crate::ir::{
    Api, Consent, Failure, Hosting, Identity, OauthFlows, PasswordLogin, Profile, Proof, Provider, Workspaces,
};
use crate::review::rule::Rule::*;
use crate::review::words::{self, sorted};

const OPENS: Rules = either(AccessWidened, AccessNarrowed);

/// The settings of the server, its sign-in and its console.
pub fn of_api(api: &Api) -> Settings {
    let Api {
        version,
        credential,
        redirect_hosts,
        failure,
        synonyms,
        cut_identity_in,
        identity,
        oauth,
        login,
        hosting,
        // The verdict on these depends on both values.
        name: _,
        server: _,
        // These are read operation by operation.
        operations: _,
        hidden: _,
        skipped: _,
        schemas: _,
        approvals: _,
        // These are surfaces.
        tools: _,
        whoami: _,
        now: _,
        resources: _,
        // These tell how the document is written.
        hash: _,
        source: _,
        markers: _,
        secret_fields: _,
    } = api;

    let mut list = Settings::default();
    list.put("version", version, WORDS);
    list.put("credential", words::credential(std::slice::from_ref(credential)), always(EncodingChanged));
    list.each("redirect host", redirect_hosts, "followed", either(HostChanged, OutputGone));
    list.each(
        "identity fields in",
        cut_identity_in.iter().map(|name| name.to_ascii_lowercase()),
        "cut",
        either(OutputGone, MarkerRemoved),
    );
    list.each("synonyms", synonyms.iter().map(sorted), "alike", WORDS);
    if let Some(Failure { pointer, equals, error, unknown, refusals, guessed }) = failure {
        let value = equals.as_ref().map_or("set".into(), ToString::to_string);
        let rules = always(SettingChanged);
        let mark = list.add("failure", format!("{pointer} is {value}"), rules).flag("guessed", *guessed, rules);
        mark.inner.put("code", format!("at {error}"), rules);
        mark.inner.put("outcome unknown after", sorted(unknown), rules);
        mark.inner.put("not done after", sorted(refusals), rules);
    }
    if let Some(identity) = identity {
        list.identity(api, identity);
    }
    if let Some(flows) = oauth {
        list.oauth(flows);
    }
    if let Some(login) = login {
        list.login(login);
    }
    list.hosting(hosting);
    list
}

impl Settings {
    fn identity(&mut self, api: &Api, identity: &Identity) {
        let Identity { operation, person, workspaces, roles, refresh } = identity;
        let unknown = always(NotUnderstood);
        self.put("identity operation", &api.operations[*operation].id, unknown);
        self.put("identity refresh", format!("{refresh} s"), always(SettingChanged));
        self.profile("identity", person);
        if let Some(Workspaces { list, current, entry, header, variable }) = workspaces {
            self.put("workspace list", format!("at {list}"), unknown);
            self.profile("workspace", entry);
            for (name, text) in [("default", current), ("header", header), ("variable", variable)] {
                self.put(format!("workspace {name}"), text.clone().unwrap_or_default(), unknown);
            }
        }
        if let Some(roles) = roles {
            let limits = self.add("roles", "limited in scopes", either(AccessNarrowed, AccessWidened));
            for (role, scopes) in roles {
                limits.inner.each(&format!("{role} scope"), scopes, "allowed", OPENS);
            }
        }
    }

    fn profile(&mut self, stem: &str, profile: &Profile) {
        let Profile { id, name, role, scopes, vertical } = profile;
        let at = |pointer: &Option<String>| pointer.iter().map(|pointer| format!("at {pointer}")).collect::<String>();
        self.put(format!("{stem} id"), format!("at {id}"), always(NotUnderstood));
        self.put(format!("{stem} name"), at(name), WORDS);
        for (fact, pointer) in [("role", role), ("scopes", scopes), ("vertical", vertical)] {
            self.put(format!("{stem} {fact}"), at(pointer), always(NotUnderstood));
        }
    }

    fn oauth(&mut self, OauthFlows { authorize_url, device_url, token_url, discovery_url }: &OauthFlows) {
        let urls = [authorize_url, device_url, token_url, discovery_url];
        for (step, url) in ["browser", "device", "token", "discovery"].into_iter().zip(urls) {
            let rules = Rules { added: SettingChanged, removed: AccessNarrowed, ..always(HostChanged) };
            self.put(format!("login {step} address"), url, rules);
        }
    }

    fn login(&mut self, login: &PasswordLogin) {
        let PasswordLogin { server, path, is_json, username, password, fixed, proof } = login;
        let base = server.as_ref().map_or("", |server| &server.url);
        let login = &mut self.add("password sent to", format!("{base}{path}"), always(HostChanged)).inner;
        let fixed = fixed.iter().map(|(name, value)| format!("{name}={value}"));
        let fields = Vec::from_iter([username.clone(), password.clone()].into_iter().chain(fixed));
        login.put(if *is_json { "JSON" } else { "form" }, fields.join(", "), always(EncodingChanged));
        let proof = match proof {
            Proof::Token(pointer) => format!("a token at {pointer}"),
            Proof::Session { cookie, csrf: None } => format!("the cookie {cookie}"),
            Proof::Session { cookie, csrf: Some((csrf, header)) } => format!("the cookie {cookie}, {csrf} in {header}"),
        };
        login.put("traded for", proof, always(EncodingChanged));
    }

    fn hosting(&mut self, hosting: &Hosting) {
        let Hosting { title, provider, consent, permissions, role_permissions } = hosting;
        self.put("title", title, WORDS);
        if let Some(provider) = provider {
            self.provider(provider);
        }
        for Consent { areas, label, description, scopes } in consent {
            let place = format!("consent to {}", sorted(areas));
            // A box for several areas grants each to whoever wanted another.
            let together = if areas.len() > 1 { "given at once" } else { "" };
            self.put(&place, together, either(AreaChanged, SettingChanged));
            self.each(&format!("{place} scope"), scopes, "asked for", OPENS);
            let texts = Vec::from_iter(label.iter().chain(description).flatten().map(String::as_str));
            self.put(format!("{place} text"), texts.join(" / "), WORDS);
        }
        let names = |permissions: &[_]| Vec::from_iter(permissions.iter().map(|name| format!("{name:?}")));
        self.each("console permission", names(permissions), "held", OPENS);
        for (role, permissions) in role_permissions {
            let role = self.add(format!("console role {role}"), "listed", always(NotUnderstood));
            role.inner.each("permission", names(permissions), "held", OPENS);
        }
    }

    fn provider(&mut self, provider: &Provider) {
        let Provider { authorize_url, token_url, introspection_url, scopes, secret_in_body, paste_key } = provider;
        let address = Rules { removed: AccessNarrowed, ..always(HostChanged) };
        self.put("sign-in address", authorize_url, address);
        self.put("sign-in token address", token_url, address);
        self.put("sign-in introspection address", introspection_url.clone().unwrap_or_default(), address);
        self.each("sign-in scope", scopes, "asked for", OPENS);
        self.each("sign-in secret in", secret_in_body.then_some("the form"), "sent", always(EncodingChanged));
        self.each("sign-in with", paste_key.then_some("a pasted key"), "allowed", OPENS);
    }
}
