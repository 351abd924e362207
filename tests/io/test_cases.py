"""The awkward files under data/inputs, each with its right result."""

import json
import re
from pathlib import Path

import pytest

from multivec.base.errors import InputError
from multivec.base.text.patterns import UNSPACED
from multivec.data.io.sources import Parallel, Text

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
CASES = json.loads((INPUTS / "corpus-cases.json").read_text(encoding="utf-8"))


def read(case):
    files = [INPUTS / file for file in case["files"]]
    if case["kind"] == "text":
        return {"lines": list(Text(*files, encoding=case.get("encoding")))}
    return {"pairs": [list(pair) for pair in Parallel(*files, langs=case.get("langs"))]}


def uncut(result):
    """The cases do not bind where text without spaces is cut into words."""
    return re.sub(f'(?<={UNSPACED})", "(?={UNSPACED})', "", json.dumps(result, ensure_ascii=False))


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case):
    if "expect" in case:
        assert uncut(read(case)) == uncut(case["expect"])
    else:
        with pytest.raises(InputError) as caught:
            read(case)
        assert [part for part in case["error"] if part.lower() not in str(caught.value).lower()] == []
