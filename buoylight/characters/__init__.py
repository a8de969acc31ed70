"""What a light is: notation, timing and meaning."""
