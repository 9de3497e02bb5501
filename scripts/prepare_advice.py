"""Have the local model write the `reliance` template's explanations, as `ropeteam study prepare` does.

    python scripts/prepare_advice.py [TASK[:LEVEL] ...]

It writes what is missing, and samples anew whatever is named.
"""

import asyncio
import sys
from pathlib import Path

from ropeteam.models.spec import LOCAL, load_model
from ropeteam.study.tasks.advice_task import Written, prepare_advice

TEMPLATE = Path(__file__).parents[1] / "src/ropeteam/study/templates/reliance"


def tell(written: Written) -> None:
    print(f"{written.name}: {written.advice.explanation}", flush=True)


if __name__ == "__main__":
    asyncio.run(prepare_advice(sorted(TEMPLATE.glob("*.csv")), load_model(LOCAL), sys.argv[1:], tell))
