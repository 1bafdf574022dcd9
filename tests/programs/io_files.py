import os


def attempt(action):
    try:
        print(repr(action()))
    except OSError as error:
        print(type(error).__name__, error)


folder = "/tmp/io_files_" + os.urandom(8).hex()
os.mkdir(folder)
os.chdir(folder)
# Nothing closes these, yet each write is there for the next reader.
open("a", "w").write("caf\xe9\n")
open("a", "a").write("more\n")
print(os.path.getsize("a"), ascii(open("a", encoding="utf-8").read()))
for number in range(5000):
    open("b", "w").write(str(number))
print(open("b").read())

with open("a", "r+b") as file:
    print(file.read(2), file.write(b"F"), file.tell(), file.readline(), file.truncate())
    print(file.seek(0), file.read(), file.mode, file.name)
with open("big", "w") as file:
    file.writelines(f"{number}\n" for number in range(50000))
with open("big") as file:
    print(file.readline(), file.tell(), sum(map(int, file)), file)
print(len(open("big", "rb", 0).read(200000)))

os.makedirs("x/y")
os.rename("b", "x/y/c")
print(sorted((top, sorted(files)) for top, _, files in os.walk(".")))
os.utime("a", (1, 2.5))
print(os.stat("a").st_mtime, os.stat("a")[8])
attempt(lambda: open("missing"))
attempt(lambda: open("x"))
attempt(lambda: open("a", "x"))
attempt(lambda: open("a").write("no"))
attempt(lambda: os.rmdir("x"))
attempt(lambda: os.rename("missing", "other"))
os.chdir("..")
for top, _, files in os.walk(folder, topdown=False):
    for name in files:
        os.remove(os.path.join(top, name))
    os.rmdir(top)
