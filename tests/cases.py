import pytest


def exhaustive(*values):
    """A slow case much like one beside it, which runs only with -m exhaustive."""
    return pytest.param(*values, marks=pytest.mark.exhaustive)
