import os
import signal
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def data():
    """The folder of public test data."""
    if "POISE_DATA" not in os.environ:
        pytest.skip("POISE_DATA does not name the folder of public data")
    return Path(os.environ["POISE_DATA"])


@pytest.fixture
def base():
    """A game worth 5/8, at x = (5/8, 3/8, 0) and y = (0, 1/8, 7/8, 0)."""
    return np.array([[4, -2, 1, 3], [-3, 5, 0, -1], [2, -1, -4, 6]])


@pytest.fixture(autouse=True, scope="session")
def heed_ctrl_c():
    """A shell starts a job in the background with Ctrl-C ignored, and some tests send it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
