"""A PostgreSQL server as the database: its connections, its URL, and its failures in words."""

import os
import re
from typing import Any, NamedTuple

import psycopg
import sqlalchemy as sa
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from ropeteam.store.backend import PATIENCE_SECONDS, Backend
from ropeteam.values.errors import BadInput, StoreError, StoreUnreachable, StoreUnwritable

MOST_CONNECTIONS = 10

_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
# Advisory locks span a database, so the key names the schema too.
_TAKE_TURN = "SELECT pg_advisory_xact_lock(hashtext('ropeteam'), hashtext(current_schema()))"
# `started` must survive a power cut, whatever the server's default.
_BE_DURABLE = (
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
)
# An extension's tables, such as PostGIS's, are no program's data.
_TABLES = """
    SELECT relname FROM pg_class
    WHERE relkind IN ('r', 'p') AND pg_table_is_visible(oid) AND relnamespace <> 'pg_catalog'::regnamespace
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_class.oid AND deptype = 'e')
"""

FROZEN_SECONDS = 10
"""The server ends a transaction whose process has said nothing for this long, which frees its locks."""

_LIMITS = {
    "idle_in_transaction_session_timeout": f"{FROZEN_SECONDS}s",
    "lock_timeout": f"{PATIENCE_SECONDS}s",
}
_DEFAULTS = {
    "fallback_application_name": "ropeteam",
    "connect_timeout": "10",
    # A server that vanishes without a word is given up after half a minute.
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
# A bare @ or / in a password would move the rest of it into the host or the database, which are shown.
_UNAMBIGUOUS = re.compile(r"([^/@]*@)?[^@?]*(\?.*)?")
# `-c name=value` or `--name=value` in libpq's `options`, where a backslash keeps a space in the value.
_SETTING = re.compile(r"(?<!\S)(?:-c\s*|--)([\w.-]+)=((?:\\.|\S)*)")

_CHECK_OPTIONS = "Check the options in ROPETEAM_DB."
# A connection that is refused carries no code, only the server's words.
_REFUSALS = {
    r"password|authentication failed|role .* does not exist": "Check the user and password in ROPETEAM_DB.",
    r"database .* does not exist": "Make it with `createdb`, or correct its name in ROPETEAM_DB.",
    r"no such database": "List it in the pooler's configuration, or correct its name in ROPETEAM_DB.",
    r"pg_hba\.conf": "The server doesn't let this user in from here. Check its pg_hba.conf.",
    r"permission denied|not permitted to log in": "Have the server's owner let this user connect.",
    r"SSL was required|certificate|invalid .*value|unsupported startup": _CHECK_OPTIONS,
}
_WAYS_OUT = {
    "42501": "Have the server's owner make this user the owner of the database, or of its schema.",
    "3F000": "Make the schema that the search path names, and let this user create tables in it.",
    "53100": "The server's disk may be full. Free some space and go on: all that was logged is kept.",
    "25006": "It is read-only. Point ROPETEAM_DB at the primary server.",
    # A setting that is unknown, has a bad value, or can't be made in a session.
    **dict.fromkeys(("42704", "22023", "55P02"), _CHECK_OPTIONS),
}
_UNWRITABLE = ("53100", "25006")
# A lost connection, a deadlock, a shutdown, too many connections, a lock not had in time, a frozen process.
_PASSING = ("08", "40", "57", "53300", "55P03", "25P03")


class PostgreSQL(Backend):
    elsewhere = (
        "Give ROPETEAM_DB an empty database, or an empty schema by adding ?options=-csearch_path%3DSCHEMA."
    )

    def __init__(self, url: str) -> None:
        self.name, self.conninfo, settings = read_url(url)
        made = (sql.SQL("SELECT set_config({}, {}, false)").format(*each) for each in settings.items())
        self.session_setup = sql.SQL("; ").join([*made, sql.SQL(_BE_DURABLE)])
        self.engine = sa.create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            use_native_hstore=False,
            pool_pre_ping=True,  # A restart leaves dead connections in the pool.
            pool_size=MOST_CONNECTIONS,
            max_overflow=0,
            pool_timeout=PATIENCE_SECONDS,
            pool_use_lifo=True,
        )
        # Several rows go in one statement. psycopg would send a pipeline, and a process frozen inside one
        # doesn't count as idle, so it would keep its locks.
        self.engine.dialect.use_insertmanyvalues_wo_returning = True

    def begin(self, connection: sa.Connection, *, serial: bool) -> None:
        connection.exec_driver_sql(f"{_BEGIN}; {_TAKE_TURN}" if serial else _BEGIN)

    def begin_snapshot(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        # A reader blocks no writer, so it may take its time.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")

    def tables(self, connection: sa.Connection) -> set[str]:
        return set(connection.exec_driver_sql(_TABLES).scalars())

    def explain(self, error: BaseException) -> StoreError:
        return _explained(self.name, error)

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(self.conninfo, autocommit=True)
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise StoreError(
                f"The database {self.name} is in {encoding}, which can't hold all text. "
                "Make one with: createdb --encoding UTF8 --template template0 NAME"
            )
        try:
            connection.execute(self.session_setup)
        except psycopg.Error:
            connection.close()
            raise
        return connection


class Address(NamedTuple):
    name: str
    conninfo: str
    settings: dict[str, str]
    """For each session to make once it has begun: a pooler refuses them at the start, or drops them."""


def read_url(url: str) -> Address:
    """What the URL sets wins over Ropeteam's defaults."""
    given = _parameters(url.partition("://")[2])
    options = given.get("options", os.environ.get("PGOPTIONS", ""))
    settings = {
        name.replace("-", "_"): re.sub(r"\\(.)", r"\1", value) for name, value in _SETTING.findall(options)
    }
    rest = _SETTING.sub("", options).strip()  # Some hosts choose the server by these.
    conninfo = make_conninfo("", **_DEFAULTS | given | {"options": rest, "client_encoding": "UTF8"})
    user = f"{given['user']}@" if "user" in given else ""
    port = f":{given['port']}" if "port" in given else ""
    name = f"postgresql://{user}{given.get('host', '')}{port}/{given.get('dbname', '')}"
    return Address(name, conninfo, _LIMITS | settings)


def _parameters(after_scheme: str) -> dict[str, str]:
    try:
        given = {key: str(value) for key, value in conninfo_to_dict(f"postgresql://{after_scheme}").items()}
    except (psycopg.Error, UnicodeError) as error:
        # libpq quotes what it can't read, which may be the password.
        cause = re.sub(r'(?s):? *".*', "", str(error)).strip()
    else:
        if not _UNAMBIGUOUS.fullmatch(after_scheme):
            cause = "it has an @ out of place"
        elif not re.fullmatch(r"[0-9,]*", given.get("port", "")):
            cause = "its port is not a number"
        else:
            return given
    raise BadInput(
        f"ROPETEAM_DB can't be read as a PostgreSQL URL: {cause}. Write it as "
        "postgresql://USER:PASSWORD@HOST:PORT/DATABASE. In a password, @ is %40, / is %2F and % is %25."
    )


def _explained(name: str, error: BaseException) -> StoreError:
    code = getattr(error, "sqlstate", None) or ""
    # Later lines may quote the row.
    cause = re.sub(r"^.*(failed|FATAL): +", "", str(error).partition("\n")[0]).rstrip(". ")
    is_connection = isinstance(error, psycopg.OperationalError) and not code
    refusals = (way_out for sign, way_out in _REFUSALS.items() if re.search(sign, str(error)))
    way_out = next(refusals, "") if is_connection else _WAYS_OUT.get(code, "")
    if not way_out and (is_connection or code.startswith(_PASSING) or isinstance(error, TimeoutError)):
        is_full = re.search(r"too many (clients|connections)|connection slots", cause)
        check = "Allow it 20 connections for each process" if is_full else "Check that its server runs"
        return StoreUnreachable(
            f"The database {name} can't be reached now: {cause}. "
            f"{check}, and try again: all that was logged is kept."
        )
    kind = StoreUnwritable if code in _UNWRITABLE else StoreError
    return kind(f"The database {name} can't be used: {cause}. {way_out}".strip())
