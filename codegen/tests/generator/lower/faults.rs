//! Each fault of lowering, with a minimal input and its exact message.

use crate::folder::Folder;

const HEAD: &str = "openapi: 3.1.0\ninfo: {title: Pets, version: '1'}";
const PETS: &str = r#"
paths:
  /pets/{id}:
    parameters: [{name: id, in: path}]
    get: {operationId: getPet, tags: [Pets]}
    put: {operationId: putPet, tags: [Pets], x-internal: true}
components:
  schemas:
    Pet: {properties: {secret: {}}}
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
"#;

fn pin(name: &str, document: &str, config: &str) {
    let document = format!("{HEAD}{document}");
    let mut files = vec![("api.yaml", &*document)];
    files.extend((!config.is_empty()).then_some(("wholeapi.toml", config.trim_start())));
    let transcript = Folder::with(&files).checked(&files);
    insta::with_settings!({snapshot_path => "../../../../snapshots/lower", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, transcript);
    });
}

#[test]
fn what_cannot_be_supported_is_skipped_and_the_rest_is_served() {
    let document = r##"
paths:
  /served: {get: {x-acme-tier: beta}}
  /stray/{brace: {get: {}}
  /up/../down: {get: {}}
  /a#b/{id}: {get: {parameters: [{name: id, in: path}]}}
  /find?q=name:{name}: {get: {}}
  /tunnel: {additionalOperations: {CONNECT: {}}}
  /shapes:
    get: a string
    put: {parameters: {name: a, in: query}}
    post: {requestBody: [a]}
  /broken:
    get: {parameters: [$ref: "#/nowhere"]}
    put: {parameters: [{name: a, in: body, required: true}]}
    post: {parameters: [{name: a b, in: header, required: true}]}
"##;
    pin("skipped", document, "");
}

#[test]
fn a_fault_that_costs_only_a_check_is_a_warning() {
    let operations = r##"
servers: [url: "https://{region}.example"]
paths:
  /a/{undeclared}: {get: {operationId: same}}
  /b: {get: {operationId: same}}
  /logout: {get: {}, gett: {}}
  /moved: {$ref: "#/nowhere"}
  /c:
    get:
      x-destructve: true
      x-tier: [a]
      responses: {200: {$ref: "#/nowhere"}}
      parameters:
        - {name: lost, in: path}
        - {name: Host, in: header}
        - {name: a b, in: cookie}
        - {name: b, in: nowhere}
        - {name: c, in: query, style: matrix}
"##;
    pin("operation_warnings", operations, "");
    let schemas = r##"
paths:
  /a:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                a: {pattern: "("}
                b: {pattern: /b/i}
                c: {type: text}
                d: {type: integer, enum: [one]}
                e: {$ref: "#/nowhere"}
"##;
    pin("schema_warnings", schemas, "");
    let key = "{get: {parameters: [{name: api_key, in: query}]}}";
    pin("guessed_credential", &format!("\npaths: {{/a: {key}, /b: {key}}}"), "");
    pin("nothing_served", "\npaths: {}", "");
}

#[test]
fn a_marker_that_would_fail_to_guard_stops_the_build() {
    let document = r#"
paths:
  /a:
    get:
      x-sensitive: yes please
      x-area: [A, B]
      x-scopes: {read: true}
  /b:
    get:
      responses:
        200: {x-sensitive: true}
"#;
    pin("markers", document, "");
    pin("paths_is_a_list", "\npaths: [/pets]", "");
}

#[test]
fn a_marker_that_nothing_heeds_is_reported() {
    let document = r##"
paths:
  x-sensitive: true
  /a:
    post:
      x-identity: true
      x-scope: [read]
      parameters: [{name: as, in: query, required: true, x-internal: true}]
      requestBody: {$ref: "#/components/requestBodies/A", x-sensitive: true}
      responses:
        x-sensitive: true
        200: {$ref: "#/components/responses/A", x-sensitive: true}
        default:
          headers: {X-A: {schema: {x-sensitive: true}}, X-B: {schema: {$ref: "#/components/schemas/A"}}}
components:
  requestBodies: {A: {}}
  responses:
    A: {content: {x-sensitive: true, application/json: {schema: {$ref: "#/components/schemas/A"}}}}
  schemas:
    A:
      x-internal: true
      properties:
        x-sensitive: true
        a: {x-sensitive: true}
        b: {x-internal: true}
        c: {x-identiy: true, x-acme-sensitve: true, x-poll-interval: 5}
"##;
    pin("stray_markers", document, "");
}

#[test]
fn a_config_that_would_guard_less_than_it_seems_to_stops_the_build() {
    let document = r##"
paths:
  /a: {get: {x-verticals: [healthcare], responses: {200: {schema: {$ref: "#/components/schemas/Shown"}}}}}
  /b: {delete: {x-destructive: true}, put: {}}
components:
  schemas:
    Shown: {properties: {pin: {}, name: {x-identity: true}}}
    Unused: {properties: {pin: {}}}
    Spare: {properties: {code: {}}}
"##;
    let config = r#"
cut_identity_in = ["helthcare", "schools"]
rule = [
  { match = { method = "GET", path = ["/a", "/b"] }, area = "A" },
  { match.path = "/a" },
  { match.path = "/c*", verticals = [] },
  { match.path = "/b", read_only = true },
]
field = [{ schema = ["Unused", "Spare"], name = "pin", sensitive = true }, { schema = "Spare", name = "code", sensitive = true }]
"#;
    pin("weak_guards", document, config);
    pin("identity_never_cut", document, "field = [{ schema = 'Shown', name = 'pin', identity = true }]");
}

#[test]
fn a_tool_is_checked_against_its_operations_schemas() {
    let document = r#"
paths:
  /pets:
    get:
      parameters:
        - {name: limit, in: query, schema: {type: integer, maximum: 10}}
        - {name: kinds, in: query, schema: {type: array, items: {enum: [cat]}}}
      responses: {200: {schema: {items: {properties: {owner: {properties: {name: {}}}, more: {}}}}}}
"#;
    let config = r#"
[[tool]]
name = "pets"
operation = "pets_list"
fixed = { limit = 500, kinds = ["dog"] }
fields = ["owner.name", "owner.nmae", "more.any"]
"#;
    pin("tool_values", document, config);
}

#[test]
fn a_reference_to_the_network_stops_the_build_only_where_it_is_needed() {
    let document = r#"
paths:
  /served: {get: {responses: {default: {schema: {$ref: "https://api.invalid/needed"}}}}}
  /hidden: {get: {x-internal: true, parameters: [$ref: "https://api.invalid/hidden"]}}
components: {schemas: {Unused: {$ref: "https://api.invalid/unused"}}}
"#;
    pin("network", document, "");
}

#[test]
fn a_config_that_cannot_be_read_stops_the_build() {
    pin("config_syntax", PETS, "name = pets");
    let keys = "nmae = 'pets'\n[[rule]]\nmatch.tags = 'Pets'\nsenstive = true\ntimeout = 0";
    pin("config_keys", PETS, keys);
}

#[test]
fn a_safety_rule_that_matches_nothing_stops_the_build() {
    let config = r#"
exclude = [{ tag = "Pet" }]
cut_identity_in = ["clinics"]
rule = [
  { match.id = ["getPet", "getPte"], sensitive = true },
  { match = { id = "getPet", method = "PUT" }, destructive = true },
  { match.path = "/pets/*", multi_segment = "di" },
]
field = [{ schema = "Pet", name = "secrte", sensitive = true }, { schema = "Pet", name = "secret" }]
"#;
    pin("rules_without_match", PETS, config);
    let harmless = "rule = [{ match.tag = 'Dogs', tier = 'beta' }, { match.id = 'putPet', internal = false }]";
    pin("rules_without_effect", PETS, harmless);
}

#[test]
fn a_setting_that_cannot_hold_stops_the_build() {
    let config = r#"
redirect_hosts = ["https://files.example"]
credential.scheme = "keys"
rule = [
  { match.id = "getPet", id = "GetPet" },
  { match.tag = "Pets", id = "pet" },
  { match.id = "getPet", id = "put_pet" },
  { match.id = "getPet", area = "" },
]
"#;
    pin("settings", PETS, config);
    pin("credential_parameter", PETS, "credential.parameters = 'token'");
}

#[test]
fn an_approval_rule_that_would_not_hold_what_it_says_is_reported() {
    let document = r#"
paths:
  /letters:
    get: {operationId: listLetters}
    post: {operationId: sendLetter, requestBody: {content: {application/json: {schema: {properties: {to: {}}}}}}}
"#;
    let config = r#"
approval = [
  { free = 1 },
  { area = "letter" },
  { operation = "listLetters" },
  { operation = "POST /letters", distinct = "to" },
  { area = "LETTERS", distinct = "body.too" },
  { area = "*", distinct = "body.to.id" },
]
"#;
    pin("approvals", document, config);
}

#[test]
fn a_lookup_that_could_not_be_made_is_reported() {
    let document = r#"
paths:
  /people:
    get: {operationId: listPeople}
  /teams/{team}/people/{id}:
    get:
      operationId: getPerson
      parameters: [{name: team, in: path, required: true}, {name: id, in: path, required: true}]
  /letters:
    post: {operationId: sendLetter, requestBody: {content: {application/json: {schema: {properties: {to: {}}}}}}}
"#;
    let config = r#"
[[approval]]
area = "*"
lookup = [
  { field = "body.to", operation = "sendLetter", show = "name" },
  { field = "body.to", operation = "listPeople", show = "name" },
  { field = "body.too", operation = "getPerson", show = "name" },
]
"#;
    pin("lookups", document, config);
}

#[test]
fn a_login_that_cannot_work_stops_the_build() {
    let cases = [
        ("operation = 'sign_im'\ntoken = 'a'", "no operation `sign_im`"),
        ("operation = 'GET /session'\ntoken = 'a'", "is not a POST"),
        ("operation = 'sign_in'", "one of `token` and `cookie`"),
        ("cookie = 'a'", "one of `operation` and `form`"),
        ("form = '/login'\ncookie = 'a'\ncsrf_cookie = 'b'", "go together"),
    ];
    let document = format!("{HEAD}\npaths: {{/session: {{get: {{}}, post: {{operationId: sign_in}}}}}}");
    for (login, words) in cases {
        let folder =
            crate::folder::Folder::with(&[("api.yaml", &*document), ("wholeapi.toml", &format!("[login]\n{login}"))]);
        let error = wholeapi_codegen::Builder::new(folder.path("api.yaml")).lower().err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}
