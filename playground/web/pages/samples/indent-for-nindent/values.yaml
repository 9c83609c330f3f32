identity:
  clientId: scaler-production
extraAnnotations:
  team: platform
