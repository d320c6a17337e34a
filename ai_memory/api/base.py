from typing import Any, cast

from rest_framework.exceptions import ValidationError
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from accounts.models import Bot, EndUser
from accounts.users import ensure_user, find_user


class BotView(APIView):
    """Every call names its user, and reaches data only through that user."""

    user_id: str
    posts_take_a_query = False

    @property
    def bot(self) -> Bot:
        return cast(Bot, self.request.auth)

    def body(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        stray = self.request.query_params.keys() - {"user_id"}
        if stray and self.request.method == "POST" and not self.posts_take_a_query:
            raise ValidationError({min(stray): "A POST takes its fields in the body."})
        return self._read(shape(data=self.request.data))

    def query(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        for name, values in self.request.query_params.lists():
            if len(values) > 1:
                raise ValidationError({name: "Give one value, not a list."})
        return self._read(shape(data=self.request.query_params.dict()))

    def known_user(self) -> EndUser | None:
        return find_user(self.bot, self.user_id)

    def existing_user(self) -> EndUser:
        """For calls that name one of the user's things: with no user, that is a 404."""
        if (user := self.known_user()) is None:
            raise EndUser.DoesNotExist
        return user

    def user_for_writing(self) -> EndUser:
        return ensure_user(self.bot, self.user_id)

    def _read(self, serializer: Serializer[Any]) -> dict[str, Any]:
        serializer.is_valid(raise_exception=True)
        data = dict(serializer.validated_data)
        if "user_id" in data:
            self.user_id = data.pop("user_id")
        return data
