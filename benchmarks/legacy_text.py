"""How often labels in a legacy encoding are read rightly, asked about or garbled. Needs `pip install faker`.

The labels are one, two or five of Faker's personal names in each of 23 languages.
"""

import random
from collections import Counter
from contextlib import suppress
from importlib import import_module

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.encodings import guessed

LANGUAGES = {
    "cp1252": "fr_FR de_DE es_ES pt_BR sv_SE no_NO is_IS da_DK it_IT",
    "cp1250": "pl_PL cs_CZ hu_HU hr_HR ro_RO",
    "cp1254": "tr_TR",
    "cp1257": "lt_LT lv_LV",
    "cp1251": "ru_RU uk_UA",
    "cp1253": "el_GR",
    "cp949": "ko_KR",
    "cp932": "ja_JP",
    "gb18030": "zh_CN",
}


def names(language: str, encoding: str) -> list[str]:
    provider, found = import_module(f"faker.providers.person.{language}").Provider, set[str]()
    for group in ("last_names", "first_names", "first_names_male", "last_names_male"):
        with suppress(AttributeError, TypeError):
            found |= set(getattr(provider, group))
    return sorted(
        name for name in found if not name.isascii() and name.encode(encoding, "replace").decode(encoding) == name
    )


def outcome(labels: list[str], encoding: str) -> str:
    written = [label.encode(encoding) for label in labels]
    decoding = guessed([b" ".join(written)])
    read = [each.decode(decoding.encoding, "replace") for each in written]
    try:
        decoding.confirm(read, "")
    except UnstatedError:
        offered = (decoding.encoding, *decoding.rivals)
        right = any([each.decode(name, "replace") for each in written] == labels for name in offered)
        return "asked" if right else "asked, right reading not offered"
    except InputError:
        return "refused"
    return "right" if read == labels else "garbled"


def main(seed: int = 0) -> None:
    rng = random.Random(seed)
    for encoding, languages in LANGUAGES.items():
        pools = [names(language, encoding) for language in languages.split()]
        for count in (1, 2, 5):
            found = Counter(outcome(rng.sample(pool, count), encoding) for pool in pools for _ in range(40))
            print(f"{encoding}, {count} labels: {dict(found.most_common())}")


if __name__ == "__main__":
    main()
