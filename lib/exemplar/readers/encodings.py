"""Text in the encodings that labs save it in. Unicode shows itself; any other is a guess, and may need a question."""

import codecs
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from exemplar.errors import InputError, UnstatedError
from exemplar.records import File

# Columns: the user's answer, and the one that the collection remembers. ANY answers for a reader of numbers alone.
ENCODING, USUAL_ENCODING, ANY = "encoding", "usual_encoding", "any"
WESTERN = "cp1252"
# What Windows, DOS and old Macs save.
LEGACY = (
    *(WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "cp850", "mac-roman"),
)
# How many times likelier than the next a reading must be to need no question. Set by benchmarks/legacy_text.py.
WESTERN_LEAD, OTHER_LEAD = 2.5, 5.0
FEW_LETTERS = re.compile(
    rb"(?s)(?!.*[\x80-\xff]{4})([^\x80-\xff]*[\x80-\xff]){0,7}[^\x80-\xff]*"
)  # they fit many alphabets
RARE = ("cp1257", "cp850", "mac-roman")  # these count half against Western text
LONE_SIGNS = re.compile(r"(?:[ -~]|[°µ](?![^ -~]))*")  # no statistics can place them
ICELANDIC = re.compile("(?i)[ðþý]")  # misread Turkish has these letters too
HANJA = re.compile("[\u4e00-\u9fff\uf900-\ufaff]")  # misread Chinese has one here and there among its Korean
MOST_RIVALS = 6
MOST_WORDS = 2000
SIGNS = "°±²³µ×®™–\u2019"  # noqa: RUF001
MARKS = {b"\xff\xfe\0\0": "utf-32", b"\0\0\xfe\xff": "utf-32", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}
UNMARKED = {rb"([\t-~]\0){3}": "utf-16-le", rb"(\0[\t-~]){3}": "utf-16-be"}
WORD = re.compile(rb"[@-{}~\x80-\xff]+")  # the second byte of a character may be an ASCII one


@dataclass(frozen=True)
class Decoding:
    encoding: str
    rivals: tuple[str, ...] = ()  # other encodings that may be right
    words: tuple[bytes, ...] = ()  # with letters beyond ASCII

    def confirm(self, texts: Iterable[str], name: str, column: str = ENCODING) -> None:
        """Ask, if any of these decoded texts is in doubt. A word elsewhere in the file, as in a title, is no matter."""
        if not self.words:
            return
        joined = "\n".join(texts)
        words = [word for word in self.words if word.decode(self.encoding, "replace").strip() in joined]
        if self.encoding == WESTERN and (mixed := [w for w in words if w.decode("utf-8", "ignore").encode() == w]):
            cause = f"'{mixed[0].decode()}' is in UTF-8 and other text is not; save the whole file as UTF-8"
            raise InputError(cause, name)
        readings: dict[tuple[str, ...], str] = {}
        for encoding in (self.encoding, *self.rivals):
            readings.setdefault(tuple(word.decode(encoding, "replace") for word in words), encoding)
        if len(readings) > 1:
            # The words that differ most between the readings come first.
            shown = sorted(range(len(words)), key=lambda index: -len({each[index] for each in readings}))[:3]
            choices = [f"{each}: {', '.join(text[n] for n in shown)}" for text, each in readings.items()]
            cause = "it does not say how its letters are encoded, and they can be read in several ways"
            raise UnstatedError(cause, name, column=column, choices=choices)


def codec_named(answer: str) -> str:
    """An answer is an encoding's name, alone or with the reading that was shown after it."""
    name = answer.partition(":")[0].strip()
    try:
        b"a".decode(name, "ignore")  # unlike a look-up, this refuses codecs that are not for text
    except (LookupError, ValueError):
        raise InputError(f"'{name[:40]}' is not an encoding; give one such as cp1252 or cp949") from None
    return codecs.lookup(name).name


def decoding_of(file: File, stated: Mapping[str, str]) -> Decoding:
    status = file.path.stat()
    return answered(_file_decoding(file, status.st_mtime_ns, status.st_size), stated)


def read_text(file: File) -> str:
    """For a file whose words are no labels, so that the likeliest encoding will do."""
    return file.path.read_bytes().decode(decoding_of(file, {}).encoding, "replace").lstrip("\ufeff")


def answered(guess: Decoding, stated: Mapping[str, str]) -> Decoding:
    """With what the user said, or else with what the collection remembers, if that is one of the readings."""
    if not guess.words:
        return guess
    if (answer := stated.get(ENCODING, "")) == ANY:
        return Decoding(guess.encoding)
    # A reading that was picked answers only a file in doubt. A name by itself can correct a guess, too.
    if answer and (guess.rivals or ":" not in answer) and _fits(guess.words, codec_named(answer)):
        return Decoding(codec_named(answer))
    if (usual := stated.get(USUAL_ENCODING)) in guess.rivals[:2] or usual == guess.encoding:
        return replace(guess, encoding=usual or "", rivals=())
    return guess


def guessed(chunks: Iterable[bytes], among: tuple[str, ...] = LEGACY) -> Decoding:
    """From 8-bit text in pieces that end between words. The first of the encodings is the Western one."""
    unicode, words = True, dict[bytes, None]()
    for chunk in chunks:
        if chunk.isascii():
            continue
        fresh = (
            (word for word in dict.fromkeys(WORD.findall(chunk)) if not word.isascii())
            if len(words) < MOST_WORDS
            else ()
        )
        words |= dict.fromkeys(islice(fresh, MOST_WORDS))
        unicode = unicode and _fits([chunk], "utf-8")
    return Decoding("utf-8-sig") if unicode else _legacy(tuple(sorted(words)), among)


@lru_cache(maxsize=8)
def _file_decoding(file: File, modified: int, size: int) -> Decoding:
    with file.path.open("rb") as stream:
        start = stream.read(8)
        if wide := next((name for mark, name in MARKS.items() if start.startswith(mark)), None):
            return Decoding(wide)
        if wide := next((name for pattern, name in UNMARKED.items() if re.match(pattern, start)), None):
            return Decoding(wide)
        stream.seek(0)
        return guessed(iter(lambda: stream.read(1 << 20) + stream.readline(), b""))


def _legacy(words: tuple[bytes, ...], among: tuple[str, ...]) -> Decoding:
    import chardet

    sample, western = b" ".join(words), among[0]
    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=among, compat_names=False)
    scores = {codecs.lookup(each["encoding"]).name: each["confidence"] for each in found if each["encoding"]}
    readings: dict[str, str] = {}  # the likeliest encoding for each distinct text
    for encoding in dict.fromkeys([*scores, *among]):
        with suppress(UnicodeDecodeError):
            readings.setdefault(sample.decode(encoding), encoding)
    best, *rivals = readings.values()
    text, as_western = sample.decode(best), sample.decode(western, "replace")
    if LONE_SIGNS.fullmatch(as_western):
        return Decoding(western, (), words)
    likeliest = max(scores.values(), default=0)
    if text == as_western:
        best, lead = western, OTHER_LEAD if ICELANDIC.search(text) else WESTERN_LEAD
        scores |= {each: scores[each] / 2 for each in RARE if each in scores}
        plain = all(each.isascii() or each.isalpha() or each in SIGNS for each in text) and len(text) > 2
    else:
        lead = OTHER_LEAD
        plain = not FEW_LETTERS.fullmatch(sample) and not (best == "cp949" and HANJA.search(text))
    if plain and likeliest > lead * max((scores.get(each, 0) for each in rivals), default=0):
        return Decoding(best, (), words)
    offered = (each for index, each in enumerate(rivals) if index < MOST_RIVALS or sample.decode(each) == as_western)
    return Decoding(best, tuple(offered), words)


def _fits(words: Iterable[bytes], encoding: str) -> bool:
    try:
        b" ".join(words).decode(encoding)
    except UnicodeError:
        return False
    return True
