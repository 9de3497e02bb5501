"""Every metric that a server or worker gives. They do nothing, and import nothing, until recording starts."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from ropeteam.values.errors import RopeteamError

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry
    from prometheus_client.metrics_core import Metric

_SECONDS = (0.005, 0.025, 0.1, 0.2, 0.5, 1, 2.5, 10, 30, 120)


class _Instrument:
    """Label values must come from a short, fixed list: each new one is kept for good."""

    declared: ClassVar[list["_Instrument"]] = []

    def __init__(self, name: str, description: str, *labels: str) -> None:
        self.name, self.description, self.labels = f"ropeteam_{name}", description, labels
        self._series: Callable[..., Any] | None = None
        self.declared.append(self)

    def register(self, registry: "CollectorRegistry") -> None:
        raise NotImplementedError

    def _record_in(self, metric: Any) -> None:
        self._series = cache(metric.labels) if self.labels else lambda: metric


class Counter(_Instrument):
    def add(self, amount: float, *labels: str) -> None:
        if self._series:
            self._series(*labels).inc(amount)

    def register(self, registry: "CollectorRegistry") -> None:
        from prometheus_client import Counter

        self._record_in(Counter(self.name, self.description, self.labels, registry=registry))


class Timer(_Instrument):
    def observe(self, seconds: float, *labels: str) -> None:
        if self._series:
            self._series(*labels).observe(seconds)

    def register(self, registry: "CollectorRegistry") -> None:
        from prometheus_client import Histogram

        self._record_in(
            Histogram(self.name, self.description, self.labels, registry=registry, buckets=_SECONDS)
        )


class Gauge(_Instrument):
    """Read when it is scraped, in a thread. With a label, its reader gives a number for each value of it."""

    _reader: Callable[[], float | Mapping[str, float]] | None = None

    def read_with(self, reader: Callable[[], float | Mapping[str, float]]) -> None:
        self._reader = reader

    def register(self, registry: "CollectorRegistry") -> None:
        registry.register(self)

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import GaugeMetricFamily

        if self._reader is None:
            return
        try:
            reading = self._reader()
        except RopeteamError:
            return  # The other metrics matter most while the database is away.
        family = GaugeMetricFamily(self.name, self.description, labels=self.labels)
        if isinstance(reading, Mapping):
            for label, value in reading.items():
                family.add_metric([label], value)
        else:
            family.add_metric([], reading)
        yield family


@cache
def recording() -> "CollectorRegistry":
    """Starts recording, once. The registry is our own, so a tool's metrics can't clash with it."""
    import prometheus_client

    prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = prometheus_client.CollectorRegistry()
    prometheus_client.ProcessCollector(registry=registry)
    for instrument in _Instrument.declared:
        instrument.register(registry)
    return registry


REQUESTS = Counter("http_requests_total", "HTTP requests answered.", "method", "route", "status")
REQUEST_SECONDS = Timer("http_request_seconds", "Time until a reply begins.", "route")
OPEN_STREAMS = Gauge("open_streams", "Live pages and API streams on this process.")

ROOMS = Gauge("rooms", "Rooms in the database.", "status")
EVENTS = Counter("events_total", "Events that this process logged.")
ADVANCE_SECONDS = Timer("advance_seconds", "The teammate's turns at a room, until it rests.")
TOOL_CALLS = Counter("tool_calls_total", "Tool calls that were started, and how they ended.", "outcome")

MODEL_QUEUE = Gauge("model_queue", "Model calls that wait for their turn.")
MODEL_WAIT_SECONDS = Timer("model_wait_seconds", "Time that a model call waited for its turn.")
MODEL_SECONDS = Timer("model_call_seconds", "Model calls, without the wait.", "outcome")
MODEL_TOKENS = Counter("model_tokens_total", "Tokens that models read and wrote.", "direction")

DATABASE_UP = Gauge("database_up", "1 if the database answers.")
JOBS_WAITING = Gauge("jobs_waiting", "Rooms that wait for a worker, on PostgreSQL.")
WORKERS = Gauge("workers", "Live workers, on PostgreSQL.")

LOG_LINES_DROPPED = Counter("log_lines_dropped_total", "Log lines lost because stderr was not being read.")
