"""What rules see: devices, objects and calls."""
