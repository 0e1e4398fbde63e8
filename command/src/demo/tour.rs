//! Plays a short conversation with the demo's server, and says how to have one of your own.

use std::process::ExitCode;
use std::{env, fs};

use serde_json::{Value, json};

use super::assistant::Assistant;
use super::program::{Program, scratch_folder};
use crate::build::Cache;
use crate::{Error, output};

/// The most characters of a block that are shown.
const SHOWN: usize = 1000;

const ARGUMENTS: [&str; 3] = ["server", "--allow-write", "Leads"];
const VARIABLES: [(&str, &str); 3] = [
    ("WHOLEAPI_DEMO_TOKEN", "demo-key-ana"),
    ("WHOLEAPI_DEMO_VERTICAL", "dealership"),
    ("WHOLEAPI_DEMO_SCRIPTS", "true"),
];

const SCRIPT: &str = "const stages = {}; \
    for await (const lead of items('leads_list')) stages[lead.stage] = (stages[lead.stage] ?? 0) + 1; \
    return stages";

pub fn run(program: &Program) -> Result<ExitCode, Error> {
    let state = scratch_folder()?;
    let played = Assistant::connect(program.isolated(&ARGUMENTS, &state).envs(VARIABLES)).and_then(|mut assistant| {
        let played = play(&mut assistant);
        assistant.leave().and(played)
    });
    fs::remove_dir_all(&state)?;
    played?;

    // An assistant passes on few of the user's variables, and must find the demo where it was built.
    let cache = program.cache.folder.to_string_lossy();
    let settings = json!({
        "command": env::current_exe()?.to_string_lossy(),
        "args": Value::from_iter(["demo"].into_iter().chain(ARGUMENTS)),
        "env": Value::from_iter(VARIABLES.into_iter().chain([(Cache::VARIABLE, &*cache)])),
    });
    output::print(format!(
        "\nTo let your own assistant try, add this to .mcp.json (Claude Code), \
         claude_desktop_config.json\n(Claude Desktop) or ~/.cursor/mcp.json (Cursor), \
         and ask it \"Which leads are open?\"\n\n{:#}\n\n\
         For your own API: wholeapi build openapi.yaml -o my-server",
        json!({"mcpServers": {"demo": settings}})
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn play(assistant: &mut Assistant) -> Result<(), Error> {
    let tools = assistant.tools()?;
    let names: Vec<_> = tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
    output::print(format!(
        "An MCP client has started the server of a made-up CRM, with writes granted for leads.\n\
         Its tools take {} bytes of context: {}.\n\
         The task: \"Priya Nair is after a van. Add her as a lead.\"",
        serde_json::to_vec(&tools)?.len(),
        names.join(", ")
    ))?;
    let mut scene = Scene { assistant, step: 0 };

    let search = json!({"query": "add a lead", "limit": 2});
    scene.show("Find the operation.", "search_operations", search, Meant::Answer)?;
    let describe = json!({"operation_id": "leads_create"});
    scene.show("Read what it takes.", "describe_operation", describe, Meant::Answer)?;

    let look_up = |params| json!({"operation_id": "contacts_list", "params": params});
    let caption = "Look her up. A misspelt filter is refused, never dropped in silence.";
    scene.call(caption, look_up(json!({"q": "Priya", "ctiy": "Riverton"})), Meant::Refusal)?;
    let caption = "Put right, it returns the API's answer, less a field that is marked sensitive.";
    let found = scene.call(caption, look_up(json!({"q": "Priya", "city": "Riverton"})), Meant::Answer)?;
    let contact = &serde_json::from_str::<Value>(&found)?["data"][0]["id"];

    let write = json!({"operation_id": "leads_create", "body": {"contact_id": contact, "title": "Van"}});
    scene.call("Write.", write.clone(), Meant::Answer)?;
    let caption = "A retry gets the first answer again, and makes no second lead.";
    scene.call(caption, write, Meant::Answer)?;

    let caption = "With --scripts, a chore of many calls or pages is one call. This counts the leads at each stage.";
    scene.show(caption, "run_script", json!({"code": SCRIPT}), Meant::Answer)?;

    let delete = json!({"operation_id": "contact_delete", "params": {"id": contact}});
    let caption = "A write that was not granted is not there at all.";
    scene.call(caption, delete, Meant::Refusal).map(drop)
}

/// What a step is there to show. The tour stops at anything else.
#[derive(PartialEq)]
enum Meant {
    Answer,
    Refusal,
}

struct Scene<'a> {
    assistant: &'a mut Assistant,
    step: usize,
}

impl Scene<'_> {
    fn call(&mut self, caption: &str, arguments: Value, meant: Meant) -> Result<String, Error> {
        self.show(caption, "call_operation", arguments, meant)
    }

    /// Prints one use of a tool, and returns the answer's first block.
    fn show(&mut self, caption: &str, tool: &str, arguments: Value, meant: Meant) -> Result<String, Error> {
        self.step += 1;
        output::print(format!("\n{}. {caption}\n> {tool} {arguments}", self.step))?;
        let answer = self.assistant.call(tool, arguments)?;
        for block in &answer.blocks {
            output::print(match block.char_indices().nth(SHOWN) {
                Some((end, _)) => format!("< {}… ({} bytes in all)", &block[..end], block.len()),
                None => format!("< {block}"),
            })?;
        }
        if answer.is_error != (meant == Meant::Refusal) {
            return Err(format!("step {} of the demo went wrong", self.step).into());
        }
        Ok(answer.blocks.into_iter().next().unwrap_or_default())
    }
}
