//! Tells a redirect to a sign-in page from one to a resource.

use url::Url;

/// Whether `target` is where a person signs in, by its name or by its being told the way back to `asked`.
pub(super) fn is_page(target: &Url, asked: &Url) -> bool {
    let leads_back = || {
        let is_way_back = |value: &str| asked.join(value).is_ok_and(|back| back.path() == asked.path());
        let mut values = target.query_pairs().map(|(_, value)| value);
        target.path() != asked.path() && values.any(|value| value.contains('/') && is_way_back(&value))
    };
    is_named_so(target) && !is_named_so(asked) || leads_back()
}

fn is_named_so(url: &Url) -> bool {
    let letters = |name: &str| {
        let stem = name.split(['.', ';']).next().unwrap_or_default();
        stem.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase()
    };
    let last_segment = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let is_verb = |name: &String| ["login", "logon", "signin"].iter().any(|verb| name.ends_with(verb));
    let names = [letters(last_segment), letters(url.host_str().unwrap_or_default())];
    names.iter().any(|name| is_verb(name) || ["auth", "authorize", "sso"].contains(&name.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_sign_in(asked: &str, location: &str) -> bool {
        let asked = Url::parse("https://api.example.com").unwrap().join(asked).unwrap();
        is_page(&asked.join(location).unwrap(), &asked)
    }

    #[test]
    fn sign_in_pages_are_known_by_name_or_by_the_way_back() {
        for location in [
            "/user/login",
            "/users/sign_in",
            "/accounts/login/?next=/home",
            "/Account/LogOn.aspx",
            "/wp-login.php",
            "https://id.example.com/oauth2/authorize?client_id=1",
            "https://login.example.com/start",
            "/oauth2/start?rd=%2Fv1%2Fnotes%3Fpage%3D2",
            "https://gate.example.com/?return=https://api.example.com/v1/notes",
        ] {
            assert!(is_sign_in("/v1/notes", location), "{location}");
        }
    }

    #[test]
    fn resources_are_not() {
        for (asked, location) in [
            ("/v1/notes", "/v1/notes/7"),
            ("/v1/notes", "/v1/notes/"),
            ("/v1/notes", "/v1/notes?copy=/v1/notes"),
            ("/v1/users/5/logins", "/v1/users/5/logins/7"),
            ("/v1/register", "/v1/auth/users/7"),
            ("/v1/last-login", "/v2/last-login"),
            ("/v1/notes/7/file", "https://files.example.com/7?name=file&signature=a/b"),
        ] {
            assert!(!is_sign_in(asked, location), "{location}");
        }
    }
}
