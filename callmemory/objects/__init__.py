"""The object stores, which hold recordings and the ledger."""
