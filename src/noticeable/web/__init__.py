"""The observer's page, the dashboard and their routes."""
