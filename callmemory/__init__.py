"""The core: types, pure rules, stores, search and extractors. Internal to the service."""
