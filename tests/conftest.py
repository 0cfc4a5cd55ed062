import os

from hypothesis import HealthCheck, settings

os.environ["PYDANTIC_AI_NO_BANNER"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=3000)
settings.load_profile("seeded")
