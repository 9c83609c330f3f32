"""Chart Playground: what a Helm chart renders to, what is refused, why, and a proven fix."""
