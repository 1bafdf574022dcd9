import zoneinfo
from datetime import datetime, timezone

moment = datetime(2021, 11, 7, 6, 30, tzinfo=timezone.utc)
for key in "America/New_York", "America/Argentina/Salta", "Asia/Kathmandu", "Etc/GMT+5", "UTC":
    local = moment.astimezone(zoneinfo.ZoneInfo(key))
    print(local, local.tzname(), local.fold, local.replace(year=2100, month=7).utcoffset())
print({"Europe/London", "Pacific/Apia"} <= zoneinfo.available_timezones())
for key in "Mars/Olympus", "Europe/Atlantis":
    try:
        zoneinfo.ZoneInfo(key)
    except zoneinfo.ZoneInfoNotFoundError as error:
        print(error)
