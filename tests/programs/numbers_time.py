"""time and datetime in zones given as POSIX rules."""
import os
import time
from datetime import UTC, date, datetime, timedelta, timezone


def rebuilt(value, protocol=5):
    make, arguments, *_ = value.__reduce_ex__(protocol)
    return arguments, make(*arguments)


def show(*expressions):
    for expression in expressions:
        try:
            print(expression, "->", repr(eval(expression)))
        except Exception as error:
            print(expression, "raises", type(error).__name__, error)


EVERY_DIRECTIVE = " ".join("%" + letter for letter in "aAbBcCdDeFgGhHIjklmMpPrRsSTuUVwWxXyYzZ%Q")
for rule in ("UTC", "EST5EDT,M3.2.0,M11.1.0", "AEST-10AEDT,M10.1.0,M4.1.0/3", "<+0530>-5:30", "AAA3BBB,J60,300"):
    os.environ["TZ"] = rule
    time.tzset()
    print(time.tzname, time.timezone, time.altzone, time.daylight)
    for stamp in (86400, 951782400, 1699162200, 1699165800, 1704067199.9):
        local = time.localtime(stamp)
        moment = datetime.fromtimestamp(stamp)
        print(time.strftime(EVERY_DIRECTIVE, local), time.mktime(local))
        print(repr(moment), moment.timestamp(), moment.astimezone())
    print([datetime(2023, 3, 12, 2, 30, fold=fold).timestamp() for fold in (0, 1)])

show("time.gmtime(-1e11)", "time.gmtime(1e17)", "time.gmtime(1e30)", "time.sleep(-1)", "time.sleep(0.001)")
show("time.asctime((2000, 13, 1, 0, 0, 0, 0, 0, 0))", "time.mktime((2000, 14, -3, 25, 0, 0, 0, 0, -1))")
show("time.strftime('%-d %_m %^a %#Z %10Y %Ey %', time.gmtime(0))")
for text in ("2020-W53-7T01:02:03,1234567Z", "20200101x0102-0530", "2020-02-30", "2020-01-01T", "2021W531"):
    show(f"datetime.fromisoformat({text!r})")
show("timedelta(weeks=1.5, microseconds=0.5) / 7", "str(-timedelta(seconds=1.5))", "timedelta.max * 2")
show("divmod(timedelta(1), timedelta(hours=7))", "date.max + timedelta(1)", "date(2021, 1, 3).isocalendar()")
show("datetime(1, 1, 1) < datetime(1, 1, 1, tzinfo=UTC)", "date(1, 1, 1) < datetime(1, 1, 1)", "date(1, 2)")
show("rebuilt(datetime(9, 8, 7, 6, fold=1, tzinfo=timezone(timedelta(hours=1), 'A')))")
show("timezone(timedelta(1))", "f'{datetime(2000, 1, 2, microsecond=3, tzinfo=UTC):%f %z %Z %%z}'")
