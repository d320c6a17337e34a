import os
import tempfile

for name in [name for name in os.environ if name.startswith(("AI_MEMORY_", "OPENAI_"))]:
    if name not in ("AI_MEMORY_CACHE_DIR", "AI_MEMORY_POSTGRES_BIN"):
        del os.environ[name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("CELERY_BROKER_URL", None)
os.environ["AI_MEMORY_DATA_DIR"] = tempfile.mkdtemp(prefix="ai-memory-test-")
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # as `ai-memory` sets them

from ai_memory.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every new test client lists all the static files
