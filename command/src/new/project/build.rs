fn main() -> Result<(), wholeapi_codegen::Report> {
    wholeapi_codegen::build("@DOCUMENT@")
}
