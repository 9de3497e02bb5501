"""Python functions and MCP servers as tools.

Start at `toolbox.py`, through which every call goes. Its sources are `functions.py` and `mcp_source.py`.
"""

from ropeteam.tools.decorator import tool
from ropeteam.tools.functions import FileSource, FunctionSource
from ropeteam.tools.mcp_file import read_mcp_file
from ropeteam.tools.signatures import function_spec
from ropeteam.tools.toolbox import Toolbox

__all__ = ["FileSource", "FunctionSource", "Toolbox", "function_spec", "read_mcp_file", "tool"]
