"""How often each method is wrong on a collection."""

from exemplar.ui.methods import show
from exemplar.ui.server import current_lab

show(current_lab())
