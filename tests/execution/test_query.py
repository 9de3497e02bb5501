"""The built-in step that queries earlier results."""

import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.execution import query
from ropeteam.execution.query import QUERY, describe, run_query, tables_in

BILLS = [{"id": 1, "amount": 10.5}, {"id": 2, "amount": 20}]
CSV = "id,amount\n1,10.50\n2,20\n"
FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


def rows(sql, **results):
    result = run_query(sql, results)
    assert not result.is_error, result.value
    return result.value


def one(sql, **results):
    [row] = rows(sql, **results)
    [value] = row.values()
    return value


def error(sql, **results):
    result = run_query(sql, results)
    assert result.is_error, result.value
    return result.value


def cells(values):
    return tables_in({"t": [{"x": value} for value in values]})["t"].columns[0].cells


def test_it_is_a_read_that_is_cheap_to_import():
    assert (QUERY.name, QUERY.effect, QUERY.required) == ("query_results", "read", ("sql",))
    heavy = "{'sqlite3', 'ropeteam.tables', 'numpy'}"
    code = f"import sys, ropeteam.execution.query; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "result",
    [
        BILLS,
        json.dumps(BILLS),
        "\n".join(map(json.dumps, BILLS)),
        CSV,
        CSV.replace(",", "\t"),
        CSV.replace(",", ", "),
        "\ufeffID;Amount\r\n1;10,50\r\n2;20\r\nTotal;30,50\r\n",
        "| id | amount |\n|---|---|\n| 1 | 10.5 |\n| 2 | 20 |",
        {"content": CSV},
        {"path": "bills.csv", "content": CSV},
        {"result": BILLS},
        {"content": [{"type": "text", "text": json.dumps(BILLS)}], "isError": False},
        {"bills": BILLS, "total": 2},
        {"data": {"bills": BILLS}},
        {"columns": ["id", "amount"], "rows": [[1, 10.5], [2, 20]]},
        [["id", "amount"], ["1", "10.5"], ["2", "20"]],
        [BILLS[:1], [], BILLS[1:]],
        [{"bills": BILLS[:1], "next": "b"}, {"bills": []}, {"bills": BILLS[1:], "next": None}],
        [{"content": "id,amount\n1,10.5"}, {"content": "amount,id\n20,2"}],
        [json.dumps(bill) for bill in BILLS],
    ],
)
def test_each_shape_gives_the_same_rows(result):
    assert rows("SELECT * FROM bills", bills=result) == BILLS


@pytest.mark.parametrize(
    ("result", "described"),
    [
        (["a", "b"], "t(value): 2 rows"),
        (7, "t(value): 1 row"),
        ([], "t(): 0 rows"),
        ({"items": [], "total": 0}, "t(): 0 rows\nt_fields(total): 1 row"),
        ("id,amount\n", "t(id, amount): 0 rows"),
        ("amount\n1\n2", "t(amount): 2 rows"),
        ({"id": 1, "tags": [], "owner": {"firstName": "Ana"}}, "t(id, tags, owner_first_name): 1 row"),
        ({"bills": BILLS, "payments": []}, "t_bills(id, amount): 2 rows\nt_payments(): 0 rows"),
        ({"2023-11-01": 4, "2023-11-02": 6}, "t(key, value): 2 rows"),
        ([{"no": 7, "lines": BILLS}], "t(no): 1 row\nt_lines(id, amount, parent_no): 2 rows"),
        ([{"content": "Hello"}, {"content": "Bye"}], "t(content): 2 rows"),
        ("Dear Ana, hello\nThanks, and goodbye", "t(line_number, line): 2 rows"),
        ({"content": "One\n\nTwo"}, "t(line_number, line): 2 rows"),
        ("$1,200.50", "t(line_number, line): 1 row"),
        ([{"amount": "$5"}, {"amount": "€5"}], "t(amount TEXT): 2 rows"),
    ],
)
def test_tables_are_described_in_a_line_each(result, described):
    assert describe(tables_in({"t": result})) == described


def test_names_need_no_quotes_and_never_collide():
    record = {"Amount (€)": 1, "amount": 2, "from": 3, "2024": 4, "": 5, "a`; --": 6, "Größe": 7}
    results = {
        "get-bills": record,
        "get.bills": record,
        "order": record,
        "1": record,
        "sqlite_master": record,
    }
    tables = tables_in(results)
    assert list(tables) == ["get_bills", "get_bills_2", "order_", "step_1", "step_sqlite_master"]
    names = ["amount", "amount_2", "from_", "column_2024", "column", "a", "größe"]
    for table in tables:
        assert rows(f"SELECT {', '.join(names)} FROM {table}", **results) == [
            dict(zip(names, record.values(), strict=True))
        ]


TEXTS = st.text('a1,.;|\t\n"$ -{[', max_size=20)
KEYS = st.sampled_from(["content", "type", "rows", "columns", "1", "", "a"])


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    )
)
def test_any_result_makes_tables(result):
    tables = tables_in({"t": result})
    assert tables
    for name, table in tables.items():
        assert name.isidentifier()
        assert all(each.name.isidentifier() and len(each.cells) == len(table) for each in table.columns)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["12", " 3.50", "", "N/A", None], [12, 3.5, None, None, None]),
        (["$1,200.50", "$3", "($4.25)", "-$1,000"], [1200.5, 3, -4.25, -1000]),
        (["1.200,50 €", "1.200 €", "3,5 €"], [1200.5, 1200, 3.5]),
        (["1.200", "12,50"], [1200, 12.5]),
        (["1,200", "15"], [1200, 15]),
        (["$90.00", "pending"], [90, "pending"]),
        ([0.1 + 0.2, True, 2**62 + 1], [0.3, 1, 2**62 + 1]),
    ],
)
def test_numbers_spelt_as_text_become_numbers(values, expected):
    assert cells(values) == expected


@pytest.mark.parametrize(
    "values",
    [
        ["0042", "1234"],
        ["4111111111111111111"],
        ["+4917012345"],
        ["192.168.100.200"],
        ["12e3"],
        ["12", "A7"],
        ["12", "none given"],
        ["$5", "€5"],
        ["€1.200"],
        ["1.50", "1,50"],
        ["1,2", "3"],
        ["NA"],
    ],
)
def test_codes_and_doubtful_amounts_stay_text(values):
    assert cells(values) == values


def test_a_text_id_joins_a_numeric_one():
    results = {"a": [{"id": "0042"}, {"id": "7"}, {"id": "X1"}], "b": [{"id": 42}, {"id": 7}, {"id": 0}]}
    found = rows("SELECT a.id, b.id FROM a JOIN b ON a.id = b.id ORDER BY 2", **results)
    assert found == [{"id": "7", "id_2": 7}, {"id": "0042", "id_2": 42}]
    assert rows("SELECT id FROM b WHERE id NOT IN (SELECT id FROM a)", **results) == [{"id": 0}]


def test_400_invoices_are_reconciled_to_the_cent():
    chance = random.Random(1)
    invoices, payments = ["Invoice No,Amount"], []
    for number in range(400):
        parts = [chance.randrange(1, 900_000) for _ in range(3)]
        invoices.append(f'{number:04},"${(sum(parts) + (number == 17)) / 100:,.2f}"')
        payments += [{"invoice": number, "paid": part / 100} for part in parts if number != 300]
    found = rows(
        """SELECT invoice_no, amount - sum(paid) AS owed FROM invoices LEFT JOIN payments
        ON invoice = invoice_no GROUP BY 1 HAVING total(paid) <> amount;""",
        invoices={"content": "\n".join(invoices)},
        payments=payments,
    )
    assert found == [{"invoice_no": "0017", "owed": 0.01}, {"invoice_no": "0300", "owed": None}]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("7 / 2", 3.5),
        ("0.1 + 0.2", 0.3),
        ("0.1 + 0.2 = 0.3", 1),
        ("1000000.10 - 1000000", 0.1),
        ("3 * 19.99 = 59.97", 1),
        ("100 / 3 * 3", 100),
        ("round(1.005, 2)", 1.01),
        ("1 / 0", None),
        ("sum(x) = 0.6", 1),
        ("avg(x)", 0.2),
        ("sum(x) / count(*) = 0.2", 1),
        ("total(x) FILTER (WHERE x > 1)", 0),
        ("9007199254740992 + 1", 9007199254740993),
    ],
)
def test_arithmetic_is_decimal(expression, expected):
    found = rows(f"SELECT {expression} FROM t LIMIT 1", t=[{"x": 0.1}, {"x": 0.2}, {"x": 0.3}])
    assert json.dumps(found) == json.dumps([{expression: expected}])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT *, t.*, -a, - -a, a - -b, a*-b, 2+3*a-b, (2+3)*a, a-b-1, a % 2, ~a + 1 FROM t",
        "SELECT a || b + 1, -a || b, 'a-b; \"c\"' || (a+1), 1e+2 - .5, 0x10 + a /* ; */ FROM t -- a/b",
        "SELECT CASE WHEN a > 1 THEN -a ELSE CASE b WHEN 5 THEN 1 END * 2 END + 1 FROM t",
        "SELECT a FROM t WHERE NOT -a > -2 AND (a) + 1 BETWEEN -1 AND 2 * 2 OR a IN (-1, 0 + 1) LIMIT 1 + 1",
        "SELECT sum(DISTINCT b) * 2, count(*) - 1, avg(a + 1), max(a) - min(a) FROM t",
        "SELECT 1 + sum(a) OVER w * 2, sum(b) OVER () FROM t WINDOW w AS (ORDER BY a)",
        "SELECT sum(a) OVER (ORDER BY a ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM t",
        "SELECT a * 2 FROM t UNION SELECT b - 1 FROM t ORDER BY a * 2 DESC",
        'SELECT "t"."a" - [b], (SELECT sum(u.a) FROM t u WHERE u.a <= t.a) - 1 AS "x""y" FROM t',
        "SELECT CAST(a + 0.5 AS INTEGER), CAST(a AS TEXT), CAST('07' AS DECIMAL(10, 2)) - 1 FROM t",
        "SELECT julianday('2024-03-01') - julianday('2024-02-01'), strftime('%m', '2024-03-01') + 1",
        "SELECT printf('%.2f of %s', a * 1.5, b) FROM t",
        "SELECT sum(value) FROM json_each('[1, 2]')",
        f"{FOREVER} SELECT i * i FROM n LIMIT 3",
    ],
)
def test_a_query_otherwise_means_what_it_does_in_sqlite(sql):
    with closing(sqlite3.connect(":memory:")) as plain:
        plain.executescript("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 5), (2, 5), (3, NULL)")
        expected = plain.execute(sql).fetchall()
    assert [tuple(row.values()) for row in rows(sql, t="a,b\n1,5\n2,5\n3,")] == expected


@pytest.mark.parametrize(
    "expression", ["sum(x)", "total(x)", "avg(x)", "x * 1", "-x", "abs(x)", "round(x)", "CAST(x AS REAL)"]
)
def test_text_is_never_counted_as_a_number(expression):
    assert "'$1,200.50'" in error(f"SELECT {expression} FROM t", t=[{"x": "$1,200.50"}, {"x": "€3.00"}])


def test_an_empty_result_can_be_queried():
    results = {"bills": BILLS, "paid": []}
    unpaid = "SELECT count(*) FROM bills b LEFT JOIN paid p ON p.bill = b.id WHERE p.bill IS NULL"
    assert one(unpaid, **results) == 2
    assert one("SELECT total(amount) FROM paid", **results) == 0
    assert "no such column: b.idd" in error(unpaid.replace("b.id", "b.idd"), **results)
    assert "no such column: amont" in error("SELECT amont FROM bills, paid", **results)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ('SELECT "amont" FROM bills', "no such column: amont"),
        ('SELECT * FROM bills WHERE "amont" > 1', "single quotes for text"),
        ("SELECT * FROM bill", "no such table: bill"),
        ("SELECT (1", "incomplete"),
        ("SELECT 'a", "unrecognized token"),
        ("SELECT 1\0", "null character"),
        ("SELECT x'00'", "bytes"),
        ("SELECT 1e999", "too large"),
        ("SELECT " + "(" * 5000, "too deeply"),
        ("", "one SELECT"),
        ("SELECT 1; SELECT 2", "one SELECT"),
        ("DELETE FROM bills", "one SELECT"),
        ("PRAGMA table_info(bills)", "one SELECT"),
        ("WITH a AS (SELECT 1) DELETE FROM bills", "only read"),
        ("SELECT * FROM pragma_database_list", "only read"),
        ("SELECT load_extension('missing')", "only read"),
        (f"{FOREVER} SELECT i FROM n", "5,000 rows"),
        ("SELECT length(hex(zeroblob(3000000)))", "5,000,000 characters"),
        (f"{FOREVER} SELECT hex(zeroblob(1000000)) FROM n", "5,000,000 characters"),
    ],
    ids=lambda each: each[:40],
)
def test_an_error_names_its_cause_and_the_tables(sql, cause):
    message = error(sql, bills=BILLS)
    assert cause in message
    assert message.endswith("bills(id, amount): 2 rows")


def test_no_file_is_written(tmp_path):
    for sql in (f"ATTACH '{tmp_path}/a.db' AS a", f"VACUUM INTO '{tmp_path}/a.db'"):
        assert "only read" in error(sql)
    assert not (tmp_path / "a.db").exists()


def test_time_is_limited(monkeypatch):
    monkeypatch.setattr(query, "MAX_SECONDS", 0.2)
    assert "0.2 seconds" in error(f"{FOREVER} SELECT count(*) FROM n")


def test_memory_is_limited(monkeypatch):
    monkeypatch.setattr(query, "MAX_MEMORY_BYTES", 10_000_000)
    assert "memory" in error(f"{FOREVER} SELECT zeroblob(100000) || i FROM n ORDER BY 1")


def test_files_with_different_headers_that_one_step_read_are_different_tables():
    files = ["invoice,amount\nA,5\n", "reference,paid\nA,2\n", "invoice,amount\nB,7\n"]
    assert describe(tables_in({"read": files})).splitlines() == [
        "read(invoice, amount): 2 rows",
        "read_2(reference, paid): 1 row",
    ]


def test_a_text_past_the_limit_is_refused():
    """Which of the two messages comes depends on the version of SQLite."""
    message = error("SELECT printf('%.*c', 6000000, 'x')", bills=BILLS)
    assert "length limit" in message or "a value is over the limit of 5,000,000 characters" in message
    assert message.endswith("bills(id, amount): 2 rows")
