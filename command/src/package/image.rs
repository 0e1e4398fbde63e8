//! An OCI image archive. Its one layer holds a static server, and a folder for the store.

use serde_json::{Value, json};

use super::archive::{Entry, gzip, sha256, tar};
use super::release::Release;
use super::server::{Cpu, Server};
use crate::Error;

/// The user that minimal images usually call `nonroot`.
const USER: u64 = 65532;
const INDEX: &str = "application/vnd.oci.image.index.v1+json";
const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

/// The files of an archive that are named by their content.
struct Blobs(Vec<Entry<'static>>);

pub fn pack(release: &Release) -> Result<Vec<u8>, Error> {
    let reference = format!("{}:{}", release.name, release.version);
    let mut blobs = Blobs(Vec::new());
    let (mut manifests, mut for_docker) = (Vec::new(), Vec::new());
    for server in &release.servers {
        let layer = layer(server)?;
        let platform = json!({"architecture": if server.cpu == Cpu::X64 { "amd64" } else { "arm64" }, "os": "linux"});
        let config = config(release, &platform, &layer).to_string();
        let config = blobs.add("application/vnd.oci.image.config.v1+json", config.into());
        let layer = blobs.add("application/vnd.oci.image.layer.v1.tar+gzip", gzip(&layer)?);
        // Docker's older store loads one platform: the last, which is x86-64 if that is there.
        for_docker = vec![json!({"Config": path_of(&config), "RepoTags": [reference], "Layers": [path_of(&layer)]})];
        let manifest = json!({"schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": [layer]});
        let mut manifest = blobs.add(MANIFEST, manifest.to_string().into());
        manifest["platform"] = platform;
        manifests.push(manifest);
    }
    let mut image = match &manifests[..] {
        [only] => only.clone(),
        several => blobs.add(INDEX, index(several).to_string().into()),
    };
    image["annotations"] = json!({"org.opencontainers.image.ref.name": release.version});

    let mut entries = vec![
        Entry::json("oci-layout", &json!({"imageLayoutVersion": "1.0.0"})),
        Entry::json("index.json", &index(&[image])),
        Entry::json("manifest.json", &for_docker.into()),
        Entry::folder("blobs"),
        Entry::folder("blobs/sha256"),
    ];
    entries.append(&mut blobs.0);
    Ok(tar(&entries)?)
}

fn layer(server: &Server) -> Result<Vec<u8>, Error> {
    if server.is_dynamic() {
        let remedy = "build it with `wholeapi build`, or with `-C target-feature=+crt-static`";
        return Err(format!("{} needs shared libraries, and an image has none; {remedy}", server.path.display()).into());
    }
    Ok(tar(&[
        Entry::program("server", &server.bytes),
        Entry { owner: USER, mode: 0o700, ..Entry::folder("state") },
        Entry { mode: 0o1777, ..Entry::folder("tmp") },
    ])?)
}

fn config(release: &Release, platform: &Value, layer: &[u8]) -> Value {
    let mut labels = json!({
        "org.opencontainers.image.title": release.title(),
        "org.opencontainers.image.description": release.description(),
        "org.opencontainers.image.version": release.version,
        "org.opencontainers.image.authors": release.author,
    });
    if let Some(name) = &release.registry_name {
        // The registry takes this for proof that the image and the listing have one owner.
        labels["io.modelcontextprotocol.server.name"] = name.as_str().into();
    }
    let mut config = platform.clone();
    config["config"] = json!({
        "User": format!("{USER}:{USER}"),
        "Entrypoint": ["/server"],
        "Env": ["HOME=/state", "WHOLEAPI_STATE_DIR=/state"],
        "WorkingDir": "/state",
        "Labels": labels,
    });
    config["rootfs"] = json!({"type": "layers", "diff_ids": [format!("sha256:{}", sha256(layer))]});
    config
}

fn index(manifests: &[Value]) -> Value {
    json!({"schemaVersion": 2, "mediaType": INDEX, "manifests": manifests})
}

impl Blobs {
    /// Adds a blob, and returns its descriptor.
    fn add(&mut self, media_type: &str, bytes: Vec<u8>) -> Value {
        let descriptor =
            json!({"mediaType": media_type, "digest": format!("sha256:{}", sha256(&bytes)), "size": bytes.len()});
        self.0.push(Entry::file(path_of(&descriptor), bytes));
        descriptor
    }
}

fn path_of(descriptor: &Value) -> String {
    format!("blobs/{}", descriptor["digest"].as_str().unwrap_or_default().replace(':', "/"))
}
