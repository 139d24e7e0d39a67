"""Snapshots and hashes. They walk components, systems and resources, and name none."""
