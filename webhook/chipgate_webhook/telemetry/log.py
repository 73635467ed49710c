"""The log: one JSON object a line. Everything outside printable ASCII is escaped, so no text can forge a line."""

import json
import logging
from datetime import UTC, datetime

_logger = logging.getLogger("chipgate")


def info(event: str, **fields: object) -> None:
    _logger.info(event, extra={"fields": fields})


def warning(event: str, **fields: object) -> None:
    _logger.warning(event, extra={"fields": fields})


def error(event: str, **fields: object) -> None:
    _logger.error(event, extra={"fields": fields})


def cause(exception: BaseException) -> str:
    return f"{type(exception).__name__}: {exception}"


def write_to_stderr() -> None:
    """Take over all logging, so that the warnings of libraries are JSON too."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
        }
        if (fields := getattr(record, "fields", None)) is not None:
            return json.dumps({**line, "event": record.msg, **fields})
        line |= {"event": "library", "logger": record.name, "message": record.getMessage()}
        if record.exc_info and record.exc_info[1]:
            line["error"] = cause(record.exc_info[1])
        return json.dumps(line)
