"""Evidence as numbers, and the networks that put it beside a language model."""
