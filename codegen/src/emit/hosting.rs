//! The facts of sign-in, consent and the console.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Variant, option};
use crate::ir::{Consent, Hosting, Permission, Provider};

pub fn facts(hosting: &Hosting) -> TokenStream {
    let title = &hosting.title;
    let provider = option(hosting.provider.as_ref().map(provider));
    let consent = hosting.consent.iter().map(consent);
    let default = permissions(&hosting.permissions);
    let roles = hosting.role_permissions.iter().map(|(role, own)| {
        let own = permissions(own);
        quote!((#role, #own))
    });
    quote! {
        Hosting { title: #title, provider: #provider, consent: &[#(#consent),*], permissions: #default, role_permissions: &[#(#roles),*] }
    }
}

fn provider(provider: &Provider) -> TokenStream {
    let Provider { authorize_url, token_url, scopes, secret_in_body, paste_key, .. } = provider;
    let introspection_url = option(provider.introspection_url.as_ref());
    quote! {
        Provider {
            authorize_url: #authorize_url,
            token_url: #token_url,
            introspection_url: #introspection_url,
            scopes: &[#(#scopes),*],
            secret_in_body: #secret_in_body,
            paste_key: #paste_key,
        }
    }
}

fn consent(consent: &Consent) -> TokenStream {
    let Consent { areas, label, description, scopes } = consent;
    let [label, description] = [label, description].map(|words| wording(words.as_ref()));
    quote!(Consent { areas: &[#(#areas),*], label: #label, description: #description, scopes: &[#(#scopes),*] })
}

fn permissions(permissions: &[Permission]) -> TokenStream {
    let permissions = permissions.iter().map(|permission| permission.path());
    quote!(&[#(#permissions),*])
}

pub fn wording(words: Option<&[String; 2]>) -> TokenStream {
    option(words.map(|[en, es]| quote!(Wording { en: #en, es: #es })))
}
