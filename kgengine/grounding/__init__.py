"""Facts as text for a language model, and checking what it makes of them."""
