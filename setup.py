"""scrapyd-deploy needs this file to build its egg. The project is described in pyproject.toml."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["focused", "focused.*"]), "focused.corpus"])
