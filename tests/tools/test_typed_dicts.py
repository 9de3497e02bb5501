from typing import NotRequired, TypedDict

from ropeteam import tool


class Bill(TypedDict):
    payee: str
    note: NotRequired[str]


def test_a_standard_typed_dict_describes_parameters_and_results():
    @tool(effect="read")
    def similar_bills(bill: Bill | None) -> list[Bill]:
        return []

    assert similar_bills.spec.returns["items"]["required"] == ["payee"]
    assert "payee" in str(similar_bills.spec.parameters)
