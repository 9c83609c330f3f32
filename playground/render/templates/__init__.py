"""The parser for Go templates, and what it tells about a chart without rendering."""
