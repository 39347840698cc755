"""Who did what and when, and what an admin sets for the whole lab."""

import streamlit as st

import exemplar
from exemplar.lab import wording
from exemplar.lab.admin.fonts import add_font, fonts, remove_font
from exemplar.lab.home import ROLES, Lab
from exemplar.ui import text
from exemplar.ui.navigation import choose_tab
from exemplar.ui.state.address import Address
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held
from exemplar.ui.upkeep import backups
from exemplar.ui.widgets.audit import show_trail
from exemplar.ui.widgets.uploads import one_file


def show(lab: Lab) -> None:
    tabs = {"trail": ("Audit trail", lambda lab: show_trail(lab))}
    if lab.may("admin"):
        tabs |= {"profile": ("Lab profile", _profile), "backups": ("Check, back up and restore", backups.show)}
        tabs |= {"roles": ("Roles", _roles), "fonts": ("Fonts", _fonts)}
    text.heading("Upkeep")
    tab = choose_tab(Address.read(), {name: title for name, (title, _) in tabs.items()})
    with st.container(key=f"tab-{tab}"), text.guarded():
        tabs[tab][1](lab)


def _profile(lab: Lab) -> None:
    form, now = held(Form, "profile"), exemplar.profile(lab)
    words, logo = st.columns(2, gap="large")
    with logo:
        if now.logo:
            text.say(f"The logo is {now.logo.name}.")
            if st.button("Remove the logo"):
                exemplar.set_profile(lab, logo="")
                text.done("The logo was removed.")
        tray = one_file(lab, "A new logo" if now.logo else "Logo", "logo")
    with words:
        text.small("Every report carries these. A draft does not need them.")
        form.text("name", "Laboratory", now.name)
        form.paragraph("address", "Address", now.address)
        form.text("contact", "Contact", now.contact)
        form.text("accreditation", "Accreditation", now.accreditation)
        if st.button("Save the profile", type="primary"):
            exemplar.set_profile(lab, **form.typed, logo=tray.first if tray.files else None)
            form.clear()
            tray.clear()
            text.done("Saved.")


def _roles(lab: Lab) -> None:
    form = held(Form, "role")
    listed, setting = st.columns(2, gap="large")
    with listed:
        text.table([{"User": user, "Role": role} for user, role in exemplar.roles(lab).items()])
        text.small(
            "Roles apply on a lab server, where people sign in. Someone with no role sees nothing. "
            "An examiner examines items and keeps cases; a curator can also change collections; "
            "an admin can also give roles and back up."
        )
    with setting:
        user, role = form.text("user", "User, as they sign in"), form.choice("role", "Role", (*ROLES, "none"), ROLES[0])
        if st.button("Set the role", type="primary") and role:
            exemplar.set_role(lab, user, role)
            form.clear()
            text.done("Saved.")


def _fonts(lab: Lab) -> None:
    listed, adding = st.columns(2, gap="large")
    with listed:
        text.small("Reports use this machine's fonts. Add one if a report says that it cannot print a name.")
        for font in fonts(lab):
            with st.container(horizontal=True, vertical_alignment="center"):
                added = f", added by {font.actor} on {wording.day(font.time)}" if font.time else ""
                st.html(text.stacked(font.family, font.name + added))
                if st.button("Remove", key=f"remove font {font.name}"):
                    remove_font(lab, font.name)
                    text.done("The font was removed.")
    with adding:
        tray = one_file(lab, "A font (TTF, OTF or TTC)", "font")
        if tray.files and st.button("Add the font", type="primary"):
            add_font(lab, tray.first.name, tray.first.read_bytes())
            tray.clear()
            text.done("The font was added.")
