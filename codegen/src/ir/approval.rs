//! Rules that hold writes for a person to decide.

/// One `[[approval]]`, with its operations found.
#[derive(Debug, Clone)]
pub struct Approval {
    /// The area or operation, as messages name it.
    pub subject: String,
    /// The ids of the writes that share its count.
    pub operations: Vec<String>,
    /// The path of the values that are counted in place of calls, from `params` or `body` on.
    pub distinct: Vec<String>,
    /// How many go straight out in a window.
    pub free: u32,
    /// The window, in seconds.
    pub window: u32,
    /// The seconds after which a held call lapses.
    pub expires: u32,
}
