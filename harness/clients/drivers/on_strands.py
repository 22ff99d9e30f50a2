"""An agent of Strands, with the tools of the server that the argument starts."""

import sys

import mcp
import strands
from strands.models.openai import OpenAIModel
from strands.tools.mcp import MCPClient

server = mcp.StdioServerParameters(command=sys.argv[1])
client = MCPClient(lambda: mcp.stdio_client(server))
agent = strands.Agent(model=OpenAIModel(model_id="gpt-4.1"), tools=[client], callback_handler=None)
agent("Call the tools.")
