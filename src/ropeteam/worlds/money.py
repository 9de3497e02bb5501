"""Money is kept in whole cents, so sums never drift."""

from decimal import Decimal

from ropeteam.values.errors import ToolError


def cents(amount: float) -> int:
    """An amount that a caller gave, which must be positive and exact."""
    exact = Decimal(str(amount)) * 100
    if not exact.is_finite() or exact <= 0 or exact != exact.to_integral_value():
        raise ToolError(f"The amount {amount} can't be used. Give one above 0 with at most two decimals.")
    return int(exact)


def units(in_cents: int) -> float:
    """An amount for a result."""
    return in_cents / 100


def written(in_cents: int) -> str:
    """An amount for a person: 90,325.40."""
    return f"{Decimal(in_cents) / 100:,.2f}"
