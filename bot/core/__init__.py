"""The product's rules and vocabulary, free of I/O."""
