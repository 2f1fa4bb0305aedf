"""Puts the finders together over lines that are read as one: a call's speech, or one text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from callmemory.redaction.answers import find_answers
from callmemory.redaction.dictations import find_dictations
from callmemory.redaction.health import find_health
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import Kind, Span, mask
from callmemory.redaction.numbers import SecretNumber, find_secrets, locate
from callmemory.redaction.repeats import Secrets
from callmemory.redaction.runs import group_lengths


class Findings:
    """The secrets found in one call. Every passage adds to it before any is redacted."""

    def __init__(self, *, keep_health: bool) -> None:
        self.keep_health = keep_health
        self.secrets = Secrets()
        self.identity = Secrets()
        """Names and addresses given for verification. The caller may repeat them unredacted."""


class Passage:
    def __init__(self, lines: Sequence[Line], findings: Findings, *, label: str = "") -> None:
        """`label` is read as if it stood before the first line, as a payload's key does."""
        self._lines = [Line.of(label + lines[0].text), *lines[1:]] if label else lines
        self._offset = len(label)
        self._findings = findings
        self._spans: defaultdict[int, list[Span]] = defaultdict(list)
        self._dictations = find_dictations(self._lines)
        self._find_words()
        self._find_numbers()

    def redacted(self, *, is_speech: bool = False) -> Iterator[str]:
        self._find_repeated_numbers()
        for index, line in enumerate(self._lines):
            spans = [*self._spans[index], *self._findings.secrets.find_words(line)]
            if line.by_agent or not is_speech:
                spans += self._findings.identity.find_words(line)
            offset = self._offset if index == 0 else 0
            shifted = (
                Span(max(start - offset, 0), end - offset, kind)
                for start, end, kind in spans
                if end > offset
            )
            yield mask(line.text[offset:], shifted)

    def _find_numbers(self) -> None:
        for dictation in self._dictations:
            for secret in find_secrets(dictation, self._lines):
                self._remember(secret)
                for finding in locate(secret, dictation.runs):
                    self._spans[finding.line].append(finding.span)

    def _remember(self, secret: SecretNumber) -> None:
        symbols = "".join(piece.symbols for piece in secret.pieces)
        parts = [symbols]
        if secret.kind is Kind.CARD:
            details = symbols[16:]
            parts += symbols[:15], symbols[:16], details[:4], details[-3:]
        elif secret.kind in (Kind.PIN, Kind.ONE_TIME_CODE, Kind.SECURITY_CODE):
            parts.append(symbols[-sum(group_lengths(secret.pieces)[-1:]) :])
        for part in parts:
            self._findings.secrets.add_number(part, secret.kind)

    def _find_words(self) -> None:
        findings = self._findings
        for index, start, end, item, lead_in in find_answers(self._lines):
            if item.kind is Kind.HEALTH and findings.keep_health:
                continue
            self._spans[index].append(Span(start - lead_in, end, item.kind))
            known = findings.identity if item.is_everyday else findings.secrets
            known.add_words(self._lines[index].text[start:end], item.kind)
        if not findings.keep_health:
            for index, line in enumerate(self._lines):
                for span in find_health(line):
                    self._spans[index].append(span)
                    findings.secrets.add_words(line.text[span.start : span.end], span.kind)

    def _find_repeated_numbers(self) -> None:
        secrets = self._findings.secrets
        for dictation in self._dictations:
            candidates = [run.pieces for run in dictation.runs]
            if len(candidates) > 1:
                candidates.append([piece for pieces in candidates for piece in pieces])
            for pieces in candidates:
                certain = [piece for piece in pieces if not piece.doubtful]
                for reading in (pieces, certain) if len(certain) < len(pieces) else (pieces,):
                    symbols = "".join(piece.symbols for piece in reading)
                    kind = secrets.kind_of_number(symbols, is_reference=dictation.is_reference)
                    if kind is not None:
                        for finding in locate(SecretNumber(kind, reading), dictation.runs):
                            self._spans[finding.line].append(finding.span)
