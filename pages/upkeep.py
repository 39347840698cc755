"""The audit trail, backups, roles, fonts and the lab's profile."""

from exemplar.ui.server import current_lab
from exemplar.ui.upkeep.screen import show

show(current_lab())
