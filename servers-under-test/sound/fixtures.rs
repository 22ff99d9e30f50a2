//! The fixture tools of `--profile sdk`, declared the way rmcp's own examples do it.

use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::schemars::{self, JsonSchema};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Deserialize, JsonSchema)]
struct Address {
    city: String,
}

#[derive(Deserialize, JsonSchema)]
struct User {
    name: String,
    address: Address,
}

#[derive(Deserialize, JsonSchema)]
struct Tree {
    value: String,
    children: Vec<Tree>,
}

#[derive(Deserialize, JsonSchema)]
struct Nested {
    user: User,
}

#[derive(Deserialize, JsonSchema)]
struct Shared {
    billing: Address,
    shipping: Address,
}

#[derive(Deserialize, JsonSchema)]
struct Recursive {
    tree: Tree,
}

#[derive(Deserialize, JsonSchema)]
struct Described {
    /// Where the user lives
    home: Address,
}

#[derive(Deserialize, JsonSchema)]
struct Tuple {
    pair: (String, i64),
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Echo<T> {
    value: T,
}

type Object = Map<String, Value>;

#[derive(Clone)]
pub(super) struct Fixtures;

#[tool_router]
impl Fixtures {
    #[tool(description = "Take a model that holds another.")]
    fn nested_model(Parameters(Nested { user }): Parameters<Nested>) -> String {
        format!("{} lives in {}", user.name, user.address.city)
    }

    #[tool(description = "Take the same model twice.")]
    fn shared_definition(Parameters(Shared { billing, shipping }): Parameters<Shared>) -> String {
        format!("Bill to {}, ship to {}", billing.city, shipping.city)
    }

    #[tool(description = "Take a model that holds itself.")]
    fn recursive_model(Parameters(Recursive { tree }): Parameters<Recursive>) -> String {
        format!("{} has {} children", tree.value, tree.children.len())
    }

    #[tool(description = "Take a model that has a description of its own.")]
    fn described_reference(Parameters(Described { home }): Parameters<Described>) -> String {
        home.city
    }

    #[tool(description = "Take a string and an integer as a pair.")]
    fn tuple_argument(Parameters(Tuple { pair }): Parameters<Tuple>) -> String {
        format!("{} is {}", pair.0, pair.1)
    }

    #[tool(description = "Give a string back.")]
    fn echo_string(Parameters(echo): Parameters<Echo<String>>) -> Json<Echo<String>> {
        Json(echo)
    }

    #[tool(description = "Give an optional string back.")]
    fn echo_optional_string(
        Parameters(echo): Parameters<Echo<Option<String>>>,
    ) -> Json<Echo<Option<String>>> {
        Json(echo)
    }

    #[tool(description = "Give a number back.")]
    fn echo_number(Parameters(echo): Parameters<Echo<f64>>) -> Json<Echo<f64>> {
        Json(echo)
    }

    #[tool(description = "Give an object back.")]
    fn echo_object(Parameters(echo): Parameters<Echo<Object>>) -> Json<Echo<Object>> {
        Json(echo)
    }
}

#[tool_handler(name = "rmcp-fixtures", version = "1.0.0")]
impl ServerHandler for Fixtures {}
