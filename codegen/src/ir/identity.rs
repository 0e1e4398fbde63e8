//! How to learn whose a credential is.

/// A read that answers who is calling, and where its response says what.
#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    /// The operation's position.
    pub operation: usize,
    /// The fields about the person.
    pub person: Profile,
    /// The person's workspaces.
    pub workspaces: Option<Workspaces>,
    /// The most scopes that each role may use.
    pub roles: Option<Vec<(String, Vec<String>)>>,
    /// Seconds after which the operation is asked again.
    pub refresh: f64,
}

/// JSON pointers to the facts about a person or a workspace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    /// What tells it from others.
    pub id: String,
    /// The name to show.
    pub name: Option<String>,
    /// The person's role.
    pub role: Option<String>,
    /// The credential's scopes.
    pub scopes: Option<String>,
    /// The kind of workspace.
    pub vertical: Option<String>,
}

/// Where a response lists workspaces, and how the API is told which one is meant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Workspaces {
    /// The JSON pointer to the list.
    pub list: String,
    /// The JSON pointer to the id of the one that the API takes by itself.
    pub current: Option<String>,
    /// The fields of one entry.
    pub entry: Profile,
    /// The header that takes the id, in lower case.
    pub header: Option<String>,
    /// The server variable that takes the id.
    pub variable: Option<String>,
}
