"""Input and output: video files, live streams, arrays, tables and atomic writes."""
