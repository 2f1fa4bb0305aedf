"""Decides, without a language model, what each new claim means for what is already known."""
