"""Currencies by code, name or symbol."""

import re

# A bare dollar, pound or yen sign means the most traded currency of that name.
_SPELLINGS = {
    "CAD": r"canadian dollars?|ca?\$",
    "AUD": r"australian dollars?|au?\$",
    "NZD": r"new zealand dollars?|nz\$",
    "HKD": r"hong kong dollars?|hk\$",
    "SGD": r"singapore(?:an)? dollars?|s\$",
    "TWD": r"(?:new )?taiwan(?:ese)? dollars?|nt\$",
    "BRL": r"brazilian reals?|reais|r\$",
    "USD": r"(?:(?:u\.?s\.?|american|united states) )?dollars?|bucks|(?:us)?\$",
    "EUR": r"euros?|€",
    "EGP": r"egyptian pounds?",
    "GBP": r"(?:british )?pounds?(?: sterling)?(?! of\b)|sterling|quid|£",
    "CNY": r"(?:chinese )?(?:yuan|renminbi)|rmb|cn¥",
    "JPY": r"(?:japanese )?yen|¥",
    "CHF": r"(?:swiss )?francs?",
    "PKR": r"pakistani rupees?",
    "INR": r"(?:indian )?rupees?|₹",
    "KRW": r"(?:south )?korean won|₩",
    "MXN": r"mexican pesos?",
    "SEK": r"swedish kron(?:a|or)",
    "NOK": r"norwegian kroner?",
    "DKK": r"danish kroner?",
    "PLN": r"(?:polish )?z[lł]otys?",
    "RUB": r"(?:russian )?ro?ubles?|₽",
    "TRY": r"turkish liras?|₺",
    "THB": r"(?:thai )?baht|฿",
    "ZAR": r"south african rands?",
    "AED": r"(?:uae|emirati) dirhams?",
    "BTC": r"bitcoins?|₿",
}
CURRENCY = re.compile(
    r"(?<![^\W\d])(?<![@/.])(?:"
    + "|".join(f"(?P<{code}>{names}|(?-i:{code}))" for code, names in _SPELLINGS.items())
    + r")(?:(?<!\w)|(?![^\W\d]|@|\.\w))|(?<=[A-Z]{3}/)(?-i:(?P<quoted>[A-Z]{3}))\b",
    re.IGNORECASE,
)


def currencies_in(text: str) -> list[str]:
    """The ISO codes of the currencies that a text names, in order."""
    codes = (match["quoted"] or match.lastgroup for match in CURRENCY.finditer(text))
    return [code for code in codes if code in _SPELLINGS]


def currency_named(text: str) -> str | None:
    """The code of the currency, where the whole text names one."""
    match = CURRENCY.fullmatch(text.strip().upper())
    return match.lastgroup if match else None
