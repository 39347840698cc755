"""Whom each download and picture was offered to. Streamlit serves one to anybody who has its link."""

import re
from typing import Any

from streamlit import runtime
from streamlit.runtime.media_file_manager import MediaFileManager, _get_session_id

from exemplar.errors import NotAllowedError
from exemplar.lab.home import Lab, User

FILE_ID = re.compile("[0-9a-f]{16,}")

_users: dict[str, User] = {}  # by session
_offered: dict[str, frozenset[User]] = {}  # by file id


def attribute_to(user: User) -> None:
    """Count what this session offers from now on as this user's."""
    _users[_get_session_id()] = user
    if manager := _manager():
        manager.__class__ = _Attributing  # st.App makes the manager, and takes no other


def check(path: str, lab: Lab) -> None:
    """Refuse a file to all but those who were offered it, and who still have the role that they had then."""
    for file_id in FILE_ID.findall(path):
        users = _offered.get(file_id)
        if users is not None and not any(each.name == lab.user.name and lab.may(each.role) for each in users):
            raise NotAllowedError("This link was made for someone else. Open the page in Exemplar to get your own.")


def _manager() -> MediaFileManager | None:
    return runtime.get_instance().media_file_mgr if runtime.exists() else None


class _Attributing(MediaFileManager):
    def add(self, *args: Any, **kwargs: Any) -> str:
        return self._note(super().add(*args, **kwargs), _get_session_id())

    def execute_deferred(self, file_id: str) -> str:
        """A download that is made on the click, outside its session's thread."""
        waiting = self._deferred_callables.get(file_id)
        return self._note(super().execute_deferred(file_id), waiting["session_id"] if waiting else "")

    def _delete_file(self, file_id: str) -> None:
        super()._delete_file(file_id)
        _offered.pop(file_id, None)

    def _note(self, url: str, session: str) -> str:
        file_id, user = FILE_ID.findall(url)[-1], _users.get(session)
        with self._lock:
            _offered[file_id] = _offered.get(file_id, frozenset()) | ({user} if user else set())
        return url
