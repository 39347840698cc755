"""A second person's review of a case."""

from exemplar.errors import InputError, NotAllowedError
from exemplar.lab.cases.case import RETURN, SIGN_OFF, Case
from exemplar.lab.cases.cases import append, case, check_own, editing
from exemplar.lab.home import Lab


def sign_off(lab: Lab, number: str, *, comment: str = "", reviewer: str = "", seen: int | None = None) -> Case:
    """Approve a case as its reviewer, who must have had no hand in it. `reviewer` names one where nobody signs in."""
    with editing(lab, number, seen):
        now = case(lab, number)
        who = _reviewer(lab, now, reviewer)
        if now.sign_off:
            raise InputError(f"case {now.number} is already signed off")
        check_unflagged(now)
        summary = f"version {now.version} reviewed by {who}" + (f": {comment}" if comment else "")
        data = {"reviewer": who, "named": reviewer.strip(), "version": now.version}
        append(lab, number, SIGN_OFF, summary, data, [who, comment])
    return case(lab, number)


def return_case(lab: Lab, number: str, comments: str, *, reviewer: str = "", seen: int | None = None) -> Case:
    """Send a case back to its examiner. Until a report is issued, this also takes a sign-off back."""
    if not (comments := comments.strip()):
        raise InputError("say in the comments what the examiner should change")
    with editing(lab, number, seen):
        now = case(lab, number)
        who = _reviewer(lab, now, reviewer)
        if now.status == "issued":
            raise InputError(f"the report of case {now.number} has been issued; change the case by an amendment")
        summary = f"version {now.version} returned by {who}: {comments}"
        append(lab, number, RETURN, summary, {"reviewer": who, "comments": comments}, [who, comments])
    return case(lab, number)


def check_unflagged(now: Case) -> None:
    if flagged := [saved.number for saved in now.findings if saved.flagged]:
        raise InputError(
            f"case {now.number} is flagged: finding {flagged[0]} would have another answer today; "
            "renew, uphold or withdraw it first"
        )


def _reviewer(lab: Lab, now: Case, named: str) -> str:
    check_own(now)
    named = named.strip()
    if named and lab.user.signed_in:
        raise NotAllowedError("a reviewer signs in and signs off under their own name")
    if not now.may_review(named or lab.user.name):
        raise NotAllowedError("a case is reviewed by a second person, who has not worked on it")
    if not now.findings:
        raise InputError(f"case {now.number} has no findings yet")
    return f"{named} (named by {lab.user.name}, without a sign-in)" if named else lab.user.name
