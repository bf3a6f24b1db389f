"""Grow lexicons and readable patterns from a few examples and raw text."""

from bootie.errors import BootieError
from bootie.project import Project
from bootie.stages import listening

__all__ = ["BootieError", "Project", "listening"]
