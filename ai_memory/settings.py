"""Settings come from the environment; docs/configuration.md describes each one."""

import logging
import os
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured
from environs import Env, EnvValidationError, validate

from ai_memory.runtime import folders, postgres, secret

django_stubs_ext.monkeypatch()

env = Env(prefix="AI_MEMORY_")
positive = validate.Range(min=0, min_inclusive=False)
web_address = validate.URL(schemes={"http", "https"}, require_tld=False)

try:
    HOST = env.str("HOST", "127.0.0.1")
    PORT = env.int("PORT", 8000, validate=validate.Range(1, 65535))
    ORIGIN = env.str("ORIGIN", f"http://127.0.0.1:{PORT}", validate=web_address).rstrip("/")
    EXTRA_HOSTS: list[str] = env.list("ALLOWED_HOSTS", [])
    WEB_PROCESSES = env.int("WEB_PROCESSES", min(2, os.cpu_count() or 1), validate=positive)
    WORKER_THREADS = env.int("WORKER_THREADS", 4, validate=positive)
    INDEX_CACHE_MB = env.float("CACHE_MB", 128, validate=positive)
    INDEX_CACHE_IDLE_SECONDS = env.float("CACHE_IDLE_SECONDS", 900, validate=positive)
    RATE_LIMIT = env.int("RATE_LIMIT", 1000, validate=positive)
    METRICS_KEY = env.str("METRICS_KEY", "")
    SECRET_KEY = env.str("SECRET_KEY", "")
    LOG_LEVEL = env.log_level("LOG_LEVEL", logging.INFO)

    LLM_MODEL = env.str("LLM_MODEL", "")
    LLM_TIMEOUT = env.float("LLM_TIMEOUT", 60, validate=positive)
    LLM_TEMPERATURE = env.float("LLM_TEMPERATURE", None)
    JOB_RETRY_SECONDS = env.list("RETRY_SECONDS", [2, 10, 40], subcast=float)

    EMBEDDING_MODEL = env.str("EMBEDDING_MODEL", "")
    EMBEDDING_URL = env.str("EMBEDDING_URL", None, validate=web_address)
    EMBEDDING_KEY = env.str("EMBEDDING_KEY", "")
    EMBEDDING_DIMENSIONS = env.int("EMBEDDING_DIMENSIONS", None, validate=positive)
    EMBEDDING_BATCH = env.int("EMBEDDING_BATCH", 10, validate=positive)

    CHAT_URL = env.str("CHAT_URL", None, validate=web_address)
    CHAT_KEY = env.str("CHAT_KEY", "")
except EnvValidationError as error:
    raise ImproperlyConfigured(str(error)) from None

DATA_DIR = folders.data_dir()
CACHE_DIR = folders.cache_dir()
DEBUG = False
WEB_THREADS = 32
JOB_LEASE_SECONDS = 20.0
JOB_WAIT_SECONDS = 60.0
START_NOTICES = ["review.staff.first_admin_notice"]


def _database(url: str) -> dict[str, Any]:
    if not url:
        return postgres.embedded_database()
    if urlsplit(url).scheme not in ("postgres", "postgresql"):
        raise ImproperlyConfigured("DATABASE_URL must start with postgresql://.")
    try:
        return dict(dj_database_url.parse(url))
    except ValueError:
        raise ImproperlyConfigured(
            "DATABASE_URL is not a valid URL; percent-encode its password."
        ) from None


DATABASE_URL = os.environ.get("DATABASE_URL", "")
SECRET_KEY = SECRET_KEY or secret.generated_key(outside_database=bool(DATABASE_URL))
_found = _database(DATABASE_URL)
_pool = {"min_size": 1, "max_size": 20, "timeout": 10, "reconnect_timeout": 10}
# Only accounts.hot_sql prepares statements: the ORM binds its values on the client.
_options = {"connect_timeout": 5, "pool": _pool, "prepare_threshold": 1}
DATABASES = {
    "default": _found
    | {
        "ENGINE": "ai_memory.runtime.backend",
        "OPTIONS": _options | _found.get("OPTIONS", {}),
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "ai_memory",
    "transfer",
    "review",
    "profiles",
    "memories",
    "accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "ai_memory.observing.name_route",
    "ai_memory.hosts.check_host",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "ai_memory.headers.guard_responses",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "ai_memory.time_zones.use_browser_zone",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "ai_memory.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the packages, so there is no collectstatic step

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "中文")]
TIME_ZONE = "UTC"

_secure = ORIGIN.startswith("https://")
ALLOWED_HOSTS = [urlsplit(ORIGIN).hostname, HOST, "127.0.0.1", "[::1]", "localhost", *EXTRA_HOSTS]
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _secure else None
SECURE_SSL_REDIRECT = _secure
SECURE_SSL_HOST = urlsplit(ORIGIN).netloc
# Probes and bots may come over a private network, and a redirect cannot unsend a key.
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$", r"^(api/v1|mem0)/"]
SECURE_HSTS_SECONDS = 365 * 86400 if _secure else 0
SILENCED_SYSTEM_CHECKS = [
    "security.W002",  # the content security policy forbids frames
    "security.W005",  # HSTS for subdomains, and its preloading, would bind sites that are not ours
    "security.W021",
]
CSRF_TRUSTED_ORIGINS = [ORIGIN]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = _secure
SESSION_COOKIE_AGE = 12 * 3600
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
DATA_UPLOAD_MAX_MEMORY_SIZE = 5 * 1024 * 1024
LOGIN_URL = "/staff/sign-in/"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["ai_memory.api.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["ai_memory.api.access.HasKey"],
    "DEFAULT_PARSER_CLASSES": ["ai_memory.api.wire.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["ai_memory.api.wire.FastJSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "ai_memory.api.wire.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "ai_memory.api.errors.explain",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "ai-memory",
    "DESCRIPTION": "Long-term memory for chatbots.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "MemoryStatus": "memories.models.Status.values",
        "JobStatus": "memories.models.JobStatus.values",
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in {
        "memories.tasks.work": 5,  # the sweep: jobs whose wake-up or worker was lost
        "memories.tasks.resume_jobs": 15,
        "memories.tasks.fill_missing_vectors": 30,
        "memories.tasks.finish_conversations": 60,
        "memories.upkeep.tasks.tidy": 60,
        "memories.upkeep.tasks.forget": 3600,
        "memories.upkeep.tasks.evaluate": 900,
        "memories.upkeep.tasks.calibrate": 60,
        "profiles.tasks.rebuild_profiles": 10,
        "profiles.tasks.catch_up_profiles": 600,
        "review.tasks.record_figures": 60,
        "review.tasks.drop_expired": 3600,
        "transfer.tasks.advance_imports": 10,
        "transfer.tasks.tidy_imports": 60,
    }.items()
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "ai_memory.logs.TextFreeFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Django's warnings repeat what the line for each request says.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "ai_memory": {"level": LOG_LEVEL}},
}
