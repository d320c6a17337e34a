import logging
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.conf import settings
from kombu.exceptions import OperationalError
from psycopg.conninfo import make_conninfo

from ai_memory.celery import _drop_exception_text, app, create_app
from ai_memory.runtime.broker import install_queue
from ai_memory.runtime.postgres import EmbeddedPostgres
from ai_memory.runtime.schema import connect
from tests.production.deployments import outside_database
from tests.support.service import Service


def publisher(conn_string):
    app = create_app(set_as_current=False, fixups=[])
    app.conf.broker_transport_options["conn_string"] = conn_string
    return app


def test_publishing_fails_while_the_broker_is_down_and_works_once_it_is_back(tmp_path):
    server = EmbeddedPostgres(tmp_path, durable=False)
    database = server.database()
    address = make_conninfo(
        host=database["HOST"], user=database["USER"], password=database["PASSWORD"]
    )
    app = publisher(address)
    with server.running(), psycopg.connect(address, autocommit=True) as session:
        install_queue(session)
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(app.send_task, ["wake"] * 99))
    with pytest.raises(OperationalError):
        app.send_task("wake")
    with server.running(), psycopg.connect(address) as session:
        app.send_task("wake")
        assert session.execute("SELECT count(*) FROM pgmq.q_celery").fetchone() == (100,)
    app.pool.force_close_all()


def test_serve_runs_on_an_outside_database_and_needs_no_data_folder(django_db_setup):
    with Service(DATABASE_URL=outside_database()) as service:
        assert service.is_healthy()
        assert not service.data_dir.exists()


def test_the_worker_knows_every_periodic_task():
    app.loader.import_default_modules()
    assert {entry["task"] for entry in settings.CELERY_BEAT_SCHEDULE.values()} <= set(app.tasks)


def test_failed_statements_stay_out_of_the_database_log(django_db_setup):
    with connect() as session, pytest.raises(psycopg.DataError):
        session.execute("SELECT 'allergic to shellfish'::int")
    assert "shellfish" not in EmbeddedPostgres(settings.DATA_DIR).log.read_text()


def test_a_failed_task_is_logged_without_the_text_of_its_exception():
    details = {"exc": repr(ValueError("allergic to shellfish"))}
    record = logging.makeLogRecord({"msg": "Task raised %(exc)s", "args": details})
    _drop_exception_text(record)
    assert record.getMessage() == "Task raised ValueError"
