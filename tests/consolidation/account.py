"""One caller's memories, reconciled with no store and with the verdicts that a test gives."""

from datetime import UTC, datetime, timedelta

from callmemory.consolidation.known import Known
from callmemory.consolidation.reconciliation import reconcile
from callmemory.consolidation.rulings import Incoming
from callmemory.extraction.port import Action, Verdict
from callmemory.memories.history import revised
from callmemory.memories.memory import Evidence, Kind, Statement
from callmemory.memories.people import People
from callmemory.memories.summaries import outdated_summaries

START = datetime(2026, 9, 1, tzinfo=UTC)
NOW = START + timedelta(days=100)


def fact(text, verdict="add", on=(), *, wording=None, by="caller", **state):
    """`on` has a word of each memory that the verdict points at."""
    return {"text": text, "state": state, "by": by, "verdict": (verdict, on, wording)}


def name(value, *verdict, **more):
    return fact(f"My name is {value}", *verdict, field="name", value=value, **more)


class Account:
    def __init__(self):
        self.known, self.day = Known([]), 0

    def call(self, *facts, speaker=None, summary=None, day=None):
        """Gives the action taken on each fact."""
        statements = self._statements(facts, day, is_call=True)
        heard = People(self.known).in_call(statements, speaker)
        actions = self._reconcile(facts, [Incoming(said) for said in heard])
        if summary:
            told = [fact(summary, kind=Kind.SUMMARY)]
            self._reconcile(told, map(Incoming, self._statements(told, self.day, is_call=True)))
        return actions

    def write(self, *facts, pinned=None):
        written = map(People(self.known).in_write, self._statements(facts, None, is_call=False))
        return self._reconcile(facts, [Incoming(s, is_direct=True, pinned=pinned) for s in written])

    def correct(self, word, text, **state):
        (said,) = self._statements([fact(text, **state)], None, is_call=False)
        self.known.put(revised(self[word], said, "corrected"))

    def __getitem__(self, word):
        (found,) = (m for m in self.known if word in m.text and m.is_current_fact)
        return found

    @property
    def facts(self):
        return {(m.about, m.text) for m in self.known if m.is_current_fact}

    @property
    def summaries(self):
        outdated = outdated_summaries(list(self.known))
        return [m.text for m in self.known if m.kind is Kind.SUMMARY and m.id not in outdated]

    def _statements(self, facts, day, *, is_call):
        self.day += day is None
        day = self.day if day is None else day
        call = f"call-{day}" if is_call else None
        return [
            Statement(
                text=one["text"],
                **{"kind": Kind.FACT, **one["state"]},
                evidence=(
                    Evidence(
                        said_at=START + timedelta(days=day),
                        source="voice",
                        confirmed_by=one["by"],
                        quote=one["text"],
                        turns=(turn,),
                        call_ref=call,
                        call_id=call,
                    ),
                ),
            )
            for turn, one in enumerate(facts)
        ]

    def _reconcile(self, facts, incoming):
        shown = list(self.known)
        self.known = Known(shown)
        verdicts = [
            Verdict(
                action=Action(action),
                targets=[shown.index(self[word]) for word in on],
                text=wording,
            )
            for action, on, wording in (one["verdict"] for one in facts)
        ]
        outcome = reconcile(shown, list(incoming), verdicts, NOW, self.known)
        return [decision.action for decision in outcome.decisions]
