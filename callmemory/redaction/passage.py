"""Puts the finders together over lines that are read as one: a call's speech, or one text."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from callmemory.language.markup import speaker_tags
from callmemory.redaction.answers import find_answers
from callmemory.redaction.dates import bare_birth_dates
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.formats import is_cut_short
from callmemory.redaction.garbled import find_garbled_answers, with_misheard_words
from callmemory.redaction.gathering import find_dictations
from callmemory.redaction.health import find_health
from callmemory.redaction.lines import Finding, Line
from callmemory.redaction.markers import Rule, Span, marker, merged
from callmemory.redaction.numbers import SecretNumber, find_secrets, locate
from callmemory.redaction.repeats import Secrets
from callmemory.redaction.rules import Rules
from callmemory.redaction.runs import Piece, Run, group_lengths
from callmemory.redaction.scanning import runs_by_line
from callmemory.redaction.statements import find_tenants_words
from callmemory.redaction.tagging.adding import tagged
from callmemory.redaction.tagging.clearing import upheld
from callmemory.redaction.tagging.opinion import Opinion
from callmemory.redaction.unexplained import find_unexplained
from callmemory.tenants.redaction import Kind


class Removed(NamedTuple):
    text: str
    kind: str
    rule: Rule


class Findings:
    """The secrets found in one call. Every passage adds to it before any is redacted."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.secrets = Secrets()
        self.identity = Secrets()
        """Names and addresses given for verification. The caller may repeat them unredacted."""
        self.references: set[str] = set()
        """The digits of the order numbers and the like that tools gave."""
        self.removed: list[Removed] = []


class Passage:
    def __init__(self, lines: Sequence[Line], findings: Findings, *, is_speech: bool) -> None:
        self._lines = lines
        self._findings = findings
        self._is_speech = is_speech
        self._spans: defaultdict[int, list[Span]] = defaultdict(list)
        self._spared: list[Finding] = []
        """The numbers and answers of the kinds that the tenant keeps."""
        runs = runs_by_line(lines)
        # The tagger has learned from speech alone.
        self._opinion = Opinion(lines, runs) if is_speech else Opinion((), ())
        self._numbers = [
            (dictation, find_secrets(dictation, lines))
            for dictation in find_dictations(lines, runs, findings.rules)
        ]
        self._find_words()
        for dictation, secrets in self._numbers:
            for secret in secrets:
                self._take(secret, dictation)

    def fail_closed(self) -> None:
        """Once the tools' references are known."""
        references = self._findings.references
        for dictation, secret in find_unexplained(self._numbers, self._lines, references):
            if self._kind_of_repeat(secret.pieces, dictation) is None:
                self._take(secret, dictation)
        for index, span in find_garbled_answers(self._lines, self._findings.rules):
            self._spans[index].append(span)

    def add_tagged(self) -> None:
        """Once the rules have had their say."""
        findings, dictations = self._findings, (dictation for dictation, _ in self._numbers)
        by_rules = [Finding(index, span) for index, spans in self._spans.items() for span in spans]
        for index, span in tagged(self._opinion, self._lines, dictations, by_rules + self._spared):
            if span.kind in findings.rules.kept:
                continue
            self._spans[index].append(span)
            if span.rule is Rule.TAGGER and span.kind is not Kind.EXPIRY:
                known = findings.identity if span.kind is Kind.VERIFICATION else findings.secrets
                known.add_words(self._lines[index].text[span.start : span.end], span.kind)

    def find_repeats(self) -> None:
        """Once every secret of the call is known."""
        for dictation, _ in self._numbers:
            candidates = [run.pieces for run in dictation.runs]
            if len(candidates) > 1:
                candidates.append([piece for pieces in candidates for piece in pieces])
            for pieces in candidates:
                certain = [piece for piece in pieces if not piece.doubtful]
                for reading in (pieces, certain) if len(certain) < len(pieces) else (pieces,):
                    if (kind := self._kind_of_repeat(reading, dictation)) is not None:
                        self._mark(SecretNumber(kind, reading, Rule.REPEAT), dictation.runs)
        for index, line in enumerate(self._lines):
            self._spans[index] += self._findings.secrets.find_words(line)
            if line.by_agent or not self._is_speech:
                self._spans[index] += self._findings.identity.find_words(line)

    def redacted(self, index: int, *, since: int = 0) -> str:
        """The line as it was written, from `since` on, with a marker for each secret."""
        line, done = self._lines[index], since
        pieces: list[str] = []
        tags = list(speaker_tags(line.original))[::-1] if self._spans[index] else []
        for span in merged(self._spans[index]):
            start, end = line.plain.original_span(span.start, span.end)
            if end <= since:
                continue
            pieces += line.original[done:start], marker(span.kind)
            done = end
            removed = line.original[max(start, since) : end]
            self._findings.removed.append(Removed(removed, span.kind, span.rule))
            # Without its tag, the words that follow would pass for another speaker's.
            while tags and tags[-1].end() <= end:
                if (tag := tags.pop()).start() >= start:
                    pieces.append(f" {tag[0]}")
        return "".join(pieces) + line.original[done:]

    def _take(self, secret: SecretNumber, dictation: Dictation) -> None:
        if secret.kind in self._findings.rules.kept:
            self._spared += locate(secret, dictation.runs)
        elif secret.pieces and (parts := upheld(secret, dictation, self._opinion, self._lines)):
            for part in parts:
                self._mark(part, dictation.runs)
            self._remember(secret._replace(pieces=[p for part in parts for p in part.pieces]))

    def _remember(self, secret: SecretNumber) -> None:
        symbols = "".join(piece.symbols for piece in secret.pieces)
        parts = [symbols, "".join(piece.symbols for piece in secret.pieces if not piece.doubtful)]
        if secret.kind is Kind.CARD:
            details = symbols[16:]
            parts += symbols[:15], symbols[:16], details[:4], details[-3:]
        elif secret.kind in (Kind.PIN, Kind.ONE_TIME_CODE, Kind.SECURITY_CODE):
            parts.append(symbols[-sum(group_lengths(secret.pieces)[-1:]) :])
        # A tool that is handed what was just said doubles the dictation.
        last = "".join(
            piece.symbols for piece in secret.pieces if piece.line == secret.pieces[-1].line
        )
        if symbols.endswith(2 * last) or self._lines[secret.pieces[-1].line].keypad:
            parts.append(last)
        for part in parts:
            self._findings.secrets.add_number(part, secret.kind)

    def _mark(self, secret: SecretNumber, runs: Sequence[Run]) -> None:
        found, is_short = list(locate(secret, runs)), is_cut_short(secret.kind, secret.pieces)
        is_answer = secret.rule is Rule.ANSWER and secret.kind is not Kind.CARD
        is_short = is_answer or (is_short and secret.rule is not Rule.REPEAT)
        for finding in with_misheard_words(found, self._lines, is_short=is_short):
            self._spans[finding.line].append(finding.span)

    def _kind_of_repeat(self, pieces: Sequence[Piece], dictation: Dictation) -> str | None:
        symbols = "".join(piece.symbols for piece in pieces)
        return self._findings.secrets.kind_of_number(symbols, is_reference=dictation.is_reference)

    def _find_words(self) -> None:
        findings, kept = self._findings, self._findings.rules.kept
        found = list(find_tenants_words(self._lines, findings.rules))
        tenants = {(index, span.start, span.end) for index, span in found}
        for index, start, end, item, rule, lead_in in find_answers(self._lines):
            if (index, start, end) in tenants:
                continue
            if item.kind in kept:
                self._spared.append(Finding(index, Span(start, end, item.kind, rule)))
            elif (end := self._opinion.end_of_answer(index, start, end)) > start:
                self._spans[index].append(Span(start - lead_in, end, item.kind, rule))
                known = findings.identity if item.is_everyday else findings.secrets
                known.add_words(self._lines[index].text[start:end], item.kind)
        found += () if Kind.HEALTH in kept else find_health(self._lines)
        if self._is_speech and Kind.VERIFICATION not in kept:
            found += (
                Finding(index, Span(*date, Kind.VERIFICATION, Rule.SHAPE))
                for index, date in bare_birth_dates(self._lines)
            )
        for index, span in found:
            self._spans[index].append(span)
            findings.secrets.add_words(self._lines[index].text[span.start : span.end], span.kind)

    def first_secret(self, index: int) -> Span | None:
        return min(self._spans[index], default=None)
