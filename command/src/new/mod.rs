//! `wholeapi new`: a project of the user's own, with the document pinned in it.

mod pinned;
mod weekly;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use wholeapi_codegen::{snapshot, summary};

use super::document::Input;
use super::{Error, fetch, output, sources};

/// Contents by path in the project.
type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The files in which `@NAME@` and `@DOCUMENT@` are filled in.
const TEMPLATES: [(&str, &str); 9] = [
    (".github/workflows/ci.yml", include_str!("project/ci.yml")),
    (".github/workflows/release.yml", include_str!("project/release.yml")),
    (".gitignore", "/target\n*.snap.new\n"),
    ("Cargo.toml", include_str!("project/manifest.toml")),
    ("README.md", include_str!("project/README.md")),
    ("build.rs", include_str!("project/build.rs")),
    ("examples/diff.rs", include_str!("project/diff.rs")),
    ("src/main.rs", include_str!("project/main.rs")),
    ("tests/catalogue.rs", include_str!("project/catalogue.rs")),
];
/// The most files in the way that a message names.
const LISTED: usize = 10;
/// Names that Cargo's own folders and the project's dependencies have.
const TAKEN: [&str; 8] =
    ["build", "deps", "examples", "incremental", "insta", "wholeapi", "wholeapi-codegen", "wholeapi-model"];

/// Writes a Cargo project that pins a document, with a snapshot test and workflows for CI and releases.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wholeapi new billing-mcp --spec openapi.yaml")]
pub struct Arguments {
    /// The project's folder, which also names the server. No file in it is overwritten.
    dir: PathBuf,
    /// A Swagger 2.0 or OpenAPI 3 document, as JSON or YAML: a file, a URL, or - for standard input.
    /// A URL is recorded, and a workflow checks it every week.
    #[arg(long)]
    spec: PathBuf,
    /// The config. Default: a wholeapi.toml beside the file SPEC, if there is one.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    fetch: fetch::Options,
}

pub fn run(Arguments { dir, spec, config, fetch }: &Arguments) -> Result<ExitCode, Error> {
    let input = Input::get(spec, fetch)?;
    let lowered = input.published(config.as_deref()).lower()?;
    output::report(&lowered.warnings);
    output::status("Checked", summary(&lowered.api));

    let (document, mut files) = pinned::copy(&input, &lowered)?;
    let (name, document) = (package_name(dir)?, document.replace('\\', "/"));
    let mut secrets = Vec::new();
    if lowered.api.source.is_some() {
        let workflow;
        (workflow, secrets) = weekly::workflow(&document, fetch);
        files.insert(".github/workflows/update.yml".into(), workflow.into());
        output::address(&lowered.api);
    }
    let document = document.replace('"', "\\\"");
    for (path, template) in TEMPLATES {
        let text = template.replace("@NAME@", &name).replace("@DOCUMENT@", &document);
        files.insert(path.into(), text.into());
    }
    let catalogue = include_str!("project/catalogue.head").to_owned() + &snapshot(&lowered.api);
    files.insert("snapshots/catalogue.snap".into(), catalogue.into());
    files.insert(sources::LOCK_FILE.into(), sources::lock_file().into());
    files.extend(sources::for_projects().map(|(path, bytes)| (Path::new("vendor/wholeapi").join(path), bytes)));

    create(dir, files)?;
    output::status("Created", format!("{}; run `cargo test` there", dir.display()));
    if !secrets.is_empty() {
        output::status("Note", format!("the weekly update needs these repository secrets: {}", secrets.join(", ")));
    }
    Ok(ExitCode::SUCCESS)
}

/// The folder's name, made into one that Cargo takes.
fn package_name(dir: &Path) -> Result<String, Error> {
    let dir = pinned::normal(dir)?;
    let name = dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    match name.starts_with(|c: char| c.is_ascii_alphabetic()) && !TAKEN.contains(&&*name) {
        true => Ok(name),
        false => Ok(format!("mcp-{name}").trim_end_matches('-').into()),
    }
}

/// Writes the files that are not there yet, or none if one is in the way.
fn create(dir: &Path, mut files: Files) -> Result<(), Error> {
    files.retain(|path, bytes| !fs::read(dir.join(path)).is_ok_and(|there| there == *bytes));
    let is_in_the_way = |path: &&PathBuf| {
        let mut folders = path.ancestors().skip(1).map(|folder| dir.join(folder));
        dir.join(path).symlink_metadata().is_ok() || folders.any(|folder| folder.is_file())
    };
    let taken = Vec::from_iter(files.keys().filter(is_in_the_way).map(|path| path.to_string_lossy()));
    if !taken.is_empty() {
        let (shown, rest) = taken.split_at(taken.len().min(LISTED));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let (dir, taken) = (dir.display(), shown.join(", ") + &more);
        return Err(format!(
            "nothing was written, since {dir} has other files in the place of {taken}; choose another folder"
        )
        .into());
    }
    for (path, bytes) in files {
        let path = dir.join(path);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::File::create_new(&path)?.write_all(&bytes))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}
