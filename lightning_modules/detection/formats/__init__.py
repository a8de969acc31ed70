"""Parsers for the annotation formats. Each returns one `Annotated` per image."""
