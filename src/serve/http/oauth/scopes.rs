//! What a provider's scopes say of the boxes of the consent page.

use crate::table::Hosting;

/// In `LEVEL:thing`, each of these includes those before it.
const LEVELS: [&str; 3] = ["read", "write", "admin"];

/// The other scopes that GitHub leaves out of its answer when it grants the one that includes them.
/// No rule can tell them: `repo` lacks `delete_repo`, and Bitbucket's `issue` lacks `issue:write`.
const INCLUDED: [(&str, &[&str]); 3] = [
    ("repo", &["public_repo", "repo:invite", "repo:status", "repo_deployment", "security_events"]),
    ("user", &["read:user", "user:email", "user:follow"]),
    ("project", &["read:project"]),
];

/// OpenID Connect's, which say nothing of an API.
const OF_IDENTITY: [&str; 4] = ["email", "offline_access", "openid", "profile"];

/// Whether a token with the scope `held` has `wanted` too.
pub(super) fn includes(held: &str, wanted: &str) -> bool {
    fn levelled(scope: &str) -> Option<(usize, &str)> {
        let (level, thing) = scope.split_once(':')?;
        Some((LEVELS.iter().position(|known| *known == level)?, thing))
    }
    held == wanted
        || levelled(held).zip(levelled(wanted)).is_some_and(|(held, wanted)| held.1 == wanted.1 && held.0 > wanted.0)
        || INCLUDED.iter().any(|(wider, narrower)| *wider == held && narrower.contains(&wanted))
}

/// Whether config shows that a sign-in can write only with scopes beyond the `basic` ones.
pub(super) fn writes_need_more(hosting: &Hosting, basic: &[&str]) -> bool {
    hosting.consent.iter().any(|consent| !consent.scopes.is_empty()) || only_read(basic)
}

fn only_read(scopes: &[&str]) -> bool {
    let reads = |scope: &&&str| {
        let scope = scope.to_lowercase();
        let has = |wanted| scope.split(|c: char| !c.is_alphabetic()).any(|word| word == wanted);
        (has("read") || has("readonly")) && !has("write")
    };
    let of_api: Vec<_> = scopes.iter().filter(|scope| !OF_IDENTITY.contains(scope)).collect();
    !of_api.is_empty() && of_api.iter().all(reads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_includes_only_what_lies_below_it() {
        for (held, wanted) in [("repo", "public_repo"), ("user", "user:email"), ("admin:org", "write:org")] {
            assert!(includes(held, wanted) && !includes(wanted, held), "{held}");
        }
        for (held, wanted) in [("repo", "delete_repo"), ("issue", "issue:write"), ("admin:org", "write:issue")] {
            assert!(!includes(held, wanted), "{held}");
        }
    }

    #[test]
    fn scopes_only_read_if_each_says_so() {
        assert!(only_read(&["openid", "read:user", "User.Read", "https://a.test/auth/drive.readonly"]));
        for scopes in [&["openid"][..], &["api"], &["read", "write"], &["read_write"], &["threads"], &[]] {
            assert!(!only_read(scopes), "{scopes:?}");
        }
    }
}
