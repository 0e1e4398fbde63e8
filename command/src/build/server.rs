//! The handwritten files of a server's crate.

use crate::sources;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Stdio,
    Hosted,
    /// A hosted server with the made-up CRM. It leaves the cache ready for the user's own.
    Demo,
}

/// The files by name. `runtime` is the path from the crate to the runtime's sources.
pub fn files(kind: Kind, runtime: &str) -> [(&'static str, Vec<u8>); 4] {
    let features = if kind == Kind::Stdio { r#"["exact-numbers"]"# } else { r#"["exact-numbers", "host"]"# };
    let mut manifest = include_str!("server/manifest.toml").replace(r#"["FEATURES"]"#, features);
    let mut main = include_str!("server/main.rs").to_owned();
    if kind == Kind::Demo {
        manifest += "\n[dependencies.wholeapi-demo]\npath = \"RUNTIME/demo\"\n";
        let demo =
            "wholeapi::enter_script_engine(); wholeapi_demo::run(|arguments| wholeapi::run_with(&API, arguments))";
        main = main.replace("wholeapi::run(&API)", demo);
    }
    [
        ("Cargo.toml", manifest.replace("RUNTIME", runtime).into()),
        (sources::LOCK_FILE, sources::lock_file().into()),
        ("main.rs", main.into()),
        ("layout.ld", include_bytes!("server/layout.ld").into()),
    ]
}
