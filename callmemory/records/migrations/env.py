"""Alembic's entry point. It runs inside the transaction that `open_database` began."""

from alembic import context

from callmemory.records.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
