"""The study folder, its database, and who is asked what next."""
