"""One module for each family of chart files. Each turns its records into `Entry` objects, which `load` validates."""
