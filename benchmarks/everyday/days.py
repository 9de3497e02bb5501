"""Days counted from today, since the model is told the real date."""

from datetime import date, timedelta

TODAY = date.today()

_WEEKDAYS = {
    "en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "es": "lunes martes miércoles jueves viernes sábado domingo",
    "de": "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "pt": "segunda terça quarta quinta sexta sábado domingo",
    "it": "lunedì martedì mercoledì giovedì venerdì sabato domenica",
}


def day(offset: int) -> str:
    return (TODAY + timedelta(offset)).isoformat()


def weekday(offset: int, language: str = "en") -> str:
    """The name of a day near enough for the name to mean only that day."""
    assert 2 <= abs(offset) <= 5
    return _WEEKDAYS[language].split()[(TODAY + timedelta(offset)).weekday()]
