"""What a recogniser or a voice adds to the words: SSML, speaker tags and bracketed pauses."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from callmemory.language.lexicon import ENGLISH

BACKGROUND = "background"
"""The speaker of words that the recogniser itself took for someone else's."""

# Only known tags, since the name of any other may say what it holds: <pin>4821</pin>.
_TAG = r"""(?i:<sub\ alias="|">(?=[^<>]{1,80}</sub>)|</?(?:speak|break|say-as|prosody|emphasis
    |phoneme|sub|voice|lang|audio|mark|spell|emotion|speed|volume|flush|p|s|w|br|b|i|em|strong
    |(?:amazon|mstts|google):[\w-]{1,30})(?:\s[^<>]{0,200})?/?>|<\#[\d.]{1,5}\#>|&nbsp;|\*\*)"""
_SOUND = r"""(?i:[\[(<*{](?:(?:[a-z]{1,12}|[\d.]{1,5}\ ?m?s)[ _-]){0,2}
    (?:pause|silence|break|beat|wait|laugh|chuckle|sigh|cough|breath|throat|noise|music|beep|static
    |inaudible|unintelligible|crosstalk|audio|unk)[a-z]{0,3}
    (?:[ :=_-]{1,2}(?:for\ )?[\d.]{1,5}\ ?[a-z]{0,12})?\ ?/?[\])>*}])"""
_DIRECTION = rf"""(?<![=:])(?<!:\ )\[(?!(?:{"|".join(ENGLISH.numbers.cardinals)})\b)
    [a-z]{{3,14}}(?:\ [a-z]{{2,14}})?\]"""
_LABEL = r"(?i:(?:speaker|spk)[ _]?\w{1,2}|s\d{1,2}|passive|background)|UU"
_SPEAKER = rf"""<(?P<closes>/)?(?P<element>{_LABEL}|[A-H]|\d)>|\[(?P<bracketed>{_LABEL})\]:?
    |(?<![\w.])@(?P<handle>\w{{1,20}}):|\b(?P<prefix>(?i:speaker|spk)[ _]?(?:\d{{1,2}}|[A-H])):"""
_BARE_SPEAKER = r"(?<!\S)(?P<bare>[A-H]|S\d{1,2}|\d(?=:\ [^\W\d])):(?=\s)"
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"


class _Syntax(NamedTuple):
    speaker: re.Pattern[str]
    gap: re.Pattern[str]

    @classmethod
    def of(cls, speaker: str) -> "_Syntax":
        gap = rf"(?:[\s{_INVISIBLE}]|{speaker}|{_TAG}|{_SOUND}|{_DIRECTION})++"
        return cls(re.compile(speaker, re.VERBOSE), re.compile(gap, re.VERBOSE))


_TAGGED, _PREFIXED = _Syntax.of(_SPEAKER), _Syntax.of(f"{_SPEAKER}|{_BARE_SPEAKER}")
_OPENS_WITH_SPEAKER = re.compile(rf"\s*{_BARE_SPEAKER}")
_MAY_NEED_WORK = re.compile(rf"[<\[(*{{&:{_INVISIBLE}]|[^\S ]| [ ,.?!;]|^ | $")
_PUNCTUATION = re.compile(r"[,.?!;:](?![^\s<\[])|['’]s\b|\Z")


class Plain(NamedTuple):
    """A text without markup and with single spaces, and the way back to the original."""

    text: str
    shifts: tuple[tuple[int, int], ...] = ()
    """From each of these positions on, the original is this many characters further."""

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self._origin(start), self._origin(end - 1) + 1

    def _origin(self, position: int) -> int:
        passed = bisect_right(self.shifts, position, key=lambda shift: shift[0])
        return position + (self.shifts[passed - 1][1] if passed else 0)


def plain(text: str, *, keep_lines: bool = False) -> Plain:
    if not _MAY_NEED_WORK.search(text):
        return Plain(text)
    pieces: list[str] = []
    shifts: list[tuple[int, int]] = []
    done = length = 0
    for gap in _syntax(text).gap.finditer(text):
        closes_up = not gap.start() or _PUNCTUATION.match(text, gap.end())
        space = "\n" if keep_lines and "\n" in gap[0] else " "
        space = "" if closes_up or not gap[0].strip(_INVISIBLE) else space
        if space != gap[0]:
            pieces.append(text[done : gap.start()] + space)
            done, length = gap.end(), length + len(pieces[-1])
            shifts.append((length, done - length))
    return Plain("".join(pieces) + text[done:], tuple(shifts))


def speaker_tags(text: str) -> Iterator[re.Match[str]]:
    return _syntax(text).speaker.finditer(text)


def by_speaker(text: str) -> Iterator[tuple[str | None, str]]:
    """Each stretch of a turn, with the label of its speaker if it has one."""
    speaker, in_background, done = None, False, 0
    for tag in speaker_tags(text):
        if (said := text[done : tag.start()]).strip():
            yield BACKGROUND if in_background else speaker, said
        label, done = tag[str(tag.lastgroup)].casefold(), tag.end()
        if label in ("passive", BACKGROUND):
            in_background = not tag["closes"]
        else:
            # Speechmatics writes UU where it cannot tell.
            speaker = None if tag["closes"] or label == "uu" else label
    if text[done:].strip():
        yield BACKGROUND if in_background else speaker, text[done:]


def _syntax(text: str) -> _Syntax:
    """ "B:" names a speaker only in a turn that begins with such a label."""
    return _PREFIXED if _OPENS_WITH_SPEAKER.match(text) else _TAGGED
