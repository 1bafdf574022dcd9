# expect: cpu
import codecs

codecs.register_error("again", lambda error: ("", 0))
b"\xff".decode("utf-8", "again")
