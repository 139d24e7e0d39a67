"""Snapshots, hashes and saves. They walk components, systems and resources, and name none."""
