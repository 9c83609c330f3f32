"""Django's settings. docs/command-line.md lists the environment variables."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from playground.site import environment
from playground.site.celery import app as celery_app  # noqa: F401  (jobs are sent through it)

PACKAGE = Path(__file__).parent.parent
# A wheel has templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent
DATA_DIR = environment.private_data_dir()

DEBUG = os.environ.get("PLAYGROUND_DEBUG") == "1"
SECRET_KEY = os.environ.get("PLAYGROUND_SECRET_KEY") or environment.own_secret_key()
REDIS_URL = environment.redis_url()
METRICS_TOKEN = os.environ.get("PLAYGROUND_METRICS_TOKEN", "")
JSON_LOGS = os.environ.get("PLAYGROUND_LOG_FORMAT") == "json"

PUBLIC_URL = os.environ.get("PLAYGROUND_URL", "").rstrip("/")
TRUSTED_PROXIES = environment.listed("PLAYGROUND_TRUSTED_PROXIES")
OFFERED_DEPLOYERS = environment.listed("PLAYGROUND_DEPLOYERS")
OFFERED_KUBE_VERSIONS = environment.listed("PLAYGROUND_KUBE_VERSIONS")
OFFERED_HELM_VERSIONS = environment.listed("PLAYGROUND_HELM_VERSIONS")
GRID_KUBE_VERSIONS = environment.listed("PLAYGROUND_GRID_KUBE_VERSIONS")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "playground.web",
    "playground.sharing",
    "playground.triage",
]
MIDDLEWARE = [
    "playground.web.outcomes.Outcomes",
    "playground.web.headers.content_policy",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
CHART_SOURCE = "playground.sharing.charts.LinkedCharts"  # wraps the engine's own source
LOGIN_URL = "/triage/login"
ROOT_URLCONF = "playground.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
USE_I18N = False
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATICFILES_DIRS = [folder for folder in [ASSETS / "static"] if folder.is_dir()]
STORAGES = {"staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"}}

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if database_url := os.environ.get("DATABASE_URL"):
    database = dj_database_url.parse(database_url, conn_health_checks=True)
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATA_DIR / "playground.sqlite3")}
if database["ENGINE"].endswith("sqlite3"):
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON"
    database["OPTIONS"] = {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": 20}
else:
    database["OPTIONS"] = {"pool": {"min_size": 1, "max_size": 10, "timeout": 10}, **database.get("OPTIONS", {})}
DATABASES = {"default": database}

# playground.site.body_limit has refused what is too large, and a paste must not be spooled to disk.
DATA_UPLOAD_MAX_MEMORY_SIZE = None
FILE_UPLOAD_MAX_MEMORY_SIZE = 2**40

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(PUBLIC_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {
            "class": "logging.Formatter" if DEBUG else "playground.site.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        },
        "json": {"class": "playground.site.logs.JsonFormatter"},
    },
    "filters": {"no_paths": {"()": "playground.site.logs.NoPaths"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json" if JSON_LOGS else "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "playground": {"level": "INFO" if JSON_LOGS else "WARNING"},
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # any scanner could fill the log with these
        "django.request": {"filters": ["no_paths"]},
    },
}
