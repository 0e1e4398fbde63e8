//! The Rust that small documents become. The other tests run it.

#[test]
fn generated_code_is_as_reviewed() {
    crate::snapshot("generated_shop", include_str!(concat!(env!("OUT_DIR"), "/shop/api.rs")));
    crate::snapshot("generated_wire31", include_str!(concat!(env!("OUT_DIR"), "/wire31/api.rs")));
}
