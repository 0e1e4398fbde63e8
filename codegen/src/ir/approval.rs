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
    /// Whether the person may decide in their assistant's client.
    pub ask_client: bool,
    /// What pages say of why a call is held, in English and Spanish.
    pub reason: Option<[String; 2]>,
    /// The reads that name the records behind a call's ids.
    pub lookups: Vec<Lookup>,
}

/// A read that names the record behind an id.
#[derive(Debug, Clone)]
pub struct Lookup {
    /// The path of the id in a held call, from `params` or `body` on.
    pub field: Vec<String>,
    /// What pages call that field, in English and Spanish.
    pub label: Option<[String; 2]>,
    /// The read's position.
    pub operation: usize,
    /// The key of its parameter that takes the id.
    pub parameter: String,
    /// The JSON pointers of the fields of its answer that name the record.
    pub show: Vec<String>,
}
