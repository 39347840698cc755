"""Items in, groups of those that are alike out."""

from exemplar.ui.examine.comparing import show
from exemplar.ui.server import current_lab

show(current_lab())
