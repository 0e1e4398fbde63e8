//! What a rule says of pages.

use schemars::JsonSchema;
use serde::Deserialize;

/// How a list comes in pages. `false` forbids paging, and `true` leaves it to the guess.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected false, or a table with any of `kind` (link, address, token, last_id, page or offset), \
                 `param`, `size`, `first`, `items`, `next` and `more`"
)]
pub enum Paging {
    /// Whether it may page at all.
    Allowed(bool),
    /// What is left out here is guessed.
    Stated(StatedPaging),
}

/// Facts about a list's pages. A place is a dotted path, such as `meta.next`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatedPaging {
    /// How the next page is asked for. Signs of other kinds are then ignored.
    pub kind: Option<PagingKind>,
    /// The parameter or body field that takes the token, id, page number or offset.
    pub param: Option<String>,
    /// The parameter or body field that takes a page's size.
    pub size: Option<String>,
    /// The first page's number or offset.
    pub first: Option<u64>,
    /// The place of the list in the answer.
    pub items: Option<String>,
    /// The place of the next address or token.
    pub next: Option<String>,
    /// The place of the boolean that says whether there is more.
    pub more: Option<String>,
}

/// How the next page is asked for.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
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
}
