"""The scripts and the stylesheet, under a path that changes with them, so a browser fetches each once."""

import hashlib
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# Read once, or an upgrade beneath a running server would have new files kept for good under the old path.
_FILES = {
    path.name: (path.read_bytes(), _MEDIA_TYPES[path.suffix])
    for path in sorted((Path(__file__).parent / "static").iterdir())
    if path.suffix in _MEDIA_TYPES
}
_VERSION = hashlib.sha256(repr(_FILES).encode()).hexdigest()[:10]

STATIC = f"/static/{_VERSION}"


async def _send_file(request: Request) -> Response:
    version, _, name = request.path_params["file"].rpartition("/")
    if name not in _FILES:
        raise HTTPException(404)
    content, media_type = _FILES[name]
    caching = "max-age=31536000, immutable" if version == _VERSION else "no-cache"
    return Response(content, headers={"Cache-Control": caching}, media_type=media_type)


route = Route("/static/{file:path}", _send_file, include_in_schema=False)
