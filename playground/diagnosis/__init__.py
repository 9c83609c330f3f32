"""What every rule works with: faults, their context, and the ways of mending that rules share."""
