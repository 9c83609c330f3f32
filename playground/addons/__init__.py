"""Add-ons of the user's cluster: which APIs a chart is given, and whose CRDs judge its custom resources."""
