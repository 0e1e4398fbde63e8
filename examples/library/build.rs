fn main() -> Result<(), wholeapi_codegen::Report> {
    // A test names a changed document, to show that the tool then fails to compile.
    println!("cargo::rerun-if-env-changed=SHOWROOM_DOCUMENT");
    wholeapi_codegen::build(std::env::var("SHOWROOM_DOCUMENT").unwrap_or("../../openapi.json".into()))
}
