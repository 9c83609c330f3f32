"""A report for other programs: a pull request's comment, code scanning, and a workflow's annotations."""
