//! The facts of `login` and `[login]`.

use proc_macro2::TokenStream;
use quote::quote;

use super::{option, pair, rows};
use crate::ir::{OauthFlows, PasswordLogin, Proof};

pub fn oauth(OauthFlows { authorize_url, device_url, token_url, discovery_url }: &OauthFlows) -> TokenStream {
    quote! {
        OauthFlows {
            authorize_url: #authorize_url, device_url: #device_url, token_url: #token_url, discovery_url: #discovery_url,
        }
    }
}

pub fn password(login: &PasswordLogin) -> TokenStream {
    let PasswordLogin { server, path, is_json, username, password, fixed, proof } = login;
    let server = option(server.as_ref().map(rows::server));
    let fixed = fixed.iter().map(|(name, value)| pair(name, value));
    let proof = match proof {
        Proof::Token(pointer) => quote!(Proof::Token(#pointer)),
        Proof::Session { cookie, csrf } => {
            let csrf = option(csrf.as_ref().map(|(cookie, header)| pair(cookie, header)));
            quote!(Proof::Session { cookie: #cookie, csrf: #csrf })
        }
    };
    quote! {
        PasswordLogin {
            server: #server, path: #path, is_json: #is_json,
            username: #username, password: #password, fixed: &[#(#fixed),*], proof: #proof,
        }
    }
}
