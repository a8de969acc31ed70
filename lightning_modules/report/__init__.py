"""Tables, figures and numbers for the notebooks, the report and the docs."""
