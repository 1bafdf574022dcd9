from datetime import date, datetime

from dateutil import easter, parser, rrule, tz
from dateutil.relativedelta import FR, relativedelta

for text in "2024-02-29T12:30:00+05:30", "Thu, 25 Sep 2003 10:49:41 -0300", "3rd of May 2001 5pm":
    print(parser.parse(text).isoformat())
print(parser.parse("we met on 1 March 2020 at 8:15", fuzzy=True), parser.isoparse("2021-W05-3"))
print(date(2024, 1, 31) + relativedelta(months=1, weekday=FR(-1)), easter.easter(2030))
print(relativedelta(date(2024, 3, 1), date(1990, 7, 15)))
rule = rrule.rrulestr("FREQ=MONTHLY;BYDAY=-1FR;COUNT=4", dtstart=datetime(2024, 1, 1, 9))
print([str(moment) for moment in rule])

new_york = tz.gettz("America/New_York")
twice = datetime(2021, 11, 7, 1, 30, tzinfo=new_york)
print(twice, tz.enfold(twice), tz.datetime_ambiguous(twice))
print(twice.astimezone(tz.gettz("Asia/Kolkata")), twice.astimezone(tz.tzstr("CET-1CEST")))
try:
    parser.parse("the 45th of Smarch")
except parser.ParserError as error:
    print(error)
