"""The networks of the buoy-light paper, their data and their evaluation."""
