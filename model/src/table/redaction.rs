//! The facts that generated code states about marked fields: a graph of the schemas that lead to one.

use super::{Operation, Pattern};

/// A set of the marks below.
pub type Marks = u8;

/// `x-sensitive`: cut from every answer, and masked in logs.
pub const SENSITIVE: Marks = 1;
/// `x-identity`: as sensitive, in some verticals.
pub const IDENTITY: Marks = 2;
/// `format: password` in a request: masked in logs.
pub const PASSWORD: Marks = 4;
/// Guessed to be a secret: cut from answers unless the server allows secrets, and masked in logs.
pub const SECRET: Marks = 8;

/// A position in [`Redaction::shapes`].
pub type ShapeId = u32;

/// Where an API's marked fields are.
pub struct Redaction {
    /// The schemas that are marked or lead to a mark. The first stands for all the others.
    pub shapes: &'static [Shape],
    /// The operations that have a marked field, sorted by position.
    pub operations: &'static [Marked],
    /// The verticals in which identity is cut.
    pub cut_identity_in: &'static [&'static str],
    /// The names of the response fields that are guessed to be secrets.
    pub secret_names: &'static [&'static str],
}

/// An operation that has a marked field.
pub struct Marked {
    /// Its position in the operation table.
    pub position: usize,
    /// The shape of each parameter that leads to a mark, by its key.
    pub params: &'static [(&'static str, ShapeId)],
    /// The shapes of its request bodies.
    pub bodies: &'static [ShapeId],
    /// Each status that has a schema, as the document writes it, with its shapes.
    pub responses: &'static [(&'static str, &'static [ShapeId])],
}

/// What redaction needs of one schema.
pub struct Shape {
    /// The marks on the value itself.
    pub marks: Marks,
    /// The marks on it, or on anything within it.
    pub reaches: Marks,
    /// Other shapes of the same value: parts, branches and subtypes.
    pub alongside: &'static [ShapeId],
    /// Members by name, sorted.
    pub members: &'static [(&'static str, ShapeId)],
    /// Members by pattern.
    pub patterns: &'static [(&'static Pattern, ShapeId)],
    /// The members that neither of those names.
    pub others: &'static [ShapeId],
    /// The first items, by position.
    pub first_items: &'static [ShapeId],
    /// The items after those.
    pub items: &'static [ShapeId],
}

impl Shape {
    /// A shape that leads to no mark.
    pub const PLAIN: Shape = Shape {
        marks: 0,
        reaches: 0,
        alongside: &[],
        members: &[],
        patterns: &[],
        others: &[],
        first_items: &[],
        items: &[],
    };

    /// Adds the shapes of the member with this name.
    pub fn member(&self, name: &str, found: &mut Vec<ShapeId>) {
        let before = found.len();
        if let Ok(at) = self.members.binary_search_by_key(&name, |(name, _)| name) {
            found.push(self.members[at].1);
        }
        // A name that cannot be judged matches, since that errs towards cutting it.
        let matching = self.patterns.iter().filter(|(pattern, _)| pattern.is_match(name) != Some(false));
        found.extend(matching.map(|(_, id)| id));
        if found.len() == before {
            found.extend(self.others);
            // An API may spell `ssn` as `SSN` or `Ssn`, whatever its document says.
            found.extend(self.members.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, id)| id));
        }
    }

    /// The names of its members that are guessed to be secrets.
    pub fn secret_members(&self, shapes: &[Shape]) -> impl Iterator<Item = &'static str> {
        self.members.iter().filter(|(_, id)| shapes[*id as usize].marks & SECRET != 0).map(|(name, _)| *name)
    }

    /// Adds the shapes of the item at this position.
    pub fn item(&self, position: usize, found: &mut Vec<ShapeId>) {
        match self.first_items.get(position) {
            Some(&id) => found.push(id),
            None => found.extend(self.items),
        }
    }
}

impl Redaction {
    /// The marks on these shapes, or on anything within them.
    pub fn reached(&self, roots: &[ShapeId]) -> Marks {
        roots.iter().fold(0, |marks, &id| marks | self.shapes[id as usize].reaches)
    }

    /// Whether any field of the operation is marked.
    pub fn covers(&self, operation: &Operation) -> bool {
        self.of(operation).is_some()
    }

    /// The operation's marked fields, if it has any.
    pub fn of(&self, operation: &Operation) -> Option<&Marked> {
        let at = self.operations.binary_search_by_key(&operation.position, |marked| marked.position);
        Some(&self.operations[at.ok()?])
    }
}

impl Marked {
    /// The shapes that the document gives for `status`. Where it gives none, the body could be any
    /// of the others: `default` is a guess, and an error may well repeat the record.
    pub fn response(&self, status: u16) -> Vec<ShapeId> {
        let names = [status.to_string(), format!("{}XX", status / 100)];
        let documented = |name: &String| self.responses.iter().find(|(status, _)| status.eq_ignore_ascii_case(name));
        match names.iter().find_map(documented) {
            Some((_, shapes)) => shapes.to_vec(),
            None => self.responses.iter().flat_map(|(_, shapes)| *shapes).copied().collect(),
        }
    }
}
