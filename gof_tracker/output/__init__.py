"""Typed results as data (JSON, CSV, Parquet, Excel) or as pages for people (terminal, Markdown)."""
