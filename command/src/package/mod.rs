//! `wholeapi package`: built servers in, one file for their users out. The same inputs give the same bytes.

mod archive;
mod image;
mod mcpb;
mod npm;
mod registry;
mod release;
mod server;

use std::path::PathBuf;
use std::process::ExitCode;

use crate::destination::Destination;
use crate::{Error, output};
use registry::Listing;
use release::Release;

const AFTER_HELP: &str = "\
Examples:
  wholeapi package my-server --format mcpb -o billing.mcpb
  wholeapi package linux/server mac/server server.exe --format npm --name @acme/billing-mcp -o billing.tgz
  wholeapi package my-server --format image --name ghcr.io/acme/billing --registry-name io.github.acme/billing -o billing.tar";

/// Packs built servers as an MCP bundle, an npm tarball or an OCI image archive.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// A built server, or one for each platform. None is run.
    #[arg(value_name = "SERVER", required = true)]
    servers: Vec<PathBuf>,
    /// What to make.
    #[arg(long, value_enum)]
    format: Format,
    /// Where to put it.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The name of the bundle, the npm package or the image. Default: the API's name, with -mcp.
    #[arg(long)]
    name: Option<String>,
    /// A semantic version, such as 1.2.0. Default: the numbers of the API's version.
    #[arg(long)]
    version: Option<String>,
    /// Who publishes it. Default: the API's name.
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// Also lists the package in a server.json beside FILE, under this name in the MCP registry.
    #[arg(long, value_name = "NAMESPACE/NAME")]
    registry_name: Option<String>,
    /// For the listing of a bundle: the URL from which it will be downloaded.
    #[arg(long, requires = "registry_name")]
    url: Option<url::Url>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// An MCP bundle, for a one-click install
    Mcpb,
    /// A tarball for `npm publish`, which `npx NAME` runs
    Npm,
    /// An OCI image archive of the Linux servers
    Image,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let release = Release::new(arguments)?;
    let destination = Destination::new(&arguments.output, &arguments.servers)?;
    let listing = arguments.registry_name.as_ref().map(|name| Listing::open(name, arguments, &release)).transpose()?;
    let package = match arguments.format {
        Format::Mcpb => mcpb::pack(&release)?,
        Format::Npm => npm::pack(&release)?,
        Format::Image => image::pack(&release)?,
    };
    destination.write(&package)?;

    let Release { name, version, servers, .. } = &release;
    let platforms = Vec::from_iter(servers.iter().map(|server| server.platform())).join(", ");
    output::status("Packaged", format!("{name} {version} for {platforms} as {}", destination.path.display()));
    if let Some(listing) = listing {
        output::status("Listed", format!("in {}", listing.save(&package)?.display()));
    }
    Ok(ExitCode::SUCCESS)
}
