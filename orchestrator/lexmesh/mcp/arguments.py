"""Taking a tool's arguments under the names that the HTTP API takes, and refusing any other."""

from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from lexmesh.check.rows import ANSWER_KEYS, HISTORY_KEYS, QUESTION_KEYS, SOURCE_IDS_KEYS, SOURCES_KEYS

MAX_NAME_CHARACTERS = 40

_OWN_NAME = {
    alias: keys[0]
    for keys in (ANSWER_KEYS, SOURCES_KEYS, SOURCE_IDS_KEYS, QUESTION_KEYS, HISTORY_KEYS)
    for alias in keys
}
_UNREAD = ("id", "label")  # They are for the caller's own records.


class StrictServer(MCPServer):
    """The SDK drops an argument that it does not know, and a verdict would then rest on less than was sent."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        schemas = {tool.name: tool.input_schema["properties"] for tool in await self.list_tools()}
        return await super().call_tool(name, _renamed(arguments, schemas[name]) if name in schemas else {}, context)


def _renamed(arguments: dict[str, Any], known: dict[str, Any]) -> dict[str, Any]:
    renamed: dict[str, Any] = {}
    for key, value in arguments.items():
        name = _OWN_NAME.get(key, key)
        if name not in (*known, *_UNREAD):
            raise ToolError(f"There is no argument {key[:MAX_NAME_CHARACTERS]!r}. Give only: {', '.join(known)}.")
        if value is not None and name in renamed:
            raise ToolError(f"The {name} is given twice, once as {key!r}. Leave one out.")
        if value is not None and name in known:
            renamed[name] = value
    return renamed
