"""Parsers of navigation logs, and the steps that turn their records into a `buoylight.chart.log.Log`."""
