"""Short ways to give a user facts and to read their tags."""

from profiles.building import rebuild_profile


def lives_in(api, city, **fields):
    return api.store(f"I live in {city}", attribute="residence", value=city, **fields)


def likes(api, thing, **fields):
    return api.store(f"I like {thing}", attribute="likes", value=thing, kind="preference", **fields)


def shown(api):
    return {tag["label"]: tag for tag in api.get("profile")["tags"]}


def rebuilt(api):
    rebuild_profile(api.user)
    return shown(api)
