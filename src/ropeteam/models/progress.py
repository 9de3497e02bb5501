"""Progress bars on stderr, for downloads and conversion."""

import sys
from typing import Any

from huggingface_hub.utils.tqdm import tqdm

from ropeteam.models.readiness import Preparation, report

_QUIET_BELOW_BYTES = 5_000_000
_LOG_INTERVAL_SECONDS = 10


class ProgressBar(tqdm):
    """Counts bytes. With no terminal it still shows, but seldom, so that a first run never looks stuck."""

    def __init__(self, *args: Any, **options: Any) -> None:
        total = options.get("total")
        options |= {"unit": "B", "unit_scale": True, "disable": bool(total and total < _QUIET_BELOW_BYTES)}
        if not sys.stderr.isatty():
            options["mininterval"] = _LOG_INTERVAL_SECONDS
        super().__init__(*args, **options)  # type: ignore[no-untyped-call]

    def update(self, n: float | None = 1) -> Any:
        if not self.disable:
            doing = self.desc if self.desc.startswith("Converting") else "Downloading the model"
            report(self, Preparation(doing, self.n + (n or 0), self.total or 0))
        return super().update(n)

    def close(self) -> None:
        report(self, None)
        super().close()
