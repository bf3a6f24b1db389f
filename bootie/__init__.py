"""Grow lexicons and readable patterns from a few examples and raw text."""

from bootie.errors import BootieError
from bootie.progress import listening
from bootie.project import Project

__all__ = ["BootieError", "Project", "listening"]
