//! `wholeapi diff --format markdown`, from an earlier copy of this project to this one, with no
//! command to install: `cargo run --example diff -- FOLDER`.

use std::path::Path;

use wholeapi_codegen::{Builder, Report, diff};

const DOCUMENT: &str = "@DOCUMENT@";

fn main() -> Result<(), Report> {
    let earlier = std::env::args_os().nth(1).expect("name a folder");
    let old = Builder::new(Path::new(&earlier).join(DOCUMENT)).lower()?;
    let new = Builder::new(DOCUMENT).lower()?;
    println!("{}", diff::compare(&old.api, &new.api).markdown());
    Ok(())
}
