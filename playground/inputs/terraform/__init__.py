"""Terraform: `helm_release` resources, wrapper modules and bare `set` blocks."""
