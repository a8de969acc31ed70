"""Ways to read a light, behind one streaming protocol."""
