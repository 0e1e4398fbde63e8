//! The sources of wholeapi, carried in the command so that it needs no checkout.

use include_dir::{Dir, include_dir};
use wholeapi_codegen::Package;

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// The `wholeapi` package, as far as a server needs it. The generator's is
/// [`wholeapi_codegen::PACKAGE`].
pub static RUNTIME: Package = Package {
    top_level: &[
        ("Cargo.toml", include_bytes!("../../Cargo.toml")),
        ("LICENSE-APACHE", include_bytes!("../../LICENSE-APACHE")),
        ("LICENSE-MIT", include_bytes!("../../LICENSE-MIT")),
        ("build.rs", include_bytes!("../../build.rs")),
    ],
    src: &SOURCES,
};

/// The versions that wholeapi was tested with.
pub static LOCK_FILE: &[u8] = include_bytes!("../../Cargo.lock");
