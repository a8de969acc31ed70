"""Simulated video: the generator of the buoy-light paper, and a camera at sea."""
