//! How to learn whose a credential is.

/// A read that answers who is calling, and where its response says what.
pub struct IdentitySource {
    /// The operation's position.
    pub operation: usize,
    /// The fields about the person.
    pub person: ProfileFields,
    /// The person's workspaces.
    pub workspaces: Option<WorkspaceList>,
    /// The most scopes that each role may use. A role that is not listed has none.
    pub roles: Option<&'static [(&'static str, &'static [&'static str])]>,
    /// Seconds after which the operation is asked again.
    pub refresh: f64,
}

/// JSON pointers to the facts about a person or a workspace.
pub struct ProfileFields {
    /// What tells it from others.
    pub id: &'static str,
    /// The name to show.
    pub name: Option<&'static str>,
    /// The person's role.
    pub role: Option<&'static str>,
    /// The credential's scopes.
    pub scopes: Option<&'static str>,
    /// The kind of workspace.
    pub vertical: Option<&'static str>,
}

/// Where a response lists workspaces, and how the API is told which one is meant.
pub struct WorkspaceList {
    /// The JSON pointer to the list, or to the only workspace.
    pub list: &'static str,
    /// The JSON pointer to the id of the one that the API takes by itself.
    pub current: Option<&'static str>,
    /// The fields of one entry.
    pub entry: ProfileFields,
    /// The header that takes the id, in lower case.
    pub header: Option<&'static str>,
    /// The server variable that takes the id.
    pub variable: Option<&'static str>,
}

impl WorkspaceList {
    /// Whether a request can name its workspace.
    pub fn can_be_told(&self) -> bool {
        self.header.or(self.variable).is_some()
    }
}
