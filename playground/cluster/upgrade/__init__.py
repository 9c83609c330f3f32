"""The verdict on changing objects that exist."""
