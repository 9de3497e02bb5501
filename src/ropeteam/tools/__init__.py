"""Python functions and MCP servers as tools.

Start at `toolbox.py`, through which every call goes. Its sources are `functions.py` and `mcp_source.py`.
"""

from ropeteam.tools.effects import infer_effect
from ropeteam.tools.functions import FileSource, FunctionSource, Tool, function_spec, tool
from ropeteam.tools.mcp_file import read_mcp_file
from ropeteam.tools.mcp_source import McpSource
from ropeteam.tools.toolbox import Toolbox

__all__ = [
    "FileSource",
    "FunctionSource",
    "McpSource",
    "Tool",
    "Toolbox",
    "function_spec",
    "infer_effect",
    "read_mcp_file",
    "tool",
]
