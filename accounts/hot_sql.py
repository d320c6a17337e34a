"""Plain SQL for the few queries that run in every recall.

The ORM takes several times longer to compile them and convert their rows than PostgreSQL takes
to run them. This goes through psycopg's own cursor, which also prepares them and fetches in
binary.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Generic, TypeVar

from django.db import connection, models
from psycopg import Cursor

Row = TypeVar("Row", bound=models.Model)


def fetch(sql: str, values: Sequence[Any] | Mapping[str, Any]) -> list[tuple[Any, ...]]:
    connection.ensure_connection()
    with connection.wrap_database_errors, Cursor(connection.connection) as cursor:
        return cursor.execute(sql, values, binary=True).fetchall()


class HotQuery(Generic[Row]):
    """`SELECT <the model's columns> FROM <its table> own <rest>`, as model instances."""

    def __init__(self, model: type[Row], rest: str, *, defer: Collection[str] = ()) -> None:
        fields = [field for field in model._meta.concrete_fields if field.name not in defer]
        columns = ", ".join(f'own."{field.column}"' for field in fields)
        self._model, self._names = model, [field.attname for field in fields]
        self._sql = f"SELECT {columns} FROM {model._meta.db_table} own {rest}"

    def all(self, *values: Any) -> list[Row]:
        rows = fetch(self._sql, values)
        return [self._model.from_db(connection.alias, self._names, row) for row in rows]

    def first(self, *values: Any) -> Row | None:
        return next(iter(self.all(*values)), None)
