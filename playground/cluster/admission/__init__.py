"""What the cluster's admission says to a release: Pod Security, policies, limit ranges and quotas."""
