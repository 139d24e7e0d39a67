"""What is only for show: the camera, particles, hit-stop and slow motion. It needs no display."""
