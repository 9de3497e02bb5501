"""Every metric that a server or worker gives."""

from ropeteam.monitoring.instruments import Counter, Gauge, Timer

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
