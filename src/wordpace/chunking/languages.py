"""The languages that `Sentences` accepts. sentencex takes any name, so it would let a typo pass."""

import re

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
    message = (
        f"Sentences' language must be an ISO 639-1 code such as 'de' or 'pt-BR', or None, not {tag!r:.80}"
    )
    if not isinstance(tag, str):
        raise TypeError(message)
    match = _TAG.fullmatch(tag.lower())
    if not match or match[1] not in [*_ISO_639_1.split(), *_WITHOUT_A_SHORT_CODE.split(), *_OTHER_CODES]:
        raise ValueError(message)
    return _OTHER_CODES.get(match[1], match[1])
