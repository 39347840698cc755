"""The audit trail, the integrity check, backups, roles and fonts."""

from pathlib import Path

import streamlit as st

from exemplar.lab.admin.upkeep import add_font, roles, set_role
from exemplar.lab.home import ROLES
from exemplar.ui import text, widgets
from exemplar.ui.server import current_lab
from exemplar.ui.work import finished, restart

lab = current_lab()
text.page_heading("Upkeep", "Who did what and when, and the care of everything that is stored.")
trail, *admin = st.tabs(["Audit trail", *(["Check and back up", "Roles", "Fonts"] if lab.may("admin") else [])])
with trail:
    widgets.audit_trail(lab)
if not admin:
    st.stop()

with admin[0]:
    text.small(f"Everything is stored in {lab.home}")
    if st.button("Check the audit trail and every stored file"):
        restart(lab, "Checking", "check", "check")
    if job := finished(lab, "check"):
        sound = "When last checked, everything was as it had been written."
        text.notice("\n".join(map(text.sentence, job.result[:50])) or sound, "bad" if job.result else "good")
    if st.button("Back up"):
        restart(lab, "Backing up", "backup", "backup", file=lab.safety_copy("backup"))
    if (job := finished(lab, "backup")) and (file := Path(job.result)).exists():
        text.notice(
            f"The backup is {file}. Keep a copy on another disk. The command exemplar restore brings it back.", "good"
        )
        if st.button("Prepare it for download"):
            widgets.download_file("Save the backup", file, file.name, "Copy it from that folder.")

with admin[1]:
    text.small(
        "Roles apply on a lab server, where people sign in. Someone with no role sees nothing. "
        "An examiner examines items and keeps cases; a curator can also change collections; "
        "an admin can also give roles and back up."
    )
    text.table([{"User": user, "Role": role} for user, role in roles(lab).items()])
    with st.form("role"):
        user, role = st.text_input("User, as they sign in"), st.selectbox("Role", (*ROLES, "none"))
        if st.form_submit_button("Set the role"):
            with text.guarded():
                set_role(lab, user, role)
                text.flash("Saved.")

with admin[2]:
    text.small("Reports use this machine's fonts. Add one if a report says that it cannot print a name.")
    if (font := st.file_uploader("Font", type=["ttf", "otf", "ttc"])) and st.button("Add the font"):
        with text.guarded():
            add_font(lab, font.name, font.getvalue())
            text.flash("The font was added.")
