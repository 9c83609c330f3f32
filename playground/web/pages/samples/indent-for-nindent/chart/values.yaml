identity:
  # The cloud identity that the ServiceAccount takes.
  clientId: ""
# Further annotations for the ServiceAccount.
extraAnnotations: {}
