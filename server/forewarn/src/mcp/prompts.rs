//! The skills as prompts: `skill list` and `skill load`, in the protocol's terms.

use rmcp::model::{GetPromptResult, JsonObject, ListPromptsResult, Prompt, PromptMessage, Role};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;

use super::server::Server;

pub async fn list(
    server: &Server,
    request: &RequestContext<RoleServer>,
) -> Result<ListPromptsResult, ErrorData> {
    let listed = server.call("skill", arguments([("action", "list")]), request).await?;
    let data = listed.data.ok_or_else(|| ErrorData::internal_error(listed.markdown, None))?;
    let prompt = |skill: &Value| {
        Some(Prompt::new(skill["name"].as_str()?, skill["description"].as_str(), None))
    };
    let skills = data["skills"].as_array().into_iter().flatten();
    Ok(ListPromptsResult::with_all_items(skills.filter_map(prompt).collect()))
}

pub async fn get(
    server: &Server,
    name: &str,
    request: &RequestContext<RoleServer>,
) -> Result<GetPromptResult, ErrorData> {
    let load = arguments([("action", "load"), ("name", name)]);
    let loaded = server.call("skill", load, request).await?;
    match loaded.exit_status {
        0 => Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, loaded.markdown)])),
        _ => Err(ErrorData::invalid_params(loaded.markdown, None)),
    }
}

fn arguments<const N: usize>(pairs: [(&str, &str); N]) -> JsonObject {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()
}
