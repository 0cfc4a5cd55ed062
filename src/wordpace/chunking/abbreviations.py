"""Full stops that end no sentence, in languages for which sentencex does not know them."""

import re
from typing import NamedTuple


class _Abbreviations(NamedTuple):
    leading: str
    """Something always follows these, often a name."""
    trailing: str
    """These may also be a sentence's last word."""


_NORWEGIAN = _Abbreviations(
    "f.eks bl.a dvs ca pga iht ifm evt ev jf kl nr dr prof hr inkl ekskl", "osv m.m o.l mv kr tlf"
)
_BY_LANGUAGE = {
    "sv": _Abbreviations(
        "t.ex bl.a dvs d.v.s s.k p.g.a fr.o.m t.o.m ca kl nr dr prof jfr resp inkl exkl",
        "osv o.s.v m.m m.fl etc kr",
    ),
    **dict.fromkeys(["no", "nb", "nn"], _NORWEGIAN),
    "tr": _Abbreviations("örn dr prof doç yrd sn bkz yakl öğr uzm", "vb vs vd cad sok mah no yy av"),
    "hu": _Abbreviations("pl kb ill dr prof ún vö ld id ifj özv", "stb u db sz ford"),
    "ro": _Abbreviations("dl dna dra dr prof ing str nr bd aprox sf jud", "ex etc pag ș.a ş.a"),
    "id": _Abbreviations("jl bpk sdr dr drs ir prof yth mis hlm kab kec a.n", "dll dsb dst tsb no"),
}

_LAST_WORD = re.compile(r"(\w[\w.]*)\.\s*\Z")
# In German a noun follows with its capital, so only the word before tells an ordinal from a sentence's end.
_GERMAN_ORDINAL = re.compile(
    r"\b(?:d(?:er|ie|as|e[nms])|[ai]m|zu[mr]|vom|beim|[ai]ns|(?:[mdsk]?ein|ihr|unser|jed|dies)e?[nmrs]?)"
    r"\s+\d{1,3}\.\s*\Z",
    re.IGNORECASE,
)


def goes_on(language: str | None, before: str, after: str) -> bool:
    """Whether the full stop that `before` ends in is no sentence's end. `after` is the next character."""
    if not (word := _LAST_WORD.search(before)):
        return False
    if word[1].isdecimal():
        is_ordinal = language not in (None, "en") and after.islower()
        return is_ordinal or (language == "de" and bool(_GERMAN_ORDINAL.search(before)))
    if not (known := _BY_LANGUAGE.get(language or "")):
        return False
    may_trail = after.islower() or after.isdigit()
    return word[1].lower() in f"{known.leading} {known.trailing * may_trail}".split()
