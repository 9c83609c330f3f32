"""What every rule works with: faults, the clues to their causes, and general moves that may mend them."""
