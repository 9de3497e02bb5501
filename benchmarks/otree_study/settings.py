"""An oTree project with the pages of `benchmarks.study_pages`, which writes their questions beside it."""

SESSION_CONFIGS = [
    {"name": app, "app_sequence": [app], "num_demo_participants": 1} for app in ("ratings", "trials")
]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "USD"
USE_POINTS = False
SECRET_KEY = "only for a benchmark on this machine"
