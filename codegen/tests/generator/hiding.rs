//! Markers that would not hide what they seem to.

use crate::folder::Folder;

#[test]
fn each_is_reported() {
    let document = "\
openapi: 3.1.0
info: {title: Hiding, version: '1'}
x-sensitive: true
tags: [{name: Admin, x-sensitive: true}]
components: {parameters: {Pin: {name: pin, in: query}}}
paths:
  /keys:
    get: {x-sensitive: true}
  /keys/:
    get:
      tags: [Admins]
      x-readonly: false
      parameters: [{$ref: '#/components/parameters/Pin', x-sensitive: true}]
      responses: {200: {headers: {X-Next: {x-sensitive: true}}}}
";
    let run = Folder::with(&[("api.yaml", document)]).check("api.yaml");
    assert_eq!(run.code, Some(1));
    for words in [
        "sends the same requests as the sensitive GET /keys",
        "beside this `$ref`",
        "a marker here would guard nothing",
        "`x-readonly` is not a marker",
    ] {
        assert!(run.stderr.contains(words), "{words}: {}", run.stderr);
    }
    assert_eq!(run.stderr.matches("hides no operation").count(), 2, "{}", run.stderr);
}
