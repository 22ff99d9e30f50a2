//! The sound server. Its schemas are written out, because rmcp's macros add a `$schema` label.

#![expect(
    deprecated,
    reason = "logging and resources/subscribe serve the older revisions"
)]

use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams, CompleteResult,
    CustomRequest, CustomResult, DiscoverResult, ErrorCode, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Reference,
    ServerCapabilities, ServerConfig, SetLevelRequestParams, SubscribeRequestParams,
    SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::{ErrorData, RoleServer, ServerHandler, service::RequestContext};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const NAME: &str = "sound";
const VERSION: &str = "1.0.0";
const NOTE: &str = "sound://notes/welcome";
const TEMPLATE: &str = "sound://notes/{name}";

pub(super) type RmcpContext = RequestContext<RoleServer>;
pub(super) type Page = Option<PaginatedRequestParams>;
pub(super) type RmcpResult<T> = Result<T, ErrorData>;

#[derive(Clone)]
pub(super) struct Library;

/// One of rmcp's results, signed with the server's name as 2026-07-28 recommends.
fn signed<T: DeserializeOwned>(context: &RmcpContext, mut result: Value) -> RmcpResult<T> {
    check_log_level(context)?;
    let identity = json!({ "name": NAME, "version": VERSION });
    result["_meta"] = json!({ "io.modelcontextprotocol/serverInfo": identity });
    serde_json::from_value(result)
        .map(|Buffered::Read(result)| result)
        .map_err(|why| ErrorData::internal_error(why.to_string(), None))
}

/// rmcp reads its results in this way too, so the binary holds that code once.
#[derive(serde::Deserialize)]
#[serde(untagged)]
enum Buffered<T> {
    Read(T),
}

/// Refuses an unknown log level, which rmcp would treat as if none had been given.
fn check_log_level(context: &RmcpContext) -> RmcpResult<()> {
    let is_given = context
        .meta
        .get("io.modelcontextprotocol/logLevel")
        .is_some();
    if is_given && context.meta.log_level().is_none() {
        invalid("Unknown log level")
    } else {
        Ok(())
    }
}

fn invalid<T>(why: &'static str) -> RmcpResult<T> {
    Err(ErrorData::invalid_params(why, None))
}

/// A tool that takes one string and gives one value.
struct SimpleTool {
    name: &'static str,
    description: &'static str,
    input: &'static str,
    output: &'static str,
    output_type: &'static str,
}

const TOOLS: [SimpleTool; 2] = [
    SimpleTool {
        name: "count_words",
        description: "Count the words in a text.",
        input: "text",
        output: "words",
        output_type: "integer",
    },
    SimpleTool {
        name: "echo",
        description: "Give a string back.",
        input: "value",
        output: "value",
        output_type: "string",
    },
];

impl SimpleTool {
    fn definition(&self) -> Value {
        json!({
            "name": self.name,
            "description": self.description,
            "inputSchema": {
                "type": "object",
                "properties": { self.input: { "type": "string", "description": "Any text." } },
                "required": [self.input],
            },
            "outputSchema": {
                "type": "object",
                "properties": { self.output: { "type": self.output_type } },
                "required": [self.output],
            },
            "annotations": { "readOnlyHint": true },
        })
    }
}

fn string_argument<'a>(call: &'a CallToolRequestParams, name: &str) -> Option<&'a str> {
    call.arguments.as_ref()?.get(name)?.as_str()
}

fn text_content(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}

impl ServerHandler for Library {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_logging()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_resources_subscribe()
            .enable_tools()
            .enable_tool_list_changed()
            .build();
        ServerConfig::new(capabilities).with_server_info(Implementation::new(NAME, VERSION))
    }

    async fn discover(&self, context: RmcpContext) -> RmcpResult<DiscoverResult> {
        check_log_level(&context)?;
        Ok(DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            self.get_info(),
        ))
    }

    /// rmcp passes a request whose parameters it cannot read to this handler too.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RmcpContext,
    ) -> RmcpResult<CustomResult> {
        match request.method.as_str() {
            "logging/setLevel" => invalid("Unknown log level"),
            _ => Err(ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                request.method,
                None,
            )),
        }
    }

    async fn list_tools(&self, page: Page, context: RmcpContext) -> RmcpResult<ListToolsResult> {
        reject_cursor(page.as_ref())?;
        let tools: Vec<_> = TOOLS.iter().map(SimpleTool::definition).collect();
        signed(&context, json!({ "tools": tools }))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RmcpContext,
    ) -> RmcpResult<CallToolResponse> {
        let data = match call.name.as_ref() {
            "count_words" => string_argument(&call, "text")
                .map(|text| json!({ "words": text.split_whitespace().count() })),
            "echo" => string_argument(&call, "value").map(|value| json!({ "value": value })),
            _ => return invalid("Unknown tool"),
        };
        let result = match data {
            Some(data) => {
                json!({ "content": text_content(&data.to_string()), "structuredContent": data })
            }
            None => {
                let content = text_content("The argument must be a string.");
                json!({ "content": content, "isError": true })
            }
        };
        signed::<CallToolResult>(&context, result).map(Into::into)
    }

    async fn list_resources(
        &self,
        page: Page,
        context: RmcpContext,
    ) -> RmcpResult<ListResourcesResult> {
        reject_cursor(page.as_ref())?;
        signed(
            &context,
            json!({ "resources": [{ "uri": NOTE, "name": "welcome", "mimeType": "text/plain" }] }),
        )
    }

    async fn list_resource_templates(
        &self,
        page: Page,
        context: RmcpContext,
    ) -> RmcpResult<ListResourceTemplatesResult> {
        reject_cursor(page.as_ref())?;
        signed(
            &context,
            json!({ "resourceTemplates": [{ "uriTemplate": TEMPLATE, "name": "note" }] }),
        )
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        context: RmcpContext,
    ) -> RmcpResult<ReadResourceResponse> {
        if read.uri != NOTE {
            let data = json!({ "uri": read.uri });
            return Err(ErrorData::resource_not_found(
                "Resource not found",
                Some(data),
            ));
        }
        let note = json!({ "uri": NOTE, "mimeType": "text/plain", "text": "Welcome." });
        signed::<ReadResourceResult>(&context, json!({ "contents": [note] })).map(Into::into)
    }

    // Nothing here ever changes or logs, so agreeing is all that these four take.

    async fn subscribe(&self, _: SubscribeRequestParams, _: RmcpContext) -> RmcpResult<()> {
        Ok(())
    }

    async fn unsubscribe(&self, _: UnsubscribeRequestParams, _: RmcpContext) -> RmcpResult<()> {
        Ok(())
    }

    async fn set_level(&self, _: SetLevelRequestParams, _: RmcpContext) -> RmcpResult<()> {
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn list_prompts(
        &self,
        page: Page,
        context: RmcpContext,
    ) -> RmcpResult<ListPromptsResult> {
        reject_cursor(page.as_ref())?;
        let greet = json!({
            "name": "greet",
            "description": "Ask for someone to be greeted.",
            "arguments": [{ "name": "name", "required": true }],
        });
        signed(&context, json!({ "prompts": [greet] }))
    }

    async fn get_prompt(
        &self,
        get: GetPromptRequestParams,
        context: RmcpContext,
    ) -> RmcpResult<GetPromptResponse> {
        if get.name != "greet" {
            return invalid("Unknown prompt");
        }
        let Some(name) = get
            .arguments
            .as_ref()
            .and_then(|given| given.get("name")?.as_str())
        else {
            return invalid("The argument name is missing");
        };
        let content = json!({ "type": "text", "text": format!("Say hello to {name}.") });
        let result = json!({ "messages": [{ "role": "user", "content": content }] });
        signed::<GetPromptResult>(&context, result).map(Into::into)
    }

    async fn complete(
        &self,
        ask: CompleteRequestParams,
        context: RmcpContext,
    ) -> RmcpResult<CompleteResult> {
        let word = match &ask.r#ref {
            Reference::Prompt(prompt) if prompt.name == "greet" => "world",
            Reference::Resource(template) if template.uri == TEMPLATE => "welcome",
            _ => return invalid("Unknown reference"),
        };
        let mut values = Vec::new();
        if word.starts_with(&ask.argument.value) {
            values.push(word);
        }
        signed(&context, json!({ "completion": { "values": values } }))
    }
}
