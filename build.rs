//! Compiles the pinned document into `wholeapi-server`.

#[cfg(feature = "command")]
fn main() -> Result<(), wholeapi_codegen::Report> {
    wholeapi_codegen::build("openapi.json")
}

#[cfg(not(feature = "command"))]
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
}
