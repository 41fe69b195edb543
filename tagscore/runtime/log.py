"""The one logger. A record with `progress`, as (done, total), also moves the terminal's bar."""

import logging

log = logging.getLogger("tagscore")
