//! Where the marked fields are.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use wholeapi_model::table::{IDENTITY, Marks, PASSWORD, SECRET, SENSITIVE, ShapeId};

use super::{Pool, number, pair, validators};
use crate::plan::{Marked, Redaction, Shape};

const MARKS: &[(Marks, &str)] =
    &[(SENSITIVE, "SENSITIVE"), (IDENTITY, "IDENTITY"), (PASSWORD, "PASSWORD"), (SECRET, "SECRET")];

pub fn table(redaction: &Redaction, pool: &mut Pool) -> TokenStream {
    let Redaction { shapes, operations, cut_identity_in, secret_names } = redaction;
    let (shapes, operations) = (shapes.iter().map(|it| shape(it, pool)), operations.iter().map(marked));
    quote! {
        Redaction {
            shapes: &[Shape::PLAIN, #(#shapes),*],
            operations: &[#(#operations),*],
            cut_identity_in: &[#(#cut_identity_in),*],
            secret_names: &[#(#secret_names),*],
        }
    }
}

/// A shape states only what differs from `Shape::PLAIN`.
fn shape(shape: &Shape, pool: &mut Pool) -> TokenStream {
    let patterns = shape.patterns.iter().map(|(pattern, id)| pair(validators::pattern(pattern, pool), number(*id)));
    let lists = [
        ("alongside", numbers(&shape.alongside)),
        ("members", named(&shape.members)),
        ("patterns", patterns.collect()),
        ("first_items", numbers(&shape.first_items)),
        ("items", numbers(&shape.items)),
        ("others", numbers(&shape.others)),
    ];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(name, list)| {
        let name = format_ident!("{name}");
        quote!(#name: &[#(#list),*])
    });
    let (marks, reaches) = (names(shape.marks), names(shape.reaches));
    quote!(Shape { marks: #marks, reaches: #reaches, #(#lists,)* ..Shape::PLAIN })
}

fn marked(marked: &Marked) -> TokenStream {
    let (position, params, bodies) = (number(marked.position), named(&marked.params), numbers(&marked.bodies));
    let responses = marked.responses.iter().map(|(status, shapes)| {
        let shapes = numbers(shapes);
        quote!((#status, &[#(#shapes),*]))
    });
    quote!(Marked { position: #position, params: &[#(#params),*], bodies: &[#(#bodies),*], responses: &[#(#responses),*] })
}

fn numbers(ids: &[ShapeId]) -> Vec<TokenStream> {
    ids.iter().map(|id| number(*id).into_token_stream()).collect()
}

fn named(ids: &[(&str, ShapeId)]) -> Vec<TokenStream> {
    ids.iter().map(|(name, id)| pair(name, number(*id))).collect()
}

fn names(marks: Marks) -> TokenStream {
    let names = MARKS.iter().filter(|(mark, _)| marks & mark != 0).map(|(_, name)| format_ident!("{name}"));
    if marks == 0 { quote!(0) } else { quote!(#(#names)|*) }
}
