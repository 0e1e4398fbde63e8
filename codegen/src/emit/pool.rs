//! Static items that many places share, each emitted once.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

#[derive(Default)]
pub struct Pool {
    /// For each kind of item, the number of each distinct value.
    numbers: HashMap<&'static str, HashMap<String, usize>>,
    items: Vec<TokenStream>,
}

impl Pool {
    /// The name of a static with this value: `KIND_0`, `KIND_1` and so on.
    pub fn share(&mut self, kind: &'static str, of_type: TokenStream, value: TokenStream) -> Ident {
        let numbers = self.numbers.entry(kind).or_default();
        let next = numbers.len();
        let number = *numbers.entry(value.to_string()).or_insert(next);
        let name = format_ident!("{kind}_{number}");
        if number == next {
            self.items.push(quote!(static #name: #of_type = #value;));
        }
        name
    }

    pub fn into_items(self) -> TokenStream {
        self.items.into_iter().collect()
    }
}
