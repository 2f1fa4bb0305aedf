"""A caller: finding one, their traits, and reading all that is kept of them."""
