"""What moves only for show: the camera and particles. It needs no display."""
