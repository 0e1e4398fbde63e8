//! The rules that hold writes for a person.

use proc_macro2::TokenStream;
use quote::quote;

use super::number;
use crate::ir::{Api, Approval};

pub fn rules(api: &Api) -> TokenStream {
    let rules = api.approvals.iter().map(|rule| {
        let Approval { subject, distinct, .. } = rule;
        let positions = (0..api.operations.len()).filter(|&at| rule.operations.contains(&api.operations[at].id));
        let positions = positions.map(number);
        let [free, window, expires] = [rule.free, rule.window, rule.expires].map(number);
        quote! {
            ApprovalRule {
                subject: #subject, operations: &[#(#positions),*], distinct: &[#(#distinct),*],
                free: #free, window: Duration::from_secs(#window), expires: Duration::from_secs(#expires),
            }
        }
    });
    quote!(&[#(#rules),*])
}
