"""The lab's work, or the ways to begin."""

from exemplar.ui.home import show
from exemplar.ui.server import current_lab

show(current_lab())
