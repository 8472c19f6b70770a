"""Whether a patent is active, pending or dead, from a database's own words for it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from .patents import LegalStatus, MembersStatus

UNKNOWN = "unknown"
ALIVE = ("active", "pending")
STATUSES = (*ALIVE, "dead", UNKNOWN)

# The first line that matches decides. Phrases come before the words in them that would say otherwise, and an end
# before a grant, because databases list all the stages that a patent has passed.
_WORDINGS: tuple[tuple[LegalStatus, str], ...] = (
    ("active", r"^(?:active|alive|in.force)\W+expir(?:y|ation)\b|\b(?:not (?:yet )?|un)expired"),
    ("active", r"(?:expired|lapsed)\W+(?:but |and )?(?:reinstated|restored)\W*$"),
    ("dead", r"\b(?:abandon|expir|lapse)|期满|期滿|届满|屆滿|消滅"),
    ("active", r"reinstated|restored|no opposition|opposition rejected|partially (?:invalid|revoked)"),
    ("active", r"部分无效|部分無效|может прекратить|权利恢复|権利回復|無効審判"),
    ("pending", r"final (?:rejection|action)|is intended|intention to grant|allowance|not yet|pre.?grant|ungranted"),
    ("pending", r"期内|期內|复审申请|拒絶理由|不服"),
    ("dead", r"\b(?:not|no longer|non|nicht|pas|no)[ -](?:in.force|valid|active|maintained|en vig|in kraft|anhängig)"),
    (
        "dead",
        r"\b(?:dead|inactive?|ceased|cessation|withdraw|revo[kc]|refus|reject|discontinu|terminat|invalid|cancel)",
    ),
    ("dead", r"\b(?:non.?payment|unpaid|surrender|annul|void|nullif|closed)"),
    (
        "dead",
        r"erloschen|zurückge|abgelaufen|widerrufen|nichtig|déchu|retiré|rejeté|caduc|retirad|denegad|scadut|decadut",
    ),
    ("dead", r"失效|无效|無效|无权|撤回|撤销|撤銷|驳回|駁回|核駁|终止|終止|放弃|放棄|未缴|未繳|避免重复|避重|视撤"),
    (
        "dead",
        r"拒絶|却下|取下|失効|無効|抹消|満了|不納|소멸|거절|취하|포기|무효|만료|취소|각하|не действует|прекра|отозван",
    ),
    ("dead", r"arquivad|indeferid|extint|desistid|abandonad|vervallen|ingetrokken|erledigt"),
    ("pending", r"未授[权權]|未登録|미등록|\b(?:not|non|nicht|no) (?:granted|délivré|erteilt|concedid)"),
    (
        "pending",
        r"^(?:active|alive|live)\W+(?:applied|application|pending|filed|published|(?:under|in) examination)\W*$",
    ),
    ("pending", r"^(?:application|pending)\W+(?:active|alive|live)\W*$"),
    ("active", r"\b(?:active?|alive|live|in.force|granted|grant$|issued|patented|valid|registered|maintained)\b"),
    ("active", r"in kraft|erteilt|en vigueur|délivré|en vigor|vigente|concedid|concess|действует"),
    ("active", r"有效|有权|授权|授權|核准|有効|登録|存続|特許査定|등록|유효|존속"),
    ("pending", r"\b(?:pending|examin|published|filed|applied|application$|docketed|allowed|search report)"),
    ("pending", r"anhängig|in prüfung|offengelegt|en instance|en cours|en examen|en trámite|pendiente|pendente"),
    ("pending", r"laid.open|publiée?|déposée?|em exame|depositad|publicad[ao]|экспертиз|делопроизводств"),
    ("pending", r"审中|审查|審查|实审|在审|公开|公開|审理|審査|出願中|係属|공개|심사|출원|계류"),
)
_PATTERNS = tuple((status, re.compile(words)) for status, words in _WORDINGS)
_STRONGEST_FIRST: tuple[LegalStatus, ...] = ("active", "pending", "dead")
_NUMBER = re.compile(r"\b[A-Z]{2} ?[A-Z]{0,2}\d{5,}")
_BETWEEN_MEMBERS = re.compile(rf"(?={_NUMBER.pattern})")
_DATE = re.compile(r"\b(?:19|20)\d\d[-./]?[01]\d[-./]?[0-3]\d\b")
# An end that is still to come, or that was not the patent's, says nothing against the rest of a status.
_NO_END = re.compile(
    r"\b(?:(?:will|until|expected|anticipated|estimated|projected) expir\w+|expires|opposition withdrawn)\b"
)
_LONGEST_STATUS = 200


@lru_cache(maxsize=10_000)
def legal_status(words: str) -> LegalStatus:
    """What a status comes to. Empty where the words do not tell, as with “Unknown” or a history of legal events."""
    if len(members := _BETWEEN_MEMBERS.split(words)) > 2:  # “US7654321B2 Alive | EP1234567A1 Dead”
        return family_status(map(legal_status, members))
    if len(words) > _LONGEST_STATUS or len(_DATE.findall(words)) > 1:
        return ""
    folded = _NO_END.sub("", unicodedata.normalize("NFKC", words).casefold().replace("_", " ")).strip()
    return next((status for status, pattern in _PATTERNS if pattern.search(folded)), "")


def family_status(members: Iterable[LegalStatus]) -> LegalStatus:
    """Active if any member is, or else pending if any is, or else dead if any is known to be."""
    known = set(members)
    return next((status for status in _STRONGEST_FIRST if status in known), "")


def with_listed_members(status: LegalStatus, lists: Iterable[MembersStatus]) -> LegalStatus:
    """The status of a family, which may live on in a member that the export only lists."""
    if status in ALIVE:
        return status
    listed = set(lists)
    return next((it for it in _STRONGEST_FIRST if it in ALIVE and it in listed), "" if UNKNOWN in listed else status)
