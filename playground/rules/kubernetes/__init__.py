"""Objects that Kubernetes or the deployer refuses, drops or cannot check."""
