"""An MCP server on standard input and output, with a table only on Sundays."""

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent

server = MCPServer("restaurant", log_level="ERROR")


@server.tool()
def book_table(day: str) -> CallToolResult:
    """Book a table."""
    text = "Table 12, by the window" if day == "Sunday" else "The restaurant is full"
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=day != "Sunday")


if __name__ == "__main__":
    server.run()
