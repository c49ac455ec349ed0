"""SQLAlchemy models and queries. A query is a plain function of a `Session`, run by `Database`."""
