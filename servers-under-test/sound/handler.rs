//! Both servers as one type. rmcp's transports are compiled once for each type, which takes room.

#![expect(
    deprecated,
    reason = "logging and resources/subscribe serve the older revisions"
)]

use super::fixtures::Fixtures;
use super::library::{Library, Page, RmcpContext, RmcpResult};
use rmcp::ServerHandler;
use rmcp::model;

#[derive(Clone, Copy)]
pub(super) enum Handler {
    Library,
    Fixtures,
}

/// Writes each method so that it passes a request on to the chosen server.
macro_rules! pass_on {
    ($($method:ident($($params:ty)?) -> $result:ty;)*) => {
        $(pass_on!(@one $method($(params: $params)?) -> $result);)*
    };
    (@one $method:ident($($name:ident: $params:ty)?) -> $result:ty) => {
        async fn $method(&self, $($name: $params,)? context: RmcpContext) -> RmcpResult<$result> {
            match self {
                Self::Library => Library.$method($($name,)? context).await,
                Self::Fixtures => Fixtures.$method($($name,)? context).await,
            }
        }
    };
}

impl ServerHandler for Handler {
    fn get_info(&self) -> model::ServerConfig {
        match self {
            Self::Library => Library.get_info(),
            Self::Fixtures => Fixtures.get_info(),
        }
    }

    fn get_tool(&self, name: &str) -> Option<model::Tool> {
        match self {
            Self::Library => Library.get_tool(name),
            Self::Fixtures => Fixtures.get_tool(name),
        }
    }

    fn accepted_subscription_filter(
        &self,
        asked: &model::SubscriptionFilter,
    ) -> Option<model::SubscriptionFilter> {
        match self {
            Self::Library => Library.accepted_subscription_filter(asked),
            Self::Fixtures => Fixtures.accepted_subscription_filter(asked),
        }
    }

    pass_on! {
        discover() -> model::DiscoverResult;
        on_custom_request(model::CustomRequest) -> model::CustomResult;
        list_tools(Page) -> model::ListToolsResult;
        call_tool(model::CallToolRequestParams) -> model::CallToolResponse;
        list_resources(Page) -> model::ListResourcesResult;
        list_resource_templates(Page) -> model::ListResourceTemplatesResult;
        read_resource(model::ReadResourceRequestParams) -> model::ReadResourceResponse;
        subscribe(model::SubscribeRequestParams) -> ();
        unsubscribe(model::UnsubscribeRequestParams) -> ();
        set_level(model::SetLevelRequestParams) -> ();
        list_prompts(Page) -> model::ListPromptsResult;
        get_prompt(model::GetPromptRequestParams) -> model::GetPromptResponse;
        complete(model::CompleteRequestParams) -> model::CompleteResult;
    }
}
