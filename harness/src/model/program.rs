//! What `client` and `proxy` test: a program that has the harness as its server.

use super::about::Family;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Program {
    /// A driver around a client.
    Client,
    Proxy,
}

impl Program {
    /// The command of mcp-conform that tests it.
    pub fn command(self) -> &'static str {
        match self {
            Self::Client => "client",
            Self::Proxy => "proxy",
        }
    }

    /// What messages call its process.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Client => "the driver",
            Self::Proxy => "the proxy",
        }
    }

    /// A session calls whatever it talks to "the server". This says who that was.
    pub fn reword(self, failure: &str) -> String {
        failure.replace("the server", self.noun())
    }

    /// That of its built-in scenarios.
    pub fn family(self) -> Family {
        match self {
            Self::Client => Family::ClientSide,
            Self::Proxy => Family::Proxy,
        }
    }
}
