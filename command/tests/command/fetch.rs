//! A document from a URL or from standard input. The end-to-end tests have TLS and `build`.

use std::fs::{self, File};
use std::io::Write;

use wholeapi_codegen::Builder;

use crate::folder::{Folder, Run};
use crate::site::{Site, redirect, reply};

const DOCUMENT: &str = "openapi: 3.1.0\ninfo: {title: Pets}\nservers: [{url: /v1}]\npaths: {/pets: {get: {}}}";

fn newer() -> String {
    DOCUMENT.replace("{/pets:", "{/toys: {get: {}}, /pets:")
}

fn with_token(folder: &Folder, arguments: &[&str]) -> Run {
    folder.command(arguments).args(["--token-env", "TOKEN"]).env("TOKEN", "hush").output().unwrap().into()
}

#[track_caller]
fn assert_refused(run: &Run, reason: &str) {
    assert!(run.code != Some(0) && run.stderr.contains(reason) && !run.stderr.contains("hush"), "{run:?}");
}

#[test]
fn the_credential_follows_a_redirect_only_within_its_origin() {
    let elsewhere = Site::publishing(DOCUMENT);
    let away = elsewhere.at("/copy");
    let site = Site::start(move |head| redirect(if head.starts_with("get /first") { "/second" } else { &away }));
    let run = with_token(&Folder::with(&[]), &["check", &site.at("/first"), "--header-env", "X-Key=TOKEN"]);
    assert!(run.stdout.starts_with("Pets: 1 operation served"), "{run:?}");
    let has_both = |head: &String| head.contains("authorization: bearer hush") && head.contains("x-key: hush");
    assert_eq!(Vec::from_iter(site.requests().iter().map(has_both)), [true, true]);
    assert_eq!(Vec::from_iter(elsewhere.requests().iter().map(|head| head.contains("hush"))), [false]);
}

#[test]
fn what_is_not_a_document_is_refused_with_its_cause() {
    let folder = Folder::with(&[]);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packed.write_all(&[b' '; 1 << 20]).unwrap();
    let too_much = packed.finish().unwrap().repeat(129);
    for (answer, reason) in [
        (reply("401 Unauthorized", "hush"), "it answered 401 Unauthorized. Give a credential with --token-env"),
        (reply("200 OK", "<!doctype html>"), "it is a web page"),
        (redirect("/again"), "redirects more than 10 times"),
        (redirect("file:///openapi.json"), "not a plain web URL"),
        (b"HTTP/1.1 200 OK\r\ncontent-length: 999999999\r\n\r\n".to_vec(), "larger than 128 MiB"),
        (reply("200 OK\r\ncontent-encoding: gzip", too_much), "larger than 128 MiB"),
        (format!("HTTP/1.1 200 OK\r\ncontent-length: 999\r\n\r\n{DOCUMENT}").into(), "cannot fetch"),
    ] {
        let site = Site::start(move |_| answer.clone());
        assert_refused(&folder.run(&["check", &site.at("/openapi?token=hush")]), reason);
    }
    let site = Site::publishing(DOCUMENT);
    let run = folder.run(&["check", &site.url.replace("//", "//ana:hush@"), "--json"]);
    assert_refused(&run, "holds a user or password");
    assert!(run.stdout.contains(r#""errors":["the URL holds"#) && site.requests().is_empty(), "{run:?}");
}

#[test]
fn a_proxy_is_used_for_its_own_scheme_and_not_for_hosts_in_no_proxy() {
    let (site, proxy) = (Site::publishing(DOCUMENT), Site::publishing(&newer()));
    let served = |variables: &[(&str, &str)]| {
        let folder = Folder::with(&[]);
        let mut command = folder.command(&["check", &site.at("/openapi"), "--json"]);
        let run = Run::from(command.env_clear().envs(variables.iter().copied()).output().unwrap());
        serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()["operations"].clone()
    };
    assert_eq!(served(&[("http_proxy", &proxy.url)]), 2);
    assert_eq!(served(&[("HTTPS_PROXY", &proxy.url)]), 1);
    assert_eq!(served(&[("HTTP_PROXY", &proxy.url), ("NO_PROXY", "127.0.0.1")]), 1);
}

#[test]
fn a_document_that_is_in_no_file_reads_none() {
    let folder = Folder::with(&[("wholeapi.toml", "name = 'other'"), ("item.yaml", "get: {}")]);
    let piped = |document: &str| -> Run {
        folder.write("piped", document);
        folder.command(&["check", "-"]).stdin(File::open(folder.path("piped")).unwrap()).output().unwrap().into()
    };
    assert!(piped(DOCUMENT).stdout.starts_with("Pets: 1 operation served"));
    assert_refused(&piped("a: b: c"), "<stdin>:1:5");
    for reference in ["item.yaml", folder.path("item.yaml").to_str().unwrap()] {
        let document = DOCUMENT.replace("{get: {}}", &format!("{{$ref: '{reference}'}}"));
        assert_refused(&piped(&document), "is in another file");
        assert_refused(&folder.run(&["check", &Site::publishing(&document).url]), "is in another file");
    }
}

#[test]
fn diff_compares_a_file_with_its_url_under_one_config() {
    let folder = Folder::with(&[("openapi.yaml", DOCUMENT), ("wholeapi.toml", "name = 'own'")]);
    let (same, changed) = (Site::publishing(DOCUMENT), Site::publishing(&newer()));
    assert_eq!(folder.run(&["diff", "openapi.yaml", &same.url]).stdout, "No changes.\n");
    assert!(folder.run(&["diff", &same.url, &changed.url]).stdout.contains("toys"));
    assert_refused(&with_token(&folder, &["diff", &same.url, &changed.url]), "different origins");
    assert_refused(&folder.run(&["diff", "-", "-"]), "only one of the documents");
}

#[test]
fn relative_servers_are_resolved_against_the_source() {
    let source = "http://docs.test:81/api/spec.json?format=json";
    for (head, expected) in [
        ("openapi: 3.1.0", "http://docs.test:81"),
        ("openapi: 3.1.0\nservers: [{url: .}]", "http://docs.test:81/api"),
        ("openapi: 3.1.0\nservers: [{url: v2/}]", "http://docs.test:81/api/v2"),
        ("openapi: 3.1.0\nservers: [{url: '/{v}', variables: {v: {default: a}}}]", "http://docs.test:81/{v}"),
        ("openapi: 3.1.0\nservers: [{url: api.example.com/v1}]", "https://api.example.com/v1"),
        ("swagger: '2.0'\nbasePath: /v1", "http://docs.test:81/v1"),
        ("swagger: '2.0'\nhost: 'docs.test:81'\nbasePath: /v1", "http://docs.test:81/v1"),
        ("swagger: '2.0'\nhost: other.test", "https://other.test"),
    ] {
        let builder = Builder::from_bytes("document", format!("{head}\npaths: {{}}").into());
        assert_eq!(builder.source(source.parse().unwrap()).lower().unwrap().api.server.url, expected, "{head}");
    }
}

#[test]
fn a_new_project_records_its_source_and_update_follows_it() {
    let folder = Folder::with(&[("published", DOCUMENT), ("own.toml", "[[rule]]\nmatch.path = '/pets'\ntier = 'a'")]);
    let published = folder.path("published");
    let site = Site::start(move |_| reply("200 OK", fs::read(&published).unwrap()));
    let url = site.at("/spec?format=yaml");
    let run = with_token(&folder, &["new", "made", "--spec", &url, "--config", "own.toml"]);
    assert!(run.code == Some(0) && run.stderr.contains("repository secrets: API_TOKEN"), "{run:?}");

    // As the project's build script reads it.
    let pinned = folder.path("made/openapi.yaml");
    let api = Builder::new(&pinned).lower().unwrap().api;
    assert_eq!((api.source, api.server.url), (Some(url), site.at("/v1")));
    assert_eq!((site.requests().len(), api.operations[0].tier.as_deref()), (1, Some("a")));

    folder.write("published", "paths: [");
    assert_refused(&folder.run(&["update", "made/openapi.yaml"]), "invalid YAML");
    assert_eq!(fs::read_to_string(&pinned).unwrap(), DOCUMENT);
    folder.write("published", newer());
    let run = folder.run(&["update", "made/openapi.yaml"]);
    assert!(run.code == Some(0) && run.stdout.contains("toys"), "{run:?}");
    assert_eq!(fs::read_to_string(&pinned).unwrap(), newer());
}

#[test]
fn a_credential_in_the_query_is_sent_and_not_recorded() {
    let (folder, site) = (Folder::with(&[]), Site::publishing(DOCUMENT));
    let run = folder.run(&["new", "made", "--spec", &site.at("/spec?api_key=hush")]);
    assert!(site.requests()[0].starts_with("get /spec?api_key=hush ") && !run.stderr.contains("hush"), "{run:?}");
    assert_eq!(Builder::new(folder.path("made/openapi.yaml")).lower().unwrap().api.source, Some(site.at("/spec")));
}
