//! What the library refuses. `examples/library` shows, and its tests run, what it does.

use rmcp::handler::server::router::tool::{CallToolHandlerExt, ToolRouter};
use wholeapi::Server;

wholeapi::include_api!();

#[test]
fn a_handwritten_tool_cannot_take_a_name_that_is_taken() {
    let with = |server: Server, name: &'static str| {
        server.with_tools((), ToolRouter::new().with_route(String::new.name(name)))
    };
    for (name, surface) in [("call_operation", "generic"), ("leads_list", "each"), ("own", "generic")] {
        let server = with(with(Server::new(&API), "own"), name);
        let options =
            ["--auth=key", "--public-url=http://127.0.0.1:1", "--base-url=http://127.0.0.1:1", "--tools", surface];
        let error = wholeapi::hosted(server, options).err().unwrap();
        assert!(error.to_string().contains(&format!("two tools are named `{name}`")), "{error}");
    }
}
