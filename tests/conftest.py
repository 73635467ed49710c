from hypothesis import HealthCheck, settings

# Seeded, so that a failure repeats; and with no deadline, since tests say nothing about speed.
settings.register_profile(
    "chipgate", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("chipgate")
