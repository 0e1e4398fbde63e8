//! The model's enums as code.

use proc_macro2::TokenStream;
use quote::quote;
use wholeapi_model::table::{BodyKind, Effect, Location, Permission, Style};

pub trait Variant {
    /// `Enum::Variant`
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
    Permission { Activity, Payloads, Approvals }
    Style { Simple, Label, Matrix, Form, SpaceDelimited, PipeDelimited, TabDelimited, DeepObject, Json }
}
