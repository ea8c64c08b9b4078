"""Packages that poise does not need unless a feature asks for them."""

from __future__ import annotations

from importlib import import_module
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module}; install the extra with: pip install 'poise[{extra}]'"
        ) from error
