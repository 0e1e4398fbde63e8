//! What a command-line user counts on: help, completions, exit codes, colour, and early refusals.

use crate::folder::{Folder, Run};

const DOCUMENT: &str = "openapi: 3.1.0\ninfo: {title: Pets}\npaths: {/pets: {get: {}}}";

fn folder() -> Folder {
    Folder::with(&[("api.yaml", DOCUMENT), ("broken.yaml", "a: b: c")])
}

#[test]
fn exit_codes_tell_success_from_faults_and_wrong_usage() {
    let folder = folder();
    for (arguments, code) in [
        (&["check", "api.yaml"][..], 0),
        (&["check", "broken.yaml"], 1),
        (&["build", "broken.yaml", "-o", "server"], 1),
        (&["build", "api.yaml"], 2),
        (&["bulid"], 2),
    ] {
        assert_eq!(folder.run(arguments).code, Some(code), "{arguments:?}");
    }
}

#[test]
fn check_answers_in_json_whether_it_passes_or_fails() {
    let folder = folder();
    let result =
        |name| -> serde_json::Value { serde_json::from_str(&folder.run(&["check", name, "--json"]).stdout).unwrap() };
    assert_eq!(result("api.yaml")["operations"], 1);
    let error = result("broken.yaml")["errors"][0].to_string();
    assert!(error.contains("broken.yaml:1:5: invalid YAML"), "{error}");
}

#[test]
fn check_says_what_it_withholds_and_counts_it_as_served() {
    let document = "{openapi: 3.0.3, paths: {/tokens: {post: {responses: {200: {content: {application/json:
        {schema: {properties: {token: {type: string}}}}}}}}}}}";
    let folder = Folder::with(&[("api.yaml", document)]);
    let said = folder.run(&["check", "api.yaml"]).stdout;
    assert!(said.contains("POST /tokens: its answer holds `token`") && said.contains("secrets: token"), "{said}");
    let result: serde_json::Value = serde_json::from_str(&folder.run(&["check", "api.yaml", "--json"]).stdout).unwrap();
    assert_eq!([&result["operations"], &result["hidden"]], [1, 0]);
    assert_eq!(result["secrets"]["operations"][0]["operation"], "POST /tokens");
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let is_coloured = |variables: &[&str]| {
        let folder = folder();
        let mut command = folder.command(&["check", "broken.yaml"]);
        command.env_remove("NO_COLOR");
        command.envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stderr.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn completions_name_the_subcommands() {
    let run = folder().run(&["completions", "fish"]);
    assert!(run.stdout.contains("complete -c wholeapi") && run.stdout.contains(r#"-a "build""#), "{run:?}");
}

#[test]
fn a_missing_toolchain_gets_a_message_that_says_what_to_install() {
    let folder = folder();
    let mut command = folder.command(&["build", "api.yaml", "-o", "server"]);
    let run = Run::from(command.env("PATH", folder.path("none")).output().unwrap());
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.contains("install Rust from https://rustup.rs"), "{run:?}");
    assert!(!folder.path("server").exists());
}

#[test]
fn an_output_that_cannot_be_is_refused_before_compiling() {
    let folder = folder();
    for (output, fault) in
        [(".", "is not a file"), ("api.yaml", "is an input of this command"), ("api.yaml/server", "cannot write")]
    {
        let run = folder.run(&["build", "api.yaml", "-o", output]);
        assert!(run.code == Some(1) && run.stderr.contains(fault), "{run:?}");
    }
}
