//! The model's enums and sets as code.

use proc_macro2::TokenStream;
use quote::quote;
use wholeapi_model::table::{BodyKind, Effect, Location, PagingKind, Permission, Style, Types};

pub trait Variant {
    /// `Enum::Variant`, or the constants of a set.
    fn path(self) -> TokenStream;
}

/// The `match` makes rustc check each list against its enum.
macro_rules! variants {
    ($($name:ident { $($variant:ident),* })*) => {$(
        impl Variant for $name {
            fn path(self) -> TokenStream {
                match self { $($name::$variant => quote!($name::$variant),)* }
            }
        }
    )*};
}

variants! {
    BodyKind { Json, Form, Multipart, Text, Binary }
    Effect { Read, Write, Destroy }
    Location { Path, Query, Header, Cookie, QueryString }
    PagingKind { Link, Address, Token, LastId, Page, Offset, Unknown, Off }
    Permission { Activity, Payloads, Approvals }
    Style { Simple, Label, Matrix, Form, SpaceDelimited, PipeDelimited, TabDelimited, DeepObject, Json, Cookie }
}

impl Variant for Types {
    fn path(self) -> TokenStream {
        let number = match self.includes(Types::NUMBER) {
            true => quote!(Types::NUMBER),
            false => quote!(Types::INTEGER),
        };
        let constants = [
            (Types::STRING, quote!(Types::STRING)),
            (Types::INTEGER, number),
            (Types::BOOLEAN, quote!(Types::BOOLEAN)),
            (Types::ARRAY, quote!(Types::ARRAY)),
            (Types::OBJECT, quote!(Types::OBJECT)),
            (Types::NULL, quote!(Types::NULL)),
        ];
        let held = constants.into_iter().filter(|(one, _)| self.includes(*one)).map(|(_, name)| name);
        let union = held.reduce(|all, one| quote!(#all.or(#one)));
        union.filter(|_| self != Types::ANY).unwrap_or_else(|| quote!(Types::ANY))
    }
}
