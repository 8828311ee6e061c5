"""What the lessons import: checks, figures and explorers."""

from coursekit.checking import check, practice
from coursekit.language import tr
from coursekit.startup import setup
from coursekit.tables import show_table, show_values

__all__ = ["check", "practice", "setup", "show_table", "show_values", "tr"]
