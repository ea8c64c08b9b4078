"""What a combination has learnt, and its file: JSON, so that loading one runs no code."""

from __future__ import annotations

import copy
import json
import os
import zlib
from pathlib import Path
from typing import NamedTuple

from poise import _core
from poise._files import replacing
from poise._forecast.history import History
from poise._forecast.input import Forecasts
from poise._text import reading

_FORMAT = "poise combine"


def _checksum(saved: object) -> int:
    """Of the contents, so that line ends and indentation do not matter."""
    return zlib.crc32(json.dumps(saved, sort_keys=True).encode())


class CombineState(NamedTuple):
    combiner: _core.Combiner
    experts: list[str] | None
    history: History | None
    """The rows of tables that were learnt, so that none is learnt twice."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file whole, or leave what was there."""
        combiner = self.combiner
        version, fields = combiner.save()
        saved = {
            "format": _FORMAT,
            "version": version,
            "arguments": [combiner.n, combiner.loss, combiner.method, combiner.quantile],
            "experts": self.experts,
            "history": self.history,
            "fields": {name: values.tolist() for name, values in fields.items()},
        }
        saved["checksum"] = _checksum(saved)
        with replacing(Path(path)) as file:
            file.write(json.dumps(saved, allow_nan=False).encode() + b"\n")

    @staticmethod
    def load(path: str | os.PathLike[str]) -> CombineState:
        damaged = f"{path}: this is not a whole state from poise combine; give one that it saved"
        with reading(Path(path)):
            text = Path(path).read_bytes()
        try:
            saved = json.loads(text)
        except (ValueError, RecursionError):
            raise ValueError(damaged) from None
        try:
            n, experts = saved["arguments"][0], saved["experts"]
            fits = n <= max(map(len, saved["fields"].values())) and len(experts or range(n)) == n
            if saved["format"] != _FORMAT or not fits:
                raise LookupError
            combiner = _core.Combiner(*saved["arguments"])
            combiner.load((saved["version"], saved["fields"]))
            if saved.pop("checksum") != _checksum(saved):
                raise LookupError
            history = saved["history"] and History(*saved["history"])
            if history:
                dates = {k: sorted(map(float, v)) for k, v in history.dates.items() if v}
                history = History(dates, str(history.digest))
            return CombineState(combiner, experts and list(map(str, experts)), history)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        except (LookupError, TypeError, AttributeError, RuntimeError):
            raise ValueError(damaged) from None

    def resumed(self, table: Forecasts, **options: object) -> _core.Combiner:
        """A copy of the combiner, if it suits `table` and those of the `options` that are given."""
        given = {**options, "n": table.values.shape[1]}
        for name, value in given.items():
            if value not in (None, saved := getattr(self.combiner, name)):
                what = "number of experts" if name == "n" else name
                raise ValueError(
                    f"the {what} is {value}, but the state was learnt with {saved}; "
                    "use the same, or start again with no state"
                )
        return copy.copy(self.combiner)
