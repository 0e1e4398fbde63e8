//! The server of the pinned document.

#[test]
fn the_pinned_catalogue_is_as_reviewed() {
    insta::with_settings!({snapshot_path => "../snapshots", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("catalogue", wholeapi::catalogue!());
    });
}

#[cfg(unix)]
#[test]
fn bash_completes_its_options() {
    let script = r#"eval "$("$0" completions bash)"
        name=${0##*/}; COMP_WORDS=("$name" "$1"); COMP_CWORD=1
        $(complete -p "$name" | sed 's/.*-F \([^ ]*\).*/\1/') "$name" "$1" "$name"
        echo "${COMPREPLY[@]}""#;
    let mut bash = std::process::Command::new("bash");
    let run = bash.args(["-c", script, env!("CARGO_BIN_EXE_wholeapi-server"), "--allow-w"]).output().unwrap();
    assert_eq!(run.stdout, b"--allow-write\n", "{run:?}");
}
