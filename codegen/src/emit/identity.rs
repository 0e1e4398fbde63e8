//! The facts of the identity operation.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::{number, option};
use crate::ir::{Identity, Profile, Workspaces};

pub fn facts(identity: &Identity) -> TokenStream {
    let (operation, person) = (number(identity.operation), profile(&identity.person));
    let workspaces = option(identity.workspaces.as_ref().map(workspaces));
    let roles = option(identity.roles.as_ref().map(|roles| {
        let roles = roles.iter().map(|(role, scopes)| quote!((#role, &[#(#scopes),*])));
        quote!(&[#(#roles),*])
    }));
    let refresh = Literal::f64_unsuffixed(identity.refresh);
    quote! {
        IdentitySource { operation: #operation, person: #person, workspaces: #workspaces, roles: #roles, refresh: #refresh }
    }
}

fn workspaces(workspaces: &Workspaces) -> TokenStream {
    let Workspaces { list, current, entry, header, variable } = workspaces;
    let [current, header, variable] = [current, header, variable].map(|text| option(text.as_ref()));
    let entry = profile(entry);
    quote!(WorkspaceList { list: #list, current: #current, entry: #entry, header: #header, variable: #variable })
}

fn profile(profile: &Profile) -> TokenStream {
    let Profile { id, name, role, scopes, vertical } = profile;
    let [name, role, scopes, vertical] = [name, role, scopes, vertical].map(|text| option(text.as_ref()));
    quote!(ProfileFields { id: #id, name: #name, role: #role, scopes: #scopes, vertical: #vertical })
}
