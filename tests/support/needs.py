"""Tests that need something optional: skipped without it, except where nothing may be skipped."""

import os

import pytest


def need(condition, what):
    """Skip the test or module unless `condition` holds; fail if FOCUSED_TEST_EVERYTHING is set."""
    if condition:
        return
    if os.environ.get("FOCUSED_TEST_EVERYTHING"):
        pytest.fail(f"needs {what}, and FOCUSED_TEST_EVERYTHING forbids skipping", pytrace=False)
    pytest.skip(f"needs {what}", allow_module_level=True)
