//! The protocol's requests, and the command table as its tools.

use std::path::PathBuf;
use std::sync::Arc;

use forewarn_engine::Engine;
use forewarn_engine::commands::tools::{self, Effect, ToolCall, ToolResult};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, GetPromptRequestParams, GetPromptResponse, Implementation, JsonObject,
    ListPromptsResult, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Mutex;

use super::work::Workers;
use super::{input, prompts};

const INSTRUCTIONS: &str = "Forewarn tells you what a change will break before you run it. `check` \
    judges migrations, `propose` writes safe ones from typed operations, `schema` shows the tables, \
    and `review` finds the code that a change breaks. The prompts are the project's skills, which \
    `skill` also loads. Applying or undoing migrations, waivers and trust are for the person.";

pub struct Server {
    engine: Arc<Engine>,
    folder: PathBuf,
    workers: Workers,
    /// Calls that were sent together run in order, except that none waits for a long one.
    turn: Mutex<()>,
}

impl Server {
    pub fn new(folder: PathBuf, workers: Workers) -> Self {
        Self { engine: Arc::default(), folder, workers, turn: Mutex::default() }
    }

    /// Only an unknown name is the protocol's error. Any other is a result, which the model reads.
    pub async fn call(
        &self,
        name: &str,
        arguments: JsonObject,
        request: &RequestContext<RoleServer>,
    ) -> Result<ToolResult, ErrorData> {
        let call = match ToolCall::new(name, arguments).ok_or_else(|| unknown(name))? {
            Ok(call) => call,
            Err(error) => return Ok(error.into()),
        };
        let _turn = Some(self.turn.lock().await).filter(|_| !call.takes_long());
        let (engine, folder) = (self.engine.clone(), self.folder.clone());
        let done = self.workers.run(request, move |monitor| call.run(&engine, &folder, monitor));
        Ok(done.await.unwrap_or_else(|markdown| ToolResult {
            markdown,
            data: None,
            exit_status: 2,
        }))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("forewarn", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _context: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(match request.method.as_str() {
            input::TOO_LARGE => ErrorData::invalid_request(input::refusal(), None),
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::tools().into_iter().map(listed).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let done = self.call(&call.name, call.arguments.unwrap_or_default(), &request).await?;
        let content = vec![ContentBlock::text(done.markdown)];
        // Findings and refusals are answers.
        let mut result = match done.exit_status {
            0 | 1 => CallToolResult::success(content),
            _ => CallToolResult::error(content),
        };
        result.structured_content = done.data;
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        prompts::list(self, &request).await
    }

    async fn get_prompt(
        &self,
        prompt: GetPromptRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(self, &prompt.name, &request).await.map(Into::into)
    }
}

fn listed(tool: tools::Tool) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .destructive(tool.effect == Effect::Rewrites)
        .idempotent(tool.effect == Effect::Reads)
        .open_world(tool.runs_project_code);
    Tool::new(tool.name, tool.description, tool.input).with_annotations(annotations)
}

fn unknown(name: &str) -> ErrorData {
    let names: Vec<String> = tools::tools().into_iter().map(|it| it.name).collect();
    let message = format!("there is no tool `{name}`: use one of {}", names.join(", "));
    ErrorData::invalid_params(message, None)
}
