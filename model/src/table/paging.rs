//! How an operation's list comes in pages.

/// What is known of a list before it is read. The answer has the last word, unless a rule states the kind.
///
/// A place in an answer is a dotted path, such as `meta.next`. The empty one is the answer itself.
#[derive(Debug, Clone, PartialEq)]
pub struct Paging<Text = &'static str> {
    /// How the next page is asked for.
    pub kind: PagingKind,
    /// Whether a rule states the kind, so that the signs of other kinds do not count.
    pub stated: bool,
    /// Where the items are.
    pub items: Option<Text>,
    /// Where the next address or token is.
    pub next: Option<Text>,
    /// Where the answer says whether there is more.
    pub more: Option<Text>,
    /// What takes a token, or the last item's id.
    pub token: Option<PagingInput<Text>>,
    /// What takes a page's number.
    pub page: Option<PagingInput<Text>>,
    /// What takes the position of a page's first item.
    pub offset: Option<PagingInput<Text>>,
    /// What takes a page's size.
    pub size: Option<PagingInput<Text>>,
}

/// A parameter or a field of the body that chooses a page.
#[derive(Debug, Clone, PartialEq)]
pub struct PagingInput<Text = &'static str> {
    /// Its JSON pointer among a call's arguments, such as `/params/page` or `/body/options/offset`.
    pub pointer: Text,
    /// The number that the API assumes without it.
    pub default: Option<u64>,
}

/// How the next page is asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PagingKind {
    /// The `Link` header has its address.
    Link,
    /// The body has its address.
    Address,
    /// The answer has a token for it.
    Token,
    /// By the last item's id, while the answer says that there is more.
    LastId,
    /// By its number.
    Page,
    /// By the position of its first item.
    Offset,
    /// Only an answer can tell.
    Unknown,
    /// A rule forbids it.
    Off,
}

impl<Text> Paging<Text> {
    /// A list of which nothing is known.
    pub const UNKNOWN: Self = Paging {
        kind: PagingKind::Unknown,
        stated: false,
        items: None,
        next: None,
        more: None,
        token: None,
        page: None,
        offset: None,
        size: None,
    };

    /// Whether a call can say where a page starts.
    pub fn has_position(&self) -> bool {
        self.token.is_some() || self.page.is_some() || self.offset.is_some()
    }
}

impl Paging<String> {
    /// What a reader is told of it. There is nothing where only an answer can tell.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let position = match self.kind {
            PagingKind::Unknown => return Vec::new(),
            PagingKind::Page => self.page.as_ref(),
            PagingKind::Offset => self.offset.as_ref(),
            _ => self.token.as_ref().or(self.page.as_ref()).or(self.offset.as_ref()),
        };
        let dotted = |input: &PagingInput<String>| input.pointer[1..].replace('/', ".");
        let facts = [
            ("kind", Some(self.kind.name().into())),
            ("param", position.map(dotted)),
            ("size", self.size.as_ref().map(dotted)),
            ("items", self.items.clone().filter(|place| !place.is_empty())),
            ("next", self.next.clone()),
            ("more", self.more.clone()),
        ];
        facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))).collect()
    }
}

impl PagingKind {
    /// The name that config uses.
    pub fn name(self) -> &'static str {
        match self {
            PagingKind::Link => "link",
            PagingKind::Address => "address",
            PagingKind::Token => "token",
            PagingKind::LastId => "last_id",
            PagingKind::Page => "page",
            PagingKind::Offset => "offset",
            PagingKind::Unknown => "unknown",
            PagingKind::Off => "off",
        }
    }
}
