"""The SDK's server. One is made for each request, so any gateway can answer the next."""

from typing import Any

from fastapi import Response
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import JsonValue
from pydantic_core import to_json
from starlette.types import Message, Receive, Scope, Send

from gateway.auth import Asker
from gateway.mcp import tools
from gateway.webhooks.tools import Tool, answer_of


class Exchange(Response):
    """Hands the SDK a message that the gateway has admitted, and lets it write the response."""

    def __init__(self, asker: Asker, message: dict[str, JsonValue], version: str) -> None:
        super().__init__()
        self._asker = asker
        self._tools = tools.offered_to(asker.actor)
        self._unread: list[Message] = [{"type": "http.request", "body": to_json(message)}]
        self._server: Server[Any] = Server(
            "callmemory", version=version, on_list_tools=self._list, on_call_tool=self._call
        )
        self._server.middleware.clear()  # The SDK's spans hold names and texts that clients choose.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def replay() -> Message:
            return self._unread.pop() if self._unread else await receive()

        manager = StreamableHTTPSessionManager(self._server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, replay, send)

    async def _list(
        self, _: ServerRequestContext[Any], _page: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_DEFINITIONS[name] for name in self._tools])

    async def _call(
        self, _: ServerRequestContext[Any], use: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if use.name not in self._tools:
            message = f"This call token has no such tool. It has {', '.join(self._tools)}."
            raise MCPError(code=types.INVALID_PARAMS, message=message)
        answer = await answer_of(tools.run(self._asker, self._tools[use.name], use.arguments or {}))
        return types.CallToolResult(
            content=[types.TextContent(text=answer.model_dump_json(exclude_none=True))],
            structured_content=answer.model_dump(exclude_none=True),
            is_error=not answer.ok,
        )


def _definition(name: str, tool: type[Tool]) -> types.Tool:
    schema = tool.model_json_schema()
    only_reads = tool is tools.Recall
    return types.Tool(
        name=name,
        description=" ".join(schema.pop("description").split()),
        input_schema=schema,
        annotations=types.ToolAnnotations(
            read_only_hint=only_reads, destructive_hint=not only_reads, open_world_hint=False
        ),
    )


_DEFINITIONS = {name: _definition(name, tool) for name, (tool, _) in tools.TOOLS.items()}
