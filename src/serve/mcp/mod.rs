//! The tools as an MCP server.

pub(crate) mod arguments;
pub(crate) mod batch;
mod elicitation;
mod progress;
mod shortcut;
mod stdio;

use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

pub(crate) use shortcut::PlainCall;
pub(crate) use stdio::{SessionError, serve as serve_stdio};

use crate::call::{Answer, Service};
use crate::guard::activity::reason;
use crate::json::reserved;
use crate::text::excerpt;
use crate::tools::session::Session;
use crate::tools::{Toolbox, resources};
use crate::upstream::Caller;

/// Answers MCP requests for one caller.
#[derive(Clone)]
pub(crate) struct Handler {
    pub service: Arc<Service>,
    pub tools: Arc<Toolbox>,
    pub caller: Arc<Caller>,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let api = self.service.api;
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.resources = (!api.resources.is_empty()).then(Default::default);
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(api.slug(), api.version).with_title(api.name))
            .with_instructions(self.tools.instructions(&self.service, &self.caller.catalogue))
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("Not a cursor of this list", None));
        }
        let mut list = ListToolsResult::with_all_items(self.tools.list(&self.caller.catalogue));
        list.cache_scope = Some(CacheScope::Private);
        Ok(list)
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = self.caller.traced(|name| context.meta.get(name)?.as_str());
        let arguments = arguments::take(&mut request);
        if let Some(tool) = self.tools.handwritten(&request.name) {
            // rmcp reads them into the tool's own types, with serde_json.
            if reserved::is_among(&arguments) {
                let fault = "This tool cannot take a name that starts with `$serde_json::private::`.";
                return Ok(CallToolResult::from(Answer::error(fault)).into());
            }
            request.arguments = Some(arguments);
            let service = self.service.clone();
            return tool.call(Session { service, caller }, request, context).await;
        }
        if self.may_ask(&request.name, Some(&arguments)) && elicitation::is_supported(&context) {
            return Box::pin(self.call_and_ask(&caller, &request, arguments, &context)).await;
        }
        let run = self.tools.run(&self.service, &caller, &request.name, arguments);
        let answer = tokio::select! {
            answer = run => answer,
            () = progress::until_cancelled(&context), if self.tools.is_script(&request.name) => {
                Some(Answer::error("The script was cancelled. Run the same code again to go on."))
            }
        };
        self.respond(&request.name, answer, &context)
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let listed = resources::offered(&self.caller.catalogue).map(|resource| {
            let mut entry = Resource::new(resource.uri, resource.name).with_mime_type(resources::MEDIA_TYPE);
            entry.description = Some(resource.description.to_owned()).filter(|text| !text.is_empty());
            entry
        });
        let mut list = ListResourcesResult::with_all_items(listed.collect());
        list.cache_scope = Some(CacheScope::Private);
        Ok(list)
    }

    /// Clients ask every server that has resources, and show a refusal as a fault.
    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let mut list = ListResourceTemplatesResult::with_all_items(Vec::new());
        list.cache_scope = Some(CacheScope::Private);
        Ok(list)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let unknown = || ErrorData::resource_not_found(format!("Unknown resource `{}`", excerpt(&request.uri)), None);
        let resource = resources::offered(&self.caller.catalogue)
            .find(|resource| resource.uri == request.uri)
            .ok_or_else(unknown)?;
        // rmcp copies one future for all kinds of request several times, so each must be small.
        let text = Box::pin(resources::read(&self.service, &self.caller, resource)).await;
        let contents = ResourceContents::text(
            text.map_err(|failure| ErrorData::internal_error(failure.text, None))?,
            resource.uri,
        );
        let mut result = ReadResourceResult::new(vec![contents.with_mime_type(resources::MEDIA_TYPE)]);
        result.cache_scope = Some(CacheScope::Private);
        Ok(result.into())
    }
}

impl Handler {
    fn respond(
        &self,
        tool: &str,
        answer: Option<Answer>,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match answer {
            Some(answer) if context.ct.is_cancelled() => Ok(CallToolResult::from(answer).into()),
            Some(answer) => Ok(CallToolResult::from(answer.delivered()).into()),
            None => {
                self.record_unknown(tool);
                Err(unknown_tool(tool))
            }
        }
    }

    /// A tool that the caller lacks may be the typed tool of an operation that is not granted.
    fn record_unknown(&self, tool: &str) {
        self.service.log.turned_away(&self.caller, tool, reason::UNKNOWN_TOOL);
    }
}

fn unknown_tool(name: &str) -> ErrorData {
    ErrorData::invalid_params(format!("Unknown tool `{}`", excerpt(name)), None)
}
