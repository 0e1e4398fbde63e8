//! Which operations yield the ids that another one takes.
//!
//! An id belongs to a collection: the one that it follows in the path, else one that it is named after. What lists
//! that collection yields it, and so does what adds to it.

use std::cmp::Reverse;
use std::collections::HashMap;

use wholeapi_model::contracts::Sources;
use wholeapi_model::words;

use crate::flat::{Direction, Flat};
use crate::ir::{Api, Effect, Location, Operation, Schemas, Type};

/// The last words of the names of ids.
const ID_WORDS: [&str; 7] = ["id", "uuid", "guid", "gid", "sid", "uid", "identifier"];
/// In a path, these name a thing too.
const KEY_WORDS: [&str; 6] = ["key", "slug", "name", "number", "index", "code"];
/// The ends of a path that list the collection before them.
const LISTING_ENDS: [&str; 5] = ["list", "all", "filter", "paginate", "search"];
/// The most ids of one operation, and the most sources of one id.
const MOST_IDS: usize = 8;
const MOST_SOURCES: usize = 4;
/// The rank of a source that writes.
const WRITE: usize = usize::MAX;

/// A path's segments: each as its folded words written together, or empty for a parameter.
type Steps = Vec<String>;

/// An operation that lists a collection, or adds to it.
struct Source {
    position: usize,
    collection: Steps,
    /// A plain list is best, then a search, then a write.
    rank: usize,
}

/// The sources of each operation, in order.
pub fn of_all(api: &Api) -> impl Iterator<Item = Sources> {
    let mut by_noun = HashMap::<_, Vec<_>>::new();
    for source in api.operations.iter().enumerate().filter_map(|(at, it)| source(at, it, &api.schemas)) {
        by_noun.entry(source.collection.last().cloned().unwrap_or_default()).or_default().push(source);
    }
    (0..api.operations.len()).map(move |position| Finder { api, by_noun: &by_noun, position }.sources())
}

fn source(position: usize, operation: &Operation, schemas: &Schemas) -> Option<Source> {
    let mut collection = steps(&operation.route.path);
    let rank = if operation.effect == Effect::Read {
        let end = LISTING_ENDS.iter().position(|end| collection.last().is_some_and(|last| last == end));
        // `/lists` is a collection itself.
        let end = end.filter(|_| !operation.route.path.trim_end_matches('/').ends_with('s'));
        collection.truncate(collection.len() - usize::from(end.is_some()));
        let is_one = operation.success_schemas().next().is_some_and(|id| schemas.is_thing(id));
        (!is_one).then(|| end.map_or(0, |end| end + 1))?
    } else {
        (operation.creates && operation.route.method == "POST").then_some(WRITE)?
    };
    collection.last().is_some_and(|noun| !noun.is_empty()).then_some(Source { position, collection, rank })
}

struct Finder<'a> {
    api: &'a Api,
    by_noun: &'a HashMap<String, Vec<Source>>,
    position: usize,
}

impl Finder<'_> {
    fn sources(&self) -> Sources {
        let (operation, schemas) = (&self.api.operations[self.position], &self.api.schemas);
        let mut found = Vec::new();
        for parameter in &operation.parameters {
            let (name, flat) = (&parameter.name, Flat::of(schemas, &[parameter.schema]));
            let sources = match parameter.location {
                Location::Path if flat.allowed.is_none() => self.in_path(name),
                Location::Query if is_id(name, &parameter.description, &flat) => self.by_name(name),
                _ => continue,
            };
            found.push((!parameter.required, parameter.key.clone(), sources));
        }
        if let Some(body) = operation.bodies.first() {
            let body = Flat::of(schemas, &[body.schema]);
            for (name, _, field) in body.fields(schemas, Direction::Request) {
                if is_id(name, field.description, &field) {
                    found.push((!body.required.contains(name), format!("body.{name}"), self.by_name(name)));
                }
            }
        }
        found.retain(|(.., sources)| !sources.is_empty());
        found.sort_by_key(|(is_optional, ..)| *is_optional);
        found.into_iter().take(MOST_IDS).map(|(_, key, sources)| (key, sources)).collect()
    }

    fn in_path(&self, name: &str) -> Vec<usize> {
        let path = &self.api.operations[self.position].route.path;
        let before = steps(path.split(&format!("{{{name}}}")).next().unwrap_or_default());
        let (noun, own) = (before.last().map_or("", String::as_str), folded(name));
        let is_key = own.last().is_some_and(|last| ID_WORDS.contains(&&**last) || KEY_WORDS.contains(&&**last));
        let sources = self.of_noun(noun).filter(|source| source.collection == before);
        let sources = Vec::from_iter(sources.filter(|it| is_key || own.concat() == noun || self.lists_field(it, &own)));
        match &sources[..] {
            [] if is_key && own.len() == 1 => self.nearest(noun),
            [] => self.by_name(name),
            _ => self.best(sources),
        }
    }

    /// The sources of a collection that an id is named after. A first word may give its role: `parent_task_id`.
    fn by_name(&self, name: &str) -> Vec<usize> {
        let mut noun = folded(name);
        noun.pop_if(|last| ID_WORDS.contains(&&**last) || KEY_WORDS.contains(&&**last));
        let found = (0..noun.len().min(2)).map(|skipped| self.nearest(&noun[skipped..].concat()));
        found.into_iter().find(|sources| !sources.is_empty()).unwrap_or_default()
    }

    /// The sources of the collection of this name that is nearest to the operation's own path.
    ///
    /// One within a thing that the operation does not speak of is most likely another's: a gist's comments.
    fn nearest(&self, noun: &str) -> Vec<usize> {
        let own = steps(&self.api.operations[self.position].route.path);
        let shared = |source: &Source| shared_steps(&source.collection, &own);
        let is_in_reach = |source: &&Source| source.collection[shared(source)..].iter().all(|step| !step.is_empty());
        let within = |source: &Source| source.collection.iter().filter(|step| step.is_empty()).count();
        let distance = |source: &&Source| (Reverse(within(source)), source.collection.len() - shared(source));
        let nearest = self.of_noun(noun).filter(is_in_reach).min_by_key(distance);
        self.best(
            self.of_noun(noun)
                .filter(|it| nearest.is_some_and(|nearest| nearest.collection == it.collection))
                .collect(),
        )
    }

    /// The best of one collection's sources. If none lists it, a list of the same name elsewhere comes before a write.
    fn best<'s>(&'s self, mut sources: Vec<&'s Source>) -> Vec<usize> {
        if let Some(first) = sources.first().filter(|_| sources.iter().all(|source| source.rank == WRITE)) {
            let shared = |other: &&Source| shared_steps(&other.collection, &first.collection);
            let lists = self.of_noun(&first.collection[first.collection.len() - 1]).filter(|it| it.rank != WRITE);
            sources.extend(lists.min_by_key(|list| Reverse(shared(list))));
        }
        sources.sort_by_key(|source| source.rank);
        sources.into_iter().take(MOST_SOURCES).map(|source| source.position).collect()
    }

    fn of_noun(&self, noun: &str) -> impl Iterator<Item = &Source> + use<'_> {
        // What is added to a thing's collection, such as a team's members, is not yet in it.
        let path = |position: usize| &self.api.operations[position].route.path;
        let is_own = move |at| at == self.position || path(at) == path(self.position) && path(at).contains('{');
        self.by_noun.get(noun).into_iter().flatten().filter(move |source| !is_own(source.position))
    }

    /// Whether the things that a source lists have a field of this name, as users have a `username`.
    fn lists_field(&self, source: &Source, name: &[String]) -> bool {
        let schemas = &self.api.schemas;
        let item = self.api.operations[source.position].success_schemas().find_map(|id| schemas.listed(id));
        item.is_some_and(|item| Flat::of(schemas, &[item]).properties.keys().any(|field| folded(field) == name))
    }
}

/// Whether a query parameter or a field holds ids, by its name or the first words of its description.
fn is_id(name: &str, description: &str, flat: &Flat) -> bool {
    let is_plain = flat.allowed.is_none() && flat.properties.is_empty() && flat.types != Some(vec![Type::Boolean]);
    let opening = description.split_whitespace().take(4).flat_map(folded);
    is_plain && folded(name).pop().into_iter().chain(opening).any(|word| ID_WORDS.contains(&&*word))
}

fn steps(path: &str) -> Steps {
    let segments = path.split(['/', '.', ':']).filter(|segment| !matches!(*segment, "" | "json" | "xml"));
    segments
        .map(|segment| if segment.contains(['{', '}']) { String::new() } else { folded(segment).concat() })
        .collect()
}

fn shared_steps(one: &[String], other: &[String]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

fn folded(name: &str) -> Vec<String> {
    words::split(name).into_iter().map(words::fold).collect()
}
