//! Compiles the pinned document into `wholeapi-server`.

#[cfg(feature = "pinned")]
fn main() -> Result<(), wholeapi_codegen::Report> {
    wholeapi_codegen::build("openapi.json")
}

#[cfg(not(feature = "pinned"))]
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
}
