"""The workbench and the rules' pages."""
