"""Readers that turn each source's published files into node and statement tables.

`kgloaders.catalog` lists the sources, and `kgloaders.run.load_source` runs one. This file imports
neither, so that reading the catalog does not load polars.
"""
