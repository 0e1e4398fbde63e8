//! The tools: what a caller is shown, and which code answers each.

mod builtin;
pub(crate) mod call;
pub(crate) mod describe;
mod input;
mod instructions;
pub(crate) mod library;
pub(crate) mod resources;
pub(crate) mod script;
pub(crate) mod search;
pub(crate) mod session;
mod typed;

use std::sync::{Arc, OnceLock};

use rmcp::model::{JsonObject, Tool, ToolAnnotations};

pub(crate) use input::Input;

use crate::call::Answer;
use crate::call::Service;
use crate::catalogue::Catalogue;
use crate::guard::Stop;
use crate::guard::activity::reason;
use crate::table::{Api, Operation};
use crate::tools::library::Handwritten;
use crate::upstream::Caller;
use call::CallTool;
use script::{Places, ScriptTool};
use typed::TypedTools;

/// The most bytes of the API's name that descriptions repeat.
const LONGEST_NAME: usize = 72;

/// How the operations are offered.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Surface {
    Generic,
    /// Reads and writes have a tool each.
    Split,
    /// A tool for each operation.
    Each,
}

/// A handwritten tool would hide another.
#[derive(Debug, thiserror::Error)]
#[error("two tools are named `{0}`; rename the handwritten one")]
pub(crate) struct NameTaken(String);

/// A server's tools, of which each caller sees those that their catalogue allows.
pub(crate) struct Toolbox {
    api: &'static Api,
    surface: Surface,
    typed: OnceLock<Vec<TypedTools>>,
    handwritten: Vec<Handwritten>,
    /// Absent unless scripts are on.
    scripts: Option<Places>,
    has_folder: bool,
}

impl Toolbox {
    pub fn new(api: &'static Api, surface: Surface, scripts: bool, has_folder: bool) -> Self {
        Toolbox {
            api,
            surface,
            typed: OnceLock::new(),
            handwritten: Vec::new(),
            scripts: scripts.then(Places::default),
            has_folder,
        }
    }

    /// Adds tools of the user's own, unless one would hide another tool.
    pub fn with_handwritten(mut self, tools: &[Handwritten]) -> Result<Self, NameTaken> {
        for own in tools {
            let name = &*own.tool.name;
            let call_tools = [CallTool::Any, CallTool::Reads, CallTool::Writes].map(CallTool::name);
            if [search::NAME, describe::NAME].contains(&name)
                || call_tools.contains(&name)
                || self.is_script(name)
                || builtin::tools(self.api).any(|tool| tool.name == name)
                || self.typed().any(|tools| tools.has(name))
                || self.handwritten(name).is_some()
            {
                return Err(NameTaken(name.into()));
            }
            self.handwritten.push(own.clone());
        }
        Ok(self)
    }

    pub fn handwritten(&self, name: &str) -> Option<&Handwritten> {
        self.handwritten.iter().find(|own| own.tool.name == name)
    }

    pub fn is_script(&self, name: &str) -> bool {
        self.scripts.is_some() && ScriptTool::ALL.map(ScriptTool::name).contains(&name)
    }

    /// All of the caller's tools. The list has no pages, since Gemini CLI reads only the first.
    pub fn list(&self, catalogue: &Catalogue) -> Vec<Tool> {
        let api_name = self.api_name();
        let mut tools = Vec::new();
        if self.surface != Surface::Each {
            tools.extend([search::tool(&api_name), describe::tool()]);
        }
        tools.extend(self.call_tools(catalogue).map(|tool| tool.tool(&api_name, catalogue, self.has_folder)));
        tools.extend(self.script_tools(catalogue).map(|tool| tool.tool(catalogue)));
        tools.extend(builtin::tools(self.api));
        tools.extend(self.handwritten.iter().map(|own| own.tool.clone()));
        tools.extend(self.typed().flat_map(|typed| typed.offered(catalogue)).map(|tool| tool.announce()));
        tools
    }

    /// The answer of one of the caller's tools, or `None` if it has none of this name.
    pub async fn run(
        &self,
        service: &Arc<Service>,
        caller: &Arc<Caller>,
        name: &str,
        arguments: JsonObject,
    ) -> Option<Answer> {
        let catalogue = &caller.catalogue;
        let is_generic = self.surface != Surface::Each;
        let asked_for = arguments.get("operation_id").and_then(|id| id.as_str()).map(str::to_owned);
        let outcome = if is_generic && name == search::NAME {
            search::run(catalogue, Input::new(arguments))
        } else if is_generic && name == describe::NAME {
            describe::run(service, caller, Input::new(arguments))
        } else if let Some(tool) = self.call_tools(catalogue).find(|tool| tool.name() == name) {
            Box::pin(tool.run(service, caller, Input::new(arguments))).await
        } else if let Some((places, tool)) = self.script(name, catalogue) {
            Box::pin(tool.run(places, service, caller, Input::new(arguments))).await
        } else if let Some(tool) = self.typed().find_map(|tools| tools.get(name, catalogue)) {
            Box::pin(tool.run(service, caller, arguments)).await
        } else {
            Box::pin(builtin::run(service, caller, name, Input::new(arguments))).await?
        };
        // The call path has recorded whatever reached it.
        if let Err(Answer { stop: Some(stop), .. }) = &outcome
            && let Stop::Invalid { subject, faults } = &**stop
            && subject == name
            && ![search::NAME, describe::NAME].contains(&name)
        {
            service.log.turned_away(caller, asked_for.as_deref().unwrap_or(name), &reason::malformed(faults));
        }
        Some(outcome.unwrap_or_else(|refusal| refusal))
    }

    /// The API's name, cut so that the tools cost about the same context for any API.
    fn api_name(&self) -> String {
        let name = self.api.name;
        name[..name.floor_char_boundary(LONGEST_NAME)].replace(char::is_control, " ")
    }

    /// The tools that call any operation by its id.
    fn call_tools(&self, catalogue: &Catalogue) -> impl Iterator<Item = CallTool> {
        let call_tools: &[CallTool] = match self.surface {
            Surface::Generic => &[CallTool::Any],
            Surface::Split => &[CallTool::Reads, CallTool::Writes],
            Surface::Each => &[],
        };
        call_tools
            .iter()
            .copied()
            .filter(|tool| *tool != CallTool::Writes || catalogue.operations().any(Operation::writes))
    }

    fn script_tools(&self, catalogue: &Catalogue) -> impl Iterator<Item = ScriptTool> {
        let is_split = || self.surface == Surface::Split && catalogue.operations().any(Operation::writes);
        let count = if self.scripts.is_none() { 0 } else { 1 + usize::from(is_split()) };
        ScriptTool::ALL.into_iter().take(count)
    }

    fn script(&self, name: &str, catalogue: &Catalogue) -> Option<(&Places, ScriptTool)> {
        self.scripts.as_ref().zip(self.script_tools(catalogue).find(|tool| tool.name() == name))
    }

    fn typed(&self) -> impl Iterator<Item = &TypedTools> {
        let each = (self.surface == Surface::Each).then_some(self.api.each_tools);
        let read = || [self.api.config_tools].into_iter().chain(each).map(TypedTools::read).collect();
        self.typed.get_or_init(read).iter()
    }
}

/// A tool that changes nothing, and answers from what the server knows.
fn read_only_tool(name: &'static str, title: &str, description: String, schema: JsonObject) -> Tool {
    Tool::new(name, description, schema)
        .with_title(title)
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
}
