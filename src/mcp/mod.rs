//! The tools as an MCP server.

mod stdio;

use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

pub(crate) use stdio::serve as serve_stdio;

use crate::caller::Caller;
use crate::service::Service;
use crate::text::excerpt;
use crate::tools;

/// Answers MCP requests for one caller.
#[derive(Clone)]
pub(crate) struct Handler {
    pub service: Arc<Service>,
    pub caller: Arc<Caller>,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let api = self.service.api;
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(api.slug(), api.version).with_title(api.name))
            .with_instructions(tools::instructions(&self.caller))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut list = ListToolsResult::with_all_items(tools::list(&self.caller));
        list.cache_scope = Some(CacheScope::Private);
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        match tools::run(&self.service, &self.caller, &request.name, arguments).await {
            Some(answer) => Ok(CallToolResult::from(answer).into()),
            None => Err(ErrorData::invalid_params(
                format!("Unknown tool `{}`", excerpt(&request.name)),
                None,
            )),
        }
    }
}
