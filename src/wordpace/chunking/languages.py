"""What sentencex does not know about languages: which names are valid, and some abbreviations."""

import re
from typing import NamedTuple

_ISO_639_1 = """
aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en
eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja
jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb
nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq
sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
"""
# Speech engines also name languages that have no code of two letters, or use an older or a narrower code.
_WITHOUT_A_SHORT_CODE = (
    "ast bho brx ceb ckb doi fur gsw haw hmn ilo kab kea kok lij luo mai mni nso sat scn umb"
)
_OTHER_CODES = {
    **dict.fromkeys(["cmn", "yue", "wuu", "nan", "hak"], "zh"),
    **dict.fromkeys(["arb", "ary", "arz"], "ar"),
    **{"fil": "tl", "in": "id", "iw": "he", "jw": "jv", "pes": "fa", "swh": "sw", "zsm": "ms"},
}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")


def language_code(tag: object) -> str:
    """Return the code by which sentencex knows the language of a tag such as "pt-BR", or raise."""
    message = (
        f"Sentences' language must be an ISO 639-1 code such as 'de' or 'pt-BR', or None, not {tag!r:.80}"
    )
    if not isinstance(tag, str):
        raise TypeError(message)
    match = _TAG.fullmatch(tag.lower())
    if not match or match[1] not in [*_ISO_639_1.split(), *_WITHOUT_A_SHORT_CODE.split(), *_OTHER_CODES]:
        raise ValueError(message)
    return _OTHER_CODES.get(match[1], match[1])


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
    """Return whether the full stop that `before` ends in ends no sentence. `after` is the next character."""
    last_word = _LAST_WORD.search(before)
    if not last_word:
        return False
    word = last_word[1].lower()
    if word.isdecimal():
        return _ends_in_an_ordinal(language, before, after)
    known = _BY_LANGUAGE.get(language or "")
    if not known:
        return False
    if word in known.leading.split():
        return True
    return word in known.trailing.split() and (after.islower() or after.isdigit())


def _ends_in_an_ordinal(language: str | None, before: str, after: str) -> bool:
    if language in (None, "en"):
        return False
    if after.islower():
        return True
    return language == "de" and bool(_GERMAN_ORDINAL.search(before))
