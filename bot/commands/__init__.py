"""What the commands of `factbot` do, `serve` aside."""
