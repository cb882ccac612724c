"""The arguments that are the engine's, which a state drops before it passes its own on."""

from __future__ import annotations

STATE_REQUISITE_KEYWORDS = frozenset("""
    listen onchanges onchanges_any onfail onfail_all onfail_any onfail_stop prereq prerequired require require_any watch watch_any
""".split())
STATE_REQUISITE_IN_KEYWORDS = frozenset(f"{kind}_in" for kind in ("listen", "onchanges", "onfail", "prereq", "require", "watch"))
STATE_INTERNAL_KEYWORDS = STATE_REQUISITE_KEYWORDS | STATE_REQUISITE_IN_KEYWORDS | frozenset("""
    __env__ __id__ __sls__ __sls_included_from__ __umask__ check_cmd cmd_opts_exclude creates failhard fire_event fun no_log onlyif order
    parallel reload_grains reload_modules reload_pillar retry runas runas_password saltenv state umask unless use use_in
""".split())
