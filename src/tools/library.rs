//! Handwritten rmcp tools beside the generated ones.

use std::pin::Pin;
use std::sync::Arc;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{CallToolRequestParams, CallToolResponse, Tool};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use crate::request::Compiled;
use crate::tools::session::Session;

/// A compiled API with tools of your own. It goes wherever a plain `&API` does.
///
/// ```
/// use rmcp::handler::server::router::tool::{CallToolHandlerExt, ToolRouter};
///
/// fn serve(api: &'static wholeapi::Api) -> std::process::ExitCode {
///     let hours = (|| "Monday to Friday, 9 to 6".to_owned()).name("opening_hours");
///     let router = ToolRouter::new().with_route(hours);
///     wholeapi::run(wholeapi::Server::new(api).with_tools((), router))
/// }
/// ```
#[derive(Clone)]
pub struct Server {
    pub(crate) api: &'static Compiled,
    pub(crate) tools: Vec<Handwritten>,
}

impl Server {
    /// A server with the generated tools alone.
    pub fn new(api: &'static Compiled) -> Self {
        Server { api, tools: Vec::new() }
    }

    /// Adds the tools of an rmcp router, such as `#[tool_router]` makes. `state` is their `self`.
    ///
    /// Every caller is offered them. They reach the API through a [`Session`], and grants, replay
    /// and the log cover only what they do through that. A name that is taken stops start-up.
    pub fn with_tools<S: Send + Sync + 'static>(mut self, state: S, router: ToolRouter<S>) -> Self {
        let tools = router.list_all();
        let shared = Arc::new((state, router));
        let run: Arc<Run> = Arc::new(move |request, context| {
            let shared = shared.clone();
            Box::pin(async move {
                let (state, router) = &*shared;
                router.call(ToolCallContext::new(state, request, context)).await
            })
        });
        self.tools.extend(tools.into_iter().map(|tool| Handwritten { tool, run: run.clone() }));
        self
    }
}

impl From<&'static Compiled> for Server {
    fn from(api: &'static Compiled) -> Self {
        Server::new(api)
    }
}

/// One of the user's tools, with the type of its state erased.
#[derive(Clone)]
pub(crate) struct Handwritten {
    pub tool: Tool,
    run: Arc<Run>,
}

type Outcome = Pin<Box<dyn Future<Output = Result<CallToolResponse, ErrorData>> + Send>>;
type Run = dyn Fn(CallToolRequestParams, RequestContext<RoleServer>) -> Outcome + Send + Sync;

impl Handwritten {
    pub fn call(
        &self,
        session: Session,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Outcome {
        context.extensions.insert(session);
        (self.run)(request, context)
    }
}
