"""Decides, without a language model, what each new claim means for what is already known."""

from callmemory.extraction.builtin.judge.verdicts import judge_claims

__all__ = ["judge_claims"]
