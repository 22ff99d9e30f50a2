"""The fixtures on FastMCP 4, behind its own OAuth provider, which approves every client at once."""

from fastmcp import FastMCP
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
from fixtures import TOOLS, ports
from mcp.server.auth.settings import ClientRegistrationOptions

port = ports().http
provider = InMemoryOAuthProvider(
    base_url=f"http://127.0.0.1:{port}",
    client_registration_options=ClientRegistrationOptions(
        enabled=True, valid_scopes=["tools", "profile"]
    ),
    required_scopes=["tools"],
)
server = FastMCP("fixtures-fastmcp-oauth", version="1.0.0", auth=provider)
for tool in TOOLS:
    server.tool(tool)
# Showing the banner would also ask PyPI for updates.
server.run("http", show_banner=False, host="127.0.0.1", port=port)
