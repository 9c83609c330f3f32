"""The verdict on a first install."""
