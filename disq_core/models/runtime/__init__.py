"""Running a network: devices, batches and prefix trees."""
