//! The catalogue as text for review: what can be called, and by whom.
//!
//! Each operation has a block that depends on nothing else, and the blocks are sorted. Descriptions
//! are left out. What is too long to spell out appears as a digest, such as `#1f0c93ab52d7`.

mod values;

use crate::flat::Direction;
use crate::ir::{Api, Body, BodyKind, Effect, Operation, Parameter, Secrets};
use crate::report::printable;
use crate::review::settings::{Settings, WORDS, of_api, of_surfaces};
use crate::review::shape::{Shapes, field_notation, hash, notation};
use crate::review::words::{self, sorted};
use values::{Outline, mark};

/// The catalogue of an API, to keep under version control.
pub fn snapshot(api: &Api) -> String {
    let requests = Shapes::new(api, Direction::Request);
    let responses = Shapes::new(api, Direction::Response);
    let mut blocks = Vec::new();
    for operation in &api.operations {
        let mut block = Block::new(format!("{}  {}", operation.id, operation.route));
        block.access(api, operation);
        block.request(&requests, operation);
        block.response(&responses, operation);
        blocks.push(block);
    }
    for hidden in &api.hidden {
        let mut block = Block::new(format!("{}  {}", hidden.id, hidden.route));
        block.put("hidden", words::hidden(hidden.reason));
        block.put("selector", &hidden.selector);
        blocks.push(block);
    }
    for skipped in &api.skipped {
        let mut block = Block::new(skipped.route.to_string());
        block.put("skipped", &skipped.reason);
        blocks.push(block);
    }
    for (name, surface) in of_surfaces(api).0 {
        let mut block = Block::new(format!("{name}  {}", surface.text));
        block.settings(&surface.inner, "");
        blocks.push(block);
    }
    blocks.sort();
    Vec::from_iter([head(api)].into_iter().chain(blocks).map(|block| block.0)).join("\n")
}

fn head(api: &Api) -> Block {
    let mut block = Block::new(format!("API {}", api.name));
    block.put("server", words::server(&api.server));
    block.settings(&of_api(api), "");
    block
}

/// A heading, and indented lines under it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Block(String);

impl Block {
    fn new(heading: String) -> Self {
        Block(printable(&heading) + "\n")
    }

    /// Adds a line, unless it has nothing to say.
    fn put(&mut self, label: &str, text: impl AsRef<str>) {
        if !text.as_ref().is_empty() {
            self.0 += &printable(format!("  {label}: {}", text.as_ref()).trim_end());
            self.0.push('\n');
        }
    }

    fn settings(&mut self, settings: &Settings, indent: &str) {
        for (place, setting) in settings.0.iter().filter(|(_, setting)| setting.rules != WORDS) {
            let flags = setting.flags.keys().map(|flag| format!(", {flag}"));
            self.put(&format!("{indent}{place}"), format!("{}{}", setting.text, String::from_iter(flags)));
            self.settings(&setting.inner, &format!("{indent}  "));
        }
    }

    fn access(&mut self, api: &Api, operation: &Operation) {
        let effect = match operation.effect {
            Effect::Read => "read".into(),
            Effect::Write => format!("write, area {}", operation.area),
            Effect::Destroy => format!("destructive write, area {}", operation.area),
        };
        let tier = operation.tier.as_ref().map(|tier| format!("tier {tier}"));
        let flags = flags([
            (operation.outside.is_some(), "outside the API"),
            (operation.outside.is_some_and(|outside| !outside.active), "inactive"),
            (operation.withheld_for().is_some(), "withheld for its secret"),
            (operation.secrets == Secrets::Shown, "shows its secret"),
            (operation.creates, "creates"),
            (operation.may_only_read, "may only read"),
            (operation.promises_json, "answers JSON"),
            (operation.deprecated, "deprecated"),
            (!operation.validated, "unchecked"),
            (operation.honours_idempotency_key, "honours Idempotency-Key"),
        ]);
        self.put("is", Vec::from_iter([effect].into_iter().chain(tier).chain(flags)).join(", "));
        self.put("scopes", words::scopes(&operation.scopes));
        self.put("verticals", sorted(&operation.verticals));
        self.put("held", sorted(api.approvals_of(operation).map(words::approval)));
        self.put("alias", sorted(operation.aliases.iter().skip(1)));
        self.put("paging", words::stated_paging(operation));
        self.put("base", "../".repeat(operation.above_base));
        self.put("fixed query", &operation.fixed_query);
        self.put("fixed headers", words::headers(&operation.fixed_headers));
        self.put("further secrets", words::credential(&operation.companions));
        if let Some(server) = &operation.server {
            self.put("server", format!("{:?}", words::server(server)));
        }
        if operation.credential != std::slice::from_ref(&api.credential) {
            self.put("credential", words::credential(&operation.credential));
        }
    }

    fn request(&mut self, shapes: &Shapes, operation: &Operation) {
        let mut parameters = Vec::from_iter(&operation.parameters);
        parameters.sort_by_key(|parameter| &parameter.key);
        let mut outlines = Vec::from_iter(parameters.into_iter().map(|p| parameter(shapes, p)));
        outlines.extend(operation.bodies.iter().map(|each| body(shapes, operation, each)));
        for (place, facts) in outlines.into_iter().flat_map(|outline| outline.0) {
            self.put(&place, facts.join(", "));
        }
    }

    fn response(&mut self, shapes: &Shapes, operation: &Operation) {
        let mut roots = Vec::new();
        let mut contents = vec![operation.accept.clone()];
        for response in &operation.responses {
            for (media_type, schema) in &response.content {
                let root = shapes.root(*schema);
                contents.push(format!("{} {media_type} {}", response.status, shapes[root].digest));
                roots.push(root);
            }
        }
        let statuses = sorted(operation.responses.iter().map(|response| &response.status));
        if !statuses.is_empty() {
            self.put("answers", format!("{statuses} {}", mark(hash(&sorted(contents)))));
        }
        self.put("cuts", sorted(shapes.marked_fields(roots.clone(), |flat| flat.sensitive)));
        self.put("secrets", sorted(shapes.marked_fields(roots.clone(), |flat| flat.secret)));
        self.put("identity", sorted(shapes.marked_fields(roots, |flat| flat.identity)));
    }
}

fn parameter(shapes: &Shapes, parameter: &Parameter) -> Outline {
    let root = shapes.root(Some(parameter.schema));
    let mut facts = vec![format!("in {}", parameter.location.name())];
    facts.extend((parameter.name != parameter.key).then(|| format!("as {}", parameter.name)));
    facts.push(notation(parameter.encoding, &shapes[root].types()));
    facts.extend(flags([
        (parameter.multi_segment, "may hold slashes"),
        (parameter.sensitive, "masked"),
        (parameter.required, "required"),
    ]));
    Outline::brief(shapes, &format!("params.{}", parameter.key), root, facts)
}

fn body(shapes: &Shapes, operation: &Operation, body: &Body) -> Outline {
    let is_preferred = std::ptr::eq(body, &operation.bodies[0]);
    let root = shapes.root(Some(body.schema));
    let notations =
        shapes.field_types(root).into_iter().map(|(name, types)| (name, field_notation(body, name, &types)));
    let notations = Vec::from_iter(notations.filter(|(_, notation)| !notation.is_empty()));
    let mut facts = Vec::from_iter(flags([
        (is_preferred, &body.media_type),
        (body.kind == BodyKind::Text, "as text"),
        (body.closed_fields.is_some(), "closed"),
        (is_preferred && operation.body_required, "required"),
    ]));
    let place = match is_preferred {
        true => "body".into(),
        false => format!("body({})", body.media_type),
    };
    if body.kind == BodyKind::Binary {
        facts.insert(0, "file".into());
        Outline::line(&place, facts)
    } else if is_preferred {
        Outline::of_body(shapes, root, facts, &notations)
    } else {
        facts.push(mark(hash(&format!("{} {notations:?}", shapes[root].digest))));
        Outline::line(&place, facts)
    }
}

/// The words whose flag is set.
fn flags<const N: usize>(flags: [(bool, &str); N]) -> impl Iterator<Item = String> {
    flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word.into())
}
