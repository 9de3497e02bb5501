"""WorkBench's office: a calendar, mail, tasks, customers and visits, and its 27 tools as methods.

The tools keep the published ones' oddities, such as a refusal that comes back as ordinary text.
"""

import csv
from collections import defaultdict
from copy import deepcopy
from datetime import date, datetime
from pathlib import Path

Row = dict[str, str | None]

TODAY = date(2023, 11, 30)
FILES = {
    "event": "calendar_events",
    "email": "emails",
    "task": "project_tasks",
    "customer": "customer_relationship_manager_data",
}
MOST_FOUND = 5
CASE_MATTERS = ("status", "list_name", "board")
CHOICES = {
    "list_name": ("List", "Backlog", "In Progress", "In Review", "Completed"),
    "board": ("Board", "Back end", "Front end", "Design"),
    "status": ("Status", "Qualified", "Won", "Lost", "Lead", "Proposal"),
    "product_interest": ("Product interest", "Software", "Hardware", "Services", "Consulting", "Training"),
}
PLOTTED = (
    "total_visits", "session_duration_seconds", "user_engaged", "visits_direct", "visits_referral",
    "visits_search_engine", "visits_social_media",
)  # fmt: skip
PLOT_TYPES = ("bar", "line", "scatter", "histogram")


class DateParseError(ValueError):
    """Named as in the recorded runs."""


class Sandbox:
    def __init__(self, data: Path) -> None:
        folder = data / "sandbox"
        self.tables = {kind: _read(folder / f"{name}.csv") for kind, name in FILES.items()} | {"plot": []}
        self.visits = _read(folder / "analytics_data.csv")
        self.addresses = (folder / "email_addresses.csv").read_text("utf-8").split()

    def copy(self) -> "Sandbox":
        return deepcopy(self, {id(self.visits): self.visits})

    def call(self, tool: str, arguments: dict[str, str]) -> object:
        return deepcopy(getattr(self, tool.rpartition(".")[2])(**arguments))

    def state(self) -> dict[str, list[Row]]:
        """What is compared to score a task."""
        return {
            kind: [
                {k: v.lower() if v and k not in CASE_MATTERS else v for k, v in row.items()} for row in rows
            ]
            for kind, rows in self.tables.items()
        }

    def get_event_information_by_id(self, event_id: str = "", field: str = "") -> object:
        return self._field("event", event_id, field)

    def search_events(self, query: str = "", time_min: str = "", time_max: str = "") -> object:
        found = [
            event
            for event in self.tables["event"]
            if (_holds(event["event_name"], query) or _holds(event["participant_email"], query))
            and (not time_min or _moment(event["event_start"]) >= _moment(time_min))
            and (not time_max or _moment(event["event_start"]) <= _moment(time_max))
        ]
        return found[:MOST_FOUND] or "No events found."

    def create_event(
        self, event_name: str = "", participant_email: str = "", event_start: str = "", duration: str = ""
    ) -> str:
        event = {
            "event_name": event_name,
            "participant_email": participant_email.lower(),
            "event_start": event_start,
            "duration": duration,
        }
        return _missing(**event) or self._add("event", event)

    def delete_event(self, event_id: str = "") -> str:
        return self._delete("event", event_id)

    def update_event(self, event_id: str = "", field: str = "", new_value: str = "") -> str:
        return self._update("event", event_id, field, new_value)

    def get_email_information_by_id(self, email_id: str = "", field: str = "") -> object:
        return self._field("email", email_id, field)

    def search_emails(self, query: str = "", date_min: str = "", date_max: str = "") -> object:
        found = [
            email
            for email in self.tables["email"]
            if all(
                _holds(f"{email['subject']} {email['body']} {email['sender/recipient']}", word)
                for word in query.split()
            )
            and (not date_min or _moment(email["sent_datetime"]).date() >= _moment(date_min).date())
            and (not date_max or _moment(email["sent_datetime"]).date() <= _moment(date_max).date())
        ]
        found.sort(key=lambda email: email["sent_datetime"], reverse=True)
        return found[:MOST_FOUND] or "No emails found."

    def send_email(self, recipient: str = "", subject: str = "", body: str = "") -> str:
        if refusal := _missing(recipient=recipient, subject=subject, body=body):
            return refusal
        return self._send(recipient, subject, body, "sent")

    def delete_email(self, email_id: str = "") -> str:
        return self._delete("email", email_id)

    def forward_email(self, email_id: str = "", recipient: str = "") -> str:
        if not (email := self._find("email", email_id)):
            return "Email not found."
        return self._send(recipient, f"FW: {email['subject']}", email["body"], "forwarded")

    def reply_email(self, email_id: str = "", body: str = "") -> str:
        if not (email := self._find("email", email_id)):
            return "Email not found."
        return _missing(body=body) or self._send(email["sender/recipient"], email["subject"], body, "replied")

    def get_visitor_information_by_id(self, visitor_id: str = "") -> object:
        found = [visit for visit in self.visits if visit["visitor_id"] == visitor_id]
        return _missing(visitor_id=visitor_id) or found or "Visitor not found."

    def create_plot(
        self, time_min: str = "", time_max: str = "", value_to_plot: str = "", plot_type: str = ""
    ) -> str:
        if refusal := (
            _missing(start_date=time_min, end_date=time_max)
            or _not_among(value_to_plot, "Value to plot", *PLOTTED)
            or _not_among(plot_type, "Plot type", *PLOT_TYPES)
        ):
            return refusal
        path = f"plots/{time_min}_{time_max}_{value_to_plot}_{plot_type}.png"
        self.tables["plot"].append({"file_path": path})
        return path

    def total_visits_count(self, time_min: str = "", time_max: str = "") -> dict[str, int]:
        return {day: len(visits) for day, visits in self._days(time_min, time_max)}

    def engaged_users_count(self, time_min: str = "", time_max: str = "") -> dict[str, int]:
        days = self._days(time_min, time_max)
        return {day: sum(each["user_engaged"] == "True" for each in visits) for day, visits in days}

    def traffic_source_count(
        self, time_min: str = "", time_max: str = "", traffic_source: str = ""
    ) -> dict[str, int]:
        days = self._days(time_min, time_max)
        return {
            day: sum(traffic_source in ("", each["traffic_source"]) for each in all_) for day, all_ in days
        }

    def get_average_session_duration(self, time_min: str = "", time_max: str = "") -> dict[str, float]:
        return {
            day: sum(float(each["session_duration_seconds"]) for each in visits) / len(visits)
            for day, visits in self._days(time_min, time_max)
        }

    def get_task_information_by_id(self, task_id: str = "", field: str = "") -> object:
        return self._field("task", task_id, field)

    def search_tasks(
        self,
        task_name: str = "",
        assigned_to_email: str = "",
        list_name: str = "",
        due_date: str = "",
        board: str = "",
    ) -> object:
        sought = _task(task_name, assigned_to_email, list_name, due_date, board)
        return self._search("task", sought) if any(sought.values()) else "No search parameters provided."

    def create_task(
        self,
        task_name: str = "",
        assigned_to_email: str = "",
        list_name: str = "",
        due_date: str = "",
        board: str = "",
    ) -> str:
        task = _task(task_name, assigned_to_email.lower(), list_name, due_date, board)
        if not all(task.values()):
            return "Missing task details."
        refusals = (self._refusal("task", field, value) for field, value in task.items())
        return next(filter(None, refusals), None) or self._add("task", task)

    def delete_task(self, task_id: str = "") -> str:
        return self._delete("task", task_id)

    def update_task(self, task_id: str = "", field: str = "", new_value: str = "") -> str:
        return self._update("task", task_id, field, new_value)

    def search_customers(
        self,
        customer_name: str = "",
        customer_email: str = "",
        product_interest: str = "",
        status: str = "",
        assigned_to_email: str = "",
        last_contact_date_min: str = "",
        last_contact_date_max: str = "",
        follow_up_by_min: str = "",
        follow_up_by_max: str = "",
    ) -> object:
        sought = {
            "customer_name": customer_name,
            "customer_email": customer_email,
            "product_interest": product_interest,
            "status": status,
            "assigned_to_email": assigned_to_email,
        }
        contacted, due = (last_contact_date_min, last_contact_date_max), (follow_up_by_min, follow_up_by_max)
        if not any((*sought.values(), *contacted, *due)):
            return "No search parameters provided."
        return [
            each
            for each in self._search("customer", sought)
            if _between(each["last_contact_date"], *contacted) and _between(each["follow_up_by"], *due)
        ][:MOST_FOUND]

    def update_customer(self, customer_id: str = "", field: str = "", new_value: str = "") -> str:
        return self._update("customer", customer_id, field, new_value)

    def add_customer(
        self,
        customer_name: str = "",
        assigned_to_email: str = "",
        status: str = "",
        customer_email: str = "",
        customer_phone: str = "",
        last_contact_date: str = "",
        product_interest: str = "",
        notes: str = "",
        follow_up_by: str = "",
    ) -> str:
        if refusal := _missing(
            customer_name=customer_name, assigned_to_email=assigned_to_email, status=status
        ):
            return refusal
        customer = {
            "assigned_to_email": assigned_to_email.lower(),
            "customer_name": customer_name,
            "customer_email": customer_email.lower(),
            "customer_phone": customer_phone,
            "last_contact_date": last_contact_date,
            "product_interest": product_interest,
            "status": status,
            "follow_up_by": follow_up_by,
            "notes": notes,
        }
        return self._add("customer", {field: value or None for field, value in customer.items()})

    def delete_customer(self, customer_id: str = "") -> str:
        return self._delete("customer", customer_id)

    def find_email_address(self, name: str = "") -> object:
        return _missing(name=name) or [address for address in self.addresses if _holds(address, name)]

    def _find(self, kind: str, row_id: str) -> Row | None:
        return next((row for row in self.tables[kind] if row[f"{kind}_id"] == row_id), None)

    def _search(self, kind: str, sought: dict[str, str]) -> list[Row]:
        return [row for row in self.tables[kind] if all(_holds(row[k], v) for k, v in sought.items())]

    def _field(self, kind: str, row_id: str, field: str) -> object:
        if refusal := _missing(**{f"{kind}_id": row_id}, field=field):
            return refusal
        if not (row := self._find(kind, row_id)):
            return f"{kind.title()} not found."
        return {field: row[field]} if field in row else "Field not found."

    def _add(self, kind: str, fields: Row) -> str:
        row_id = f"{max((int(row[f'{kind}_id']) for row in self.tables[kind]), default=-1) + 1:08}"
        self.tables[kind].append({f"{kind}_id": row_id, **fields})
        return row_id

    def _delete(self, kind: str, row_id: str) -> str:
        if not (row := self._find(kind, row_id)):
            return _missing(**{f"{kind}_id": row_id}) or f"{kind.title()} not found."
        self.tables[kind].remove(row)
        return f"{kind.title()} deleted successfully."

    def _update(self, kind: str, row_id: str, field: str, value: str) -> str:
        value = value.lower() if field.endswith("_email") else value
        if refusal := _missing(**{f"{kind}_id": row_id}, field=field, new_value=value):
            return refusal
        if refusal := self._refusal(kind, field, value):
            return refusal
        if not (row := self._find(kind, row_id)):
            return f"{kind.title()} not found."
        if field not in row:
            return "Field not valid."
        row[field] = value
        return f"{kind.title()} updated successfully."

    def _refusal(self, kind: str, field: str, value: str) -> str | None:
        if (kind, field) == ("task", "assigned_to_email"):
            if all(task[field] != value for task in self.tables["task"]):
                return "Assignee email not valid. Please choose from the list of team members."
        elif field in CHOICES:
            return _not_among(value, *CHOICES[field])
        return None

    def _send(self, recipient: str, subject: str | None, body: str | None, deed: str) -> str:
        if "@" not in recipient or "." not in recipient:
            return "Invalid recipient email address."
        email = {
            "inbox/outbox": "outbox",
            "sender/recipient": recipient.lower(),
            "subject": subject,
            "sent_datetime": f"{TODAY} 00:00:00",
            "body": body,
        }
        self._add("email", email)
        return f"Email {deed} successfully."

    def _days(self, first: str, last: str) -> list[tuple[str, list[Row]]]:
        days = defaultdict(list)
        for visit in self.visits:
            if _between(visit["date_of_visit"], first, last):
                days[visit["date_of_visit"]].append(visit)
        return sorted(days.items())


def _read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return [{field: value or None for field, value in row.items()} for row in csv.DictReader(file)]


def _task(*values: str) -> dict[str, str]:
    return dict(
        zip(("task_name", "assigned_to_email", "list_name", "due_date", "board"), values, strict=True)
    )


def _holds(text: str | None, part: str) -> bool:
    return part.lower() in (text or "").lower()


def _between(day: str | None, first: str, last: str) -> bool:
    return not (first or last) or (day is not None and first <= day <= (last or day))


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise DateParseError(f"{text!r} is not a date.") from None


def _missing(**values: str) -> str | None:
    name = next((name for name, value in values.items() if not value), None)
    return name and f"{name.replace('_', ' ').capitalize().replace(' id', ' ID')} not provided."


def _not_among(value: str, what: str, *choices: str) -> str | None:
    if value in choices:
        return None
    return f"{what} not valid. Please choose from: {', '.join(map(repr, choices))}."
