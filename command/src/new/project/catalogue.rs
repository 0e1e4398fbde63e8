//! Fails when what can be called, or by whom, is not what `snapshots/` says.

#[test]
fn the_catalogue_is_as_reviewed() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../snapshots");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_description("If the change is meant: INSTA_UPDATE=always cargo test");
    settings.bind(|| insta::assert_snapshot!("catalogue", wholeapi::catalogue!()));
}
