"""Entities, components in tables, systems, resources and events. It knows no physics."""
