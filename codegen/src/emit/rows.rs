//! The operation table.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Pool, Variant, number, option};
use crate::ir::{
    Base64Field, Body, BodyField, Effect, Encoding, Operation, Outside, Paging, PagingInput, Parameter, Placement,
    Secrets, Server,
};
use crate::plan::{Field, Plan};

pub fn table(plan: &Plan, pool: &mut Pool) -> TokenStream {
    let rows = plan.api.operations.iter().zip(&plan.calls).enumerate();
    let rows = rows.map(|(position, (operation, call))| row(position, operation, &call.fields, pool));
    let rows = Vec::from_iter(rows);
    let count = number(rows.len());
    // An array has one address, by which a typed call is known to be this API's. A slice may be copied.
    quote!(static OPERATIONS: [Operation; #count] = [#(#rows),*];)
}

/// A row states only what differs from `Operation::PLAIN`.
fn row(position: usize, operation: &Operation, parameters: &[Field], pool: &mut Pool) -> TokenStream {
    let Operation { id, route, fixed_query, selector, summary, tags, area, verticals, accept, .. } = operation;
    let (position, method, path) = (number(position), &route.method, &route.path);
    let mut fields = vec![
        quote!(position: #position, id: #id, method: #method, path: #path, summary: #summary, tags: &[#(#tags),*], area: #area),
    ];
    let mut state = |name: &str, differs: bool, value: TokenStream| {
        let name = format_ident!("{name}");
        fields.extend(differs.then(|| quote!(#name: #value)));
    };
    let seconds = |seconds: Option<f64>| option(seconds.map(Literal::f64_unsuffixed));
    let own_server = operation.server.as_ref().map(|own| pool.share("SERVER", quote!(Server), server(own)));
    let paging = operation.paging.as_ref().map(|own| pool.share("PAGING", quote!(Paging), paging(own)));
    let credential = operation.credential.iter().map(placement);
    let companions = operation.companions.iter().map(placement);
    let scopes = operation.scopes.iter().map(|scopes| quote!(&[#(#scopes),*]));
    let parameters: Vec<_> =
        parameters.iter().map(|one| pool.share("PARAMETER", quote!(Parameter), parameter(one))).collect();
    let bodies: Vec<_> = operation.bodies.iter().map(|one| pool.share("BODY", quote!(Body), body(one))).collect();

    state("selector", !selector.is_empty(), quote!(#selector));
    state("fixed_query", !fixed_query.is_empty(), quote!(#fixed_query));
    let headers = operation.fixed_headers.iter().map(|(name, value)| quote!((#name, #value)));
    state("fixed_headers", !operation.fixed_headers.is_empty(), quote!(&[#(#headers),*]));
    state("server", own_server.is_some(), quote!(Some(&#own_server)));
    state("above_base", operation.above_base > 0, number(operation.above_base).into_token_stream());
    state("credential", operation.credential != [Placement::Bearer], quote!(&[#(#credential),*]));
    state("companions", !operation.companions.is_empty(), quote!(&[#(#companions),*]));
    state("tier", operation.tier.is_some(), option(operation.tier.as_ref()));
    let outside = operation.outside.map(|Outside { active }| quote!(Outside { active: #active }));
    state("outside", outside.is_some(), option(outside));
    state("deprecated", operation.deprecated, quote!(true));
    state("effect", operation.effect != Effect::Read, operation.effect.path());
    state("creates", operation.creates, quote!(true));
    state("may_only_read", operation.may_only_read, quote!(true));
    state("promises_json", operation.promises_json, quote!(true));
    let secrets = match operation.secrets {
        Secrets::Cut => None,
        Secrets::Withheld(_) => Some(quote!(Secrets::Withheld)),
        Secrets::Shown => Some(quote!(Secrets::Shown)),
    };
    state("secrets", secrets.is_some(), quote!(#secrets));
    state("scopes", !operation.scopes.is_empty(), quote!(&[#(#scopes),*]));
    state("verticals", !verticals.is_empty(), quote!(&[#(#verticals),*]));
    state("honours_idempotency_key", operation.honours_idempotency_key, quote!(true));
    let longest_key = operation.longest_idempotency_key.map(number);
    state("longest_idempotency_key", longest_key.is_some(), option(longest_key));
    state("connect_timeout", operation.connect_timeout.is_some(), seconds(operation.connect_timeout));
    state("timeout", operation.timeout.is_some(), seconds(operation.timeout));
    state("paging", paging.is_some(), quote!(Some(&#paging)));
    state("parameters", !parameters.is_empty(), quote!(&[#(&#parameters),*]));
    let internal = &operation.internal_parameters;
    state("internal_parameters", !internal.is_empty(), quote!(&[#(#internal),*]));
    state("bodies", !bodies.is_empty(), quote!(&[#(&#bodies),*]));
    let base64_field =
        |Base64Field { path, url_safe }: &Base64Field| quote!(Base64Field { path: &[#(#path),*], url_safe: #url_safe });
    let base64_fields = operation.base64_fields.iter().map(base64_field);
    state("base64_fields", !operation.base64_fields.is_empty(), quote!(&[#(#base64_fields),*]));
    state("body_required", operation.body_required, quote!(true));
    state("accept", !accept.is_empty(), quote!(#accept));
    quote!(Operation { #(#fields,)* ..Operation::PLAIN })
}

pub fn server(Server { url, variables }: &Server) -> TokenStream {
    let variables = variables.iter().map(|(name, default)| quote!((#name, #default)));
    quote!(Server { url: #url, variables: &[#(#variables),*] })
}

fn paging(Paging { kind, stated, items, next, more, token, page, offset, size }: &Paging) -> TokenStream {
    let kind = kind.path();
    let [items, next, more] = [items, next, more].map(|place| option(place.as_ref()));
    let input = |PagingInput { pointer, default }: &PagingInput| {
        let default = option(default.map(Literal::u64_unsuffixed));
        quote!(PagingInput { pointer: #pointer, default: #default })
    };
    let [token, page, offset, size] = [token, page, offset, size].map(|own| option(own.as_ref().map(input)));
    quote! {
        Paging {
            kind: #kind, stated: #stated, items: #items, next: #next, more: #more,
            token: #token, page: #page, offset: #offset, size: #size,
        }
    }
}

fn placement(placement: &Placement) -> TokenStream {
    match placement {
        Placement::Bearer => quote!(Placement::Bearer),
        Placement::Basic => quote!(Placement::Basic),
        Placement::Header { name, prefix } => quote!(Placement::Header(#name, #prefix)),
        Placement::Query(name) => quote!(Placement::Query(#name)),
        Placement::Cookie(name) => quote!(Placement::Cookie(#name)),
        Placement::BodyField(name) => quote!(Placement::BodyField(#name)),
    }
}

fn parameter(&Field { parameter, types, .. }: &Field) -> TokenStream {
    let Parameter { key, name, required, sensitive, multi_segment, .. } = parameter;
    let location = parameter.location.path();
    let (encoding, closed_fields) = (encoding(parameter.encoding), names(&parameter.closed_fields));
    let types = types.path();
    quote! {
        Parameter {
            key: #key, name: #name, location: #location, multi_segment: #multi_segment, encoding: #encoding,
            types: #types, closed_fields: #closed_fields,
            required: #required, sensitive: #sensitive,
        }
    }
}

fn encoding(Encoding { style, explode, allow_reserved }: Encoding) -> TokenStream {
    let style = style.path();
    quote!(Encoding { style: #style, explode: #explode, allow_reserved: #allow_reserved })
}

fn body(body: &Body) -> TokenStream {
    let (media_type, kind) = (&body.media_type, body.kind.path());
    let closed_fields = names(&body.closed_fields);
    let fields = body.fields.iter().map(|field| {
        let BodyField { name, file, or_plain, list, object, .. } = field;
        let (encoding, content_type) = (option(field.encoding.map(encoding)), option(field.content_type.as_ref()));
        quote! {
            BodyField {
                name: #name, encoding: #encoding, content_type: #content_type,
                file: #file, or_plain: #or_plain, list: #list, object: #object,
            }
        }
    });
    quote!(Body { media_type: #media_type, kind: #kind, closed_fields: #closed_fields, fields: &[#(#fields),*] })
}

fn names(names: &Option<Vec<String>>) -> TokenStream {
    option(names.as_ref().map(|names| quote!(&[#(#names),*])))
}
